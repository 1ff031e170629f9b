/* A query with aggregates. Each group has QUERY_WORDS words that start as zero, and every aggregate is made of them:
 * wrapping sums, greatest ranks and sums of doubles. Work-groups fill several tables of groups, which the host merges.
 * QUERY_STRATEGY says where the words are kept meanwhile:
 *
 *   IN_REGISTERS  There are no keys, so each work-item has a total for each word; on a CPU, for each lane.
 *   IN_LOCAL      A GPU with few groups: each work-item has its own table in local memory.
 *   IN_PRIVATE    A CPU: a work-group is one work-item, with its own table in global memory.
 *   IN_SHARED     A GPU with many groups: work-groups share tables in global memory, through atomics.
 *
 * If the keys can take few values, query_evaluate gives each row's entry. Otherwise it gives QUERY_KEY_WORDS words that
 * are never zero, and the table is a hash table whose entries start with them.
 *
 * A sum of doubles is the same on every run. The first three strategies add in a fixed order. IN_SHARED cannot, so it
 * runs twice: once to find each group's greatest magnitude, and again to add the values as integers on that scale. */
#define IN_REGISTERS 0
#define IN_LOCAL 1
#define IN_PRIVATE 2
#define IN_SHARED 3

#if QUERY_STRATEGY == IN_SHARED
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

/* The status comes before the tables. A table is its entries, then for a hash table the count of those in use. */
enum { STATUS_WORDS = 16, ENTRY_WORDS = QUERY_KEY_WORDS + QUERY_WORDS + QUERY_LIMB_WORDS };

ANYCL_INLINE ulong combine(int kind, ulong a, ulong b) {
#if ANYCL_FP64
    if (kind == WORD_REAL_SUM) return as_ulong(as_double(a) + as_double(b));
#endif
    return kind == WORD_GREATEST ? max(a, b) : a + b;
}

ANYCL_INLINE ulongv combine_lanes(int kind, ulongv a, ulongv b) {
#if ANYCL_FP64
    if (kind == WORD_REAL_SUM) return BITS_AS(ulong, BITS_AS(double, a) + BITS_AS(double, b));
#endif
    return kind == WORD_GREATEST ? (a > b ? a : b) : a + b;
}

typedef struct {
#if QUERY_STRATEGY == IN_REGISTERS && ANYCL_SHAPE_CPU
    ulong_lanes totals[QUERY_WORDS];
#elif QUERY_STRATEGY == IN_REGISTERS
    ulong totals[QUERY_WORDS];
#elif QUERY_STRATEGY == IN_LOCAL
    local ulong *own; /* this work-item's words, ANYCL_GROUP apart so that work-items use different banks */
#else
    global ulong *table;
    global uint *status;
    uint entries;
    bool second_run;
#endif
    bool full;
} visitor;

ANYCL_INLINE bool is_finished(const visitor *state) { return QUERY_KEY_WORDS && state->full; }

ANYCL_INLINE ulong fold_lanes(int kind, ulong total, const ulong_lanes *words) {
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) total = combine(kind, total, words->at[lane]);
    return total;
}

#if QUERY_STRATEGY == IN_REGISTERS

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++) {
        const int kind = query_word_kind(word);
#if ANYCL_SHAPE_CPU
        state->totals[word].whole = combine_lanes(kind, state->totals[word].whole, results->words[word].whole);
#else
        state->totals[word] = fold_lanes(kind, state->totals[word], &results->words[word]);
#endif
    }
}

#elif QUERY_STRATEGY == IN_LOCAL

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
    /* A row that is not kept has words of zero, which change nothing. */
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        local ulong *entry = state->own + results->entry.at[lane] * QUERY_WORDS * ANYCL_GROUP;
#pragma unroll
        for (uint word = 0; word < QUERY_WORDS; word++)
            entry[word * ANYCL_GROUP] =
                combine(query_word_kind(word), entry[word * ANYCL_GROUP], results->words[word].at[lane]);
    }
}

#else

#if QUERY_KEY_WORDS
/* Sets a key's word if it is still zero, and returns what it held. */
ANYCL_INLINE ulong claim(global ulong *word, ulong key) {
#if QUERY_STRATEGY == IN_PRIVATE
    const ulong held = *word;
    if (!held) *word = key;
    return held;
#elif ANYCL_WARPS
    const ulong held = *(volatile global ulong *)word; /* a word that is set never changes */
    return held ? held : atom_cmpxchg(word, 0, key);
#else
    return atom_cmpxchg(word, 0, key);
#endif
}

/* The entry with a row's keys, or null once the table is over half full. An entry is claimed a word at a time, with no
 * lock: whoever sets the last word has matched all before it, so the entry always ends up as somebody's whole key. */
ANYCL_INLINE global ulong *find_entry(visitor *state, const query_results *results, uint lane) {
    enum { LONG_SEARCH = 32 };
    ulong hash = 0;
#pragma unroll
    for (uint word = 0; word < QUERY_KEY_WORDS; word++)
        hash = (hash ^ (hash >> 29) ^ results->keys[word].at[lane]) * 0x9E3779B97F4A7C15ul;
    const uint home = (uint)(hash >> 32) >> (clz(state->entries) + 1);
    global uint *used = (global uint *)(state->table + (ulong)state->entries * ENTRY_WORDS);
    for (uint probe = 0; probe < state->entries && !state->full; probe++) {
        /* Triangular steps reach every entry of a table whose size is a power of two. */
        global ulong *entry =
            state->table + ((home + (ulong)probe * (probe + 1) / 2) & (state->entries - 1)) * ENTRY_WORDS;
        bool matches = true;
        ulong held = 0;
#pragma unroll
        for (uint word = 0; word < QUERY_KEY_WORDS; word++) {
            if (matches) held = claim(entry + word, results->keys[word].at[lane]);
            matches &= !held || held == results->keys[word].at[lane];
        }
        if (matches && (held || atomic_inc(used) < state->entries / 2)) return entry;
        if (matches || (probe == LONG_SEARCH && atomic_or(state->status + STATUS_TABLE_FULL, 0))) break;
    }
    state->full = true;
    return 0;
}
#else
ANYCL_INLINE global ulong *find_entry(visitor *state, const query_results *results, uint lane) {
    return state->table + (uint)results->entry.at[lane] * ENTRY_WORDS;
}
#endif

#if QUERY_STRATEGY == IN_SHARED
/* Adds a double to two limbs of 31 bits, as a multiple of 2^-9 of the last place of the group's `greatest` magnitude.
 * If that is infinite, the limbs count the positive and the negative infinities instead. */
ANYCL_INLINE void add_scaled(global ulong *limbs, ulong greatest, ulong bits) {
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, NOT_FINITE = 0x7FF };
    const uint exponent = (uint)(bits >> FRACTION_BITS) & NOT_FINITE, scale = (uint)(greatest >> FRACTION_BITS);
    if (scale == NOT_FINITE) {
        if (exponent == NOT_FINITE) atom_inc(limbs + (bits >> 63));
        return;
    }
    const ulong digits = (bits & ((1ul << FRACTION_BITS) - 1)) | (ulong)(exponent != 0) << FRACTION_BITS;
    const long magnitude = (long)(digits << GUARD_BITS >> min(max(scale, 1u) - max(exponent, 1u), 63u));
    const long scaled = bits >> 63 ? -magnitude : magnitude;
    atom_add(limbs, (ulong)(scaled >> LIMB_BITS));
    atom_add(limbs + 1, (ulong)scaled & ((1ul << LIMB_BITS) - 1));
}

ANYCL_INLINE void add_row(const visitor *state, global ulong *words, const query_results *results, uint lane) {
    global ulong *limbs = words + QUERY_WORDS;
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++) {
        const int kind = query_word_kind(word);
        const ulong value = results->words[word].at[lane];
        if (value && state->second_run) {
            if (kind == WORD_REAL_SUM) add_scaled(limbs, words[word], value);
        } else if (value) {
            if (kind == WORD_SUM)
                atom_add(words + word, value);
            else
                atom_max(words + word, kind == WORD_REAL_SUM ? value & LONG_MAX : value);
        }
        if (kind == WORD_REAL_SUM) limbs += 2;
    }
}
#else
ANYCL_INLINE void add_row(const visitor *state, global ulong *words, const query_results *results, uint lane) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++)
        words[word] = combine(query_word_kind(word), words[word], results->words[word].at[lane]);
}
#endif

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
    if (!any_lane(kept)) return;
    /* Adding words of zero is cheaper than a branch, unless it takes a search or an atomic. */
    const int_lanes wanted = {QUERY_STRATEGY == IN_PRIVATE && !QUERY_KEY_WORDS ? ALL : kept};
#if ANYCL_SHAPE_GPU
#pragma unroll
#endif
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (!wanted.at[lane]) continue;
        global ulong *entry = find_entry(state, results, lane);
        if (!is_finished(state)) add_row(state, entry + QUERY_KEY_WORDS, results, lane);
    }
}

#endif

ANYCL_INLINE intv visit(visitor *state, const query_arguments *arguments, const query_inputs *inputs, ulong row,
                        uint count) {
    const intv live = first_lanes(count);
    intv filter_failed, failed;
    const intv kept = query_filter(arguments, inputs, &filter_failed) & live;
    const query_results results = query_evaluate(arguments, inputs, kept, &failed);
    add_rows(state, &results, kept);
    return (filter_failed & live) | (failed & kept);
}

#include "anycl/query_walk.cl"

#if QUERY_STRATEGY == IN_REGISTERS
ANYCL_INLINE void write_totals(const visitor *state, global ulong *table, local ulong *scratch) {
#pragma unroll
    for (uint word = 0; word < QUERY_WORDS; word++) {
        const int kind = query_word_kind(word);
#if ANYCL_SHAPE_CPU
        ulong total = fold_lanes(kind, 0, &state->totals[word]);
#else
        ulong total = state->totals[word];
#endif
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
#elif QUERY_STRATEGY == IN_LOCAL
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
#endif

ANYCL_KERNEL void query_aggregate(global ulong *memory, ulong memory_first, ulong rows, ulong span, uint tables,
                                  ulong table_words, uint entries, uint second_run, QUERY_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    global uint *status = (global uint *)(memory + memory_first);
    global ulong *table = memory + memory_first + STATUS_WORDS + (uint)get_group_id(0) % tables * table_words;
#if QUERY_STRATEGY == IN_REGISTERS
    local ulong scratch[ANYCL_SCRATCH];
    visitor state = {0};
    report_failure(status, walk(&arguments, rows, span, &state));
    write_totals(&state, table, scratch);
#elif QUERY_STRATEGY == IN_LOCAL
    local ulong words[QUERY_LOCAL_WORDS * ANYCL_GROUP];
    visitor state = {words + anycl_item()};
    for (uint word = 0; word < entries * QUERY_WORDS; word++) state.own[word * ANYCL_GROUP] = 0;
    report_failure(status, walk(&arguments, rows, span, &state));
    barrier(CLK_LOCAL_MEM_FENCE); /* every work-item's table is complete before any is read */
    write_totals(words, entries * QUERY_WORDS, table);
#else
    visitor state = {table, status, entries, second_run != 0, false};
    report_failure(status, walk(&arguments, rows, span, &state));
    if (state.full) atomic_or(status + STATUS_TABLE_FULL, 1);
#endif
}
