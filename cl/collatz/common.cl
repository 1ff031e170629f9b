/* Collatz step counts. Two things make this faster than stepping one at a time: all trailing zeros are stripped at
 * once, so the loop turns once for each odd value; and a trajectory stops as soon as it falls below `known_below`,
 * where `known` holds the steps of each odd number. The host fills `known` with this same kernel, by passing no
 * numbers, which stands for 1, 3, 5 and so on.
 *
 * Defines: NUMBER (uint or ulong), SIGNED (int or long), and RUN, the numbers for each work-item of the CPU shape. */

#define OVERFLOW 0xFFFFFFFFu
/* The first odd value for which 3n + 1 does not fit. */
#define TOO_LARGE ((NUMBER)0x5555555555555555ul)

ANYCL_INLINE NUMBER number_at(global const NUMBER *numbers, ulong numbers_first, ulong index) {
    return anycl_is_given(numbers_first) ? numbers[numbers_first + index] : (NUMBER)(2 * index + 1);
}

/* The whole count for a trajectory that stopped at the value `odd` after `taken` steps. */
ANYCL_INLINE uint finish(NUMBER odd, uint taken, global const uint *known) {
    if (odd >= TOO_LARGE) return OVERFLOW;
    return odd > 1 ? add_sat(taken, known[odd / 2]) : taken;
}

ANYCL_INLINE uint trailing_zeros(NUMBER value) { return (uint)popcount((value - 1) & ~value); }

ANYCL_INLINE uint count_steps(NUMBER value, global const uint *known, uint known_below) {
    if (value == 0) return 0;
    uint taken = trailing_zeros(value);
    value >>= taken;
    /* One unsigned comparison tests both ends of the range. */
    while (value - known_below < TOO_LARGE - known_below) {
        value = 3 * value + 1;
        uint zeros = trailing_zeros(value);
        value >>= zeros;
        taken += zeros + 1;
    }
    return finish(value, taken, known);
}
