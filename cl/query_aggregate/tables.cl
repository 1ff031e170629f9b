/* Aggregates in tables in global memory, for in_private.cl and in_shared.cl. Each row finds its group's entry, by its
 * number or through a hash table, and updates the accumulators there. */

struct visitor {
    global ulong *table;
    global uint *status;
    uint entries;
    bool second_run;
    bool full;
};

ANYCL_INLINE bool is_finished(const visitor *state) { return QUERY_KEY_SLOTS && state->full; }

/* The strategy defines these. `claim` sets a slot of a key if it is still zero, and returns what it held. `add_row`
 * adds the row in one lane to an entry's accumulators. */
ANYCL_INLINE ulong claim(global ulong *slot, ulong key);
ANYCL_INLINE void add_row(const visitor *state, global ulong *accumulators, const query_results *results, uint lane);

#if QUERY_KEY_SLOTS
/* The entry with a row's keys, or null once the table is over half full. An entry is claimed a slot at a time, with no
 * lock: whoever sets the last slot has matched all before it, so the entry always ends up as somebody's whole key. */
ANYCL_INLINE global ulong *find_entry(visitor *state, const query_results *results, uint lane) {
    enum { LONG_SEARCH = 32 };
    ulong hash = 0;
#pragma unroll
    for (uint slot = 0; slot < QUERY_KEY_SLOTS; slot++)
        hash = (hash ^ (hash >> 29) ^ results->keys[slot].at[lane]) * 0x9E3779B97F4A7C15ul;
    const uint home = (uint)(hash >> 32) >> (clz(state->entries) + 1);
    global uint *used = (global uint *)(state->table + (ulong)state->entries * ENTRY_SLOTS);
    for (uint probe = 0; probe < state->entries && !state->full; probe++) {
        /* Triangular steps reach every entry of a table whose size is a power of two. */
        global ulong *entry =
            state->table + ((home + (ulong)probe * (probe + 1) / 2) & (state->entries - 1)) * ENTRY_SLOTS;
        bool matches = true;
        ulong held = 0;
#pragma unroll
        for (uint slot = 0; slot < QUERY_KEY_SLOTS; slot++) {
            if (matches) held = claim(entry + slot, results->keys[slot].at[lane]);
            matches &= !held || held == results->keys[slot].at[lane];
        }
        if (matches && (held || atomic_inc(used) < state->entries / 2)) return entry;
        if (matches || (probe == LONG_SEARCH && atomic_or(state->status + STATUS_TABLE_FULL, 0))) break;
    }
    state->full = true;
    return 0;
}
#else
ANYCL_INLINE global ulong *find_entry(visitor *state, const query_results *results, uint lane) {
    return state->table + (uint)results->entry.at[lane] * ENTRY_SLOTS;
}
#endif

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
    if (!any_lane(kept)) return;
    /* Adding updates of zero is cheaper than a branch, unless it takes a search or an atomic. */
    const int_lanes wanted = {QUERY_STRATEGY == IN_PRIVATE && !QUERY_KEY_SLOTS ? ALL : kept};
    UNROLL_LANES
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (!wanted.at[lane]) continue;
        global ulong *entry = find_entry(state, results, lane);
        if (!is_finished(state)) add_row(state, entry + QUERY_KEY_SLOTS, results, lane);
    }
}

ANYCL_KERNEL void query_aggregate(global ulong *memory, ulong memory_first, ulong rows, ulong span, uint tables,
                                  ulong table_slots, uint entries, uint second_run, QUERY_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_SLOTS + (uint)anycl_group_id() % tables * table_slots;
    visitor state = {table, status, entries, second_run != 0, false};
    report_failure(status, walk(&arguments, rows, span, &state));
    if (state.full) atomic_or(status + STATUS_TABLE_FULL, 1);
}
