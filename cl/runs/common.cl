/* Reduce-by-key and run-length encoding. A head is a key that starts a run, and the tail of a range is the total of its
 * values from its last head on. A group surveys one tile, learns the number of heads and the tail of all the earlier
 * tiles, and then writes the keys of its own heads and the totals of the runs that they end.
 *
 * - With SINGLE_PASS, `reduce_runs` does all the work, and its `carries` are the look-back's state.
 * - Without it, `survey_runs` first stores what each tile comes to, and `carry_runs` scans that in one group.
 *
 * Defines: KEY, VALUE, TOTAL, `element` (TOTAL, widened to at least 4 bytes), COUNTS (every value is 1), COMBINE(a, b),
 * IDENTITY, SINGLE_PASS, POSITION (uint or ulong, which holds the count), and PADDED (whether its size differs from
 * that of `element`). */
#include "anycl/elements/common.cl"

/* Keys and values may differ in size, so they are moved one at a time, and a work-item has VECTORS of each. */
enum { ITEMS = VECTORS, RUN_TILE = ANYCL_GROUP * ITEMS };

/* All NaNs are one key. This works on vectors too. */
#define DIFFERS(a, b) (((a) != (b)) & (((a) == (a)) | ((b) == (b))))
ANYCL_INLINE bool differs(KEY a, KEY b) { return IS_FLUSHED(KEY) ? float_order(a) != float_order(b) : DIFFERS(a, b); }

/* What a range of the input comes to. It is passed between groups word by word, so no byte may be undefined. */
typedef struct {
    POSITION heads;
#if PADDED
    uint zero;
#endif
    element tail;
} partial;
#define PARTIAL(count, total) ((partial){.heads = (count), .tail = (total)})
ANYCL_INLINE partial join(partial a, partial b) {
    return PARTIAL(a.heads + b.heads, b.heads ? b.tail : (element)COMBINE(a.tail, b.tail));
}
#define NOTHING PARTIAL(0, IDENTITY)
ANYCL_DEFINE_COLLECTIVES(partials, partial, join, NOTHING)

/* One tile of the input. Unless it `opens` the input, keys[-1] is the last key of the tile before. */
typedef struct {
    global const KEY *keys;
    global const VALUE *values;
    uint length;
    bool opens;
} tile_input;

ANYCL_INLINE tile_input input_of(global const KEY *keys, global const VALUE *values, uint tile, ulong count) {
    ulong first = (ulong)tile * RUN_TILE;
    return (tile_input){keys + first, COUNTS ? 0 : values + first, (uint)min((ulong)RUN_TILE, count - first), !tile};
}

ANYCL_INLINE bool is_head(tile_input input, uint at) {
    return (input.opens && !at) || differs((input.keys + at)[-1], input.keys[at]);
}

ANYCL_INLINE element value_at(tile_input input, uint at) { return COUNTS ? 1 : (element)input.values[at]; }

/* What a group keeps in local memory between the two functions below. */
typedef struct {
#if ANYCL_SHAPE_GPU
    KEY keys[RUN_TILE + 1];
    element totals[RUN_TILE];
#else
    uint last_head;
#endif
} workspace;

/* Each shape defines these, and every work-item calls both, with a barrier between. The second writes the key of each
 * of the tile's heads, and the total of each head's run but the last. It returns the total of what precedes the first
 * head, if there is one. */
ANYCL_INLINE partial survey_tile(tile_input input, local workspace *shared, local partial *scratch);
ANYCL_INLINE element write_tile(tile_input input, local workspace *shared, uint heads, global KEY *run_keys,
                                global TOTAL *totals);

/* Writes a surveyed tile's runs. The last tile also ends the last run. */
ANYCL_INLINE void finish_tile(tile_input input, local workspace *shared, partial before, partial own, bool is_last,
                              global KEY *run_keys, global TOTAL *totals, global ulong *run_count) {
    element lead = write_tile(input, shared, (uint)own.heads, run_keys + before.heads, totals + before.heads);
    if (anycl_item() != 0) return;
    if (own.heads && before.heads) totals[before.heads - 1] = COMBINE(before.tail, lead);
    partial all = join(before, own);
    if (is_last) {
        totals[all.heads - 1] = all.tail;
        *run_count = all.heads;
    }
}

#if SINGLE_PASS
#define LOOKBACK_TYPE partial
#define LOOKBACK_COMBINE join
#define LOOKBACK_IDENTITY NOTHING
#include "anycl/lookback"

/* A group that waits for earlier tiles has no loads in flight, and wide pairs leave room for too few groups to hide
 * that. So on NVIDIA's cards each group prefetches into L2 the tile of a group that will start a little later, which
 * lies 32 KiB further on for each compute unit. `left` counts the pairs from this tile on. */
ANYCL_INLINE void fetch_ahead(tile_input input, ulong left) {
#if ANYCL_WARPS && !COUNTS
    enum { LINE = 128, PAIR_BYTES = sizeof(KEY) + sizeof(VALUE), DISTANCE = (ANYCL_UNITS << 15) / PAIR_BYTES };
    if (PAIR_BYTES <= 8 || left < DISTANCE + RUN_TILE) return;
    for (uint at = anycl_item() * (LINE / sizeof(KEY)); at < RUN_TILE; at += ANYCL_GROUP * (LINE / sizeof(KEY)))
        __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(input.keys + DISTANCE + at));
    for (uint at = anycl_item() * (LINE / sizeof(VALUE)); at < RUN_TILE; at += ANYCL_GROUP * (LINE / sizeof(VALUE)))
        __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(input.values + DISTANCE + at));
#endif
}

/* What survey_tile returns, combined in the same order, but found with few registers and without the workspace. */
ANYCL_INLINE partial survey_again(tile_input input, local partial *scratch) {
    partial own = NOTHING;
#pragma unroll 1
    for (uint at = anycl_item() * ITEMS; at < (anycl_item() + 1) * ITEMS; at++)
        own = join(own, at < input.length ? PARTIAL(is_head(input, at), value_at(input, at)) : NOTHING);
    return partials_reduce(own, scratch);
}
#else
ANYCL_KERNEL void survey_runs(global const KEY *keys, ulong keys_first, global const VALUE *values, ulong values_first,
                              ulong count, global partial *carries, ulong carries_first) {
    local workspace shared;
    local partial scratch[ANYCL_SCRATCH];
    uint tile = (uint)anycl_group_id();
    partial own = survey_tile(input_of(keys + keys_first, values + values_first, tile, count), &shared, scratch);
    if (anycl_item() == 0) carries[carries_first + tile] = own;
}

/* Replaces what each tile comes to with what precedes the tile. */
ANYCL_KERNEL void carry_runs(global partial *carries, ulong carries_first, uint tiles) {
    local partial scratch[ANYCL_SCRATCH];
    carries += carries_first;
    uint share = (tiles + ANYCL_GROUP - 1) / ANYCL_GROUP, first = anycl_item() * share, end = min(first + share, tiles);
    partial own = NOTHING, all;
#pragma unroll 4
    for (uint tile = first; tile < end; tile++) own = join(own, carries[tile]);
    partial before = partials_scan(own, scratch, &all);
    for (uint tile = first; tile < end; tile++) {
        partial next = join(before, carries[tile]);
        carries[tile] = before;
        before = next;
    }
}
#endif

ANYCL_KERNEL void reduce_runs(global const KEY *keys, ulong keys_first, global const VALUE *values, ulong values_first,
                              ulong count, global void *carries, ulong carries_first, uint epoch, global KEY *run_keys,
                              ulong run_keys_first, global TOTAL *totals, ulong totals_first, global ulong *run_count,
                              ulong run_count_first) {
    local workspace shared;
    local partial scratch[ANYCL_SCRATCH];
    keys += keys_first;
    values += values_first;
#if SINGLE_PASS
    local lookback_window window;
    lookback walk = lookback_begin(carries, epoch, &window, false);
    const uint tile = walk.tile;
    tile_input input = input_of(keys, values, tile, count);
    fetch_ahead(input, count - (ulong)tile * RUN_TILE);
    partial own = survey_tile(input, &shared, scratch);
    lookback_offer(&walk, own);
    while (!lookback_resolve(&walk, &window))
        lookback_offer(&walk, survey_again(input_of(keys, values, walk.wanted, count), scratch));
    partial before = walk.prefix;
#else
    const uint tile = (uint)anycl_group_id();
    tile_input input = input_of(keys, values, tile, count);
    /* The first tile reads no carry, so an input of one tile needs only this kernel. */
    partial before = tile ? ((global const partial *)carries)[carries_first + tile] : NOTHING;
    partial own = survey_tile(input, &shared, scratch);
    barrier(CLK_LOCAL_MEM_FENCE); /* the workspace is written before it is read */
#endif
    finish_tile(input, &shared, before, own, tile == anycl_group_count() - 1, run_keys + run_keys_first,
                totals + totals_first, run_count + run_count_first);
}
