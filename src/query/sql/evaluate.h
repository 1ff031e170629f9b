/* The meaning of a plan's nodes, in plain C. It folds constants, finishes groups, explains a row that failed on the
 * device, and is the reference against which kernels are checked. */
#ifndef ANYCL_QUERY_SQL_EVALUATE_H
#define ANYCL_QUERY_SQL_EVALUATE_H

#include "query/sql/plan.h"

typedef struct sql_evaluator {
    const sql_plan *plan;
    const anycl_datum *row;        /* what columns read */
    uint64_t stamp;                /* counts the rows seen */
    struct sql_cached_value *memo; /* for each node, its value in the row of that stamp */
    const sql_node *failed;        /* the first operation that did */
    anycl_datum failed_operands[2];
} sql_evaluator;

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err);
void anycl_evaluator_free(sql_evaluator *evaluator);
void anycl_evaluator_set_row(sql_evaluator *evaluator, const anycl_datum *row);

/* Once `failed` is set, results mean nothing. */
anycl_datum anycl_evaluate(sql_evaluator *evaluator, const sql_node *node);

/* Records why the evaluator failed, as an error that starts with, for example, "row" and its `number`. Returns false.
 */
bool anycl_evaluator_report(const sql_evaluator *evaluator, const char *unit, uint64_t number, anycl_error *err);

/* A node all of whose operands are constants. False if it fails. */
bool anycl_evaluate_constant(const sql_node *node, anycl_datum *result);

/* `%` matches any run of characters and `_` any one. `escape` is a byte that makes the next literal, or 0. */
bool anycl_sql_like(anycl_string text, anycl_string pattern, char escape);

#endif
