/* Keys and aggregates as 64-bit words: the code that makes them, beside the code that reads them back. */
#include "query/aggregate.h"
#include <math.h>
#include <string.h>

#define PRINT(...) anycl_sql_kernel_print(kernel, __VA_ARGS__)

typedef struct sql_key_words {
    sql_term term;
    sql_wide least;  /* of a key that can take few values */
    uint64_t values; /* how many, with NULL; 0 if they are not few */
} sql_key_words;

typedef struct sql_aggregate_words {
    size_t count, value; /* which words hold them */
    const anycl_dictionary *dictionary;
} sql_aggregate_words;

#define ALL_ROWS SIZE_MAX

static sql_key_words describe_key(sql_kernel *kernel, const sql_node *node) {
    sql_key_words key = {.term = anycl_generate(kernel, node)};
    if (node->type == SQL_BOOLEAN) key.term.value = anycl_sql_kernel_define(kernel, "int", "%s & 1", key.term.value);
    if (key.term.dictionary) {
        key.values = anycl_max(key.term.dictionary->count, 1);
    } else if (node->operation == OP_MONTH) {
        key.least = 1;
        key.values = 12;
    } else if (anycl_sql_size(node->type) == 1) {
        key.least = anycl_sql_least(node->type);
        key.values = (uint64_t)(anycl_sql_greatest(node->type) - key.least + 1);
    }
    if (key.values && key.term.valid != anycl_all) key.values++;
    return key;
}

/* A row's entry is a number whose digits are its keys. */
static void write_entry(const sql_words *layout) {
    sql_kernel *kernel = layout->kernel;
    const char *entry = anycl_none;
    for (size_t i = 0; i < kernel->job->plan->key_count; i++) {
        const sql_key_words *key = &layout->keys[i];
        const char *values = anycl_sql_kernel_scalar(kernel, key->values);
        entry =
            anycl_sql_kernel_define(kernel, "int", "%s * (int)%s + key_position(CONVERT(int, %s) - (%d), %s, %s - 1)",
                                    entry, values, key->term.value, (int)key->least, key->term.valid, values);
    }
    anycl_text_print(&kernel->results, "    int_lanes entry;\n");
    anycl_text_print(&kernel->functions, "    results.entry.whole = %s;\n", entry);
}

static void write_key_words(sql_words *layout) {
    sql_kernel *kernel = layout->kernel;
    const sql_plan *plan = kernel->job->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        sql_type type = plan->keys[i]->type;
        for (size_t shift = 0; shift < 8 * anycl_sql_size(type); shift += 32)
            anycl_text_print(&kernel->functions, "    results.keys[%zu].whole = key_word(rank_%s(%s) >> %zu, %s);\n",
                             layout->key_count++, anycl_sql_kernel_held(kernel, type), layout->keys[i].term.value,
                             shift, layout->keys[i].term.valid);
    }
    anycl_text_print(&kernel->results, "    ulong_lanes keys[%zu];\n", layout->key_count);
}

static const char *write_keys(sql_words *layout) {
    sql_kernel *kernel = layout->kernel;
    const sql_plan *plan = kernel->job->plan;
    const char *failed = anycl_none;
    uint64_t entries = 1;
    for (size_t i = 0; i < plan->key_count; i++) {
        layout->keys[i] = describe_key(kernel, plan->keys[i]);
        failed = anycl_mask_or(kernel, failed, layout->keys[i].term.failed);
        entries *= layout->keys[i].values;
        if (entries > SQL_MAX_GROUPS) entries = 0;
    }
    layout->entries = (uint32_t)entries;
    if (!entries)
        write_key_words(layout);
    else if (plan->key_count)
        write_entry(layout);
    return failed;
}

/* Rows outside `mask` give zero, which changes no kind of word. An expression that is already a word is shared. */
static size_t add_word(sql_words *layout, sql_word_kind kind, const char *mask, const char *value) {
    sql_kernel *kernel = layout->kernel;
    const char *source = PRINT("word_where(kept & %s, %s)", mask, value);
    for (size_t i = 0; i < layout->count; i++)
        if (layout->kinds[i] == kind && strcmp(layout->sources[i], source) == 0) return i;
    layout->kinds[layout->count] = kind;
    layout->sources[layout->count] = source;
    layout->real_count += kind == WORD_REAL_SUM;
    anycl_text_print(&kernel->functions, "    results.words[%zu].whole = %s;\n", layout->count, source);
    return layout->count++;
}

/* A 64-bit integer is summed as two halves in neighbouring words, neither of which can overflow in 2^32 rows. */
static size_t add_sum(sql_words *layout, sql_type type, sql_term term) {
    sql_kernel *kernel = layout->kernel;
    if (type == SQL_F64) return add_word(layout, WORD_REAL_SUM, term.valid, PRINT("BITS_AS(ulong, %s)", term.value));
    if (anycl_sql_size(type) < 8)
        return add_word(layout, WORD_SUM, term.valid, PRINT("CONVERT(ulong, %s)", term.value));
    size_t low = add_word(layout, WORD_SUM, term.valid, PRINT("BITS_AS(ulong, %s) & UINT_MAX", term.value));
    add_word(layout, WORD_SUM, term.valid, PRINT("BITS_AS(ulong, %s >> 32)", term.value));
    return low;
}

/* Returns where the aggregate's operand fails. */
static const char *write_aggregate(sql_words *layout, const sql_node *node, sql_aggregate_words *words) {
    sql_kernel *kernel = layout->kernel;
    words->count = layout->counts_rows ? 0 : ALL_ROWS;
    if (node->count == 0) return anycl_none;
    sql_type type = node->operands[0]->type;
    sql_term term = anycl_generate(kernel, node->operands[0]);
    words->dictionary = term.dictionary;
    if (term.valid != anycl_all) words->count = add_word(layout, WORD_SUM, term.valid, "(ulongv)(1)");
    if (node->operation != OP_COUNT && type == SQL_F64) anycl_generate_needs_doubles(kernel, node);
    if (node->operation == OP_SUM || node->operation == OP_AVG) {
        words->value = add_sum(layout, type, term);
    } else if (node->operation != OP_COUNT) {
        const char *rank = PRINT("%srank_%s(%s%s)", node->operation == OP_MIN ? "~" : "",
                                 anycl_sql_kernel_held(kernel, type), term.value, type == SQL_BOOLEAN ? " & 1" : "");
        words->value = add_word(layout, WORD_GREATEST, term.valid, rank);
    }
    return term.failed;
}

static void write_kinds(const sql_words *layout) {
    static const char *const names[] = {"WORD_SUM", "WORD_GREATEST", "WORD_REAL_SUM"};
    anycl_text *code = &layout->kernel->functions;
    anycl_text_print(code, "ANYCL_INLINE int query_word_kind(uint word) {\n");
    for (size_t i = 0; i < layout->count; i++)
        if (layout->kinds[i] != WORD_SUM)
            anycl_text_print(code, "    if (word == %zu) return %s;\n", i, names[layout->kinds[i]]);
    anycl_text_print(code, "    return WORD_SUM;\n}\n\n");
}

sql_words anycl_words_write(sql_kernel *kernel, size_t first) {
    enum { COMFORTABLE_WORDS = 32, MOST_WORDS = COMFORTABLE_WORDS + 3 };
    const sql_plan *plan = kernel->job->plan;
    sql_words layout = {kernel, first, first, .counts_rows = plan->filter || plan->key_count};
    layout.keys = anycl_arena_take(&kernel->arena, plan->key_count, sizeof *layout.keys, kernel->err);
    layout.aggregates =
        anycl_arena_take(&kernel->arena, plan->aggregate_count - first, sizeof *layout.aggregates, kernel->err);
    layout.kinds = anycl_arena_take(&kernel->arena, MOST_WORDS, sizeof *layout.kinds, kernel->err);
    layout.sources = anycl_arena_take(&kernel->arena, MOST_WORDS, sizeof *layout.sources, kernel->err);
    if (!layout.keys || !layout.aggregates || !layout.kinds || !layout.sources) return layout;

    anycl_sql_kernel_begin_evaluate(kernel);
    const char *failed = write_keys(&layout);
    if (layout.counts_rows) add_word(&layout, WORD_SUM, anycl_all, "(ulongv)(1)");
    for (; layout.end < plan->aggregate_count && layout.count < COMFORTABLE_WORDS; layout.end++) {
        if (layout.end > first && anycl_sql_kernel_is_full(kernel)) break;
        const char *fails =
            write_aggregate(&layout, plan->aggregates[layout.end], &layout.aggregates[layout.end - first]);
        failed = anycl_mask_or(kernel, failed, fails);
    }
    if (layout.count == 0) add_word(&layout, WORD_SUM, anycl_all, "(ulongv)(1)"); /* C has no empty arrays */
    anycl_sql_kernel_end_evaluate(kernel, failed);
    anycl_text_print(&kernel->results, "    ulong_lanes words[%zu];\n", layout.count);
    write_kinds(&layout);
    return layout;
}

typedef union word {
    uint64_t bits;
    double real;
} word;

void anycl_words_combine(const sql_words *layout, uint64_t *entry, size_t tables, size_t table_words) {
    size_t end = tables * table_words;
    for (size_t i = 0; i < layout->count; i++) {
        const uint64_t *words = entry + i;
        word total = {words[0]};
        if (layout->kinds[i] == WORD_SUM)
            for (size_t at = table_words; at < end; at += table_words) total.bits += words[at];
        else if (layout->kinds[i] == WORD_GREATEST)
            for (size_t at = table_words; at < end; at += table_words) total.bits = anycl_max(total.bits, words[at]);
        else
            for (size_t at = table_words; at < end; at += table_words) total.real += (word){words[at]}.real;
        entry[i] = total.bits;
    }
}

/* The inverse of add_scaled in cl/query_aggregate.cl. */
static double unscale(word greatest, uint64_t high, uint64_t low) {
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, BIAS = 1023 };
    if (isnan(greatest.real)) return NAN;
    if (isinf(greatest.real)) return (high ? INFINITY : 0.0) - (low ? INFINITY : 0.0);
    int scale = (int)anycl_max(greatest.bits >> FRACTION_BITS, 1) - BIAS - FRACTION_BITS - GUARD_BITS;
    return ldexp((double)((sql_wide)(int64_t)high * (INT64_C(1) << LIMB_BITS) + low), scale);
}

void anycl_words_unscale(const sql_words *layout, uint64_t *words) {
    const uint64_t *limbs = words + layout->count;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->kinds[i] != WORD_REAL_SUM) continue;
        words[i] = (word){.real = unscale((word){words[i]}, limbs[0], limbs[1])}.bits;
        limbs += 2;
    }
}

static sql_value decoded(sql_value value, const anycl_dictionary *dictionary) {
    if (dictionary && !value.null) value.string = anycl_dictionary_at(dictionary, (uint32_t)value.integer);
    return value;
}

static void read_position(const sql_words *layout, uint64_t position, sql_value *keys) {
    for (size_t i = layout->kernel->job->plan->key_count; i-- > 0;) {
        const sql_key_words *key = &layout->keys[i];
        uint64_t digit = position % key->values;
        position /= key->values;
        bool null = key->term.valid != anycl_all && digit == key->values - 1;
        keys[i] = decoded((sql_value){.integer = key->least + digit, .null = null}, key->term.dictionary);
    }
}

static void read_key_words(const sql_words *layout, const uint64_t *words, sql_value *keys) {
    const sql_plan *plan = layout->kernel->job->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        bool null = *words >> 32 != 1;
        uint64_t rank = *words++ & UINT32_MAX;
        if (anycl_sql_size(plan->keys[i]->type) == 8) rank |= *words++ << 32;
        keys[i] = decoded(null ? SQL_NULL_VALUE : anycl_sql_unrank(plan->keys[i]->type, rank),
                          layout->keys[i].term.dictionary);
    }
}

static sql_value read_value(const sql_node *node, const uint64_t *words, const anycl_dictionary *dictionary) {
    if (node->operation == OP_COUNT) return (sql_value){0};
    sql_type type = node->operands[0]->type;
    if (node->operation == OP_MIN || node->operation == OP_MAX)
        return decoded(anycl_sql_unrank(type, node->operation == OP_MIN ? ~*words : *words), dictionary);
    if (type == SQL_F64) return (sql_value){.real = (word){*words}.real};
    bool halves = anycl_sql_size(type) == 8;
    sql_wide top = sql_is_signed(type) ? (sql_wide)(int64_t)words[halves] : (sql_wide)words[halves];
    return (sql_value){.integer = halves ? top * (INT64_C(1) << 32) + words[0] : top};
}

void anycl_words_collect(const sql_words *layout, const uint64_t *entry, uint32_t position, sql_value *keys,
                         sql_groups *groups) {
    const sql_job *job = layout->kernel->job;
    const uint64_t *words = entry + layout->key_count;
    if (layout->counts_rows && words[0] == 0) return;
    if (layout->key_count)
        read_key_words(layout, entry, keys);
    else
        read_position(layout, position, keys);
    uint32_t group = anycl_groups_find(groups, keys, layout->kernel->err);
    for (size_t i = layout->first; i < layout->end; i++) {
        const sql_aggregate_words *own = &layout->aggregates[i - layout->first];
        anycl_groups_add(groups, group, i, own->count == ALL_ROWS ? job->table->rows : words[own->count],
                         read_value(job->plan->aggregates[i], words + own->value, own->dictionary),
                         layout->kernel->err);
    }
}
