/* Stable compaction, partition and unique. Each tile counts what it keeps, learns how many earlier tiles kept, and
 * writes its elements there. With SINGLE_PASS it learns by look-back. Otherwise `select_count` runs first and the host
 * scans its counts; a partition always does so, since it needs the grand total to place what it rejects.
 *
 * Defines: SINGLE_PASS, PARTITION, POSITION (uint or ulong, whichever holds the count), and one of BY_FLAGS, UNIQUE
 * and BY_PREDICATE, with `bool predicate(element x, ulong index)`. */
#include "anycl/elements.cl"

#if SINGLE_PASS
#define LOOKBACK_TYPE POSITION
#define LOOKBACK_COMBINE ANYCL_ADD
#define LOOKBACK_IDENTITY 0
#define LOOKBACK_COLLECTIVES ANYCL_JOIN(anycl_sum_, POSITION)
#include "anycl/lookback.cl"
#endif

#ifdef UNIQUE
ANYCL_INLINE bool differs(element a, element b) { return IS_LESS(a, b) || IS_LESS(b, a); }
#endif

ANYCL_INLINE bool keeps(element value, global const element *input, global const uchar *flags, ulong index) {
#if defined(BY_FLAGS)
    return flags[index] != 0;
#elif defined(UNIQUE)
    return index == 0 || differs(input[index - 1], value);
#else
    return predicate(value, index);
#endif
}

#if ANYCL_SHAPE_GPU
DEFINE_TILE_SCAN(scan_slots, uint, ANYCL_ADD, anycl_sum_uint)

/* Sets a bit in `kept` for each lane that is kept, and returns how many of this work-item's elements that is. */
ANYCL_INLINE uint load_and_judge(pack held[VECTORS], uint kept[VECTORS], global const element *input,
                                 global const uchar *flags, ulong first, uint length, bool needs_elements) {
#ifdef BY_FLAGS
    uint held_flags[VECTORS];
    load_flags(held_flags, flags + first, length);
#else
    needs_elements = true;
#endif
    if (needs_elements) load_tile(held, input + first, length, (element){0});
    uint count = 0;
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        kept[v] = 0;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
#ifdef BY_FLAGS
            bool keep = is_flagged(held_flags[v], lane);
#else
            bool keep =
                place_of(v) + lane < length && keeps(held[v].lanes[lane], input, flags, first + place_of(v) + lane);
#endif
            kept[v] |= (uint)keep << lane;
        }
        count += popcount(kept[v]);
    }
    return count;
}

/* Packs the kept elements at the front of `staged`, and for a partition the rest behind them. */
ANYCL_INLINE void stage(local element *staged, const pack held[VECTORS], const uint kept[VECTORS], uint kept_in_tile) {
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        uint before = kept[v] >> LANES;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            if (kept[v] >> lane & 1)
                staged[before++] = held[v].lanes[lane];
            else if (PARTITION)
                staged[kept_in_tile + place_of(v) + lane - before] = held[v].lanes[lane];
        }
    }
}

#else
ANYCL_INLINE uint count_run(global const element *input, global const uchar *flags, ulong first, uint length) {
    uint count = 0, at = 0;
#ifdef BY_FLAGS
    int16 counts = 0;
    for (; at + 16 <= length; at += 16) counts -= convert_int16(vload16(0, flags + first + at) != (uchar16)0);
    int4 four = counts.s0123 + counts.s4567 + counts.s89ab + counts.scdef;
    count = four.x + four.y + four.z + four.w;
#endif
    for (; at < length; at++) count += keeps(input[first + at], input, flags, first + at);
    return count;
}

/* Every element is written, and the place moves on only past a kept one, so there is no branch to mispredict. The loop
 * ends at the last element wanted, so nothing is written past this tile's share. */
ANYCL_INLINE void compact_run(global const element *input, global const uchar *flags, ulong index,
                              global element *output, uint wanted, bool rejected) {
    enum { BATCH = 8 };
    ulong written = 0;
    for (; written + BATCH <= wanted; index += BATCH) {
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            element value = input[index + i];
            bool keep = keeps(value, input, flags, index + i);
            output[written] = value;
            written += keep != rejected;
        }
    }
    for (; written < wanted; index++)
        if (keeps(input[index], input, flags, index) != rejected) output[written++] = input[index];
}
#endif

#if !SINGLE_PASS
ANYCL_KERNEL void select_count(global const element *input, ulong input_first, global const uchar *flags,
                               ulong flags_first, ulong count, global ulong *counts, ulong counts_first) {
    ulong tile = get_group_id(0);
#if ANYCL_SHAPE_GPU
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS];
    uint own = load_and_judge(held, kept, input + input_first, flags + flags_first, tile * TILE,
                              tile_length(tile, count), false);
    uint kept_in_tile = anycl_sum_uint_reduce(own, scratch);
#else
    uint kept_in_tile = count_run(input + input_first, flags + flags_first, tile * TILE, tile_length(tile, count));
#endif
    if (anycl_item() == 0) counts[counts_first + tile] = kept_in_tile;
}
#endif

/* `counts` is the look-back's state, or the inclusive scan of what select_count found. */
ANYCL_KERNEL void select_elements(global const element *input, ulong input_first, global const uchar *flags,
                                  ulong flags_first, ulong count, global ulong *counts, ulong counts_first, uint epoch,
                                  global element *output, ulong output_first, global ulong *kept_count,
                                  ulong kept_count_first) {
    input += input_first;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
#if SINGLE_PASS
    local uint ticket;
    local POSITION shared_before;
    uint tile = lookback_tile(counts, &ticket);
#else
    uint tile = (uint)get_group_id(0);
#endif
    ulong first = (ulong)tile * TILE;
    uint length = tile_length(tile, count);

#if ANYCL_SHAPE_GPU
    local union {
        uint slots[VECTORS * ANYCL_GROUP];
        element staged[TILE];
    } shared;
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS];
#if SINGLE_PASS
    lookback_fetch_ahead(input + first, TILE, count - first, sizeof(element), sizeof(element));
#ifdef BY_FLAGS
    lookback_fetch_ahead(flags + first, TILE, count - first, 1, sizeof(element));
#endif
#endif
    load_and_judge(held, kept, input, flags, first, length, true);
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) shared.slots[v * ANYCL_GROUP + anycl_item()] = popcount(kept[v]);
    uint kept_in_tile = scan_slots(shared.slots, scratch);
#if SINGLE_PASS
    if (anycl_item() == 0) lookback_publish(counts, epoch, tile, LOOKBACK_OWN_TOTAL, kept_in_tile);
#endif
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in runs before they are read in stripes */
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) kept[v] |= shared.slots[v * ANYCL_GROUP + anycl_item()] << LANES;
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are read before elements take their place */
    stage(shared.staged, held, kept, kept_in_tile);
#elif SINGLE_PASS
    uint kept_in_tile = count_run(input, flags, first, length);
#else
    uint kept_in_tile = (uint)(counts[tile] - (tile ? counts[tile - 1] : 0));
#endif

#if SINGLE_PASS
    ulong kept_before = lookback_prefix(counts, epoch, tile, kept_in_tile, &shared_before);
#else
    ulong kept_before = counts[tile] - kept_in_tile;
    barrier(CLK_LOCAL_MEM_FENCE); /* elements are staged before they are written out; look-back has such a barrier */
#endif
    ulong rejected_before = PARTITION ? counts[get_num_groups(0) - 1] + first - kept_before : 0;

#if ANYCL_SHAPE_GPU
    /* Starting from a line's boundary lets each warp write whole lines. */
    int lead = (int)(kept_before % 32);
#pragma unroll 4
    for (int i = (int)anycl_item() - lead; i < (int)kept_in_tile; i += ANYCL_GROUP)
        if (i >= 0) output[kept_before + i] = shared.staged[i];
    for (uint i = anycl_item(); PARTITION && i < length - kept_in_tile; i += ANYCL_GROUP)
        output[rejected_before + i] = shared.staged[kept_in_tile + i];
#else
    compact_run(input, flags, first, output + kept_before, kept_in_tile, false);
    if (PARTITION) compact_run(input, flags, first, output + rejected_before, length - kept_in_tile, true);
#endif
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
