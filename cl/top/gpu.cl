/* The minima of chunks in the GPU shape. A group loads one tile, which is a whole number of chunks, and puts the least
 * rank of each vector in local memory. One work-item then goes over the vectors of each chunk. */

ANYCL_KERNEL void top_minima(global const element *keys, ulong keys_first, ulong count, uint chunk_bits,
                             global element *minima, ulong minima_first) {
    local element slots[VECTORS * ANYCL_GROUP];
    const ulong first = anycl_group_id() * (ulong)TILE;
    const uint length = tile_length(anycl_group_id(), count), chunk_slots = (1u << chunk_bits) / LANES;
    pack held[VECTORS];
    load_tile(held, keys + keys_first + first, length, key_of(LAST_RANK));
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        element least = LAST_RANK;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++) least = min(least, ordered(held[v].lanes[lane]));
        slots[v * ANYCL_GROUP + anycl_item()] = least;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in stripes before they are read in chunks */
    for (uint chunk = anycl_item(); chunk << chunk_bits < length; chunk += ANYCL_GROUP) {
        element least = LAST_RANK;
        /* Each work-item starts at another slot of its chunk, which spreads the reads over the banks. */
#pragma unroll 4
        for (uint i = 0; i < chunk_slots; i++)
            least = min(least, slots[chunk * chunk_slots + ((chunk + i) & (chunk_slots - 1))]);
        minima[minima_first + (first >> chunk_bits) + chunk] = key_of(least);
    }
}
