/* Aggregates where a work-group is one work-item, which updates its entries without atomics. Each span of rows has a
 * table. If that is large, `parts` work-items go through the same span, each for its own part of the entries. */

/* After a table's entries, each part has this many spare ones, which take the rows of the other parts. */
enum { SPARE_ENTRIES = 16 };

struct visitor {
    global ulong *table;
    int first, end; /* this part's entries */
    int spare;
};

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
    if (!any_lane(kept)) return;
    const intv is_own = (results->entry.whole >= state->first) & (results->entry.whole < state->end);
    const int_lanes entries = {pick_int(is_own, results->entry.whole, state->spare + LANE_NUMBERS / 2)};
    UNROLL_LANES
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        global ulong *entry = state->table + (ulong)entries.at[lane] * QUERY_ENTRY_SLOTS;
#pragma unroll
        for (uint i = 0; i < QUERY_ACCUMULATORS; i++)
            entry[i] = combine(query_accumulator_kind(i), entry[i], results->updates[i].at[lane]);
    }
}

ANYCL_KERNEL void query_aggregate(AGGREGATE_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    const uint index = (uint)anycl_group_id() / parts, part = (uint)anycl_group_id() % parts;
    const uint share = (entries + parts - 1) / parts;
    visitor state = {memory + memory_first + STATUS_SLOTS + index * table_slots, (int)(part * share),
                     (int)(part * share + share), (int)(entries + (part + 1) * SPARE_ENTRIES)};
    report_failure((global uint *)(memory + memory_first), walk(&arguments, index, rows, span, &state));
}
