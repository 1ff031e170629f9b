/* Small transfers are staged through one pinned block, and large ones through the ring. */
#include "runtime/memory/staging.h"
#include "runtime/memory/pinned.h"
#include "runtime/memory/ring.h"
#include <string.h>

/* A driver's own staging of a few bytes takes several times as long as the transfer. Returns false, having done
 * nothing, if there is no pinned block for it. */
static bool stage_small(anycl_context *ctx, const anycl_transfer *transfer, anycl_error *err) {
    anycl_transfer staged = *transfer;
    staged.host = anycl_ring_small_block(ctx, transfer->bytes);
    if (!staged.host) return false;
    if (transfer->upload) memcpy(staged.host, transfer->host, transfer->bytes);
    anycl_queue_transfer(ctx->queue, &staged, false, err);
    if (anycl_queue_wait(ctx->queue, err) && !transfer->upload) memcpy(transfer->host, staged.host, transfer->bytes);
    return true;
}

void anycl_transfer_run(anycl_context *ctx, const anycl_transfer *transfer, bool wait, anycl_error *err) {
    bool staged = wait && !ctx->traits->unified && !anycl_is_pinned(ctx, transfer->host, transfer->bytes);
    if (staged && (stage_small(ctx, transfer, err) || anycl_ring_transfer(ctx, transfer, err))) return;
    /* Unless a read into ordinary memory blocks, NVIDIA's driver ends it on another thread, which wakes slowly. */
    anycl_queue_transfer(ctx->queue, transfer, staged && !transfer->upload, err);
    if (wait) anycl_queue_wait(ctx->queue, err);
}
