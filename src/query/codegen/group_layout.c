/* Laying out a grouping's entries and accumulators, and generating the code that computes them for each row. */
#include "query/codegen/group_layout.h"
#include "query/codegen/expression.h"
#include <string.h>

#define PRINT(...) anycl_sql_kernel_print(kernel, __VA_ARGS__)

/* Returns the mask of the rows in which a key fails. */
static const char *write_entry(sql_group_layout *layout, sql_digit *digits, size_t count) {
    sql_kernel *kernel = layout->kernel;
    const char *entry = anycl_mask_none, *failed = anycl_mask_none;
    for (sql_digit *digit = digits; digit < digits + count; digit++) {
        sql_term term = anycl_generate(kernel, digit->node);
        digit->values += !digit->nullable && term.valid != anycl_mask_all;
        digit->nullable = term.valid != anycl_mask_all;
        const char *least = anycl_sql_kernel_scalar(kernel, (uint64_t)digit->least),
                   *values = anycl_sql_kernel_scalar(kernel, digit->values);
        entry = anycl_sql_kernel_define(kernel, "int", "%s * (int)%s + key_digit(CONVERT(uint, %s%s), %s, %s, %s)",
                                        entry, values, term.value, digit->node->type == TYPE_BOOLEAN ? " & 1" : "",
                                        term.valid, least, values);
        failed = anycl_mask_or(kernel, failed, term.failed);
        layout->entries *= digit->values;
    }
    if (count) anycl_text_print(&kernel->results, "    int_lanes entry;\n");
    if (count) anycl_text_print(&kernel->functions, "    results.entry.whole = %s;\n", entry);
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

static size_t add_count(sql_group_layout *layout, const char *mask) {
    return add_accumulator(layout, ACCUMULATE_COUNT, mask, "(ulongv)(1)");
}

/* A minimum is kept as the maximum of the complements. */
static size_t add_extreme(sql_group_layout *layout, const sql_node *node, sql_term term) {
    sql_kernel *kernel = layout->kernel;
    bool wide = anycl_data_type_size(node->type) == 8;
    layout->has_wide_maximum |= wide;
    return add_accumulator(layout, ACCUMULATE_MAX, term.valid,
                           PRINT("%srank_%s(%s%s)%s", node->operation == OP_MIN ? "~" : "",
                                 anycl_sql_kernel_compute_type(kernel, node->type), term.value,
                                 node->type == TYPE_BOOLEAN ? " & 1" : "", wide ? "" : " << 32"));
}

/* Returns the mask of the rows in which the aggregate's operand fails. */
static const char *write_aggregate(sql_group_layout *layout, const sql_node *node, sql_aggregate_layout *aggregate) {
    sql_kernel *kernel = layout->kernel;
    *aggregate = (sql_aggregate_layout){node->operation == OP_COUNT ? 0 : NO_ACCUMULATOR, NO_ACCUMULATOR, NULL};
    if (node->count == 0) return anycl_mask_none;
    sql_term term = anycl_generate(kernel, node->operands[0]);
    if (node->type == TYPE_F64) anycl_require_doubles(kernel, node);
    if (node->operation == OP_COUNT) {
        aggregate->value = add_count(layout, term.valid);
    } else if (node->operation != OP_TOTAL) {
        aggregate->value = add_extreme(layout, node, term);
        aggregate->dictionary = term.dictionary;
        if (!layout->has_keys || term.valid != anycl_mask_all) aggregate->count = add_count(layout, term.valid);
    } else if (node->type == TYPE_F64) {
        aggregate->value =
            add_accumulator(layout, ACCUMULATE_REAL_SUM, term.valid, PRINT("BITS_AS(ulong, %s)", term.value));
    } else {
        aggregate->value = add_accumulator(layout, ACCUMULATE_SUM, term.valid, PRINT("CONVERT(ulong, %s)", term.value));
    }
    return term.failed;
}

uint32_t anycl_accumulators_of_kind(const sql_group_layout *layout, sql_accumulator_kind kind) {
    uint32_t bits = 0;
    for (size_t i = 0; i < layout->count; i++) bits |= (uint32_t)(layout->kinds[i] == kind) << i;
    return bits;
}

sql_group_layout anycl_generate_aggregates(sql_kernel *kernel, sql_digit *digits, size_t digit_count, sql_nodes outputs,
                                           size_t first) {
    enum { MOST_FOR_ONE_AGGREGATE = 2 };
    sql_group_layout layout = {kernel, digit_count > 0, 1, first, .end = first};
    layout.aggregates = anycl_arena_take(&kernel->arena, outputs.count, sizeof *layout.aggregates, kernel->err);
    if (!layout.aggregates) return layout;
    anycl_sql_kernel_begin_evaluate(kernel);
    const char *failed = write_entry(&layout, digits, digit_count);
    add_count(&layout, anycl_mask_all);
    for (; layout.end < outputs.count && layout.count + MOST_FOR_ONE_AGGREGATE <= SQL_MAX_ACCUMULATORS; layout.end++) {
        const sql_node *node = outputs.items[layout.end];
        if (!sql_is_aggregate(node->operation)) continue;
        if (layout.count > 1 && node->count && anycl_sql_kernel_is_full(kernel)) break;
        failed = anycl_mask_or(kernel, failed, write_aggregate(&layout, node, &layout.aggregates[layout.end]));
    }
    anycl_sql_kernel_end_evaluate(kernel, failed);
    anycl_text_print(&kernel->results, "    ulong_lanes updates[%zu];\n", layout.count);
    anycl_text_print(
        &kernel->defines, "#define QUERY_COUNTS %#xu\n#define QUERY_MAXIMA %#xu\n#define QUERY_REAL_SUMS %#xu\n",
        anycl_accumulators_of_kind(&layout, ACCUMULATE_COUNT), anycl_accumulators_of_kind(&layout, ACCUMULATE_MAX),
        anycl_accumulators_of_kind(&layout, ACCUMULATE_REAL_SUM));
    return layout;
}
