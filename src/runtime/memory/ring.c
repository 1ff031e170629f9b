/* One thread copies memory at a fraction of the rate of the bus, so several threads, the copiers, share a transfer.
 * Each takes the next piece, and copies between the caller's memory and one of its two pinned slots while the bus
 * serves the other. The calling thread is copier 0. */
#include "runtime/memory/ring.h"
#include "base/system.h"
#include "runtime/memory/pinned.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COPIERS = 16, MIN_SLOT_BYTES = 64 << 10, MAX_SLOT_BYTES = 4 << 20 };
/* Pinning a slot costs about as much as moving it this many times the plain way. */
enum { PINNING_COST = 4 };

typedef struct copier {
    struct anycl_ring *ring;
    pthread_t thread;
    anycl_pin pin; /* both slots */
    bool has_work;
} copier;

struct anycl_ring {
    anycl_owned owned;
    anycl_context *ctx;
    /* The copiers' own. Once several threads have shared the context's, NVIDIA's driver makes each launch slower. */
    cl_command_queue queue;
    size_t slot_bytes, max_copiers, copier_count;
    uint64_t bytes_seen;
    copier copiers[MAX_COPIERS];
    anycl_pin small_block; /* stages small transfers until there is a copier, whose slots then do */
    uint64_t small_transfers;

    pthread_mutex_t lock; /* guards has_work, busy and closing */
    pthread_cond_t work_given, work_done;
    size_t busy;
    bool closing;

    const anycl_transfer *transfer;
    size_t piece_bytes;
    atomic_size_t next_offset;
    atomic_int status;
};

typedef struct slot {
    anycl_transfer piece; /* between the device and the slot */
    char *caller;         /* the piece's place in the caller's memory */
    cl_event event;       /* NULL while the slot is idle */
} slot;

static bool keep_status(struct anycl_ring *ring, cl_int status) {
    if (status != CL_SUCCESS) ring->status = status;
    return status == CL_SUCCESS;
}

static void drain(struct anycl_ring *ring, slot *used) {
    if (!used->event) return;
    if (keep_status(ring, clWaitForEvents(1, &used->event)) && !used->piece.upload)
        memcpy(used->caller, used->piece.host, used->piece.bytes);
    clReleaseEvent(used->event);
    used->event = NULL;
}

/* False when no piece is left. */
static bool start_piece(struct anycl_ring *ring, slot *idle, char *pinned) {
    const anycl_transfer *whole = ring->transfer;
    size_t offset = atomic_fetch_add(&ring->next_offset, ring->piece_bytes);
    if (offset >= whole->bytes || ring->status != CL_SUCCESS) return false;
    idle->caller = whole->host + offset;
    idle->piece = (anycl_transfer){whole->memory, whole->offset + offset,
                                   anycl_min(ring->piece_bytes, whole->bytes - offset), pinned, whole->upload};
    if (whole->upload) memcpy(pinned, idle->caller, idle->piece.bytes);
    return keep_status(ring, anycl_transfer_enqueue(ring->queue, &idle->piece, &idle->event)) &&
           keep_status(ring, clFlush(ring->queue));
}

static void move_pieces(const copier *self) {
    struct anycl_ring *ring = self->ring;
    slot slots[2] = {0};
    for (size_t turn = 0; start_piece(ring, &slots[turn], self->pin.host + turn * ring->slot_bytes); turn ^= 1)
        drain(ring, &slots[turn ^ 1]);
    drain(ring, &slots[0]);
    drain(ring, &slots[1]);
}

static void *serve(void *argument) {
    copier *self = argument;
    struct anycl_ring *ring = self->ring;
    pthread_mutex_lock(&ring->lock);
    while (!ring->closing) {
        if (!self->has_work) {
            pthread_cond_wait(&ring->work_given, &ring->lock);
            continue;
        }
        pthread_mutex_unlock(&ring->lock);
        move_pieces(self);
        pthread_mutex_lock(&ring->lock);
        self->has_work = false;
        if (--ring->busy == 0) pthread_cond_signal(&ring->work_done);
    }
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

static void drop_small_block(anycl_context *ctx, struct anycl_ring *ring) {
    if (ring->small_block.bytes) anycl_pin_destroy(ctx, &ring->small_block);
    ring->small_block = (anycl_pin){0};
}

static void destroy(anycl_owned *owned) {
    struct anycl_ring *ring = (struct anycl_ring *)owned;
    anycl_context *ctx = ring->ctx;
    anycl_disown(owned);
    pthread_mutex_lock(&ring->lock);
    ring->closing = true;
    pthread_cond_broadcast(&ring->work_given);
    pthread_mutex_unlock(&ring->lock);
    for (size_t i = 0; i < ring->copier_count; i++) {
        if (i) pthread_join(ring->copiers[i].thread, NULL);
        anycl_pin_destroy(ctx, &ring->copiers[i].pin);
    }
    drop_small_block(ctx, ring);
    if (ring->queue) clReleaseCommandQueue(ring->queue);
    pthread_cond_destroy(&ring->work_given);
    pthread_cond_destroy(&ring->work_done);
    pthread_mutex_destroy(&ring->lock);
    free(ring);
    ctx->ring = NULL;
}

void anycl_ring_destroy(anycl_context *ctx) {
    if (ctx->ring) destroy(&ctx->ring->owned);
}

static struct anycl_ring *create(anycl_context *ctx) {
    struct anycl_ring *ring = anycl_part_new(ctx, sizeof *ring, destroy, &(anycl_error){0});
    if (!ring) return NULL;
    uint64_t threads = ctx->options.threads ? ctx->options.threads : anycl_core_count();
    uint64_t limit = ctx->options.pinned_limit;
    ring->ctx = ctx;
    ring->max_copiers = anycl_min(anycl_min(threads, MAX_COPIERS), limit / 2 / MIN_SLOT_BYTES);
    ring->slot_bytes =
        anycl_min(limit / 2 / anycl_max(ring->max_copiers, 1), MAX_SLOT_BYTES) / MIN_SLOT_BYTES * MIN_SLOT_BYTES;
    pthread_mutex_init(&ring->lock, NULL);
    pthread_cond_init(&ring->work_given, NULL);
    pthread_cond_init(&ring->work_done, NULL);
    return ring;
}

char *anycl_ring_small_block(anycl_context *ctx, size_t bytes) {
    enum { SMALL_BLOCK_BYTES = 256 << 10, TRANSFERS_TO_REPAY = 16 };
    if (!bytes || bytes > SMALL_BLOCK_BYTES || ctx->options.pinned_limit < SMALL_BLOCK_BYTES) return NULL;
    if (!ctx->ring) ctx->ring = create(ctx);
    struct anycl_ring *ring = ctx->ring;
    if (!ring) return NULL;
    if (ring->copier_count) return bytes <= ring->copiers->pin.bytes ? ring->copiers->pin.host : NULL;
    if (++ring->small_transfers == TRANSFERS_TO_REPAY &&
        !anycl_pin_create(ctx, &ring->small_block, SMALL_BLOCK_BYTES, &(anycl_error){0}))
        ring->small_block = (anycl_pin){0};
    return ring->small_block.host;
}

/* Copiers are added as the bytes moved so far repay their pinning. If one cannot be had, the rest do the work. */
static void grow(anycl_context *ctx, struct anycl_ring *ring) {
    uint64_t repaid = ring->bytes_seen / (2 * ring->slot_bytes * PINNING_COST);
    if (repaid >= 2 && !ring->queue) ring->queue = clCreateCommandQueue(ctx->cl, ctx->device->id, 0, NULL);
    while (ring->queue && ring->copier_count < anycl_min(repaid, ring->max_copiers)) {
        copier *added = &ring->copiers[ring->copier_count];
        added->ring = ring;
        drop_small_block(ctx, ring);
        bool pinned = anycl_pin_create(ctx, &added->pin, 2 * ring->slot_bytes, &(anycl_error){0});
        if (pinned && (ring->copier_count == 0 || anycl_start_thread(&added->thread, serve, added))) {
            ring->copier_count++;
            continue;
        }
        if (pinned) anycl_pin_destroy(ctx, &added->pin);
        ring->max_copiers = ring->copier_count;
    }
}

static cl_int share_out(struct anycl_ring *ring, const anycl_transfer *transfer) {
    enum { MIN_PIECE_BYTES = 8 * MIN_SLOT_BYTES, PIECES_PER_COPIER = 4 };
    size_t even_share = transfer->bytes / (PIECES_PER_COPIER * ring->copier_count) / MIN_SLOT_BYTES * MIN_SLOT_BYTES;
    ring->transfer = transfer;
    ring->piece_bytes = anycl_min(anycl_max(even_share, MIN_PIECE_BYTES), ring->slot_bytes);
    ring->next_offset = 0;
    ring->status = CL_SUCCESS;
    pthread_mutex_lock(&ring->lock);
    ring->busy = anycl_min(ring->copier_count, anycl_divide_up(transfer->bytes, ring->piece_bytes)) - 1;
    for (size_t i = 1; i <= ring->busy; i++) ring->copiers[i].has_work = true;
    pthread_cond_broadcast(&ring->work_given);
    pthread_mutex_unlock(&ring->lock);
    move_pieces(&ring->copiers[0]);
    pthread_mutex_lock(&ring->lock);
    while (ring->busy) pthread_cond_wait(&ring->work_done, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
    if (ring->status != CL_SUCCESS) clFinish(ring->queue); /* or the failed command would fail later ones too */
    return ring->status;
}

bool anycl_ring_transfer(anycl_context *ctx, const anycl_transfer *transfer, anycl_error *err) {
    enum { MIN_TRANSFER_BYTES = 2 << 20 };
    if (transfer->bytes < MIN_TRANSFER_BYTES || ctx->device->single_threaded) return false;
    if (!ctx->ring) ctx->ring = create(ctx);
    struct anycl_ring *ring = ctx->ring;
    if (!ring || ring->max_copiers < 2) return false;
    ring->bytes_seen += transfer->bytes;
    grow(ctx, ring);
    if (ring->copier_count < 2) return false;
    /* Earlier work ends first, so that the host's clock times the transfer alone. */
    if (!anycl_queue_wait(ctx->queue, err)) return true;
    double start_ms = anycl_now_ms();
    anycl_operation operation = anycl_transfer_operation(transfer);
    if (anycl_check_status(share_out(ring, transfer), transfer->upload ? "the queued write" : "the queued read", err))
        anycl_profile_host(ctx, &operation, start_ms);
    else
        anycl_queue_wait(ctx->queue, err);
    return true;
}
