/* Aggregates without keys. Each work-item keeps a running total of each word, and its work-group combines them at the
 * end into a table of one entry. */

struct visitor {
    running_total totals[QUERY_WORDS];
};

ANYCL_INLINE bool is_finished(const visitor *state) { return false; }

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++)
        add_to_total(query_word_kind(word), &state->totals[word], &results->words[word]);
}

ANYCL_INLINE void write_totals(const visitor *state, global ulong *table, local ulong *scratch) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++) {
        const int kind = query_word_kind(word);
        ulong total = finish_total(kind, &state->totals[word]);
#if ANYCL_GROUP > 1
        if (kind == WORD_SUM) total = anycl_sum_ulong_reduce(total, scratch);
        if (kind == WORD_GREATEST) total = anycl_max_ulong_reduce(total, scratch);
#if ANYCL_FP64
        if (kind == WORD_REAL_SUM) total = as_ulong(anycl_sum_double_reduce(as_double(total), (local double *)scratch));
#endif
#endif
        if (anycl_item() == 0) table[word] = total;
    }
}

ANYCL_KERNEL void query_aggregate(global ulong *memory, ulong memory_first, ulong rows, ulong span, uint tables,
                                  ulong table_words, uint entries, uint second_run, QUERY_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_WORDS + (uint)get_group_id(0) % tables * table_words;
    local ulong scratch[ANYCL_SCRATCH];
    visitor state = {0};
    report_failure(status, walk(&arguments, rows, span, &state));
    write_totals(&state, table, scratch);
}
