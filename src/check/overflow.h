/* Finding where running sums of integers left their type. The library's sums wrap, as NumPy's do. */
#ifndef ANYCL_CHECK_OVERFLOW_H
#define ANYCL_CHECK_OVERFLOW_H

#include <anycl/base.h>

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
