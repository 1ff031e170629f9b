/* Building a result table on the host, one row at a time. */
#ifndef ANYCL_QUERY_INTERPRETER_RESULT_H
#define ANYCL_QUERY_INTERPRETER_RESULT_H

#include "query/sql/evaluate.h"
#include "table/host_column.h"

/* Allocates one empty column for each of the plan's outputs. */
anycl_host_column *anycl_result_start(const sql_plan *plan, anycl_error *err);

/* Appends the outputs of the evaluator's current row. */
void anycl_result_push(anycl_host_column *columns, sql_evaluator *evaluator, anycl_error *err);

/* Uploads the columns as a table of `ctx`, which must be entered. It frees them even after an error, when they may be
 * NULL. */
anycl_table *anycl_result_finish(anycl_host_column *columns, const sql_plan *plan, uint64_t rows, anycl_context *ctx,
                                 anycl_error *err);

#endif
