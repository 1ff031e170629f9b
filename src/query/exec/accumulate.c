/* Accumulating groups whose entries can be indexed directly. Many aggregates take several kernels, each of which
 * computes some of them. */
#include "query/codegen/dictionaries.h"
#include "query/codegen/expression.h"
#include "query/exec/entries.h"
#include "query/interpreter/interpret.h"
#include <stdlib.h>

typedef struct accumulation {
    const sql_task *task;
    sql_nodes outputs;
    sql_digit *digits;
    size_t digit_count;
    const sql_numbering *numbering; /* NULL if the digits are the keys themselves */
    anycl_buffer *places;           /* of the entries that have rows; NULL if all do */
    anycl_table *result;
    uint32_t failure; /* as in sql_status, over all kernels */
} accumulation;

/* Sets how many values a key can take; 0 if that is unknown. Only a plain column is worth a pass to find out. */
static void measure_digit(sql_kernel *kernel, sql_digit *digit) {
    const sql_node *node = anycl_sql_kernel_resolve(kernel, digit->node);
    if (node->type == TYPE_STRING) {
        const anycl_dictionary *dictionary = anycl_dictionary_for(kernel, node);
        digit->values = dictionary ? anycl_max(dictionary->count, 1) : 0;
    } else if (type_is_float(node->type)) {
        digit->values = 0;
    } else if (sql_is_constant(node)) {
        digit->least = (int64_t)node->value.integer;
        digit->values = 1;
    } else if (node->bound || node->type == TYPE_BOOLEAN) {
        digit->values = node->bound ? node->bound : 2;
    } else if (node->operation == OP_COLUMN) {
        sql_range range =
            anycl_measure_column(anycl_column_at(kernel->task->table, (size_t)node->variant), kernel->err);
        digit->least = (int64_t)range.least;
        digit->values = range.span + 1;
    } else if (anycl_data_type_size(node->type) == 1) {
        digit->least = (int64_t)anycl_data_type_min(node->type);
        digit->values = UINT8_MAX + 1;
    }
}

/* A table of entries pays if they are not many more than the rows. Few of those may pass a filter. */
static bool can_index_directly(accumulation *state, sql_kernel *kernel) {
    enum { ALWAYS_AFFORDABLE = 1 << 14, AFFORDABLE_BEHIND_FILTER = 1 << 20, TYPICAL_ENTRY_BYTES = 64 };
    const sql_task *task = state->task;
    uint64_t most = anycl_min(anycl_max(task->table->rows, ALWAYS_AFFORDABLE),
                              kernel->ctx->traits->max_alloc / TYPICAL_ENTRY_BYTES);
    if (task->projection && task->projection->filter) most = anycl_min(most, AFFORDABLE_BEHIND_FILTER);
    for (sql_digit *digit = state->digits; digit < state->digits + state->digit_count; digit++) {
        measure_digit(kernel, digit);
        if (kernel->err->code || digit->values == 0 || digit->values > most) return false;
        const sql_node *node = anycl_sql_kernel_resolve(kernel, digit->node);
        bool never_null = node->operation == OP_COLUMN
                              ? !anycl_column_at(task->table, (size_t)node->variant)->public.valid
                              : sql_is_constant(node) && !node->value.null;
        most /= digit->values + !never_null;
    }
    return true;
}

static void extract_key(const accumulation *state, const sql_entries *entries, const sql_node *node) {
    if (state->numbering) {
        anycl_table_pick(state->result, anycl_column_at(state->task->table, (size_t)node->variant),
                         state->numbering->first_rows, entries->layout->kernel->err);
        return;
    }
    const sql_digit *digit = state->digits + state->digit_count - 1;
    uint64_t stride = 1;
    for (; digit->node != node; digit--) stride *= digit->values;
    anycl_extract_key(entries, state->places, digit, stride, state->result);
}

static void extract_outputs(accumulation *state, const sql_entries *entries) {
    const sql_group_layout *layout = entries->layout;
    anycl_error *err = layout->kernel->err;
    if (!state->result) {
        if (state->digit_count && !state->numbering) state->places = anycl_occupied_entries(entries);
        state->result =
            anycl_table_new(layout->kernel->ctx, state->places ? state->places->count : layout->entries, err);
    }
    for (size_t i = layout->first; i < layout->end && !err->code; i++) {
        const sql_node *node = state->outputs.items[i];
        if (sql_is_aggregate(node->operation))
            anycl_extract_aggregate(entries, state->places, node, &layout->aggregates[i], state->result);
        else
            extract_key(state, entries, node);
    }
}

/* Returns the next output. */
static size_t run_kernel(accumulation *state, sql_kernel *kernel, size_t first) {
    anycl_generate_filter(kernel);
    sql_group_layout layout =
        anycl_generate_aggregates(kernel, state->digits, state->digit_count, state->outputs, first);
    sql_entries entries = anycl_fill_entries(&layout);
    if (!entries.memory) return layout.end;
    extract_outputs(state, &entries);
    sql_status status = {0};
    if (kernel->can_fail) anycl_read(entries.memory, &status, sizeof status / sizeof(uint64_t), kernel->err);
    state->failure = (uint32_t)anycl_max(state->failure, status.failure);
    anycl_buffer_free(entries.memory);
    return layout.end;
}

static anycl_table *accumulate(accumulation *state, anycl_error *err) {
    const sql_task *task = state->task;
    bool possible = true;
    for (size_t first = 0; first < state->outputs.count && possible && !err->code;) {
        sql_kernel kernel;
        anycl_sql_kernel_start(&kernel, task, err);
        possible = first > 0 || state->numbering || can_index_directly(state, &kernel);
        if (possible) first = run_kernel(state, &kernel, first);
        anycl_sql_kernel_free(&kernel);
    }
    if (state->failure && !err->code)
        anycl_interpret_failure(&task->place, task->projection ? task->projection : &(sql_projection){0}, task->table,
                                ~state->failure, SQL_MAX_LANES, err);
    anycl_buffer_free(state->places);
    return anycl_table_unless_failed(state->result, err);
}

anycl_table *anycl_accumulate(const sql_task *task, sql_nodes outputs, anycl_error *err) {
    accumulation state = {task, outputs, .digits = anycl_allocate(outputs.count, sizeof(sql_digit), err)};
    for (size_t i = 0; state.digits && i < outputs.count; i++)
        if (!sql_is_aggregate(outputs.items[i]->operation)) state.digits[state.digit_count++].node = outputs.items[i];
    anycl_table *result = state.digits ? accumulate(&state, err) : NULL;
    free(state.digits);
    return result;
}

anycl_table *anycl_accumulate_numbered(const sql_task *task, sql_nodes outputs, sql_numbering numbering,
                                       anycl_error *err) {
    sql_node numbers = {OP_COLUMN, TYPE_U32, .variant = (int64_t)task->table->columns.count - 1};
    sql_digit digit = {&numbers, .values = numbering.first_rows->count};
    return accumulate(&(accumulation){task, outputs, &digit, digit.values > 1, .numbering = &numbering}, err);
}
