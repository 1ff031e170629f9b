/* Merging and decoding the entries of the group tables that an aggregation kernel fills. */
#include "query/exec/entry.h"
#include <math.h>

typedef union slot_bits {
    uint64_t bits;
    double real;
} slot_bits;

void anycl_entry_combine(const sql_group_layout *layout, uint64_t *entry, size_t tables, size_t table_slots) {
    size_t end = tables * table_slots;
    for (size_t i = 0; i < layout->count; i++) {
        const uint64_t *slots = entry + i;
        slot_bits total = {slots[0]};
        if (layout->kinds[i] == ACCUMULATE_SUM)
            for (size_t at = table_slots; at < end; at += table_slots) total.bits += slots[at];
        else if (layout->kinds[i] == ACCUMULATE_MAX)
            for (size_t at = table_slots; at < end; at += table_slots) total.bits = anycl_max(total.bits, slots[at]);
        else
            for (size_t at = table_slots; at < end; at += table_slots) total.real += (slot_bits){slots[at]}.real;
        entry[i] = total.bits;
    }
}

/* The inverse of add_scaled in cl/query_aggregate/in_shared.cl. */
static double unscale(slot_bits greatest, uint64_t high, uint64_t low) {
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, BIAS = 1023 };
    if (isnan(greatest.real)) return NAN;
    if (isinf(greatest.real)) return (high ? INFINITY : 0.0) - (low ? INFINITY : 0.0);
    int scale = (int)anycl_max(greatest.bits >> FRACTION_BITS, 1) - BIAS - FRACTION_BITS - GUARD_BITS;
    return ldexp((double)((anycl_int128)(int64_t)high * (INT64_C(1) << LIMB_BITS) + low), scale);
}

void anycl_entry_unscale(const sql_group_layout *layout, uint64_t *slots) {
    const uint64_t *limbs = slots + layout->count;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->kinds[i] != ACCUMULATE_REAL_SUM) continue;
        slots[i] = (slot_bits){.real = unscale((slot_bits){slots[i]}, limbs[0], limbs[1])}.bits;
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

/* The inverse of key_slot in cl/query_operations.cl. */
static uint64_t key_bits(uint64_t slot) { return (slot & 0xFFFF) | (slot >> 16 & 0xFFFF0000); }

static void read_hash_key(const sql_group_layout *layout, const uint64_t *slots, anycl_datum *keys) {
    const sql_plan *plan = layout->kernel->task->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        bool null = *slots >> 48 != 1;
        uint64_t sort_key = key_bits(*slots++);
        if (anycl_data_type_size(plan->keys[i]->type) == 8) sort_key |= key_bits(*slots++) << 32;
        keys[i] = decoded(null ? ANYCL_NULL_DATUM : anycl_datum_from_sort_key(plan->keys[i]->type, sort_key),
                          layout->keys[i].term.dictionary);
    }
}

static anycl_datum read_value(const sql_node *node, const uint64_t *slots, const anycl_dictionary *dictionary) {
    if (node->operation == OP_COUNT) return (anycl_datum){0};
    anycl_data_type type = node->operands[0]->type;
    if (node->operation == OP_MIN || node->operation == OP_MAX)
        return decoded(anycl_datum_from_sort_key(type, node->operation == OP_MIN ? ~*slots : *slots), dictionary);
    if (type == TYPE_F64) return (anycl_datum){.real = (slot_bits){*slots}.real};
    bool halves = anycl_data_type_size(type) == 8;
    anycl_int128 top = type_is_signed(type) ? (anycl_int128)(int64_t)slots[halves] : (anycl_int128)slots[halves];
    return (anycl_datum){.integer = halves ? top * (INT64_C(1) << 32) + slots[0] : top};
}

void anycl_entry_collect(const sql_group_layout *layout, const uint64_t *entry, uint32_t position, anycl_datum *keys,
                         sql_groups *groups) {
    const sql_task *task = layout->kernel->task;
    const uint64_t *slots = entry + layout->key_slots;
    if (layout->counts_rows && slots[0] == 0) return;
    if (layout->key_slots)
        read_hash_key(layout, entry, keys);
    else
        read_position(layout, position, keys);
    uint32_t group = anycl_groups_find(groups, keys, layout->kernel->err);
    for (size_t i = layout->first; i < layout->end; i++) {
        const sql_aggregate_layout *own = &layout->aggregates[i - layout->first];
        anycl_groups_add(groups, group, i, own->count == ALL_ROWS ? task->table->rows : slots[own->count],
                         read_value(task->plan->aggregates[i], slots + own->value, own->dictionary),
                         layout->kernel->err);
    }
}
