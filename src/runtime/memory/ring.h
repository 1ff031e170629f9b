/* The staging ring, a set of pinned slots through which ordinary host memory moves at close to the rate of the bus. The
 * context must be entered. */
#ifndef ANYCL_RUNTIME_MEMORY_RING_H
#define ANYCL_RUNTIME_MEMORY_RING_H

#include "runtime/contexts/context.h"
#include "runtime/queues/transfer.h"

/* Does the transfer through the ring and waits for it. Returns false, having done nothing, where a plain transfer is
 * better: for few bytes, one thread, or no pinned memory. */
bool anycl_ring_transfer(anycl_context *ctx, const anycl_transfer *transfer, anycl_error *err);

/* Pinned memory to stage one small transfer that the caller waits for. NULL until there have been enough such transfers
 * to repay the pinning. */
char *anycl_ring_small_block(anycl_context *ctx, size_t bytes);

/* Stops the ring's threads and unpins its memory. The next transfer starts a new ring. */
void anycl_ring_destroy(anycl_context *ctx);

#endif
