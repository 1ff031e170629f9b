/* Turning a query's aggregates into operators. */
#ifndef ANYCL_QUERY_SQL_LOWER_H
#define ANYCL_QUERY_SQL_LOWER_H

#include "query/sql/typing.h"

/* Appends an operator with no limit to the plan. */
sql_operator *anycl_plan_add(sql_plan *plan, sql_operator_kind kind);

/* Appends the operators that group the rows which pass `filter`. Their result has a row for each group, and starts with
 * the keys. Each aggregate in the list is replaced by its value, as an expression over that result. */
void anycl_lower_aggregates(sql_typer *typer, const sql_node *filter, sql_nodes keys, sql_nodes aggregates);

#endif
