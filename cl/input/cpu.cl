/* Reading the input in the CPU shape. */

/* A hint that the elements about `bytes` past the one at `at` will soon be read. */
ANYCL_INLINE void prefetch_input(source input, ulong at, uint bytes) {
#define PREFETCH(type, name) anycl_prefetch((global const char *)(input.name + at) + bytes);
    EACH_ARRAY(PREFETCH)
}

/* Whether `output` is one of the input's arrays. */
ANYCL_INLINE bool is_in_place(source input, global const void *output) {
#define OR_SAME(type, name) || (global const void *)input.name == output
    return false EACH_ARRAY(OR_SAME);
}

#ifdef ELEMENT
/* The 16 elements from `at` on. An expression is evaluated on scalars, for the compiler to vectorise, since on OpenCL's
 * vectors its comparisons, `?:` and casts would mean something else. The loop is kept whole, because a compiler can
 * turn the branches of a loop into selections, but not those of unrolled code. */
ANYCL_INLINE element16 read16(source input, ulong at) {
#if COMPUTED
    union {
        element16 whole;
        element lanes[16];
    } values;
#pragma clang loop vectorize_width(16) interleave_count(1) unroll(disable)
    for (uint lane = 0; lane < 16; lane++) values.lanes[lane] = input_at(input, at + lane);
    return values.whole;
#else
    return load16(input.operand0 + at);
#endif
}
#endif
