/* Comparing two arrays of results, within a tolerance. It needs only their bytes. */
#ifndef ANYCL_CHECK_COMPARE_H
#define ANYCL_CHECK_COMPARE_H

#include "io/array.h"

/* Integers must be equal. Two floats agree if they are within `absolute` plus `relative` times the expected one, or
 * are at most `ulp` representable values apart. All NaNs agree. */
typedef struct check_tolerance {
    double relative, absolute;
    uint64_t ulp;
} check_tolerance;

typedef struct check_difference {
    uint64_t count;        /* elements that do not agree; if 0, the rest means nothing */
    uint64_t first, worst; /* the index of the first of them, and of the one with the largest error */
    long double largest;   /* that error; this type holds any 64-bit integer exactly */
} check_difference;

/* Compares `count` numbers of `type`. */
check_difference check_find_difference(const void *got, const void *expected, anycl_type type, uint64_t count,
                                       const check_tolerance *tolerance);

/* The same for arrays, whose types and lengths must match too. A difference is described in `outcome`, as an
 * ANYCL_ERROR_DEVICE whose message starts with `subject`: "'out' differs from ref.npy". */
bool check_compare_arrays(const io_array *got, const io_array *expected, const check_tolerance *tolerance,
                          const char *subject, anycl_error *outcome);

/* The same for two runs of records, field by field, with padding left out. `fields` is as io/record.h describes.
 * Where it has plain bytes, as for a union, the arrays' own fields say what those hold. */
bool check_compare_records(const io_array *got, const io_array *expected, const char *fields,
                           const check_tolerance *tolerance, const char *subject, anycl_error *outcome);

static inline bool check_tolerates(const check_tolerance *tolerance) {
    return tolerance->relative > 0 || tolerance->absolute > 0 || tolerance->ulp;
}

#endif
