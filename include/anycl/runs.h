/* One result for each run of equal keys. A run is as `unique` has it in <anycl/primitives.h>: neighbours that compare
 * equal, where -0 equals 0 and all NaNs are equal. Sort the keys first to get one run for each distinct key.
 *
 * Keys and values are scalars of any type. All buffers but `count` have one length, and an output must not overlap
 * another buffer. Each call writes the first key of each run to the front of `run_keys`, and how many runs there are to
 * `count`, a buffer of one u64. The rest of each output stays as it was, and nothing is read back. */
#ifndef ANYCL_RUNS_H
#define ANYCL_RUNS_H

#include <anycl/primitives.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_reduce_by_key_options {
    size_t struct_size;
    anycl_op op; /* ANYCL_SUM, ANYCL_MIN or ANYCL_MAX */
} anycl_reduce_by_key_options;

#define ANYCL_REDUCE_BY_KEY_OPTIONS_INIT                                                                               \
    { sizeof(anycl_reduce_by_key_options), ANYCL_SUM }

/* Reduces the values of each run. `results` has the type that anycl_reduce_type gives, or else the values' own type, in
 * which integer sums wrap sooner. Float sums repeat exactly on one device. */
ANYCL_API anycl_code anycl_reduce_by_key(anycl_buffer *keys, anycl_buffer *values, anycl_buffer *run_keys,
                                         anycl_buffer *results, anycl_buffer *count,
                                         const anycl_reduce_by_key_options *options, anycl_error *err);

/* Run-length encoding. `lengths` holds 32- or 64-bit integers, wide enough for the number of keys. */
ANYCL_API anycl_code anycl_run_lengths(anycl_buffer *keys, anycl_buffer *run_keys, anycl_buffer *lengths,
                                       anycl_buffer *count, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
