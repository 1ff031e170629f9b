/* One buffer serves every launch, and is cleared only when it grows, the epochs run out, or a launch may have stopped
 * with its tickets half taken. */
#include "runtime/memory/lookback.h"
#include <stdlib.h>

/* An epoch fits the 14 bits that a device without 64-bit atomics has for it. */
enum { HEADER_WORDS = 16, STRIPE = 32, MIN_WORDS = 1024, LAST_EPOCH = (1 << 14) - 1 };

struct anycl_lookback_state {
    anycl_owned owned;
    anycl_buffer *buffer;   /* a part of the context; NULL until there is one that is known to be cleared */
    uint32_t epoch;         /* of the last launch */
    uint64_t failure_count; /* the queue's, when the buffer was cleared */
};

static void destroy(anycl_owned *owned) {
    anycl_disown(owned);
    free(owned);
}

static void renew(anycl_context *ctx, struct anycl_lookback_state *state, uint64_t count, anycl_error *err) {
    anycl_buffer_free(state->buffer);
    anycl_buffer *cleared = anycl_buffer_new(ctx, ANYCL_U64, count, err);
    /* If the clearing failed, stale values could pass for fresh ones. */
    if (anycl_finish(ctx, err) == ANYCL_OK)
        anycl_keep(ctx, &cleared->owned);
    else
        anycl_buffer_free(cleared);
    state->buffer = err->code ? NULL : cleared;
    state->epoch = 0;
    state->failure_count = ctx->queue->failure_count;
}

anycl_lookback anycl_lookback_next(anycl_context *ctx, uint64_t tiles, size_t value_bytes, anycl_error *err) {
    if (!ctx->lookback) ctx->lookback = anycl_part_new(ctx, sizeof *ctx->lookback, destroy, err);
    if (err->code) return (anycl_lookback){0};
    struct anycl_lookback_state *state = ctx->lookback;
    uint64_t words = HEADER_WORDS + anycl_divide_up(tiles, STRIPE) * STRIPE * anycl_divide_up(value_bytes, 4);
    bool usable = state->epoch < LAST_EPOCH && state->failure_count == ctx->queue->failure_count;
    if (!usable || anycl_buffer_count(state->buffer) < words)
        renew(ctx, state, anycl_max(words + words / 4, MIN_WORDS), err);
    return (anycl_lookback){state->buffer, ++state->epoch};
}

/* Without the trait, a group must be able to do the work of any that is late. It cannot if that one may be overwriting
 * its input, or if the driver would cut a long loop short. */
bool anycl_can_look_back(const anycl_context *ctx, bool in_place) {
    return ctx->traits->lookback || (ctx->traits->shape == ANYCL_SHAPE_GPU && !in_place && !ctx->device->loop_limit);
}
