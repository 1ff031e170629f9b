/* Sum, min, max, argmin and argmax. `reduce` leaves a partial result for each group, and `reduce_partials` does the
 * same to those until one is left. These operators commute, so each work-item may gather from wherever is fastest.
 * For float sums the host keeps every chain of additions short, which makes the error grow as log n.
 *
 * Defines: COMBINE(a, b), IDENTITY, ACCUMULATOR (the type to combine in), RESULT, PARTIALS_PER_ITEM and FINDS_INDEX;
 * and for an index BEATS(a, b), whether a is strictly the better value. */
#include "anycl/elements.cl"

#if FINDS_INDEX
#define NO_INDEX ULONG_MAX
typedef struct {
    ulong index;
    element value;
} partial;
ANYCL_INLINE partial partial_of(element value, ulong index) { return (partial){index, value}; }
ANYCL_INLINE RESULT result_of(partial best) { return best.index; }
ANYCL_INLINE partial join(partial a, partial b) {
    return BEATS(b.value, a.value) || (!BEATS(a.value, b.value) && b.index < a.index) ? b : a;
}
#else
#define NO_INDEX 0
typedef ACCUMULATOR partial;
ANYCL_INLINE partial partial_of(element value, ulong index) { return (partial)value; }
ANYCL_INLINE RESULT result_of(partial total) { return (RESULT)total; }
ANYCL_INLINE partial join(partial a, partial b) { return COMBINE(a, b); }
#endif
#define NOTHING partial_of(IDENTITY, NO_INDEX)

ANYCL_DEFINE_COLLECTIVES(partials, partial, join, NOTHING)

#if ANYCL_SHAPE_GPU
ANYCL_INLINE partial reduce_tile(global const element *input, ulong first, uint length) {
    pack held[VECTORS];
    /* Mesa 22 loses 8-bit constants other than 0. A repeated element changes no minimum or maximum either. */
    load_tile(held, input + first, length, sizeof(element) == 1 && IDENTITY != 0 ? input[first] : IDENTITY);
#if FINDS_INDEX
    /* Places rise, so only a strictly better value moves the best. Padding has no index, and so loses ties. */
    element best = held[0].lanes[0];
    uint best_place = place_of(0);
#pragma unroll
    for (uint i = 1; i < VECTORS * LANES; i++) {
        element value = held[i / LANES].lanes[i % LANES];
        if (!BEATS(value, best)) continue;
        best = value;
        best_place = place_of(i / LANES) + i % LANES;
    }
    return partial_of(best, best_place < length ? first + best_place : NO_INDEX);
#else
    partial total = NOTHING;
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial vector_total = partial_of(held[v].lanes[0], 0);
#pragma unroll
        for (uint lane = 1; lane < LANES; lane++) vector_total = join(vector_total, partial_of(held[v].lanes[lane], 0));
        total = join(total, vector_total);
    }
    return total;
#endif
}

#else
typedef ANYCL_JOIN(ACCUMULATOR, 16) lanes16;
#define WIDEN ANYCL_JOIN(convert_, ANYCL_JOIN(ACCUMULATOR, 16))
enum { BLOCK = 32 * 16, STREAMS = 4 };

/* The values alone, without an index. Reading several streams at once keeps more of memory's latency hidden. */
ANYCL_INLINE ACCUMULATOR combine_run(global const element *run, uint length) {
    const lanes16 none = (lanes16)((ACCUMULATOR)IDENTITY);
    uint stream_length = length / (STREAMS * BLOCK) * BLOCK;
    lanes16 total = none;
    for (uint block = 0; block < stream_length; block += BLOCK) {
        lanes16 block_total = none;
        for (uint at = block; at < block + BLOCK; at += 16) {
            lanes16 a = WIDEN(load16(run + at)), b = WIDEN(load16(run + stream_length + at));
            lanes16 c = WIDEN(load16(run + 2 * stream_length + at)), d = WIDEN(load16(run + 3 * stream_length + at));
            a = COMBINE(a, b);
            c = COMBINE(c, d);
            a = COMBINE(a, c);
            block_total = COMBINE(block_total, a);
        }
        total = COMBINE(total, block_total);
    }
    uint at = STREAMS * stream_length;
    for (; at + 16 <= length; at += 16) {
        lanes16 values = WIDEN(load16(run + at));
        total = COMBINE(total, values);
    }
    ACCUMULATOR lanes[16], rest = IDENTITY;
    vstore16(total, 0, lanes);
    for (uint lane = 0; lane < 16; lane++) {
        if (at + lane < length) lanes[lane] = COMBINE(lanes[lane], (ACCUMULATOR)run[at + lane]);
        rest = COMBINE(rest, lanes[lane]);
    }
    return rest;
}
#endif

ANYCL_INLINE partial take_tile(partial total, global const element *input, ulong first, uint length) {
#if ANYCL_SHAPE_GPU
    return join(total, reduce_tile(input, first, length));
#elif FINDS_INDEX
    /* A tile is searched for its best value's place only if that value is the best so far. */
    element best = (element)combine_run(input + first, length);
    if (total.index != NO_INDEX && !BEATS(best, total.value)) return total;
    while (BEATS(best, input[first])) first++;
    return partial_of(best, first);
#else
    return join(total, combine_run(input + first, length));
#endif
}

/* A launch of one group has the answer. */
ANYCL_INLINE void hand_over(partial total, local partial *scratch, global partial *partials, global RESULT *result) {
    total = partials_reduce(total, scratch);
    if (anycl_item() != 0) return;
    if (get_num_groups(0) == 1)
        *result = result_of(total);
    else
        partials[get_group_id(0)] = total;
}

ANYCL_KERNEL void reduce(global const element *input, ulong input_first, ulong count, uint tiles_per_group,
                         global partial *partials, ulong partials_first, global RESULT *result, ulong result_first) {
    local partial scratch[ANYCL_SCRATCH];
    partial total = NOTHING;
    ulong tile = get_group_id(0) * (ulong)tiles_per_group, end = min(tile + tiles_per_group, (count + TILE - 1) / TILE);
    for (; tile < end; tile++) total = take_tile(total, input + input_first, tile * TILE, tile_length(tile, count));
    hand_over(total, scratch, partials + partials_first, result + result_first);
}

ANYCL_KERNEL void reduce_partials(global const partial *input, ulong input_first, ulong count, global partial *partials,
                                  ulong partials_first, global RESULT *result, ulong result_first) {
    local partial scratch[ANYCL_SCRATCH];
    partial total = NOTHING;
    ulong first = get_group_id(0) * (ulong)(ANYCL_GROUP * PARTIALS_PER_ITEM) + anycl_item();
#pragma unroll 16
    for (uint i = 0; i < PARTIALS_PER_ITEM; i++) {
        ulong index = first + i * ANYCL_GROUP;
        total = join(total, index < count ? input[input_first + index] : NOTHING);
    }
    hand_over(total, scratch, partials + partials_first, result + result_first);
}
