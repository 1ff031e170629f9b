/* Writing a vector's kept rows in the GPU shape: each lane is tested in turn, which keeps the results in registers. */

ANYCL_INLINE uint write_kept(const query_arguments *arguments, const query_results *results, intv kept, uint position,
                             uint limit) {
    int_lanes passes = {kept};
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (passes.at[lane] && position < limit) query_store_lane(arguments, results, lane, position);
        position -= (uint)passes.at[lane];
    }
    return position;
}
