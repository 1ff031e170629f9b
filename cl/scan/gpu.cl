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
/* Look-back, with a group for each tile. */
ANYCL_KERNEL void scan(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first, global ulong *carries,
                       ulong carries_first, uint epoch, global element *output, ulong output_first, uint exclusive,
                       uint has_initial, element initial) {
    source input = INPUT;
    heads += heads_first;
    carries += carries_first;
    output += output_first;
    partial start = has_initial ? partial_of(initial, false) : NOTHING;
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
    local uint ticket;
    uint tile = lookback_tile(carries, &ticket);
    ulong first = (ulong)tile * TILE;
    lookback_fetch_input_ahead(input_from(input, first), count - first);
    if (SEGMENTED) lookback_fetch_ahead(heads + first, TILE, count - first, 1, INPUT_BYTES);
    partial total = load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    partial carry = join(start, lookback_prefix(carries, epoch, tile, total, scratch));
    finish_tile(held, held_heads, slots, carry, exclusive, output + (ulong)tile * TILE, tile_length(tile, count));
}
#else
/* Reduce-then-scan, with a group for each tile in both kernels. */
ANYCL_KERNEL void scan_totals(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first,
                              global partial *totals, ulong totals_first) {
    source input = INPUT;
    heads += heads_first;
    ulong tile = get_group_id(0);
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
    partial total = load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    if (anycl_item() == 0) totals[totals_first + tile] = total;
}

ANYCL_KERNEL void scan(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first, global partial *carries,
                       ulong carries_first, uint epoch, global element *output, ulong output_first, uint exclusive,
                       uint has_initial, element initial) {
    source input = INPUT;
    heads += heads_first;
    carries += carries_first;
    output += output_first;
    partial start = has_initial ? partial_of(initial, false) : NOTHING;
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
    uint tile = (uint)get_group_id(0);
    partial carry = join(start, carries[tile]);
    load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in runs before they are read in stripes */
    finish_tile(held, held_heads, slots, carry, exclusive, output + (ulong)tile * TILE, tile_length(tile, count));
}
#endif
