/* Evaluating a plan's expressions on the host, one row at a time. This defines what they mean. It is used to fold
 * constants, to compute the results of groups, and by the interpreter. */
#ifndef ANYCL_QUERY_SQL_EVALUATE_H
#define ANYCL_QUERY_SQL_EVALUATE_H

#include "query/sql/plan.h"

typedef struct sql_evaluator {
    const sql_plan *plan;
    const anycl_datum *row;         /* the values of the current row's columns */
    uint64_t row_number;            /* counts the rows seen */
    struct sql_cached_value *cache; /* for each node, its latest value and the row that it is for */
    const sql_node *failed;         /* the first operation that failed, or NULL */
    anycl_datum failed_operands[2];
} sql_evaluator;

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err);
void anycl_evaluator_free(sql_evaluator *evaluator);
void anycl_evaluator_set_row(sql_evaluator *evaluator, const anycl_datum *row);

/* Returns the node's value in the current row. Once `failed` is set, results are meaningless. */
anycl_datum anycl_evaluate(sql_evaluator *evaluator, const sql_node *node);

/* Records why the evaluator failed, in an error that starts with `unit` and `number`, such as "row 7". Returns false.
 */
bool anycl_evaluator_report(const sql_evaluator *evaluator, const char *unit, uint64_t number, anycl_error *err);

/* Evaluates a node whose operands are all constants. Returns false if the operation fails. */
bool anycl_evaluate_constant(const sql_node *node, anycl_datum *result);

/* SQL's LIKE. `%` matches any run of characters and `_` any one. `escape` is the byte that makes the next one literal,
 * or 0 for none. */
bool anycl_sql_like(anycl_string text, anycl_string pattern, char escape);

#endif
