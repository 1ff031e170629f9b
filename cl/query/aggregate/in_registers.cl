/* Aggregates without keys. Each work-item keeps a running total for each accumulator, and its work-group combines
 * them at the end into a table of one entry. */

struct visitor {
    running_total totals[QUERY_ACCUMULATORS];
};

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++)
        add_to_total(query_accumulator_kind(i), &state->totals[i], &results->updates[i]);
}

ANYCL_INLINE void write_totals(const visitor *state, global ulong *table, local ulong *scratch) {
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++) {
        const int kind = query_accumulator_kind(i);
        ulong total = finish_total(kind, &state->totals[i]);
#if ANYCL_GROUP > 1
        if (kind <= ACCUMULATE_SUM) total = anycl_sum_ulong_reduce(total, scratch);
        if (kind == ACCUMULATE_MAX) total = anycl_max_ulong_reduce(total, scratch);
#if ANYCL_FP64
        if (kind == ACCUMULATE_REAL_SUM)
            total = as_ulong(anycl_sum_double_reduce(as_double(total), (local double *)scratch));
#endif
#endif
        if (anycl_item() == 0) table[i] = total;
    }
}

ANYCL_KERNEL void query_aggregate(AGGREGATE_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_SLOTS + anycl_group_id() * table_slots;
    local ulong scratch[ANYCL_SCRATCH];
    visitor state = {0};
    report_failure(status, walk(&arguments, (uint)anycl_group_id(), rows, span, &state));
    write_totals(&state, table, scratch);
}
