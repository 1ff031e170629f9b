/* A query with a WHERE and no aggregates: the rows that pass are written side by side, in order.
 *
 * Each work-item has a run of rows. It counts those that pass, learns how many passed before its run, and then goes
 * over the run again, which is still in the cache, to compute and write them. With look-back that is one kernel.
 * Without it, query_count goes first and the host scans its counts. */
#include "anycl/query/compact"

#if ANYCL_LOOKBACK
#define LOOKBACK_TYPE uint
#define LOOKBACK_COMBINE ANYCL_ADD
#define LOOKBACK_IDENTITY 0u
#include "anycl/lookback"

/* `tiles` is the look-back's state. */
ANYCL_KERNEL void query_compact(global uint *status, ulong status_first, global void *tiles, ulong tiles_first,
                                uint epoch, ulong rows, ulong run_rows, uint limit, QUERY_PARAMETERS) {
    local uint scratch[ANYCL_SCRATCH];
    const query_arguments arguments = QUERY_ARGUMENTS;
    status += status_first;
    local lookback_window window;
    lookback walk = lookback_begin(tiles, epoch, &window, false);
    const run own = run_of(walk.tile, rows, run_rows);
    uint total;
    const uint in_tile = anycl_sum_uint_scan(count_run(&arguments, own), scratch, &total);
    lookback_offer(&walk, total);
    while (!lookback_resolve(&walk, &window))
        lookback_offer(&walk,
                       anycl_sum_uint_reduce(count_run(&arguments, run_of(walk.wanted, rows, run_rows)), scratch));
    if (walk.tile == anycl_group_count() - 1 && anycl_item() == 0) status[STATUS_ROWS_KEPT] = walk.prefix + total;
    report_failure(status, write_run(&arguments, own, walk.prefix + in_tile, limit));
}
#else
ANYCL_KERNEL void query_count(global uint *counts, ulong counts_first, ulong rows, ulong run_rows, QUERY_PARAMETERS) {
    local uint scratch[ANYCL_SCRATCH];
    const query_arguments arguments = QUERY_ARGUMENTS;
    const uint tile = (uint)anycl_group_id();
    const uint total = anycl_sum_uint_reduce(count_run(&arguments, run_of(tile, rows, run_rows)), scratch);
    if (anycl_item() == 0) counts[counts_first + tile] = total;
}

/* `tiles` holds each tile's first position. */
ANYCL_KERNEL void query_compact(global uint *status, ulong status_first, global void *tiles, ulong tiles_first,
                                uint epoch, ulong rows, ulong run_rows, uint limit, QUERY_PARAMETERS) {
    local uint scratch[ANYCL_SCRATCH];
    const query_arguments arguments = QUERY_ARGUMENTS;
    status += status_first;
    const uint tile = (uint)anycl_group_id();
    const run own = run_of(tile, rows, run_rows);
    uint total;
    const uint in_tile = anycl_sum_uint_scan(count_run(&arguments, own), scratch, &total);
    const uint before = ((global const uint *)tiles)[tiles_first + tile];
    if (tile == anycl_group_count() - 1 && anycl_item() == 0) status[STATUS_ROWS_KEPT] = before + total;
    report_failure(status, write_run(&arguments, own, before + in_tile, limit));
}
#endif
