/* Collatz in the CPU shape: each work-item has RUN numbers, and follows a batch of them at a time in the lanes of
 * vectors. A lane that has stopped keeps its value until the whole batch has. */

#define CONVERT_NUMBERS ANYCL_JOIN(convert_, ANYCL_JOIN(NUMBER, 16))
typedef ANYCL_JOIN(NUMBER, 16) numbers16;
typedef ANYCL_JOIN(SIGNED, 16) mask16;

/* Most CPUs have no vector instruction that counts zeros, so this converts the lowest set bit to a float and reads
 * its exponent. */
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

ANYCL_KERNEL void collatz(global const NUMBER *numbers, ulong numbers_first, global uint *steps, ulong steps_first,
                          global const uint *known, ulong known_first, uint known_below, ulong count) {
    steps += steps_first;
    known += known_first;
    ulong index = get_global_id(0) * (ulong)RUN, end = min(index + RUN, count);
    for (; index + BATCH <= end; index += BATCH) {
        NUMBER values[BATCH], taken[BATCH];
        for (uint i = 0; i < BATCH; i++) values[i] = number_at(numbers, numbers_first, index + i);
        count_batch(values, taken, known_below);
        for (uint i = 0; i < BATCH; i++) steps[index + i] = finish(values[i], (uint)taken[i], known);
    }
    for (; index < end; index++)
        steps[index] = count_steps(number_at(numbers, numbers_first, index), known, known_below);
}
