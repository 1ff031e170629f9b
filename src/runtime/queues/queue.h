/* Every command put on a context's queue is tracked here, for three reasons: a failure is reported under the name of
 * its operation, profiles get their times, and no more than a fixed number of commands is ever in flight.
 * All of these need the context to be entered. */
#ifndef ANYCL_RUNTIME_QUEUES_QUEUE_H
#define ANYCL_RUNTIME_QUEUES_QUEUE_H

#include "runtime/contexts/context.h"

typedef struct anycl_operation {
    const char *name;
    anycl_phase phase;
    uint64_t bytes;
    bool zero_copy;
} anycl_operation;

/* Put one clEnqueue* call between these two. The first gives that call's `event` argument, which may be NULL; the
 * second takes its status.
 *     cl_event *event = anycl_queue_begin(ctx, &operation);
 *     anycl_queue_end(ctx, clEnqueueCopyBuffer(ctx->queue, ..., 0, NULL, event), err); */
cl_event *anycl_queue_begin(anycl_context *ctx, const anycl_operation *operation);
bool anycl_queue_end(anycl_context *ctx, cl_int status, anycl_error *err);

/* Waits for the whole queue, even if `err` holds an error, and reports the first failure since the last wait. */
bool anycl_queue_wait(anycl_context *ctx, anycl_error *err);

/* Waits too, for a caller that cannot report: a failure is left for the next call that can. */
void anycl_queue_settle(anycl_context *ctx);

/* Leaves an error for the next wait to report, likewise. */
void anycl_queue_defer(anycl_context *ctx, const anycl_error *failure);

/* Reports the first failure among the commands that have ended, without waiting for the rest. */
bool anycl_queue_poll(anycl_context *ctx, anycl_error *err);

bool anycl_queue_create(anycl_context *ctx, anycl_error *err);
void anycl_queue_destroy(anycl_context *ctx);

#endif
