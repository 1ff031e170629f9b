/* Scan in the GPU shape. A group loads one tile into registers and scans the totals of its vectors in local memory.
 * Once it knows the carry, which is what the earlier tiles add up to, each work-item scans its own vectors. */

DEFINE_TILE_SCAN(vector_totals, partial, join, partials)

/* Loads a tile, and leaves `slots` as DEFINE_TILE_SCAN describes. */
ANYCL_INLINE partial load_and_total(pack held[VECTORS], uint held_heads[VECTORS], source input,
                                    global const uchar *heads, ulong tile, ulong count, local partial *slots,
                                    local partial *scratch) {
    read_tile(held, input_from(input, tile * TILE), tile_length(tile, count), IDENTITY);
    if (SEGMENTED) load_flags(held_heads, heads + tile * TILE, tile_length(tile, count));
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial total = partial_of(held[v].lanes[0], SEGMENTED && is_flagged(held_heads[v], 0));
#pragma unroll
        for (uint lane = 1; lane < LANES; lane++)
            total = join(total, partial_of(held[v].lanes[lane], SEGMENTED && is_flagged(held_heads[v], lane)));
        slots[v * ANYCL_GROUP + anycl_item()] = total;
    }
    return vector_totals_scan(slots, scratch);
}

/* Scans each held vector, starting from the tile's carry and the vector's slot, and stores the tile. */
ANYCL_INLINE void finish_tile(pack held[VECTORS], const uint held_heads[VECTORS], local const partial *slots,
                              partial carry, bool exclusive, global element *output, uint length) {
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial running = join(carry, slots[v * ANYCL_GROUP + anycl_item()]);
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            held[v].lanes[lane] =
                take(&running, held[v].lanes[lane], SEGMENTED && is_flagged(held_heads[v], lane), exclusive);
    }
    store_tile(held, output, length);
}

#if SINGLE_PASS
/* What load_and_total returns, combined in the very same order, but one element at a time and so with few registers. */
ANYCL_INLINE partial total_again(source input, global const uchar *heads, ulong tile, ulong count,
                                 local partial *scratch) {
    partial vector_total = NOTHING, run_total = NOTHING;
#pragma unroll 1
    for (uint i = 0; i < VECTORS * LANES; i++) {
        ulong at = tile * TILE + anycl_item() * VECTORS * LANES + i;
        partial own = at < count ? partial_of(input_at(input, at), SEGMENTED && heads[at]) : NOTHING;
        vector_total = i % LANES ? join(vector_total, own) : own;
        if (i % LANES == LANES - 1) run_total = i < LANES ? vector_total : join(run_total, vector_total);
    }
    return partials_reduce(run_total, scratch);
}
#else
ANYCL_KERNEL void scan_totals(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first,
                              global partial *totals, ulong totals_first) {
    ulong tile = anycl_group_id();
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
    partial total = load_and_total(held, held_heads, INPUT, heads + heads_first, tile, count, slots, scratch);
    if (anycl_item() == 0) totals[totals_first + tile] = total;
}
#endif

ANYCL_KERNEL void scan(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first, global void *carries,
                       ulong carries_first, uint epoch, global element *output, ulong output_first, uint exclusive,
                       uint has_initial, element initial) {
    source input = INPUT;
    heads += heads_first;
    output += output_first;
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
#if SINGLE_PASS
    local lookback_window window;
    lookback walk = lookback_begin(carries, epoch, &window, IN_PLACE);
    ulong tile = walk.tile, first = tile * TILE;
    lookback_offer(&walk, load_and_total(held, held_heads, input, heads, tile, count, slots, scratch));
    while (!lookback_resolve(&walk, &window))
        lookback_offer(&walk, total_again(input, heads, walk.wanted, count, scratch));
    partial carry = walk.prefix;
#else
    ulong tile = anycl_group_id();
    partial carry = ((global const partial *)carries)[carries_first + tile];
    load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in runs before they are read in stripes */
#endif
    carry = join(has_initial ? partial_of(initial, false) : NOTHING, carry);
    finish_tile(held, held_heads, slots, carry, exclusive, output + tile * TILE, tile_length(tile, count));
}
