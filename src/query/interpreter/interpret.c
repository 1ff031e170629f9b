/* The interpreter: it downloads a table in blocks and evaluates the plan for each row. */
#include "query/interpreter/interpret.h"
#include "query/interpreter/result.h"
#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK_ROWS = 1 << 16 };

/* Walks the rows of a table that pass the filter, downloading a block at a time. */
typedef struct cursor {
    const sql_task *task;
    uint64_t next, end, block_start, block_end;
    anycl_host_column *block;
    anycl_datum *row;
    sql_evaluator evaluator;
} cursor;

static cursor cursor_open(const sql_task *task, uint64_t first, uint64_t count, anycl_error *err) {
    cursor walk = {task, first, anycl_min(task->table->rows, first + count), .block_end = first};
    walk.block = anycl_allocate(task->table->columns.count, sizeof *walk.block, err);
    walk.row = anycl_allocate(task->table->columns.count, sizeof *walk.row, err);
    anycl_evaluator_start(&walk.evaluator, task->plan, err);
    return walk;
}

static bool load_block(cursor *walk, anycl_error *err) {
    const anycl_table *table = walk->task->table;
    walk->block_start = walk->next;
    walk->block_end = anycl_min(walk->end, walk->next + BLOCK_ROWS);
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!walk->task->plan->reads[i]) continue;
        anycl_host_column_free(&walk->block[i]);
        anycl_host_column_download(&walk->block[i], table->columns.items[i], walk->next, walk->block_end - walk->next,
                                   err);
    }
    return !err->code;
}

/* Moves to the next row that passes the filter. Returns false at the end, or once anything has failed. */
static bool cursor_next(cursor *walk, anycl_error *err) {
    const sql_plan *plan = walk->task->plan;
    while (!err->code && !walk->evaluator.failed && walk->next < walk->end) {
        if (walk->next == walk->block_end && !load_block(walk, err)) return false;
        for (size_t i = 0; i < walk->task->table->columns.count; i++)
            if (plan->reads[i]) walk->row[i] = anycl_host_column_get(&walk->block[i], walk->next - walk->block_start);
        walk->next++;
        anycl_evaluator_set_row(&walk->evaluator, walk->row);
        if (!plan->filter) return true;
        anycl_datum kept = anycl_evaluate(&walk->evaluator, plan->filter);
        if (!kept.null && kept.integer) return true;
    }
    return false;
}

static void cursor_close(cursor *walk, anycl_error *err) {
    if (walk->evaluator.failed)
        anycl_evaluator_report(&walk->evaluator, "row", walk->task->first_row + walk->next, err);
    for (size_t i = 0; walk->block && i < walk->task->table->columns.count; i++)
        anycl_host_column_free(&walk->block[i]);
    anycl_evaluator_free(&walk->evaluator);
    free(walk->block);
    free(walk->row);
}

anycl_table *anycl_interpret_projection(const sql_task *task, anycl_error *err) {
    anycl_host_column *columns = anycl_result_start(task->plan, err);
    cursor walk = cursor_open(task, 0, task->table->rows, err);
    uint64_t rows = 0;
    for (; rows < task->limit && cursor_next(&walk, err); rows++) anycl_result_push(columns, &walk.evaluator, err);
    cursor_close(&walk, err);
    return anycl_result_finish(columns, task->plan, rows, task->table->ctx, err);
}

static anycl_datum aggregated_value(sql_evaluator *evaluator, const sql_node *aggregate) {
    return aggregate->count ? anycl_evaluate(evaluator, aggregate->operands[0]) : (anycl_datum){0};
}

bool anycl_interpret_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err) {
    const sql_plan *plan = task->plan;
    anycl_datum *keys = anycl_allocate(plan->key_count, sizeof *keys, err);
    cursor walk = cursor_open(task, 0, task->table->rows, err);
    while (cursor_next(&walk, err)) {
        for (size_t i = 0; i < plan->key_count; i++) keys[i] = anycl_evaluate(&walk.evaluator, plan->keys[i]);
        uint32_t group = walk.evaluator.failed ? 0 : anycl_groups_find(groups, keys, err);
        for (size_t i = 0; i < plan->aggregate_count; i++) {
            anycl_datum value = aggregated_value(&walk.evaluator, plan->aggregates[i]);
            if (!walk.evaluator.failed) anycl_groups_add(groups, group, i, !value.null, value, err);
        }
    }
    cursor_close(&walk, err);
    free(keys);
    return !err->code;
}

void anycl_interpret_failure(const sql_task *task, uint64_t first, uint64_t count, anycl_error *err) {
    const sql_plan *plan = task->plan;
    cursor walk = cursor_open(task, first, count, err);
    while (cursor_next(&walk, err)) {
        for (size_t i = 0; !plan->grouped && i < plan->output_count; i++)
            anycl_evaluate(&walk.evaluator, plan->outputs[i].node);
        for (size_t i = 0; i < plan->key_count; i++) anycl_evaluate(&walk.evaluator, plan->keys[i]);
        for (size_t i = 0; i < plan->aggregate_count; i++) aggregated_value(&walk.evaluator, plan->aggregates[i]);
    }
    cursor_close(&walk, err);
    /* A row may fail on the device but not here, since exp, ln and power can differ in their last digit. This error is
     * recorded only then. */
    anycl_fail(err, ANYCL_ERROR_ARITHMETIC, "an overflow or a failed cast in one of rows %" PRIu64 " to %" PRIu64,
               task->first_row + first + 1, task->first_row + walk.end);
}
