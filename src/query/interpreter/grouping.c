/* Interpreting a grouping. The rows are sorted by their keys, so that each group is a run of them. */
#include "query/interpreter/interpret.h"
#include <stdlib.h>

typedef struct interpreted_grouping {
    const sql_place *place;
    sql_sort_keys keys; /* with room for one more */
    sql_evaluator evaluator;
    anycl_error *err;
} interpreted_grouping;

/* One group's rows. */
typedef struct run {
    const uint32_t *rows;
    uint64_t count;
} run;

static run run_at(const interpreted_grouping *state, const uint32_t *sorted, uint64_t first) {
    const anycl_host_table *table = state->evaluator.table;
    uint64_t end = first;
    while (end < table->rows && anycl_compare_rows(state->keys, table, sorted[first], table, sorted[end]) == 0) end++;
    return (run){sorted + first, end - first};
}

static anycl_datum value_in(interpreted_grouping *state, const sql_node *node, uint64_t row) {
    anycl_evaluator_move(&state->evaluator, row);
    anycl_datum value = anycl_evaluate(&state->evaluator, node);
    return anycl_evaluator_check(&state->evaluator, state->place) ? value : ANYCL_NULL_DATUM;
}

static anycl_datum aggregate(interpreted_grouping *state, const sql_node *node, run group) {
    bool adds = node->operation == OP_COUNT || node->operation == OP_TOTAL;
    anycl_datum result = {.null = !adds};
    if (node->count == 0) result.integer = node->operation == OP_COUNT ? group.count : 0;
    for (uint64_t i = 0; node->count && i < group.count; i++) {
        anycl_datum value = value_in(state, node->operands[0], group.rows[i]);
        if (value.null) continue;
        if (adds && node->type == TYPE_F64)
            result.real += value.real;
        else if (adds)
            result.integer += node->operation == OP_COUNT ? 1 : value.integer;
        else if (result.null ||
                 anycl_datum_compare(node->type, value, result) * (node->operation == OP_MIN ? -1 : 1) > 0)
            result = value;
    }
    return result;
}

/* The group is sorted by the window's operand, if the window is OP_FIRST or OP_BEFORE. */
static void fill_window(interpreted_grouping *state, const sql_node *node, run group, anycl_host_column *window) {
    anycl_datum value = node->operation < OP_FIRST ? aggregate(state, node, group) : (anycl_datum){0};
    for (uint64_t i = 0; i < group.count; i++) {
        const sql_node *operand = node->operands[node->count - 1];
        if (node->operation == OP_FIRST)
            value.integer = i == 0 || anycl_datum_compare(operand->type, value_in(state, operand, group.rows[i - 1]),
                                                          value_in(state, operand, group.rows[i])) != 0;
        if (node->operation == OP_BEFORE && i > 0) value.integer += value_in(state, operand, group.rows[i - 1]).integer;
        anycl_host_column_set(window, group.rows[i], value, state->err);
    }
}

static anycl_host_table *find_windows(interpreted_grouping *state, sql_nodes nodes) {
    const anycl_host_table *table = state->evaluator.table;
    anycl_host_table *windows = anycl_host_table_new(nodes.count, table->rows, state->err);
    for (size_t i = 0; windows && i < nodes.count; i++) {
        const sql_node *node = nodes.items[i];
        sql_sort_keys order = state->keys;
        if (node->operation >= OP_FIRST)
            order.items[order.count++] = (sql_sort_key){.column = (size_t)node->operands[0]->variant};
        uint32_t *sorted = anycl_sort_host_rows(order, table, state->err);
        anycl_host_column_start(&windows->columns[i], node->type, table->rows, state->err);
        for (uint64_t first = 0; sorted && first < table->rows && !state->err->code;) {
            run group = run_at(state, sorted, first);
            fill_window(state, node, group, &windows->columns[i]);
            first += group.count;
        }
        free(sorted);
    }
    return windows;
}

static void add_group(interpreted_grouping *state, sql_nodes outputs, run group, anycl_host_table *result) {
    for (size_t i = 0; i < outputs.count; i++) {
        const sql_node *node = outputs.items[i];
        anycl_datum value =
            sql_is_aggregate(node->operation) ? aggregate(state, node, group) : value_in(state, node, group.rows[0]);
        anycl_host_column_set(&result->columns[i], result->rows, value, state->err);
    }
    result->rows++;
}

anycl_host_table *anycl_interpret_grouping(const sql_place *place, const sql_grouping *grouping,
                                           const anycl_host_table *table, anycl_error *err) {
    const sql_nodes outputs = grouping->outputs;
    interpreted_grouping state = {place, {anycl_allocate(outputs.count + 1, sizeof(sql_sort_key), err), 0}, .err = err};
    for (size_t i = 0; state.keys.items && i < outputs.count; i++)
        if (!sql_is_aggregate(outputs.items[i]->operation))
            state.keys.items[state.keys.count++].column = (size_t)outputs.items[i]->variant;
    anycl_evaluator_start(&state.evaluator, place->plan, err);
    state.evaluator.table = table;
    anycl_host_table *windows = find_windows(&state, grouping->windows),
                     *result = anycl_host_table_new(outputs.count, 0, err);
    state.evaluator.windows = windows;
    for (size_t i = 0; result && i < outputs.count; i++)
        anycl_host_column_start(&result->columns[i], outputs.items[i]->type, state.keys.count ? table->rows : 1, err);
    uint32_t *sorted = anycl_sort_host_rows(state.keys, table, err);
    if (sorted && result && !state.keys.count) add_group(&state, outputs, (run){sorted, table->rows}, result);
    for (uint64_t first = 0; sorted && result && state.keys.count && first < table->rows && !err->code;) {
        run group = run_at(&state, sorted, first);
        add_group(&state, outputs, group, result);
        first += group.count;
    }
    free(sorted);
    free(state.keys.items);
    anycl_host_table_free(windows);
    anycl_evaluator_free(&state.evaluator);
    return anycl_host_table_seal(result, err);
}
