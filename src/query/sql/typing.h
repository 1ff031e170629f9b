/* Type checking, by DuckDB's rules: making typed nodes from typed operands. After an error, every function accepts NULL
 * operands and returns NULL. Those that take an array of operands may overwrite it. */
#ifndef ANYCL_QUERY_SQL_TYPING_H
#define ANYCL_QUERY_SQL_TYPING_H

#include "query/sql/plan.h"

typedef struct sql_typer {
    sql_plan *plan;
    anycl_device_column *const *columns; /* of the table */
    sql_span span;                       /* the text of the expression that is being built */
    anycl_error *err;
} sql_typer;

/* Records a type error at the typer's span, and evaluates to a NULL node. */
#define SQL_FAIL(typer, ...)                                                                                           \
    (anycl_sql_fail((typer)->plan->sql, (typer)->span, (typer)->err, ANYCL_ERROR_QUERY, __VA_ARGS__),                  \
     (const sql_node *)NULL)

/* A list of operands, as the two arguments `count, operands`. */
#define SQL_OPERANDS(...)                                                                                              \
    sizeof((const sql_node *[]){__VA_ARGS__}) / sizeof(void *), (const sql_node *[]) { __VA_ARGS__ }

/* ---- make_node.c: making nodes from operands that already have the right types ---- */

/* If the operands are all constants, the node is folded to a constant. The caller may still add to it. */
sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, int64_t variant, anycl_data_type type, size_t count,
                        const sql_node *const *operands);
#define SQL_NODE(typer, operation, type, ...) anycl_node_of(typer, operation, 0, type, SQL_OPERANDS(__VA_ARGS__))

/* The same operation as `node`, of these operands. */
sql_node *anycl_node_like(sql_typer *typer, const sql_node *node, const sql_node *const *operands);

sql_node *anycl_node_column(sql_typer *typer, size_t position, anycl_data_type type);
sql_node *anycl_node_constant(sql_typer *typer, anycl_data_type type, anycl_datum value);
const sql_node *anycl_node_integer(sql_typer *typer, anycl_data_type type, anycl_int128 value);
const sql_node *anycl_node_real(sql_typer *typer, double value);
const sql_node *anycl_node_null(sql_typer *typer);
const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal);

/* Appends to a list in the plan's arena, and returns the node's position. */
size_t anycl_nodes_append(sql_typer *typer, sql_nodes *nodes, const sql_node *node);

/* Whether two expressions are the same. Different constants can match only with `by_value`. Where a match would merely
 * spare some work, it is left false, or else a kernel's source would depend on the constants' values. */
bool anycl_nodes_are_same(const sql_node *a, const sql_node *b, bool by_value);

/* The position of the first such node in a list, or the list's count if there is none. */
size_t anycl_nodes_find(sql_nodes nodes, const sql_node *node, bool by_value);

/* ---- coerce.c ---- */

/* An explicit CAST, and an implicit conversion, which allows fewer pairs of types. */
const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, anycl_data_type type);
const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, anycl_data_type type);

/* Returns the type to which several values are all converted. They are `first` and `count` more from `nodes`, taken
 * `stride` apart. */
anycl_data_type anycl_common_type(sql_typer *typer, const sql_node *first, const sql_node *const *nodes, size_t count,
                                  size_t stride);

/* Returns the type in which arithmetic on two numbers is done. It has rules of its own for mixed signs. */
anycl_data_type anycl_arithmetic_type(sql_typer *typer, const sql_node *a, const sql_node *b);

/* Replaces text that stands for numbers by those, and fails unless every operand is then a number or NULL. */
bool anycl_require_numbers(sql_typer *typer, size_t count, const sql_node **operands);

/* ---- typing.c ---- */

/* Type-checks any operation of a syntax tree other than a leaf, a cast or a call, and makes its node. */
const sql_node *anycl_node_apply(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands);
#define SQL_APPLY(typer, operation, ...) anycl_node_apply(typer, operation, SQL_OPERANDS(__VA_ARGS__))

/* CASE WHEN condition THEN value END */
const sql_node *anycl_node_only_if(sql_typer *typer, const sql_node *condition, const sql_node *value);
const sql_node *anycl_node_is_given(sql_typer *typer, const sql_node *node); /* IS NOT NULL */

/* ---- decimal.c: exact arithmetic on decimal literals ---- */

typedef const sql_node *sql_rule(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands);

/* Types an operation by `rule`. If its values are decimals, or those and integers, the result is an exact decimal. */
const sql_node *anycl_keeping_decimals(sql_typer *typer, sql_rule *rule, sql_operation operation, size_t count,
                                       const sql_node **operands);

/* The double that is nearest to scaled / 10^places, with that as its exact form. */
const sql_node *anycl_node_decimal(sql_typer *typer, const sql_node *scaled, int places);
double anycl_power_of_ten(int exponent);

/* ---- temporal.c ---- */

/* Adding, subtracting, multiplying or dividing, where an operand is a date, a timestamp or an interval. */
const sql_node *anycl_temporal_arithmetic(sql_typer *typer, sql_operation operation, const sql_node *a,
                                          const sql_node *b);

/* Between dates and timestamps, or from months to a plain interval. */
const sql_node *anycl_temporal_cast(sql_typer *typer, const sql_node *node, anycl_data_type type);

/* A timestamp or an interval as BIGINT microseconds; and such a number as a value like that one. A date counts as a
 * timestamp. */
const sql_node *anycl_to_microseconds(sql_typer *typer, const sql_node *node);
const sql_node *anycl_from_microseconds(sql_typer *typer, const sql_node *microseconds, const sql_node *like);

/* ---- meaning.c: text that stands for something, as table/details.h describes ---- */

bool anycl_has_meaning(const sql_node *node);

/* What the text stands for, such as its place among categories. Any other node is returned as it is. */
const sql_node *anycl_meaning_of(sql_typer *typer, const sql_node *node);

/* The same, but only for text that stands for a time or a number. */
const sql_node *anycl_value_of(sql_typer *typer, const sql_node *node);

/* The same, but only where that tells equal values from unequal ones better or faster than the text would. */
const sql_node *anycl_identity_of(sql_typer *typer, const sql_node *node);

/* Replaces the operands of a comparison by their meanings, if they should be compared by those. */
void anycl_compare_by_meaning(sql_typer *typer, bool orders, size_t count, const sql_node **operands);

/* Types an operation that chooses among values by `rule`, so that it keeps their meaning. LEAST, GREATEST, MIN, MAX and
 * RANKED then choose by that meaning. */
const sql_node *anycl_keeping_meaning(sql_typer *typer, sql_rule *rule, sql_operation operation, size_t count,
                                      const sql_node **operands);

/* Whether an operand is one of the values that its operation works on or chooses among, unlike a CASE's conditions. */
static inline bool sql_is_value(sql_operation operation, size_t position, size_t count) {
    if (operation == OP_CASE) return position % 2 == 1 || position + 1 == count;
    return operation != OP_RANKED || position == 0;
}

#endif
