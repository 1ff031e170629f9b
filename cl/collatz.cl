/* Collatz step counts. Two things make this faster than stepping one at a time: all trailing zeros are stripped at
 * once, so the loop turns once for each odd value; and a trajectory stops as soon as it falls below `known_below`,
 * where `known` holds the steps of each odd number. The host fills `known` with this same kernel, by passing no
 * numbers, which stands for 1, 3, 5 and so on.
 *
 * Defines: NUMBER (uint or ulong), SIGNED (int or long), and RUN, the numbers for each work-item of the CPU shape. */

#define OVERFLOW 0xFFFFFFFFu
/* The first odd value for which 3n + 1 does not fit. */
#define TOO_LARGE ((NUMBER)0x5555555555555555ul)

ANYCL_INLINE NUMBER number_at(global const NUMBER *numbers, ulong index) {
    return numbers ? numbers[index] : (NUMBER)(2 * index + 1);
}

/* `odd` is where the loop stopped. */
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

#if ANYCL_SHAPE_CPU
#define CONVERT_NUMBERS ANYCL_JOIN(convert_, ANYCL_JOIN(NUMBER, 16))
typedef ANYCL_JOIN(NUMBER, 16) numbers16;
typedef ANYCL_JOIN(SIGNED, 16) mask16;

/* The exponent of the lowest set bit as a float. Most CPUs have no vector instruction that counts zeros. */
ANYCL_INLINE numbers16 trailing_zeros16(numbers16 values) {
    return CONVERT_NUMBERS((as_uint16(convert_float16(values & -values)) >> 23) - 127);
}

/* Several vectors advance together, since each step depends on the one before. */
enum { VECTORS = 2, BATCH = 16 * VECTORS, STEPS_BETWEEN_TESTS = 4 };

ANYCL_INLINE void count_batch(NUMBER values[BATCH], NUMBER taken[BATCH], uint known_below) {
    numbers16 odd[VECTORS], steps[VECTORS];
    mask16 going[VECTORS];
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        odd[v] = max(vload16(v, values), (numbers16)1);
        steps[v] = trailing_zeros16(odd[v]);
        odd[v] >>= steps[v];
    }
    do {
#pragma unroll
        for (uint i = 0; i < STEPS_BETWEEN_TESTS * VECTORS; i++) {
            uint v = i % VECTORS;
            going[v] = odd[v] - known_below < TOO_LARGE - known_below;
            numbers16 even = 3 * odd[v] + 1, zeros = trailing_zeros16(even);
            odd[v] = going[v] ? even >> zeros : odd[v];
            steps[v] = going[v] ? steps[v] + zeros + 1 : steps[v];
        }
    } while (anycl_any16(convert_int16(going[0] | going[1])));
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        vstore16(odd[v], v, values);
        vstore16(steps[v], v, taken);
    }
}
#endif

ANYCL_KERNEL void collatz(global const NUMBER *numbers, ulong numbers_first, global uint *steps, ulong steps_first,
                          global const uint *known, ulong known_first, uint known_below, ulong count) {
    numbers += numbers_first;
    steps += steps_first;
    known += known_first;
#if ANYCL_SHAPE_CPU
    ulong index = get_global_id(0) * (ulong)RUN, end = min(index + RUN, count);
    for (; index + BATCH <= end; index += BATCH) {
        NUMBER values[BATCH], taken[BATCH];
        for (uint i = 0; i < BATCH; i++) values[i] = number_at(numbers, index + i);
        count_batch(values, taken, known_below);
        for (uint i = 0; i < BATCH; i++) steps[index + i] = finish(values[i], (uint)taken[i], known);
    }
    for (; index < end; index++) steps[index] = count_steps(number_at(numbers, index), known, known_below);
#else
    ulong index = get_global_id(0);
    if (index < count) steps[index] = count_steps(number_at(numbers, index), known, known_below);
#endif
}
