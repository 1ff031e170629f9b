/* The host's side of query_extract in cl/query/entries.cl. */
#include "query/codegen/dictionaries.h"
#include "query/exec/entries.h"
#include <stdlib.h>

/* How a value is made from an entry. The kernel has the same list, and says what each does with its three numbers. */
typedef enum extraction { SLOT, SLOT_IS_SET, FIXED_POINT, INTEGER_RANK, FLOAT_RANK, DIGIT, DIGIT_IS_SET } extraction;

sql_helper anycl_entries_helper(anycl_context *ctx, uint64_t count, anycl_error *err) {
    return anycl_query_helper(ctx, "query/entries.cl", NULL, count, err);
}

static anycl_buffer table_of(const sql_entries *entries) {
    return anycl_buffer_range(entries->memory, STATUS_SLOTS, entries->layout->entries * entries->entry_slots);
}

/* For a small table, this spares building a selection's kernel. */
static anycl_buffer *find_occupied_on_host(const sql_entries *entries, anycl_error *err) {
    anycl_buffer table = table_of(entries);
    uint64_t *slots = anycl_allocate(table.count, sizeof *slots, err), count = 0;
    uint32_t *occupied = anycl_allocate(entries->layout->entries, sizeof *occupied, err);
    anycl_read(&table, slots, table.count, err);
    for (uint32_t entry = 0; slots && occupied && entry < entries->layout->entries; entry++)
        if (slots[entry * entries->entry_slots]) occupied[count++] = entry;
    anycl_buffer *places = anycl_scratch(table.ctx, ANYCL_U32, count, err);
    anycl_write(places, occupied, count, err);
    free(slots);
    free(occupied);
    return places;
}

anycl_buffer *anycl_occupied_entries(const sql_entries *entries) {
    const sql_kernel *kernel = entries->layout->kernel;
    if (entries->layout->entries < anycl_tuned(kernel->ctx, ANYCL_TUNE_QUERY_HOST_ROWS))
        return find_occupied_on_host(entries, kernel->err);
    anycl_buffer table = table_of(entries);
    anycl_operand operands[] = {{.name = "table", .buffer = &table, .whole = true},
                                {.name = "slots", .type = ANYCL_U64, .value = &(uint64_t){entries->entry_slots}}};
    return anycl_places_where(kernel->ctx, entries->layout->entries, "table[index * slots] != 0", operands,
                              ANYCL_COUNT_OF(operands), kernel->err);
}

static anycl_buffer *extract(const sql_entries *entries, const anycl_buffer *places, anycl_data_type type,
                             extraction how, uint64_t first, uint64_t second, uint64_t third) {
    const sql_kernel *kernel = entries->layout->kernel;
    uint64_t rows = places ? places->count : entries->layout->entries;
    anycl_buffer table = table_of(entries),
                 *values = anycl_scratch(kernel->ctx, anycl_data_type_storage(type), rows, kernel->err);
    sql_helper helper = anycl_entries_helper(kernel->ctx, rows, kernel->err);
    ANYCL_LAUNCH(helper.module, "query_extract", helper.groups, kernel->err, ANYCL_BUFFER(&table),
                 ANYCL_VALUE(uint32_t, (uint32_t)entries->entry_slots), ANYCL_BUFFER(places),
                 ANYCL_VALUE(uint64_t, rows), ANYCL_VALUE(uint64_t, helper.span), ANYCL_VALUE(uint32_t, how),
                 ANYCL_VALUE(uint64_t, first), ANYCL_VALUE(uint64_t, second), ANYCL_VALUE(uint64_t, third),
                 ANYCL_BUFFER(values), ANYCL_VALUE(uint32_t, (uint32_t)anycl_data_type_size(type)));
    return values;
}

static anycl_buffer *extract_extreme(const sql_entries *entries, const anycl_buffer *places, const sql_node *node,
                                     size_t slot) {
    /* Narrower types than 32 bits are ranked as ints. */
    bool has_sign = node->type != TYPE_U32 && node->type != TYPE_U64 && !type_is_float(node->type);
    uint64_t flipped = (node->operation == OP_MIN ? UINT64_MAX : 0) ^ (uint64_t)has_sign << 63;
    return extract(entries, places, node->type, type_is_float(node->type) ? FLOAT_RANK : INTEGER_RANK, slot, flipped,
                   anycl_data_type_size(node->type) == 8 ? 0 : 32);
}

static anycl_buffer *extract_total(const sql_entries *entries, const anycl_buffer *places, const sql_node *node,
                                   size_t slot) {
    const sql_group_layout *layout = entries->layout;
    if (slot == NO_ACCUMULATOR) return extract(entries, places, node->type, SLOT, 0, 0, 0);
    if (node->type != TYPE_F64 || entries->entry_slots == layout->count)
        return extract(entries, places, node->type, SLOT, slot, UINT64_MAX, 0);
    size_t limbs = layout->count;
    for (size_t i = 0; i < slot; i++) limbs += layout->kinds[i] == ACCUMULATE_REAL_SUM ? 2 : 0;
    return extract(entries, places, node->type, FIXED_POINT, slot, limbs, 0);
}

void anycl_extract_aggregate(const sql_entries *entries, const anycl_buffer *places, const sql_node *node,
                             const sql_aggregate_layout *aggregate, anycl_table *result) {
    bool is_extreme = node->operation == OP_MIN || node->operation == OP_MAX;
    anycl_buffer *values = (is_extreme ? extract_extreme : extract_total)(entries, places, node, aggregate->value);
    anycl_buffer *valid = aggregate->count == NO_ACCUMULATOR
                              ? NULL
                              : extract(entries, places, TYPE_BOOLEAN, SLOT_IS_SET, aggregate->count, 0, 0);
    anycl_table_take(result, node->type, values, valid, aggregate->dictionary, entries->layout->kernel->err);
}

void anycl_extract_key(const sql_entries *entries, const anycl_buffer *places, const sql_digit *digit, uint64_t stride,
                       anycl_table *result) {
    sql_kernel *kernel = entries->layout->kernel;
    anycl_data_type type = digit->node->type;
    anycl_buffer *values = extract(entries, places, type, DIGIT, stride, digit->values, (uint64_t)digit->least);
    anycl_buffer *valid =
        digit->nullable ? extract(entries, places, TYPE_BOOLEAN, DIGIT_IS_SET, stride, digit->values, 0) : NULL;
    anycl_table_take(result, type, values, valid,
                     type == TYPE_STRING ? anycl_dictionary_for(kernel, digit->node) : NULL, kernel->err);
}
