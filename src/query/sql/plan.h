/* A plan is a query whose names are resolved and whose expressions are typed (bind.c). It depends on the names and
 * types of a table's columns and on the parameters, but not on any data or device. So one plan serves every chunk of a
 * table, from any number of threads. */
#ifndef ANYCL_QUERY_SQL_PLAN_H
#define ANYCL_QUERY_SQL_PLAN_H

#include "query/sql/syntax.h"
#include "table/table.h"

enum { SQL_MAX_GROUPS = 65536 };

/* A typed expression. Every conversion is a node of its own, so the operands of an operation already have the type that
 * it works in. A node may be an operand of several others. */
typedef struct sql_node {
    sql_operation operation;
    anycl_data_type type;
    sql_span span;
    uint32_t id; /* from 0, within its plan */
    size_t count;
    const struct sql_node **operands;
    anycl_datum value; /* of a constant */
    bool coercible;    /* of a constant: see sql_literal */
    size_t column;     /* of a column: its index in the table or, in a group, among keys then aggregates */
} sql_node;

typedef struct sql_output {
    const sql_node *node;
    const char *name;
    bool descending, nulls_first; /* for ORDER BY */
} sql_output;

typedef struct sql_plan {
    anycl_arena arena;
    const char *sql;
    uint32_t node_count;
    const sql_node *filter; /* NULL for none */
    uint64_t limit;         /* UINT64_MAX for none */
    bool *reads;            /* for each of the table's columns, whether the query reads it */

    /* If `grouped`, the filter, the keys and the aggregates' operands see the table's rows, and the outputs and the
     * order see one row for each group. */
    bool grouped;
    const sql_node **keys, **aggregates;
    size_t key_count, aggregate_count;
    sql_output *outputs, *order;
    size_t output_count, order_count;
} sql_plan;

/* Binds a query to a table's columns. The query and its parameters must outlive the plan, but the table need not. */
sql_plan *anycl_plan_new(const anycl_query *query, const anycl_table *table, anycl_error *err);
void anycl_plan_free(sql_plan *plan);

/* One run of a plan on one table, which may be a chunk of a longer table. */
typedef struct sql_task {
    const sql_plan *plan;
    const anycl_table *table;
    uint64_t first_row;      /* where the chunk starts in the whole table, for the row numbers in errors */
    uint64_t limit;          /* if the plan is not grouped, how much of its limit is left for this chunk */
    anycl_text *explanation; /* if set, it receives the generated source and nothing runs */
} sql_task;

#endif
