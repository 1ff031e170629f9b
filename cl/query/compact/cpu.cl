/* Writing a vector's kept rows in the CPU shape. A branch for each row would be mispredicted, so the kept lanes are
 * listed first. */

ANYCL_INLINE uint write_kept(const query_arguments *arguments, const query_results *results, intv kept, uint position,
                             uint limit) {
    int_lanes passes = {kept};
    uchar lanes[QUERY_LANES];
    uint count = 0;
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        lanes[count] = (uchar)lane;
        count -= (uint)passes.at[lane];
    }
    for (uint i = 0; i < min(count, limit - position); i++)
        query_store_lane(arguments, results, lanes[i], position + i);
    return position + count;
}
