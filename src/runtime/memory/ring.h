/* Moving ordinary host memory at close to the rate of the bus. The context must be entered. */
#ifndef ANYCL_RUNTIME_MEMORY_RING_H
#define ANYCL_RUNTIME_MEMORY_RING_H

#include "runtime/contexts/context.h"

typedef struct anycl_transfer {
    cl_mem memory;
    size_t offset; /* into `memory` */
    size_t bytes;
    char *host;
    bool upload;
} anycl_transfer;

/* Queues one plain read or write, without waiting. */
cl_int anycl_transfer_enqueue(cl_command_queue queue, const anycl_transfer *transfer, cl_event *event);

/* Does the transfer through the ring and waits for it. Returns false, having done nothing, where a plain transfer is
 * better: for few bytes, one thread, or no pinned memory. */
bool anycl_ring_transfer(anycl_context *ctx, const anycl_transfer *transfer, anycl_error *err);

/* Pinned memory to stage one small transfer that the caller waits for. NULL until there have been enough such transfers
 * to repay the pinning. */
char *anycl_ring_tray(anycl_context *ctx, size_t bytes);

void anycl_ring_destroy(anycl_context *ctx);

#endif
