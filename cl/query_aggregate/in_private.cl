/* Aggregates where a work-group is one work-item with a table of its own, which it updates without atomics. */
#include "anycl/query_aggregate/tables.cl"

ANYCL_INLINE ulong claim(global ulong *word, ulong key) {
    const ulong held = *word;
    if (!held) *word = key;
    return held;
}

ANYCL_INLINE void add_row(const visitor *state, global ulong *words, const query_results *results, uint lane) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++)
        words[word] = combine(query_word_kind(word), words[word], results->words[word].at[lane]);
}
