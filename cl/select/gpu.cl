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
            if (v < VECTORS && place_of(v) + lane < length) held_flags[v] |= (uint)passes(input, rows[i]) << 8 * lane;
        }
    }
}
#endif
#define HAS_FLAGS (BY_FLAGS || TESTS_ROWS)

/* Sets a bit in `kept` for each lane that is kept, and returns how many of this work-item's elements that is. Flags can
 * be tested without loading the elements. */
ANYCL_INLINE uint load_and_test(pack held[VECTORS], uint kept[VECTORS], source input, global const uchar *flags,
                                ulong first, uint length, bool needs_elements) {
    uint held_flags[VECTORS];
#if TESTS_ROWS
    test_rows(held_flags, input_from(input, first), length);
#elif BY_FLAGS
    load_flags(held_flags, flags + first, length);
#endif
    if (needs_elements || !HAS_FLAGS) read_tile(held, input_from(input, first), length, (element){0});
    uint count = 0;
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        kept[v] = 0;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            bool keep = HAS_FLAGS ? is_flagged(held_flags[v], lane)
                                  : place_of(v) + lane < length &&
                                        keeps(held[v].lanes[lane], input, flags, first + place_of(v) + lane);
            kept[v] |= (uint)keep << lane;
        }
        count += popcount(kept[v]);
    }
    return count;
}

/* Loads a tile and returns how many of its elements are kept. The slots are left as DEFINE_TILE_SCAN describes. */
ANYCL_INLINE uint count_tile(pack held[VECTORS], uint kept[VECTORS], source input, global const uchar *flags,
                             ulong first, uint length, local workspace *shared, local uint *scratch) {
    load_and_test(held, kept, input, flags, first, length, true);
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

/* The loop starts from the cache line in which the tile's output begins, so that each warp writes whole lines. */
ANYCL_INLINE void write_kept(global element *output, ulong kept_before, local const element *staged,
                             uint kept_in_tile) {
    int lead = (int)(kept_before % 32);
#pragma unroll 4
    for (int i = (int)anycl_item() - lead; i < (int)kept_in_tile; i += ANYCL_GROUP)
        if (i >= 0) output[kept_before + i] = staged[i];
}

#if SINGLE_PASS
/* Look-back. The count is published before the tile is packed, so that later tiles wait less. */
ANYCL_KERNEL void select_elements(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                                  global ulong *counts, ulong counts_first, uint epoch, global element *output,
                                  ulong output_first, global ulong *kept_count, ulong kept_count_first) {
    source input = INPUT;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
    local uint ticket;
    local POSITION shared_before;
    uint tile = lookback_tile(counts, &ticket);
    ulong first = (ulong)tile * TILE;
    uint length = tile_length(tile, count);
    local workspace shared;
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS];
    lookback_fetch_input_ahead(input_from(input, first), count - first);
    if (BY_FLAGS) lookback_fetch_ahead(flags + first, TILE, count - first, 1, INPUT_BYTES);
    uint kept_in_tile = count_tile(held, kept, input, flags, first, length, &shared, scratch);
    if (anycl_item() == 0) lookback_publish(counts, epoch, tile, LOOKBACK_OWN_TOTAL, kept_in_tile);
    stage_tile(&shared, held, kept, kept_in_tile);
    ulong kept_before = lookback_prefix(counts, epoch, tile, kept_in_tile, &shared_before);
    write_kept(output, kept_before, shared.staged, kept_in_tile);
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
#else
/* Count-then-write, with a group for each tile in both kernels. */
ANYCL_KERNEL void select_count(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                               global ulong *counts, ulong counts_first) {
    ulong tile = get_group_id(0);
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS];
    uint own = load_and_test(held, kept, INPUT, flags + flags_first, tile * TILE, tile_length(tile, count), false);
    uint kept_in_tile = anycl_sum_uint_reduce(own, scratch);
    if (anycl_item() == 0) counts[counts_first + tile] = kept_in_tile;
}

ANYCL_KERNEL void select_elements(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                                  global ulong *counts, ulong counts_first, uint epoch, global element *output,
                                  ulong output_first, global ulong *kept_count, ulong kept_count_first) {
    source input = INPUT;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
    uint tile = (uint)get_group_id(0);
    ulong first = (ulong)tile * TILE;
    uint length = tile_length(tile, count);
    local workspace shared;
    local uint scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint kept[VECTORS];
    uint kept_in_tile = count_tile(held, kept, input, flags, first, length, &shared, scratch);
    stage_tile(&shared, held, kept, kept_in_tile);
    ulong kept_before = counts[tile] - kept_in_tile;
    barrier(CLK_LOCAL_MEM_FENCE); /* the elements are staged before they are written out */
    ulong rejected_before = PARTITION ? counts[get_num_groups(0) - 1] + first - kept_before : 0;
    write_kept(output, kept_before, shared.staged, kept_in_tile);
    for (uint i = anycl_item(); PARTITION && i < length - kept_in_tile; i += ANYCL_GROUP)
        output[rejected_before + i] = shared.staged[kept_in_tile + i];
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
#endif
