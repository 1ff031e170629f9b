/* Several contexts on one device, each with a queue of its own, so that their work overlaps. They share the driver's
 * context, and so its pinned memory and its built programs. */
#ifndef ANYCL_RUNTIME_CONTEXTS_LANE_H
#define ANYCL_RUNTIME_CONTEXTS_LANE_H

#include "runtime/memory/buffer.h"

/* The built-in programs of a device's lanes. It outlives them. */
typedef struct anycl_shelf anycl_shelf;

anycl_shelf *anycl_shelf_new(anycl_error *err);
void anycl_shelf_free(anycl_shelf *shelf);

/* Lane 0 takes no `first`; the others take lane 0. `device` stays the caller's. */
anycl_context *anycl_lane_open(const anycl_device *device, const anycl_context *first, uint32_t number,
                               anycl_shelf *shelf, const anycl_options *options, anycl_error *err);

/* Queues a plain transfer of the whole buffer, and neither waits nor makes a fence. The context must be entered. */
bool anycl_lane_transfer(const anycl_buffer *buffer, void *host, bool upload, anycl_error *err);

/* Has the driver start what is queued, for a caller that is about to wait for something else. */
bool anycl_lane_flush(anycl_context *ctx, anycl_error *err);

#endif
