/* The host's side of cl/lookback.cl. */
#ifndef ANYCL_RUNTIME_MEMORY_LOOKBACK_H
#define ANYCL_RUNTIME_MEMORY_LOOKBACK_H

#include "runtime/memory/buffer.h"

/* Pass both to the kernel, as `global ulong *state, ulong state_first, uint epoch`. */
typedef struct anycl_lookback {
    const anycl_buffer *state; /* the context's own, and never offset */
    uint32_t epoch;
} anycl_lookback;

/* The state for one launch over `tiles` tiles, with values of `value_bytes`. The context must be entered. */
anycl_lookback anycl_lookback_next(anycl_context *ctx, uint64_t tiles, size_t value_bytes, anycl_error *err);

/* The same for the scan of cl/lookback/, which takes about one value of local memory for each work-item. */
static inline anycl_lookback anycl_lookback_for_scan(anycl_context *ctx, uint64_t tiles, size_t value_bytes,
                                                     anycl_error *err) {
    return anycl_lookback_next(ctx, 2 * tiles, value_bytes, err);
}

/* Whether the device can run that scan. `in_place` says that its groups overwrite their input. */
bool anycl_can_look_back(const anycl_context *ctx, bool in_place);

#endif
