/* Finding where integer sums left their type. The library's sums wrap, as NumPy's do. */
#ifndef ANYCL_CHECK_OVERFLOW_H
#define ANYCL_CHECK_OVERFLOW_H

#include <anycl/base.h>

/* Whether the exact sum of an array is out of range for the type that anycl_reduce gives it. Partial sums do not
 * count, since a total that fits comes out right whatever wrapped on the way. False for floats. */
bool check_sum_overflows(anycl_type type, const void *data, uint64_t count);

/* Follows the running sums of a scan, part by part. Start with `type`, of 32 or 64 bits, and the rest zero. */
typedef struct check_running_sums {
    anycl_type type;
    uint64_t count, last; /* of the sums so far */
    bool wrapped;
    uint64_t first_wrapped; /* its index */
} check_running_sums;

/* Takes the next results of an inclusive or exclusive scan. `heads` marks where segments start, and may be NULL. */
void check_running_sums_add(check_running_sums *state, const void *sums, const uint8_t *heads, uint64_t count);

#endif
