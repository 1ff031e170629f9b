/* What one work-item of query/query_compact.cl does with its run of rows: counting those that pass, and writing them.
 */

typedef struct {
    ulong start, end;
} run;

ANYCL_INLINE run run_of(uint tile, ulong rows, ulong run_rows) {
    const ulong start = ((ulong)tile * ANYCL_GROUP + anycl_item()) * run_rows;
    return (run){start, min(start + run_rows, rows)};
}

ANYCL_INLINE uint rows_at(run own, ulong row) { return (uint)min(own.end - row, (ulong)QUERY_LANES); }

ANYCL_INLINE uint count_run(const query_arguments *arguments, run own) {
    int_lanes counts = {NONE};
    for (ulong row = own.start; row < own.end; row += QUERY_LANES) {
        intv failed;
        query_inputs inputs;
        query_load(&inputs, arguments, row, rows_at(own, row));
        counts.whole -= query_filter(arguments, &inputs, &failed) & first_lanes(rows_at(own, row));
    }
    uint total = 0;
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) total += (uint)counts.at[lane];
    return total;
}

/* The first row of a vector that fails, unless the limit is reached before it. */
ANYCL_INLINE uint first_failure(intv failed, intv kept, ulong row, uint position, uint limit) {
    int_lanes failures = {failed}, passes = {kept};
    uint failure = NO_ROW;
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (failures.at[lane] < 0 && position < limit) failure = min(failure, (uint)row + lane);
        position -= (uint)passes.at[lane];
    }
    return failure;
}

/* Writes the kept rows of a vector from `position` on, up to `limit`, and returns the position after them. gpu.cl and
 * cpu.cl define it. */
ANYCL_INLINE uint write_kept(const query_arguments *arguments, const query_results *results, intv kept, uint position,
                             uint limit);

/* Returns the first row that fails, or NO_ROW. */
ANYCL_INLINE uint write_run(const query_arguments *arguments, run own, uint position, uint limit) {
    for (ulong row = own.start; row < own.end && position < limit; row += QUERY_LANES) {
        const intv live = first_lanes(rows_at(own, row));
        intv filter_failed, failed;
        query_inputs inputs;
        query_load(&inputs, arguments, row, rows_at(own, row));
        intv kept = query_filter(arguments, &inputs, &filter_failed) & live;
        if (!any_lane(kept | filter_failed)) continue;
        query_results results = query_evaluate(arguments, &inputs, kept, &failed);
        failed = (filter_failed & live) | (failed & kept);
        const uint failure = any_lane(failed) ? first_failure(failed, kept, row, position, limit) : NO_ROW;
        if (failure != NO_ROW) return failure;
        position = write_kept(arguments, &results, kept, position, limit);
    }
    return NO_ROW;
}
