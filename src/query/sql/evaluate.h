/* Evaluating a plan's expressions on the host, one row at a time. This defines what they mean. It is used to fold
 * constants, to work out functions of a dictionary's strings, and by the interpreter. */
#ifndef ANYCL_QUERY_SQL_EVALUATE_H
#define ANYCL_QUERY_SQL_EVALUATE_H

#include "query/sql/plan.h"
#include "table/host_table.h"

typedef struct sql_evaluator {
    const anycl_host_table *table, *windows; /* the caller sets those that the expressions read */
    uint64_t row;
    const sql_node *given; /* a string whose value is `given_value`, whatever its own operands say; or NULL */
    anycl_datum given_value;

    uint64_t turn;                     /* counts the rows seen */
    struct sql_cached_value *cache;    /* for each node, its latest value and the turn that it is for */
    anycl_arena own_strings, *strings; /* the strings that were made for this row */
    const sql_node *failed;            /* the first operation that failed, or NULL */
    anycl_datum failed_operands[2];
    anycl_error *err;
} sql_evaluator;

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err);
void anycl_evaluator_free(sql_evaluator *evaluator);

/* Moves to a row, and forgets the values and any failure of the last. */
void anycl_evaluator_move(sql_evaluator *evaluator, uint64_t row);

/* Returns the node's value in the current row. Once `failed` is set, results are meaningless. */
anycl_datum anycl_evaluate(sql_evaluator *evaluator, const sql_node *node);

/* If the current row has failed, records why in the evaluator's error. Returns whether all is well. */
bool anycl_evaluator_check(const sql_evaluator *evaluator, const sql_place *place);

/* Evaluates a node whose operands are all constants. Returns false if the operation fails. */
bool anycl_evaluate_constant(const sql_node *node, anycl_datum *result, anycl_arena *strings, anycl_error *err);

#endif
