/* Selection in the GPU shape. A group loads one tile into registers, and scans the counts of its vectors to find where
 * each kept element goes. It packs the elements in local memory first, so that its writes to the output coalesce. */

DEFINE_TILE_SCAN(vector_totals, uint, ANYCL_ADD, anycl_sum_uint)

/* The same local memory holds first a count for each vector, and then the packed elements. */
typedef union {
    uint slots[VECTORS * ANYCL_GROUP];
    element staged[TILE];
} workspace;

#if TESTS_ROWS
/* What the predicate says of each row of the tile at `input`, in the form that load_flags gives. */
ANYCL_INLINE void test_rows(uint held_flags[VECTORS], source input, uint length) {
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) held_flags[v] = 0;
#pragma unroll
    for (uint first_vector = 0; first_vector < VECTORS; first_vector += ROW_VECTORS) {
        row rows[ROW_VECTORS * LANES];
        load_rows(rows, input, first_vector, length);
#pragma unroll
        for (uint i = 0; i < ROW_VECTORS * LANES; i++) {
            uint v = first_vector + i / LANES, lane = i % LANES;
            if (v < VECTORS && is_within(v, lane, length)) held_flags[v] |= (uint)passes(input, rows[i]) << 8 * lane;
        }
    }
}
#endif
#define HAS_FLAGS (BY_FLAGS || TESTS_ROWS)

#if UNIQUE
/* Sets a bit in `kept` for each lane that differs from the element before it. The vectors pass their last lanes on
 * through the workspace, so only the element before the whole tile is loaded a second time. */
ANYCL_INLINE void find_changes(const pack held[VECTORS], uint kept[VECTORS], source input, ulong first, uint length,
                               local workspace *shared) {
    element before_tile = input_at(input, first ? first - 1 : 0);
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) shared->staged[v * ANYCL_GROUP + anycl_item()] = held[v].lanes[LANES - 1];
    barrier(CLK_LOCAL_MEM_FENCE); /* the last lanes are written before they are read */
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        uint vector = v * ANYCL_GROUP + anycl_item();
        element before = vector ? shared->staged[vector - 1] : before_tile;
        kept[v] = !vector && !first;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            kept[v] |= (uint)(is_within(v, lane, length) && differs(before, held[v].lanes[lane])) << lane;
            before = held[v].lanes[lane];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* they are read before counts take their place */
}
#endif

/* Sets a bit in `kept` for each lane that is kept. Flags can be tested without loading the elements. */
ANYCL_INLINE void load_and_test(pack held[VECTORS], uint kept[VECTORS], source input, global const uchar *flags,
                                ulong tile, ulong count, local workspace *shared, bool needs_elements) {
    ulong first = tile * TILE;
    uint length = tile_length(tile, count), held_flags[VECTORS];
#if TESTS_ROWS
    test_rows(held_flags, input_from(input, first), length);
#elif BY_FLAGS
    load_flags(held_flags, flags + first, length);
#endif
    if (needs_elements || !HAS_FLAGS) read_tile(held, input_from(input, first), length, (element){0});
#if UNIQUE
    find_changes(held, kept, input, first, length, shared);
#else
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        kept[v] = 0;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            bool keep = HAS_FLAGS ? is_flagged(held_flags[v], lane)
                                  : is_within(v, lane, length) &&
                                        keeps(held[v].lanes[lane], input, flags, first + place_of(v) + lane);
            kept[v] |= (uint)keep << lane;
        }
    }
#endif
}

/* Loads a tile and returns how many of its elements are kept. The slots are left as DEFINE_TILE_SCAN describes. */
ANYCL_INLINE uint count_tile(pack held[VECTORS], uint kept[VECTORS], source input, global const uchar *flags,
                             ulong tile, ulong count, local workspace *shared, local uint *scratch) {
    load_and_test(held, kept, input, flags, tile, count, shared, true);
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) shared->slots[v * ANYCL_GROUP + anycl_item()] = popcount(kept[v]);
    return vector_totals_scan(shared->slots, scratch);
}

/* Packs the kept elements at the front of the workspace, and for a partition the rest behind them. To save registers,
 * the count of kept elements before each vector goes in the bits of `kept` above those of its lanes. */
ANYCL_INLINE void stage_tile(local workspace *shared, const pack held[VECTORS], uint kept[VECTORS], uint kept_in_tile) {
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in runs before they are read in stripes */
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) kept[v] |= shared->slots[v * ANYCL_GROUP + anycl_item()] << LANES;
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are read before elements take their place */
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        uint before = kept[v] >> LANES;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            if (kept[v] >> lane & 1)
                shared->staged[before++] = held[v].lanes[lane];
            else if (PARTITION)
                shared->staged[kept_in_tile + place_of(v) + lane - before] = held[v].lanes[lane];
        }
    }
}

/* Writes `length` staged elements from `place` on. The loop starts from the cache line in which that lies, so that each
 * sub-group writes whole lines. */
ANYCL_INLINE void write_staged(global element *output, ulong place, local const element *staged, uint length) {
    int lead = (int)(place % 32);
#pragma unroll 4
    for (int i = (int)anycl_item() - lead; i < (int)length; i += ANYCL_GROUP)
        if (i >= 0) output[place + i] = staged[i];
}

#if SINGLE_PASS
/* What count_tile returns, found one element at a time and so with few registers. */
ANYCL_INLINE uint count_again(source input, global const uchar *flags, ulong tile, ulong count, local uint *scratch) {
    uint own = 0;
#pragma unroll 1
    for (ulong at = tile * TILE + anycl_item(); at < min(count, (tile + 1) * TILE); at += ANYCL_GROUP)
        own += keeps(input_at(input, at), input, flags, at);
    return anycl_sum_uint_reduce(own, scratch);
}
#else
ANYCL_KERNEL void select_count(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                               global ulong *counts, ulong counts_first) {
    ulong tile = anycl_group_id();
    local workspace shared;
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS], own = 0;
    load_and_test(held, kept, INPUT, flags + flags_first, tile, count, &shared, false);
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) own += popcount(kept[v]);
    uint kept_in_tile = anycl_sum_uint_reduce(own, scratch);
    if (anycl_item() == 0) counts[counts_first + tile] = kept_in_tile;
}
#endif

ANYCL_KERNEL void select_elements(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                                  global ulong *counts, ulong counts_first, uint epoch, global element *output,
                                  ulong output_first, global ulong *kept_count, ulong kept_count_first) {
    source input = INPUT;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
    local workspace shared;
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS], kept_in_tile;
#if SINGLE_PASS
    local lookback_window window;
    lookback walk = lookback_begin(counts, epoch, &window, false);
    ulong tile = walk.tile, first = tile * TILE;
    kept_in_tile = count_tile(held, kept, input, flags, tile, count, &shared, scratch);
    lookback_offer(&walk, kept_in_tile); /* before the tile is packed, so that later tiles wait less */
    stage_tile(&shared, held, kept, kept_in_tile);
    while (!lookback_resolve(&walk, &window))
        lookback_offer(&walk, count_again(input, flags, walk.wanted, count, scratch));
    ulong kept_before = walk.prefix;
#if PARTITION
    lookback_turn_to_end(&walk);
    while (!lookback_resolve(&walk, &window))
        lookback_offer(&walk, count_again(input, flags, walk.wanted, count, scratch));
#endif
    ulong kept_in_all = walk.prefix;
#else
    ulong tile = anycl_group_id(), first = tile * TILE;
    kept_in_tile = count_tile(held, kept, input, flags, tile, count, &shared, scratch);
    stage_tile(&shared, held, kept, kept_in_tile);
    barrier(CLK_LOCAL_MEM_FENCE); /* the elements are staged before they are written out */
    ulong kept_before = counts[tile] - kept_in_tile, kept_in_all = counts[anycl_group_count() - 1];
#endif
    uint length = tile_length(tile, count);
    write_staged(output, kept_before, shared.staged, kept_in_tile);
    if (PARTITION)
        write_staged(output, kept_in_all + first - kept_before, shared.staged + kept_in_tile, length - kept_in_tile);
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
