/* Type checking, by DuckDB's rules: building typed nodes from typed operands (typing.c) and converting between types
 * (coerce.c). After an error, every function accepts NULL operands and returns NULL. */
#ifndef ANYCL_QUERY_SQL_TYPING_H
#define ANYCL_QUERY_SQL_TYPING_H

#include "query/sql/plan.h"

typedef struct sql_typer {
    sql_plan *plan;
    sql_span span; /* the text of the expression that is being built */
    anycl_error *err;
} sql_typer;

/* Records a type error at the typer's span, and evaluates to a NULL node. */
#define SQL_FAIL(typer, ...)                                                                                           \
    (anycl_sql_fail((typer)->plan->sql, (typer)->span, (typer)->err, ANYCL_ERROR_QUERY, __VA_ARGS__),                  \
     (const sql_node *)NULL)

/* Makes a node with room for `count` operands, which the caller fills in. */
sql_node *anycl_node_new(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count);

/* Makes a node from operands that already have the right types. If they are all constants, it is folded to a constant.
 */
const sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count,
                              const sql_node *const *operands);

const sql_node *anycl_node_constant(sql_typer *typer, anycl_data_type type, anycl_datum value);
const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal);

/* An explicit CAST, and an implicit conversion, which allows fewer pairs of types. */
const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, anycl_data_type type);
const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, anycl_data_type type);

/* Returns the type to which several values are all converted. They are `first` and `count` more from `nodes`, taken
 * `stride` apart. */
anycl_data_type anycl_common_type(sql_typer *typer, const sql_node *first, const sql_node *const *nodes, size_t count,
                                  size_t stride);

/* Returns the type in which arithmetic on two numbers is done. It has rules of its own for mixed signs. */
anycl_data_type anycl_arithmetic_type(sql_typer *typer, const sql_node *a, const sql_node *b);

/* Type-checks any operation of a syntax tree other than a leaf or a cast, and makes its node. It may overwrite
 * `operands`. */
const sql_node *anycl_node_apply(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands);

#endif
