/* Merging and decoding the entries of the group tables that an aggregation kernel fills. */
#include "query/exec/entry.h"
#include <math.h>

typedef union word {
    uint64_t bits;
    double real;
} word;

void anycl_entry_combine(const sql_group_layout *layout, uint64_t *entry, size_t tables, size_t table_words) {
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
    return ldexp((double)((anycl_int128)(int64_t)high * (INT64_C(1) << LIMB_BITS) + low), scale);
}

void anycl_entry_unscale(const sql_group_layout *layout, uint64_t *words) {
    const uint64_t *limbs = words + layout->count;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->kinds[i] != WORD_REAL_SUM) continue;
        words[i] = (word){.real = unscale((word){words[i]}, limbs[0], limbs[1])}.bits;
        limbs += 2;
    }
}

static anycl_datum decoded(anycl_datum value, const anycl_dictionary *dictionary) {
    if (dictionary && !value.null) value.string = anycl_dictionary_at(dictionary, (uint32_t)value.integer);
    return value;
}

static void read_position(const sql_group_layout *layout, uint64_t position, anycl_datum *keys) {
    for (size_t i = layout->kernel->task->plan->key_count; i-- > 0;) {
        const sql_key_layout *key = &layout->keys[i];
        uint64_t digit = position % key->values;
        position /= key->values;
        bool null = key->term.valid != anycl_mask_all && digit == key->values - 1;
        keys[i] = decoded((anycl_datum){.integer = key->least + digit, .null = null}, key->term.dictionary);
    }
}

static void read_key_words(const sql_group_layout *layout, const uint64_t *words, anycl_datum *keys) {
    const sql_plan *plan = layout->kernel->task->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        bool null = *words >> 32 != 1;
        uint64_t rank = *words++ & UINT32_MAX;
        if (anycl_data_type_size(plan->keys[i]->type) == 8) rank |= *words++ << 32;
        keys[i] = decoded(null ? ANYCL_NULL_DATUM : anycl_datum_from_sort_key(plan->keys[i]->type, rank),
                          layout->keys[i].term.dictionary);
    }
}

static anycl_datum read_value(const sql_node *node, const uint64_t *words, const anycl_dictionary *dictionary) {
    if (node->operation == OP_COUNT) return (anycl_datum){0};
    anycl_data_type type = node->operands[0]->type;
    if (node->operation == OP_MIN || node->operation == OP_MAX)
        return decoded(anycl_datum_from_sort_key(type, node->operation == OP_MIN ? ~*words : *words), dictionary);
    if (type == TYPE_F64) return (anycl_datum){.real = (word){*words}.real};
    bool halves = anycl_data_type_size(type) == 8;
    anycl_int128 top = type_is_signed(type) ? (anycl_int128)(int64_t)words[halves] : (anycl_int128)words[halves];
    return (anycl_datum){.integer = halves ? top * (INT64_C(1) << 32) + words[0] : top};
}

void anycl_entry_collect(const sql_group_layout *layout, const uint64_t *entry, uint32_t position, anycl_datum *keys,
                         sql_groups *groups) {
    const sql_task *task = layout->kernel->task;
    const uint64_t *words = entry + layout->key_count;
    if (layout->counts_rows && words[0] == 0) return;
    if (layout->key_count)
        read_key_words(layout, entry, keys);
    else
        read_position(layout, position, keys);
    uint32_t group = anycl_groups_find(groups, keys, layout->kernel->err);
    for (size_t i = layout->first; i < layout->end; i++) {
        const sql_aggregate_layout *own = &layout->aggregates[i - layout->first];
        anycl_groups_add(groups, group, i, own->count == ALL_ROWS ? task->table->rows : words[own->count],
                         read_value(task->plan->aggregates[i], words + own->value, own->dictionary),
                         layout->kernel->err);
    }
}
