/* Takes a work-group through its span of rows, a vector at a time.
 *
 * The generated code before this file defines query_arguments, which QUERY_PARAMETERS and QUERY_ARGUMENTS fill, and:
 *     query_load       a vector of each column that the query reads, as query_inputs
 *     query_filter     the mask of WHERE
 *     query_evaluate   everything else, as query_results
 * The last two also give the mask of rows that fail. The including file defines `visitor` and `visit`.
 */

/* Goes through the span of this index. Returns the first row of the first vector that fails, or NO_ROW. */
ANYCL_INLINE uint walk(const query_arguments *arguments, uint index, ulong rows, ulong span, visitor *state) {
    const uint step = ANYCL_GROUP * QUERY_LANES;
    ulong start = index * span;
    const ulong end = min(start + span, rows);
    uint failure = NO_ROW;
#if QUERY_VECTORS
    /* Whole tiles need no bounds checks. All of a tile's loads are started before any is used. */
    for (uint tiles = (uint)(end - start) / (step * QUERY_VECTORS); tiles; tiles--) {
        const ulong row = start + anycl_item() * QUERY_LANES;
        query_inputs inputs[QUERY_VECTORS];
#pragma unroll
        for (uint i = 0; i < QUERY_VECTORS; i++) query_load(&inputs[i], arguments, row + i * step, QUERY_LANES);
#pragma unroll
        for (uint i = 0; i < QUERY_VECTORS; i++) {
            intv failed = visit(state, arguments, &inputs[i], row + i * step, QUERY_LANES);
            failure = any_lane(failed) ? min(failure, (uint)row + i * step) : failure;
        }
        start += step * QUERY_VECTORS;
    }
#endif
    for (ulong row = start + anycl_item() * QUERY_LANES; row < end; row += step) {
        const uint count = (uint)min(end - row, (ulong)QUERY_LANES);
        query_inputs inputs;
        query_load(&inputs, arguments, row, count);
        if (any_lane(visit(state, arguments, &inputs, row, count))) failure = min(failure, (uint)row);
    }
    return failure;
}
