/* Collecting interpreted rows into a table. */
#include "query/interpreter/result.h"
#include <stdlib.h>

anycl_host_column *anycl_result_start(const sql_plan *plan, anycl_error *err) {
    anycl_host_column *columns = anycl_allocate(plan->output_count, sizeof *columns, err);
    for (size_t i = 0; columns && i < plan->output_count; i++) columns[i].type = plan->outputs[i].node->type;
    return columns;
}

void anycl_result_push(anycl_host_column *columns, sql_evaluator *evaluator, anycl_error *err) {
    const sql_plan *plan = evaluator->plan;
    for (size_t i = 0; i < plan->output_count && !err->code; i++)
        anycl_host_column_push(&columns[i], anycl_evaluate(evaluator, plan->outputs[i].node), err);
}

anycl_table *anycl_result_finish(anycl_host_column *columns, const sql_plan *plan, uint64_t rows, anycl_context *ctx,
                                 anycl_error *err) {
    anycl_table *table = anycl_table_new(ctx, rows, err);
    for (size_t i = 0; columns && i < plan->output_count; i++) {
        if (table) anycl_host_column_upload(&columns[i], table, plan->outputs[i].name, err);
        anycl_host_column_free(&columns[i]);
    }
    free(columns);
    if (!err->code) return table;
    anycl_table_free(table);
    return NULL;
}
