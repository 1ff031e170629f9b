/* Aggregates of few groups on a GPU. Each work-item has a table of its own in local memory, so it needs no atomics, and
 * its work-group combines the tables at the end. */

struct visitor {
    local ulong *own; /* this work-item's slots, ANYCL_GROUP apart so that work-items use different banks */
};

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        local ulong *entry = state->own + results->entry.at[lane] * QUERY_ACCUMULATORS * ANYCL_GROUP;
#pragma unroll
        for (uint slot = 0; slot < QUERY_ACCUMULATORS; slot++)
            entry[slot * ANYCL_GROUP] =
                combine(query_accumulator_kind(slot), entry[slot * ANYCL_GROUP], results->updates[slot].at[lane]);
    }
}

/* Each work-item combines all copies of a slot, starting from a bank of its own. */
ANYCL_INLINE void write_totals(local const ulong *slots, uint count, global ulong *table) {
    for (uint slot = anycl_item(); slot < count; slot += ANYCL_GROUP) {
        ulong total = 0;
        for (uint i = 0; i < ANYCL_GROUP; i++)
            total = combine(query_accumulator_kind(slot % QUERY_ACCUMULATORS), total,
                            slots[slot * ANYCL_GROUP + (slot + i) % ANYCL_GROUP]);
        table[slot] = total;
    }
}

ANYCL_KERNEL void query_aggregate(AGGREGATE_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_SLOTS + anycl_group_id() * table_slots;
    local ulong slots[QUERY_LOCAL_SLOTS * ANYCL_GROUP];
    visitor state = {slots + anycl_item()};
    for (uint slot = 0; slot < entries * QUERY_ACCUMULATORS; slot++) state.own[slot * ANYCL_GROUP] = 0;
    report_failure(status, walk(&arguments, (uint)anycl_group_id(), rows, span, &state));
    barrier(CLK_LOCAL_MEM_FENCE); /* every work-item's table is complete before any is read */
    write_totals(slots, entries * QUERY_ACCUMULATORS, table);
}
