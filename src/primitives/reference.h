/* The primitives as plain C on one thread: what kernels are checked against, and timed against. Each follows the
 * contract in <anycl/primitives.h>, and takes arguments that the public call would accept. */
#ifndef ANYCL_PRIMITIVES_REFERENCE_H
#define ANYCL_PRIMITIVES_REFERENCE_H

#include <anycl/primitives.h>

/* `heads` and `initial` may be NULL. Float sums are carried in a wider type, and rounded once. */
void anycl_reference_scan(anycl_type type, anycl_op op, bool exclusive, const void *input, const uint8_t *heads,
                          const void *initial, void *output, uint64_t count);

/* `result` is one element of anycl_reduce_type. Float sums are carried in a wider type, and rounded once. */
void anycl_reference_reduce(anycl_type type, anycl_op op, const void *input, uint64_t count, void *result);

/* Returns how many were kept. `output` must not be `input`. */
uint64_t anycl_reference_select(size_t element_size, const void *input, const uint8_t *flags, bool partition,
                                void *output, uint64_t count);

/* The flags with which the above keeps the first of each run. */
void anycl_reference_run_starts(anycl_type type, const void *input, uint8_t *flags, uint64_t count);

void anycl_reference_histogram(anycl_type type, const void *input, uint64_t count, double low, double high,
                               uint64_t *counts, uint64_t bins);

/* A merge sort in place. `values` may be NULL. Fails only for want of memory. */
bool anycl_reference_sort(anycl_type type, void *keys, void *values, size_t value_size, uint64_t count, bool descending,
                          anycl_error *err);

/* Sorts `keys` in place, and writes where each came from to `indices`, in 4 or 8 bytes each. */
bool anycl_reference_argsort(anycl_type type, void *keys, void *indices, size_t index_size, uint64_t count,
                             bool descending, anycl_error *err);

/* Checks bins and a range as anycl_histogram does, for a caller that has no device. */
bool anycl_histogram_check(anycl_type type, double low, double high, uint64_t bins, anycl_error *err);

/* The lower edge of a bin, or with `bin` equal to `bins` the top of the range, rounded as NumPy rounds it. */
static inline double anycl_histogram_edge(anycl_type type, double low, double high, uint64_t bins, uint64_t bin) {
    double edge = bin == bins ? high : (double)bin * ((high - low) / (double)bins) + low;
    return type == ANYCL_F32 ? (float)edge : edge;
}

#endif
