/* A query with a WHERE and no aggregates: the rows that pass are written side by side, in order.
 *
 * Each work-item has a run of rows. It counts those that pass, learns how many passed before its run, and then goes
 * over the run again, which is still in the cache, to compute and write them. With look-back that is one kernel.
 * Without it, query_count goes first and the host scans its counts. */
#if ANYCL_LOOKBACK
#define LOOKBACK_TYPE uint
#define LOOKBACK_COMBINE ANYCL_ADD
#define LOOKBACK_IDENTITY 0u
#define LOOKBACK_COLLECTIVES anycl_sum_uint
#include "anycl/lookback.cl"
#endif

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
        query_inputs inputs = query_load(arguments, row, rows_at(own, row));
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

/* Returns the position after the vector's rows. */
ANYCL_INLINE uint write_kept(const query_arguments *arguments, const query_results *results, intv kept, uint position,
                             uint limit) {
    int_lanes passes = {kept};
#if ANYCL_SHAPE_CPU
    /* A branch for each row would be mispredicted, so the lanes are listed first. */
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
#else
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (passes.at[lane] && position < limit) query_store_lane(arguments, results, lane, position);
        position -= (uint)passes.at[lane];
    }
    return position;
#endif
}

/* Returns the first row that fails, or NO_ROW. */
ANYCL_INLINE uint write_run(const query_arguments *arguments, run own, uint position, uint limit) {
    for (ulong row = own.start; row < own.end && position < limit; row += QUERY_LANES) {
        const intv live = first_lanes(rows_at(own, row));
        intv filter_failed, failed;
        query_inputs inputs = query_load(arguments, row, rows_at(own, row));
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

#if !ANYCL_LOOKBACK
ANYCL_KERNEL void query_count(global uint *counts, ulong counts_first, ulong rows, ulong run_rows, QUERY_PARAMETERS) {
    local uint scratch[ANYCL_SCRATCH];
    const query_arguments arguments = QUERY_ARGUMENTS;
    const uint tile = (uint)get_group_id(0);
    const uint total = anycl_sum_uint_reduce(count_run(&arguments, run_of(tile, rows, run_rows)), scratch);
    if (anycl_item() == 0) counts[counts_first + tile] = total;
}
#endif

/* `tiles` is the look-back's state, or else each tile's first position. */
ANYCL_KERNEL void query_compact(global uint *status, ulong status_first, global void *tiles, ulong tiles_first,
                                uint epoch, ulong rows, ulong run_rows, uint limit, QUERY_PARAMETERS) {
    local uint scratch[ANYCL_SCRATCH];
    const query_arguments arguments = QUERY_ARGUMENTS;
    status += status_first;
#if ANYCL_LOOKBACK
    local uint ticket, prefix;
    const uint tile = lookback_tile(tiles, &ticket);
#else
    const uint tile = (uint)get_group_id(0);
#endif
    const run own = run_of(tile, rows, run_rows);
    uint total;
    const uint in_tile = anycl_sum_uint_scan(count_run(&arguments, own), scratch, &total);
#if ANYCL_LOOKBACK
    const uint before = lookback_prefix(tiles, epoch, tile, total, &prefix);
#else
    const uint before = ((global const uint *)tiles)[tiles_first + tile];
#endif
    if (tile == get_num_groups(0) - 1 && anycl_item() == 0) status[STATUS_ROWS_KEPT] = before + total;
    report_failure(status, write_run(&arguments, own, before + in_tile, limit));
}
