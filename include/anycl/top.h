/* The least or greatest k keys of a buffer, without sorting the rest. */
#ifndef ANYCL_TOP_H
#define ANYCL_TOP_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_top_k_options {
    size_t struct_size;
    bool descending; /* take the greatest keys, and put the greatest of them first */
    /* If given, k integers of 32 or 64 bits, wide enough for the number of keys. They get the position of each key that
     * is taken. */
    anycl_buffer *indices;
    /* Scalars, or records of up to 256 bytes, one for each key; and room for those of the k keys. Give both or neither.
     */
    anycl_buffer *values, *top_values;
} anycl_top_k_options;

#define ANYCL_TOP_K_OPTIONS_INIT                                                                                       \
    { sizeof(anycl_top_k_options), false, NULL, NULL, NULL }

/* Writes what anycl_sort would put in its first k places, where k is the length of `top_keys`, and is at most that of
 * `keys`. So the keys are 32- or 64-bit integers or floats, the result is in order, NaN is the largest value, and of
 * equal keys the earliest are taken. An output must not overlap another buffer. Nothing is read back. */
ANYCL_API anycl_code anycl_top_k(anycl_buffer *keys, anycl_buffer *top_keys, const anycl_top_k_options *options,
                                 anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
