/* Choosing the fastest route for a transfer: straight over the bus, or staged through pinned memory. */
#ifndef ANYCL_RUNTIME_MEMORY_STAGING_H
#define ANYCL_RUNTIME_MEMORY_STAGING_H

#include "runtime/contexts/context.h"
#include "runtime/queues/transfer.h"

/* Starts the transfer and, with `wait`, finishes it. Only a transfer that is waited for can be staged. The context
 * must be entered. */
void anycl_transfer_run(anycl_context *ctx, const anycl_transfer *transfer, bool wait, anycl_error *err);

#endif
