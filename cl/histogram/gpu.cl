/* The histogram in the GPU shape. Each work-item loads its vectors of a tile before it counts any, and counts into the
 * copy of the bins that its number picks. */

ANYCL_INLINE void count_tile(local uint *counters, global ulong *counts, binning bins, source tile, uint length) {
    if (!reads_in_vectors(tile, length)) {
#pragma unroll 4
        for (uint at = anycl_item(); at < length; at += ANYCL_GROUP)
            count_bin(counters, counts, bins, bin_of(bins, input_at(tile, at)), anycl_item());
        return;
    }
    pack held[VECTORS];
    read_tile(held, tile, length, 0);
#pragma unroll
    for (uint i = 0; i < VECTORS * LANES; i++)
        count_bin(counters, counts, bins, bin_of(bins, held[i / LANES].lanes[i % LANES]), anycl_item());
}
