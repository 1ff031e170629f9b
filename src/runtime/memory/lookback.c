/* One buffer serves every launch, and is cleared only when it grows, the epochs run out, or a launch may have stopped
 * with its tickets half taken. */
#include "runtime/memory/lookback.h"

enum { HEADER_WORDS = 16, MIN_WORDS = 1024, LAST_EPOCH = (1 << 30) - 1 };

anycl_lookback anycl_lookback_next(anycl_context *ctx, uint64_t tiles, size_t value_bytes, anycl_error *err) {
    if (err->code) return (anycl_lookback){0};
    uint64_t words = HEADER_WORDS + tiles * anycl_divide_up(value_bytes, 4);
    bool usable = ctx->lookback_epoch < LAST_EPOCH && !ctx->lookback_spoiled;
    if (!usable || anycl_buffer_count(ctx->lookback_state) < words) {
        anycl_buffer_free(ctx->lookback_state);
        ctx->lookback_state = anycl_buffer_new(ctx, ANYCL_U64, anycl_max(words + words / 4, MIN_WORDS), err);
        ctx->lookback_epoch = 0;
        /* Stale tags that a failed clearing left could pass for fresh ones. */
        ctx->lookback_spoiled = anycl_finish(ctx, err) != ANYCL_OK;
    }
    return (anycl_lookback){ctx->lookback_state, ++ctx->lookback_epoch};
}
