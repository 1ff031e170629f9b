/* Interpreting projections and orders. */
#include "query/interpreter/interpret.h"
#include <inttypes.h>
#include <stdlib.h>

static bool is_computed(const sql_node *output) { return output && output->operation != OP_COLUMN; }

static bool passes(sql_evaluator *evaluator, const sql_node *filter) {
    anycl_datum truth = filter ? anycl_evaluate(evaluator, filter) : (anycl_datum){.integer = true};
    return !truth.null && truth.integer;
}

anycl_host_table *anycl_interpret_projection(const sql_place *place, const sql_projection *projection,
                                             const anycl_host_table *table, uint64_t limit, anycl_error *err) {
    const sql_nodes outputs = projection->outputs;
    uint64_t room = anycl_min(table->rows, limit);
    uint32_t *kept = anycl_allocate(room, sizeof *kept, err);
    anycl_host_table *result = anycl_host_table_new(outputs.count, 0, err);
    for (size_t i = 0; result && i < outputs.count; i++)
        if (is_computed(outputs.items[i]))
            anycl_host_column_start(&result->columns[i], outputs.items[i]->type, room, err);
    sql_evaluator evaluator;
    bool going = anycl_evaluator_start(&evaluator, place->plan, err) && kept && result;
    evaluator.table = table;
    for (uint64_t row = 0; going && row < table->rows && result->rows < room; row++) {
        anycl_evaluator_move(&evaluator, row);
        if (passes(&evaluator, projection->filter)) {
            for (size_t i = 0; i < outputs.count; i++)
                if (is_computed(outputs.items[i]))
                    anycl_host_column_set(&result->columns[i], result->rows,
                                          anycl_evaluate(&evaluator, outputs.items[i]), err);
            kept[result->rows++] = (uint32_t)row;
        }
        going = anycl_evaluator_check(&evaluator, place);
    }
    for (size_t i = 0; going && i < outputs.count; i++)
        if (outputs.items[i] && !is_computed(outputs.items[i]))
            anycl_host_column_pick(&result->columns[i], &table->columns[outputs.items[i]->variant], kept, result->rows,
                                   err);
    anycl_evaluator_free(&evaluator);
    free(kept);
    return anycl_host_table_seal(result, err);
}

void anycl_interpret_failure(const sql_place *place, const sql_projection *projection, const anycl_table *table,
                             uint64_t first, uint64_t count, anycl_error *err) {
    sql_place part = *place;
    part.first_row += first;
    count = anycl_min(count, table->rows - first);
    anycl_host_table *rows = anycl_host_table_download(table, first, count, NULL, err);
    if (rows) anycl_host_table_free(anycl_interpret_projection(&part, projection, rows, UINT64_MAX, err));
    anycl_host_table_free(rows);
    /* A row may fail on the device but not here, since exp, ln and the like can differ in their last digit. This error
     * is recorded only then. */
    anycl_fail(err, ANYCL_ERROR_ARITHMETIC, "an overflow or a failed cast in one of %ss %" PRIu64 " to %" PRIu64,
               place->unit, part.first_row + 1, part.first_row + count);
}

int anycl_compare_rows(sql_sort_keys keys, const anycl_host_table *first, uint64_t first_row,
                       const anycl_host_table *second, uint64_t second_row) {
    for (size_t at = 0; at < keys.count; at++) {
        const sql_sort_key *key = &keys.items[at];
        anycl_datum a = anycl_host_column_get(&first->columns[key->column], first_row);
        anycl_datum b = anycl_host_column_get(&second->columns[key->column], second_row);
        int order = anycl_datum_compare(first->columns[key->column].type, a, b);
        bool reversed = a.null || b.null ? key->nulls_first : key->descending;
        if (order) return (order < 0) == reversed ? 1 : -1;
    }
    return 0;
}

typedef struct sorting {
    sql_sort_keys keys;
    const anycl_host_table *table;
} sorting;

static int by_keys(const void *left, const void *right, void *state) {
    const sorting *by = state;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = anycl_compare_rows(by->keys, by->table, a, by->table, b);
    return order ? order : (a > b) - (a < b);
}

uint32_t *anycl_sort_host_rows(sql_sort_keys keys, const anycl_host_table *table, anycl_error *err) {
    uint32_t *rows = anycl_allocate(table->rows, sizeof *rows, err);
    bool in_order = true;
    for (uint32_t row = 0; rows && row < table->rows; row++) {
        rows[row] = row;
        in_order = in_order && (row == 0 || anycl_compare_rows(keys, table, row - 1, table, row) <= 0);
    }
    if (!in_order) qsort_r(rows, table->rows, sizeof *rows, by_keys, &(sorting){keys, table});
    return rows;
}

anycl_host_table *anycl_interpret_order(sql_sort_keys keys, const anycl_host_table *table, uint64_t limit,
                                        anycl_error *err) {
    uint32_t *rows = anycl_sort_host_rows(keys, table, err);
    anycl_host_table *sorted = anycl_host_table_new(table->count, anycl_min(table->rows, limit), err);
    for (size_t i = 0; sorted && i < table->count; i++)
        if (table->columns[i].values)
            anycl_host_column_pick(&sorted->columns[i], &table->columns[i], rows, sorted->rows, err);
    free(rows);
    return anycl_host_table_unless_failed(sorted, err);
}
