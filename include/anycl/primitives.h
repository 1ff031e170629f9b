/* Scan, reduce, select, histogram and sort, on device buffers. None reads anything back. All take any length from 0
 * and views at any offset, and an output may be its own input. In all of them NaN is the largest value, and -0 equals
 * 0. Integer results are identical on every device. docs/primitives.md has examples and the error bounds. */
#ifndef ANYCL_PRIMITIVES_H
#define ANYCL_PRIMITIVES_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum anycl_op { ANYCL_SUM, ANYCL_MIN, ANYCL_MAX, ANYCL_ARGMIN, ANYCL_ARGMAX } anycl_op;

/* Wherever options take OpenCL C, `element` names the buffer's type, and `definitions` may hold helper functions. For
 * a buffer of records, `definitions` must declare `element` itself, with a typedef. Names that start with `anycl_` or
 * `ANYCL_` are reserved, and no other name collides with those of the kernels. */

typedef struct anycl_scan_options {
    size_t struct_size;
    anycl_op op;         /* ANYCL_SUM, ANYCL_MIN or ANYCL_MAX; integer sums wrap */
    bool exclusive;      /* leave each element out of its own result, so that the first is the identity */
    anycl_buffer *heads; /* u8 or i8, as long as the input: the scan starts afresh wherever this is not 0 */
    const void *initial; /* one element on the host, combined in front of the input, such as an earlier part's total */
    /* In place of `op`, an associative operator, which need not be commutative: an expression of `a` (the earlier) and
     * `b`, and its identity. Records must be a multiple of 4 bytes, up to 256. */
    const char *combine, *identity, *definitions;
} anycl_scan_options;

#define ANYCL_SCAN_OPTIONS_INIT                                                                                        \
    { sizeof(anycl_scan_options), ANYCL_SUM, false, NULL, NULL, NULL, NULL, NULL }

/* Running totals of 32- or 64-bit integers or floats, into an output of the same type and length. */
ANYCL_API anycl_code anycl_scan(anycl_buffer *input, anycl_buffer *output, const anycl_scan_options *options,
                                anycl_error *err);

typedef struct anycl_reduce_options {
    size_t struct_size;
    anycl_op op;
    const char *combine, *identity, *definitions; /* as for anycl_scan; the result then has the input's type */
} anycl_reduce_options;

#define ANYCL_REDUCE_OPTIONS_INIT                                                                                      \
    { sizeof(anycl_reduce_options), ANYCL_SUM, NULL, NULL, NULL }

/* The type of a reduction's result: i64 or u64 for a sum of integers, u64 for an index, and otherwise `type`. */
ANYCL_API anycl_type anycl_reduce_type(anycl_type type, anycl_op op);

/* Reduces elements of any scalar type into `result`, a buffer of one element of anycl_reduce_type. Ties go to the
 * first index. An empty input gives the identity: 0, the type's largest value (NaN for floats), its smallest, or
 * UINT64_MAX for an index. */
ANYCL_API anycl_code anycl_reduce(anycl_buffer *input, anycl_buffer *result, const anycl_reduce_options *options,
                                  anycl_error *err);

/* Give exactly one of `flags`, `predicate` and `unique`. */
typedef struct anycl_select_options {
    size_t struct_size;
    anycl_buffer *flags;   /* u8 or i8, as long as the input: keep the elements where this is not 0 */
    const char *predicate; /* keep the elements for which this expression of `x` and its `index` (ulong) is true */
    const char *definitions;
    bool unique;    /* keep the first of each run of equal scalars */
    bool partition; /* write the other elements too, in order, after those that are kept */
} anycl_select_options;

#define ANYCL_SELECT_OPTIONS_INIT                                                                                      \
    { sizeof(anycl_select_options), NULL, NULL, NULL, false, false }

/* Moves the kept elements, in order, to the front of an output of the input's type and length, and leaves the rest of
 * it as it was. How many were kept goes to `count`, a buffer of one u64. Records may be of up to 256 bytes. */
ANYCL_API anycl_code anycl_select(anycl_buffer *input, anycl_buffer *output, anycl_buffer *count,
                                  const anycl_select_options *options, anycl_error *err);

/* Counts scalars into even bins from `low` to `high`, one for each element of `counts` (u64), as numpy.histogram does:
 * a bin includes its lower edge, and the last its upper edge too. NaNs and values outside the range are not counted. */
ANYCL_API anycl_code anycl_histogram(anycl_buffer *input, anycl_buffer *counts, double low, double high,
                                     anycl_error *err);

typedef struct anycl_sort_options {
    size_t struct_size;
    bool descending;
    /* Elements of 1, 2, 4, 8 or 16 bytes that move with the keys. Give both or neither; they may be the same. */
    anycl_buffer *values, *sorted_values;
} anycl_sort_options;

#define ANYCL_SORT_OPTIONS_INIT                                                                                        \
    { sizeof(anycl_sort_options), false, NULL, NULL }

/* Sorts 32- or 64-bit integers or floats. Equal keys keep their order, in both directions. It uses scratch memory as
 * large as the keys and the values. */
ANYCL_API anycl_code anycl_sort(anycl_buffer *keys, anycl_buffer *sorted_keys, const anycl_sort_options *options,
                                anycl_error *err);

typedef struct anycl_argsort_options {
    size_t struct_size;
    bool descending;
    anycl_buffer *sorted_keys; /* if given, it gets the keys in their order; it may be the buffer of keys */
} anycl_argsort_options;

#define ANYCL_ARGSORT_OPTIONS_INIT                                                                                     \
    { sizeof(anycl_argsort_options), false, NULL }

/* Writes the positions of the keys in the order in which anycl_sort would put them, so that keys[indices[0]] comes
 * first. `indices` holds 32- or 64-bit integers, is as long as the keys, and must not overlap them. It uses scratch
 * memory as large as the indices and twice the keys. */
ANYCL_API anycl_code anycl_argsort(anycl_buffer *keys, anycl_buffer *indices, const anycl_argsort_options *options,
                                   anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
