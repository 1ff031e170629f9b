/* Reduction in the CPU shape. One work-item combines a whole tile, in vectors of 16 elements. */

typedef ANYCL_JOIN(ACCUMULATOR, 16) lanes16;
#define WIDEN ANYCL_JOIN(convert_, ANYCL_JOIN(ACCUMULATOR, 16))
enum { BLOCK = 32 * 16, STREAMS = 4 };

/* Combines a run's values, without finding an index. It reads STREAMS parts of the run side by side, which hides more
 * of memory's latency, and totals them in blocks, which keeps a float sum's chains of additions short. */
ANYCL_INLINE ACCUMULATOR combine_run(source run, uint length) {
    const lanes16 none = (lanes16)((ACCUMULATOR)IDENTITY);
    uint stream_length = length / (STREAMS * BLOCK) * BLOCK;
    lanes16 total = none;
    for (uint block = 0; block < stream_length; block += BLOCK) {
        lanes16 block_total = none;
        for (uint at = block; at < block + BLOCK; at += 16) {
            lanes16 a = WIDEN(read16(run, at)), b = WIDEN(read16(run, stream_length + at));
            lanes16 c = WIDEN(read16(run, 2 * stream_length + at)), d = WIDEN(read16(run, 3 * stream_length + at));
            a = COMBINE(a, b);
            c = COMBINE(c, d);
            a = COMBINE(a, c);
            block_total = COMBINE(block_total, a);
        }
        total = COMBINE(total, block_total);
    }
    uint at = STREAMS * stream_length;
    for (; at + 16 <= length; at += 16) {
        lanes16 values = WIDEN(read16(run, at));
        total = COMBINE(total, values);
    }
    ACCUMULATOR lanes[16], rest = IDENTITY;
    vstore16(total, 0, lanes);
    for (uint lane = 0; lane < 16; lane++) {
        if (at + lane < length) lanes[lane] = COMBINE(lanes[lane], (ACCUMULATOR)input_at(run, at + lane));
        rest = COMBINE(rest, lanes[lane]);
    }
    return rest;
}

#if FINDS_INDEX
/* A tile is searched for the place of its best value only if that value is the best so far. */
ANYCL_INLINE partial take_tile(partial total, source input, ulong first, uint length) {
    element best = (element)combine_run(input_from(input, first), length);
    if (total.index != NO_INDEX && !BEATS(best, total.value[0])) return total;
    uint at = 0;
    while (at + 1 < length && BEATS(best, input_at(input, first + at))) at++;
    return partial_of(best, first + at);
}
#else
ANYCL_INLINE partial take_tile(partial total, source input, ulong first, uint length) {
    return join(total, combine_run(input_from(input, first), length));
}
#endif
