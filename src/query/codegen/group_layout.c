/* Laying out a grouped query's keys and accumulators, and generating the code that computes them for each row. */
#include "query/codegen/group_layout.h"
#include "query/codegen/expression.h"
#include <string.h>

#define PRINT(...) anycl_sql_kernel_print(kernel, __VA_ARGS__)

static sql_key_layout describe_key(sql_kernel *kernel, const sql_node *node) {
    sql_key_layout key = {.term = anycl_generate(kernel, node)};
    if (node->type == TYPE_BOOLEAN) key.term.value = anycl_sql_kernel_define(kernel, "int", "%s & 1", key.term.value);
    if (key.term.dictionary) {
        key.values = anycl_max(key.term.dictionary->count, 1);
    } else if (node->operation == OP_MONTH) {
        key.least = 1;
        key.values = 12;
    } else if (anycl_data_type_size(node->type) == 1) {
        key.least = anycl_data_type_min(node->type);
        key.values = (uint64_t)(anycl_data_type_max(node->type) - key.least + 1);
    }
    if (key.values && key.term.valid != anycl_mask_all) key.values++;
    return key;
}

/* The index of a row's entry is a mixed-radix number whose digits are its keys. */
static void write_entry(const sql_group_layout *layout) {
    sql_kernel *kernel = layout->kernel;
    const char *entry = anycl_mask_none;
    for (size_t i = 0; i < kernel->task->plan->key_count; i++) {
        const sql_key_layout *key = &layout->keys[i];
        const char *values = anycl_sql_kernel_scalar(kernel, key->values);
        entry =
            anycl_sql_kernel_define(kernel, "int", "%s * (int)%s + key_position(CONVERT(int, %s) - (%d), %s, %s - 1)",
                                    entry, values, key->term.value, (int)key->least, key->term.valid, values);
    }
    anycl_text_print(&kernel->results, "    int_lanes entry;\n");
    anycl_text_print(&kernel->functions, "    results.entry.whole = %s;\n", entry);
}

static void write_hash_key(sql_group_layout *layout) {
    sql_kernel *kernel = layout->kernel;
    const sql_plan *plan = kernel->task->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        anycl_data_type type = plan->keys[i]->type;
        for (size_t shift = 0; shift < 8 * anycl_data_type_size(type); shift += 32)
            anycl_text_print(&kernel->functions, "    results.keys[%zu].whole = key_slot(rank_%s(%s) >> %zu, %s);\n",
                             layout->key_slots++, anycl_sql_kernel_compute_type(kernel, type),
                             layout->keys[i].term.value, shift, layout->keys[i].term.valid);
    }
    anycl_text_print(&kernel->results, "    ulong_lanes keys[%zu];\n", layout->key_slots);
}

static const char *write_keys(sql_group_layout *layout) {
    sql_kernel *kernel = layout->kernel;
    const sql_plan *plan = kernel->task->plan;
    const char *failed = anycl_mask_none;
    uint64_t entries = 1;
    for (size_t i = 0; i < plan->key_count; i++) {
        layout->keys[i] = describe_key(kernel, plan->keys[i]);
        failed = anycl_mask_or(kernel, failed, layout->keys[i].term.failed);
        entries *= layout->keys[i].values;
        if (entries > SQL_MAX_GROUPS) entries = 0;
    }
    layout->entries = (uint32_t)entries;
    if (!entries)
        write_hash_key(layout);
    else if (plan->key_count)
        write_entry(layout);
    return failed;
}

/* Returns the index of an accumulator for `value`, reusing an identical one if there is one. Rows outside `mask` give
 * zero, which changes no kind of accumulator. */
static size_t add_accumulator(sql_group_layout *layout, sql_accumulator_kind kind, const char *mask,
                              const char *value) {
    sql_kernel *kernel = layout->kernel;
    const char *source = PRINT("zero_unless(kept & %s, %s)", mask, value);
    for (size_t i = 0; i < layout->count; i++)
        if (layout->kinds[i] == kind && strcmp(layout->sources[i], source) == 0) return i;
    layout->kinds[layout->count] = kind;
    layout->sources[layout->count] = source;
    layout->real_count += kind == ACCUMULATE_REAL_SUM;
    anycl_text_print(&kernel->functions, "    results.updates[%zu].whole = %s;\n", layout->count, source);
    return layout->count++;
}

/* A 64-bit integer is summed as two halves in neighbouring accumulators, neither of which can overflow in 2^32 rows. */
static size_t add_sum(sql_group_layout *layout, anycl_data_type type, sql_term term) {
    sql_kernel *kernel = layout->kernel;
    if (type == TYPE_F64)
        return add_accumulator(layout, ACCUMULATE_REAL_SUM, term.valid, PRINT("BITS_AS(ulong, %s)", term.value));
    if (anycl_data_type_size(type) < 8)
        return add_accumulator(layout, ACCUMULATE_SUM, term.valid, PRINT("CONVERT(ulong, %s)", term.value));
    size_t low =
        add_accumulator(layout, ACCUMULATE_SUM, term.valid, PRINT("BITS_AS(ulong, %s) & UINT_MAX", term.value));
    add_accumulator(layout, ACCUMULATE_SUM, term.valid, PRINT("BITS_AS(ulong, %s >> 32)", term.value));
    return low;
}

/* Returns the mask of the rows in which the aggregate's operand fails. */
static const char *write_aggregate(sql_group_layout *layout, const sql_node *node, sql_aggregate_layout *aggregate) {
    sql_kernel *kernel = layout->kernel;
    aggregate->count = layout->counts_rows ? 0 : ALL_ROWS;
    if (node->count == 0) return anycl_mask_none;
    anycl_data_type type = node->operands[0]->type;
    sql_term term = anycl_generate(kernel, node->operands[0]);
    aggregate->dictionary = term.dictionary;
    if (term.valid != anycl_mask_all)
        aggregate->count = add_accumulator(layout, ACCUMULATE_SUM, term.valid, "(ulongv)(1)");
    if (node->operation != OP_COUNT && type == TYPE_F64) anycl_require_doubles(kernel, node);
    if (node->operation == OP_SUM || node->operation == OP_AVG) {
        aggregate->value = add_sum(layout, type, term);
    } else if (node->operation != OP_COUNT) {
        const char *sort_key =
            PRINT("%srank_%s(%s%s)", node->operation == OP_MIN ? "~" : "", anycl_sql_kernel_compute_type(kernel, type),
                  term.value, type == TYPE_BOOLEAN ? " & 1" : "");
        aggregate->value = add_accumulator(layout, ACCUMULATE_MAX, term.valid, sort_key);
    }
    return term.failed;
}

static void write_kinds(const sql_group_layout *layout) {
    static const char *const names[] = {"ACCUMULATE_SUM", "ACCUMULATE_MAX", "ACCUMULATE_REAL_SUM"};
    anycl_text *code = &layout->kernel->functions;
    anycl_text_print(code, "ANYCL_INLINE int query_accumulator_kind(uint index) {\n");
    for (size_t i = 0; i < layout->count; i++)
        if (layout->kinds[i] != ACCUMULATE_SUM)
            anycl_text_print(code, "    if (index == %zu) return %s;\n", i, names[layout->kinds[i]]);
    anycl_text_print(code, "    return ACCUMULATE_SUM;\n}\n\n");
}

sql_group_layout anycl_generate_aggregates(sql_kernel *kernel, size_t first) {
    enum { PREFERRED_ACCUMULATORS = 32, MAX_ACCUMULATORS = PREFERRED_ACCUMULATORS + 3 };
    const sql_plan *plan = kernel->task->plan;
    sql_group_layout layout = {kernel, first, first, .counts_rows = plan->filter || plan->key_count};
    layout.keys = anycl_arena_take(&kernel->arena, plan->key_count, sizeof *layout.keys, kernel->err);
    layout.aggregates =
        anycl_arena_take(&kernel->arena, plan->aggregate_count - first, sizeof *layout.aggregates, kernel->err);
    layout.kinds = anycl_arena_take(&kernel->arena, MAX_ACCUMULATORS, sizeof *layout.kinds, kernel->err);
    layout.sources = anycl_arena_take(&kernel->arena, MAX_ACCUMULATORS, sizeof *layout.sources, kernel->err);
    if (!layout.keys || !layout.aggregates || !layout.kinds || !layout.sources) return layout;

    anycl_sql_kernel_begin_evaluate(kernel);
    const char *failed = write_keys(&layout);
    if (layout.counts_rows) add_accumulator(&layout, ACCUMULATE_SUM, anycl_mask_all, "(ulongv)(1)");
    for (; layout.end < plan->aggregate_count && layout.count < PREFERRED_ACCUMULATORS; layout.end++) {
        if (layout.end > first && anycl_sql_kernel_is_full(kernel)) break;
        const char *fails =
            write_aggregate(&layout, plan->aggregates[layout.end], &layout.aggregates[layout.end - first]);
        failed = anycl_mask_or(kernel, failed, fails);
    }
    if (layout.count == 0)
        add_accumulator(&layout, ACCUMULATE_SUM, anycl_mask_all, "(ulongv)(1)"); /* C has no empty arrays */
    anycl_sql_kernel_end_evaluate(kernel, failed);
    anycl_text_print(&kernel->results, "    ulong_lanes updates[%zu];\n", layout.count);
    write_kinds(&layout);
    return layout;
}
