/* The minima of chunks in the CPU shape. A work-item has one tile, and a chunk is a whole number of vectors of 16. */

DEFINE_ORDERED(ordered16, element16)

ANYCL_INLINE element least_lane(element16 ranks) {
    ANYCL_JOIN(ELEMENT, 8) eight = min(ranks.lo, ranks.hi);
    ANYCL_JOIN(ELEMENT, 4) four = min(eight.lo, eight.hi);
    return min(min(four.x, four.y), min(four.z, four.w));
}

ANYCL_KERNEL void top_minima(global const element *keys, ulong keys_first, ulong count, uint chunk_bits,
                             global element *minima, ulong minima_first) {
    const ulong first = anycl_group_id() * (ulong)TILE;
    const uint length = tile_length(anycl_group_id(), count);
    keys += keys_first + first;
    minima += minima_first + (first >> chunk_bits);
    for (uint at = 0; at < length;) {
        const uint chunk = at >> chunk_bits, end = min(at + (1u << chunk_bits), length);
        element16 lanes = LAST_RANK;
        for (; at + 16 <= end; at += 16) lanes = min(lanes, ordered16(load16(keys + at)));
        element least = least_lane(lanes);
        for (; at < end; at++) least = min(least, ordered(keys[at]));
        minima[chunk] = key_of(least);
    }
}
