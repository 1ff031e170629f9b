/* The histogram in the CPU shape. One work-item counts a whole tile. Consecutive elements go to different copies of the
 * bins, so that equal ones do not wait for each other. With BY_SHIFT, the bins of a batch are found with vectors. */

ANYCL_INLINE void count_tile(local uint *counters, global ulong *counts, binning bins, source tile, uint length) {
    enum { BATCH = 256 };
    uint at = 0;
#if BY_SHIFT
    typedef ANYCL_JOIN(DISTANCE, 16) distance16;
    for (; at + BATCH <= length; at += BATCH) {
        uint found[BATCH] __attribute__((aligned(64)));
        for (uint i = 0; i < BATCH; i += 16) {
            distance16 distance =
                ANYCL_JOIN(convert_, ANYCL_JOIN(DISTANCE, 16))(read16(tile, at + i)) - (DISTANCE)bins.lowest;
            int16 in_range = convert_int16(distance <= (DISTANCE)bins.highest - (DISTANCE)bins.lowest);
            *(uint16 *)(found + i) =
                in_range ? min(convert_uint16(distance >> bins.shift), bins.last_bin) : (uint16)(bins.last_bin + 1);
        }
        for (uint i = 0; i < BATCH; i += 16) {
            prefetch_input(tile, at + i, 2 * BATCH * sizeof(element));
#pragma unroll
            for (uint lane = 0; lane < 16; lane++) count_bin(counters, counts, bins, found[i + lane], lane);
        }
    }
#endif
    for (; at < length; at++) count_bin(counters, counts, bins, bin_of(bins, input_at(tile, at)), at);
}
