/* Recording events into a profile. */
#ifndef ANYCL_RUNTIME_PROFILING_PROFILE_H
#define ANYCL_RUNTIME_PROFILING_PROFILE_H

#include "runtime/queues/queue.h"

anycl_profile *anycl_profile_new(anycl_error *err);
void anycl_profile_add(anycl_profile *profile, const anycl_event *event);

/* An event of no length yet. */
anycl_event anycl_event_of(const anycl_context *ctx, const anycl_operation *operation, double start_ms);

/* Gives an event, whose `start_ms` is when it was queued, its place and length from the device's timestamps in
 * nanoseconds. If they cannot be true of something that had ended by `now_ms`, the event is flagged instead. */
void anycl_event_set_times(anycl_event *event, uint64_t queued, uint64_t start, uint64_t end, double now_ms);

/* If the context is profiling, records work that the host timed, from `start_ms` until now. */
void anycl_profile_host(anycl_context *ctx, const anycl_operation *operation, double start_ms);

#endif
