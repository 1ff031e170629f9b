/* A grouping of any keys, with its windows. */
#include "query/exec/execute.h"
#include <anycl/gather.h>
#include <stdlib.h>

typedef struct numbered_table {
    const sql_task *task;
    sql_sort_keys keys; /* with room for one more */
    sql_numbering numbering;
    anycl_error *err;
} numbered_table;

static sql_sort_keys keys_and(const numbered_table *state, const sql_node *column) {
    sql_sort_keys keys = state->keys;
    keys.items[keys.count++] = (sql_sort_key){.column = (size_t)column->variant};
    return keys;
}

static anycl_buffer *compute(anycl_type type, uint64_t count, const char *text, const anycl_operand operands[2],
                             anycl_error *err) {
    anycl_buffer *output = err->code ? NULL : anycl_scratch(operands->buffer->ctx, type, count, err);
    anycl_transform(&(anycl_expression){sizeof(anycl_expression), text, NULL, operands, 2, count, type}, output, err);
    return output;
}

static anycl_buffer *find_firsts(const numbered_table *state, const sql_node *window) {
    const anycl_table *table = state->task->table;
    sql_numbering finer = anycl_number_groups(table, keys_and(state, window->operands[0]), state->err);
    anycl_operand operands[] = {{.name = "group", .buffer = finer.groups},
                                {.name = "first_rows", .buffer = finer.first_rows, .whole = true}};
    anycl_buffer *flags = compute(ANYCL_U8, table->rows, "first_rows[group] == index", operands, state->err);
    anycl_numbering_free(finer);
    return flags;
}

/* `numbered` ends in the groups' numbers, by which it is quicker to sort than by the keys. */
static anycl_buffer *find_totals_before(const numbered_table *state, const anycl_table *numbered,
                                        const sql_node *window) {
    anycl_error *err = state->err;
    sql_sort_key order[] = {{.column = numbered->columns.count - 1}, {.column = (size_t)window->operands[0]->variant}};
    anycl_buffer *rows = anycl_sort_rows(numbered, (sql_sort_keys){order, 2}, UINT64_MAX, err);
    anycl_buffer *groups = anycl_pick(state->numbering.groups, rows, err);
    anycl_operand operands[] = {{.name = "group", .buffer = groups},
                                {.name = "groups", .buffer = groups, .whole = true}};
    anycl_scan_options scan = ANYCL_SCAN_OPTIONS_INIT;
    scan.exclusive = true;
    scan.heads = compute(ANYCL_U8, numbered->rows, "index == 0 || groups[index - 1] != group", operands, err);
    anycl_buffer *weights =
        anycl_pick(anycl_column_at(numbered, (size_t)window->operands[1]->variant)->public.values, rows, err);
    anycl_buffer *totals = anycl_scratch(numbered->ctx, ANYCL_I64, numbered->rows, err);
    anycl_scan(weights, totals, &scan, err);
    anycl_scatter(totals, rows, weights, &(anycl_index_options){sizeof(anycl_index_options), false, true}, err);
    anycl_buffer *used[] = {rows, groups, scan.heads, totals};
    for (size_t i = 0; i < ANYCL_COUNT_OF(used); i++) anycl_buffer_free(used[i]);
    return weights;
}

static void append_numbers(const numbered_table *state, anycl_table *table) {
    anycl_table_append(table, &(anycl_device_column){{.values = state->numbering.groups}, .type = TYPE_U32}, 0,
                       state->err);
}

/* Appends a column for each window. Those that are ordinary aggregates are all accumulated at once. */
static void append_windows(const numbered_table *state, sql_nodes windows, anycl_table *wide) {
    anycl_error *err = state->err;
    sql_nodes ordinary = {anycl_allocate(windows.count, sizeof(void *), err), 0};
    for (size_t i = 0; ordinary.items && i < windows.count; i++)
        if (windows.items[i]->operation < OP_FIRST) ordinary.items[ordinary.count++] = windows.items[i];
    sql_task task = *state->task;
    anycl_table *numbered = anycl_table_slice(task.table, 0, task.table->rows, err);
    append_numbers(state, numbered);
    task.table = numbered;
    anycl_table *totals =
        ordinary.count && !err->code ? anycl_accumulate_numbered(&task, ordinary, state->numbering, err) : NULL;
    for (size_t i = 0, next = 0; i < windows.count && !err->code; i++) {
        const sql_node *window = windows.items[i];
        if (totals && window->operation < OP_FIRST)
            anycl_table_pick(wide, anycl_column_at(totals, next++), state->numbering.groups, err);
        else
            anycl_table_take(wide, window->type,
                             window->operation == OP_FIRST ? find_firsts(state, window)
                                                           : find_totals_before(state, numbered, window),
                             NULL, NULL, err);
    }
    anycl_table_free(totals);
    anycl_table_free(numbered);
    free((void *)ordinary.items);
}

anycl_table *anycl_execute_grouping(const sql_task *task, const sql_grouping *grouping, anycl_error *err) {
    const sql_nodes outputs = grouping->outputs;
    numbered_table state = {task, {anycl_allocate(outputs.count + 1, sizeof(sql_sort_key), err), 0}, .err = err};
    if (!state.keys.items) return NULL;
    for (size_t i = 0; i < outputs.count; i++)
        if (!sql_is_aggregate(outputs.items[i]->operation))
            state.keys.items[state.keys.count++].column = (size_t)outputs.items[i]->variant;
    state.numbering = anycl_number_groups(task->table, state.keys, err);
    anycl_table *wide = anycl_table_slice(task->table, 0, task->table->rows, err);
    if (grouping->windows.count) append_windows(&state, grouping->windows, wide);
    append_numbers(&state, wide);
    sql_task last = {task->place, .table = wide, .first_window = task->table->columns.count};
    anycl_table *result = err->code ? NULL : anycl_accumulate_numbered(&last, outputs, state.numbering, err);
    anycl_table_free(wide);
    anycl_numbering_free(state.numbering);
    free(state.keys.items);
    return result;
}
