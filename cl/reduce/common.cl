/* Sum, min, max, argmin and argmax. `reduce` leaves a partial result for each group. With SINGLE_PASS, the group that
 * finishes last combines them. Otherwise `reduce_partials` does the same to those until one is left. These operators
 * commute, so each work-item may gather from wherever is fastest. For float sums the host keeps every chain of
 * additions short, which makes the error grow as log n.
 *
 * Defines: COMBINE(a, b), IDENTITY, ACCUMULATOR (the type to combine in), RESULT, PARTIALS_PER_ITEM, SINGLE_PASS and
 * FINDS_INDEX; and for an index BEATS(a, b), whether a is strictly the better value. */
#include "anycl/input"

/* A `partial` is the result for a part of the input. */
#if FINDS_INDEX
#define NO_INDEX ULONG_MAX
/* It is passed between groups word by word, so no byte may be undefined. A value of 4 bytes is followed by a zero. */
typedef struct {
    ulong index;
    ACCUMULATOR value[8 / sizeof(ACCUMULATOR)];
} partial;
ANYCL_INLINE partial partial_of(element value, ulong index) { return (partial){index, {value}}; }
ANYCL_INLINE RESULT result_of(partial best) { return best.index; }
ANYCL_INLINE partial join(partial a, partial b) {
    return BEATS(b.value[0], a.value[0]) || (!BEATS(a.value[0], b.value[0]) && b.index < a.index) ? b : a;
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

/* Combines `total` with this work-item's share of the tile at `first`. gpu.cl and cpu.cl define it. */
ANYCL_INLINE partial take_tile(partial total, source input, ulong first, uint length);

/* This work-item's share of the group's tiles. */
ANYCL_INLINE partial take_tiles(source input, ulong count, uint tiles_per_group) {
    partial total = NOTHING;
    ulong tile = anycl_group_id() * (ulong)tiles_per_group,
          end = min(tile + tiles_per_group, (count + TILE - 1) / TILE);
    for (; tile < end; tile++) total = take_tile(total, input, tile * TILE, tile_length(tile, count));
    return total;
}

#if SINGLE_PASS
#define LOOKBACK_TYPE partial
#include "anycl/lookback.cl"

/* This work-item's share of the groups' partials. All have been published, but one may take a moment to be seen. */
ANYCL_INLINE partial take_partials(global ulong *state, uint epoch, uint groups) {
    enum { BATCH = 4 }; /* reads in flight */
    partial total = NOTHING;
    for (uint first = anycl_item(); first < groups;) {
        partial batch[BATCH];
        bool seen = true;
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            uint group = first + i * ANYCL_GROUP;
            seen &= lookback_peek(state, epoch, group < groups ? group : first, &batch[i]) != LOOKBACK_NOTHING;
        }
        if (!seen) continue;
#pragma unroll
        for (uint i = 0; i < BATCH; i++, first += ANYCL_GROUP) total = join(total, first < groups ? batch[i] : NOTHING);
    }
    return total;
}

/* `partials` is the look-back's state. No group waits for another, and the order of combining is always the same. */
ANYCL_KERNEL void reduce(INPUT_AND(ulong count), uint tiles_per_group, global ulong *partials, ulong partials_first,
                         uint epoch, global RESULT *result, ulong result_first) {
    local partial scratch[ANYCL_SCRATCH];
    local uint ticket;
    uint groups = (uint)anycl_group_count();
    partial total = partials_reduce(take_tiles(INPUT, count, tiles_per_group), scratch);
    if (anycl_item() == 0 && groups == 1) result[result_first] = result_of(total);
    if (groups == 1) return;
    if (anycl_item() == 0) lookback_publish(partials, epoch, (uint)anycl_group_id(), LOOKBACK_OWN_TOTAL, total);
    if (lookback_tile(partials, &ticket) != groups - 1) return;
    total = partials_reduce(take_partials(partials, epoch, groups), scratch);
    if (anycl_item() == 0) result[result_first] = result_of(total);
}
#else
/* Combines the group's totals and writes them as its partial, or as the result if it is the only group. */
ANYCL_INLINE void write_total(partial total, local partial *scratch, global partial *partials, global RESULT *result) {
    total = partials_reduce(total, scratch);
    if (anycl_item() != 0) return;
    if (anycl_group_count() == 1)
        *result = result_of(total);
    else
        partials[anycl_group_id()] = total;
}

ANYCL_KERNEL void reduce(INPUT_AND(ulong count), uint tiles_per_group, global partial *partials, ulong partials_first,
                         uint epoch, global RESULT *result, ulong result_first) {
    local partial scratch[ANYCL_SCRATCH];
    write_total(take_tiles(INPUT, count, tiles_per_group), scratch, partials + partials_first, result + result_first);
}

ANYCL_KERNEL void reduce_partials(global const partial *input, ulong input_first, ulong count, global partial *partials,
                                  ulong partials_first, global RESULT *result, ulong result_first) {
    local partial scratch[ANYCL_SCRATCH];
    partial total = NOTHING;
    ulong first = anycl_group_id() * (ulong)(ANYCL_GROUP * PARTIALS_PER_ITEM) + anycl_item();
#pragma unroll 16
    for (uint i = 0; i < PARTIALS_PER_ITEM; i++) {
        ulong index = first + i * ANYCL_GROUP;
        total = join(total, index < count ? input[input_first + index] : NOTHING);
    }
    write_total(total, scratch, partials + partials_first, result + result_first);
}
#endif
