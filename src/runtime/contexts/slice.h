/* Cutting long work into launches of a target duration, as anycl_set_slicing describes. */
#ifndef ANYCL_RUNTIME_CONTEXTS_SLICE_H
#define ANYCL_RUNTIME_CONTEXTS_SLICE_H

#include "runtime/contexts/context.h"

/* Queues units [first, first + count) of the work. */
typedef bool (*anycl_slice_launch)(void *work, uint64_t first, uint64_t count, anycl_error *err);

/* Launches `total` units whole, or in slices that are multiples of `granule` but for the last. The first slice is one
 * granule, which should be about the least that fills the device. The context must be entered. */
bool anycl_run_sliced(anycl_context *ctx, uint64_t total, uint64_t granule, anycl_slice_launch launch, void *work,
                      anycl_error *err);

/* The same for work whose units cost about the same in every call, and which is sliced only under a watchdog. The
 * caller keeps `*safe_granules`, which starts as 0 and learns how much fits a slice. Work that fits is not waited for.
 */
bool anycl_run_within_watchdog(anycl_context *ctx, uint64_t total, uint64_t granule, uint64_t *safe_granules,
                               anycl_slice_launch launch, void *work, anycl_error *err);

#endif
