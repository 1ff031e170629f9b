/* Aggregates where a work-group is one work-item with a table of its own, which it updates without atomics. */
#include "anycl/query_aggregate/tables.cl"

ANYCL_INLINE ulong claim(global ulong *slot, ulong key) {
    const ulong held = *slot;
    if (!held) *slot = key;
    return held;
}

ANYCL_INLINE void add_row(const visitor *state, global ulong *accumulators, const query_results *results, uint lane) {
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++)
        accumulators[i] = combine(query_accumulator_kind(i), accumulators[i], results->updates[i].at[lane]);
}
