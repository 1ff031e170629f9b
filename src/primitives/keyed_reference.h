/* Top-k and reductions by key as plain C on one thread, in the manner of reference.h. */
#ifndef ANYCL_PRIMITIVES_KEYED_REFERENCE_H
#define ANYCL_PRIMITIVES_KEYED_REFERENCE_H

#include <anycl/primitives.h>

/* The positions of the first k keys of a stable sort. Fails only for want of memory. */
bool anycl_reference_top_k(anycl_type type, const void *keys, uint64_t count, bool descending, uint64_t *indices,
                           uint64_t k, anycl_error *err);

/* The arrays of a reduction by key. Without `values`, the results are the runs' lengths. */
typedef struct anycl_reference_runs {
    anycl_type key_type, value_type, result_type;
    const void *keys, *values;
    void *run_keys, *results;
} anycl_reference_runs;

/* Returns the number of runs. Fails only for want of memory. */
uint64_t anycl_reference_reduce_by_key(const anycl_reference_runs *arrays, anycl_op op, uint64_t count,
                                       anycl_error *err);

#endif
