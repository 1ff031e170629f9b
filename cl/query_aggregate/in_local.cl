/* Aggregates of few groups on a GPU. Each work-item has a table of its own in local memory, so it needs no atomics, and
 * its work-group combines the tables at the end. */

struct visitor {
    local ulong *own; /* this work-item's words, ANYCL_GROUP apart so that work-items use different banks */
};

ANYCL_INLINE bool is_finished(const visitor *state) { return false; }

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        local ulong *entry = state->own + results->entry.at[lane] * QUERY_WORDS * ANYCL_GROUP;
#pragma unroll
        for (uint word = 0; word < QUERY_WORDS; word++)
            entry[word * ANYCL_GROUP] =
                combine(query_word_kind(word), entry[word * ANYCL_GROUP], results->words[word].at[lane]);
    }
}

/* Each work-item combines all copies of a word, starting from a bank of its own. */
ANYCL_INLINE void write_totals(local const ulong *words, uint count, global ulong *table) {
    for (uint word = anycl_item(); word < count; word += ANYCL_GROUP) {
        ulong total = 0;
        for (uint i = 0; i < ANYCL_GROUP; i++)
            total = combine(query_word_kind(word % QUERY_WORDS), total,
                            words[word * ANYCL_GROUP + (word + i) % ANYCL_GROUP]);
        table[word] = total;
    }
}

ANYCL_KERNEL void query_aggregate(global ulong *memory, ulong memory_first, ulong rows, ulong span, uint tables,
                                  ulong table_words, uint entries, uint second_run, QUERY_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_WORDS + (uint)get_group_id(0) % tables * table_words;
    local ulong words[QUERY_LOCAL_WORDS * ANYCL_GROUP];
    visitor state = {words + anycl_item()};
    for (uint word = 0; word < entries * QUERY_WORDS; word++) state.own[word * ANYCL_GROUP] = 0;
    report_failure(status, walk(&arguments, rows, span, &state));
    barrier(CLK_LOCAL_MEM_FENCE); /* every work-item's table is complete before any is read */
    write_totals(words, entries * QUERY_WORDS, table);
}
