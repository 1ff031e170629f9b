/* A query's clauses as typed expressions over the table's rows: what bind.c makes, and planner.c turns into operators.
 */
#ifndef ANYCL_QUERY_SQL_CLAUSES_H
#define ANYCL_QUERY_SQL_CLAUSES_H

#include "query/sql/typing.h"

typedef struct sql_clauses {
    sql_nodes outputs;
    const char **names;              /* of the outputs */
    const sql_node *filter, *having; /* NULL for none */
    bool grouped;
    sql_nodes keys;
    sql_nodes order;
    sql_sort_key *directions; /* of each item of `order` */
    uint64_t limit, offset;   /* the limit is UINT64_MAX for none */
} sql_clauses;

sql_clauses anycl_bind_clauses(sql_typer *typer, const anycl_query *query, size_t column_count);

/* Appends a key of ORDER BY. */
void anycl_clauses_order_by(sql_typer *typer, sql_clauses *clauses, const sql_node *key, sql_sort_key direction);

#endif
