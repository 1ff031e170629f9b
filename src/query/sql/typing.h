/* The rules of types, which are DuckDB's: building typed nodes from typed operands (typing.c) and converting them
 * (coerce.c). Every function takes NULL operands after an error, and returns NULL then. */
#ifndef ANYCL_QUERY_SQL_TYPING_H
#define ANYCL_QUERY_SQL_TYPING_H

#include "query/sql/plan.h"

typedef struct sql_typer {
    sql_plan *plan;
    sql_span span; /* of what is being built */
    anycl_error *err;
} sql_typer;

/* Records a type error at the typer's place. */
#define SQL_FAIL(typer, ...)                                                                                           \
    (anycl_sql_fail((typer)->plan->sql, (typer)->span, (typer)->err, ANYCL_ERROR_QUERY, __VA_ARGS__),                  \
     (const sql_node *)NULL)

/* A node with room for `count` operands. */
sql_node *anycl_node_new(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count);

/* A node of operands that already have the right types. If they are all constants, it is a constant. */
const sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count,
                              const sql_node *const *operands);

const sql_node *anycl_node_constant(sql_typer *typer, anycl_data_type type, anycl_datum value);
const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal);

/* CAST as the query asks for it, and the conversions that need no asking. */
const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, anycl_data_type type);
const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, anycl_data_type type);

/* The type in which values meet: `count` nodes, every `stride`th of those given, after `first`. */
anycl_data_type anycl_common_type(sql_typer *typer, const sql_node *first, const sql_node *const *nodes, size_t count,
                                  size_t stride);

/* The same for the two numbers of an arithmetic operation, which has rules of its own for mixed signs. */
anycl_data_type anycl_arithmetic_type(sql_typer *typer, const sql_node *a, const sql_node *b);

/* Any operation of a syntax tree but a leaf or a cast. It may overwrite `operands`. */
const sql_node *anycl_node_apply(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands);

#endif
