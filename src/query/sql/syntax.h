/* The syntax tree of a query, as parse.c builds it. Its names are not resolved yet and its expressions have no types.
 */
#ifndef ANYCL_QUERY_SQL_SYNTAX_H
#define ANYCL_QUERY_SQL_SYNTAX_H

#include "base/text.h"
#include "query/sql/lex.h"
#include "table/datum.h"
#include <anycl/query.h>

enum { SQL_MAX_BYTES = 1 << 20, SQL_MAX_DEPTH = 256, SQL_MAX_PARAMETERS = 1 << 16 };

/* The operations of syntax trees and of plans. Those from OP_PARAMETER to OP_NULLIF occur only in syntax trees: binding
 * rewrites them in terms of the others. */
typedef enum sql_operation {
    OP_CONSTANT,
    OP_COLUMN,
    OP_CAST,
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_QUOTIENT,
    OP_REMAINDER,
    OP_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_NOT,
    OP_AND, /* of any number of operands, as are OR, COALESCE, LEAST and GREATEST */
    OP_OR,
    OP_IS_NULL,
    OP_IN,   /* the operand, then the items; once typed, they are constants and none is NULL */
    OP_LIKE, /* the text, the pattern and perhaps the escape */
    OP_CASE, /* pairs of a condition and a result, then the ELSE */
    OP_COALESCE,
    OP_LEAST,
    OP_GREATEST,
    OP_ABS,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_SQRT,
    OP_EXP,
    OP_LN,
    OP_POWER,
    OP_YEAR,
    OP_MONTH,

    OP_PARAMETER,
    OP_STAR,
    OP_PLUS,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_BETWEEN,
    OP_SIMPLE_CASE, /* the operand, then as OP_CASE */
    OP_NULLIF,
    OP_COUNT, /* this and all that follow are aggregates; count(*) has no operand */
    OP_SUM,
    OP_AVG,
    OP_MIN,
    OP_MAX
} sql_operation;

static inline bool sql_is_aggregate(sql_operation operation) { return operation >= OP_COUNT; }

typedef struct sql_literal {
    anycl_data_type type;
    anycl_datum value;
    bool coercible; /* it can take the type of another operand: 7, 2.5 and 'text' can, 1e3 and TRUE cannot */
} sql_literal;

typedef struct sql_syntax {
    sql_operation operation;
    sql_span span; /* of its operator or its name */
    uint32_t depth;
    bool aggregates; /* whether it is or contains an aggregate */
    size_t count;
    struct sql_syntax **operands;
    sql_literal literal; /* of a constant; a cast has its type here, and a parameter its index */
    const char *name;    /* of a column */
} sql_syntax;

/* One entry of the list after SELECT, GROUP BY or ORDER BY. */
typedef struct sql_item {
    sql_syntax *syntax;
    sql_span span; /* of the whole expression */
    const char *alias;
    bool descending, nulls_first;
} sql_item;

typedef struct sql_list {
    sql_item *items;
    size_t count;
} sql_list;

typedef struct sql_parameter {
    sql_literal literal;
    char *text; /* owns a string's bytes */
    bool bound;
} sql_parameter;

struct anycl_query {
    anycl_arena arena;
    const char *sql, *source;
    sql_list select, group_by, order_by;
    sql_syntax *where, *limit; /* NULL if absent */
    const char **names;        /* every name that may be a column's */
    size_t name_count;
    bool has_star;
    sql_parameter *parameters;
    size_t parameter_count;
    anycl_text explanation;
};

/* Parses `query->sql` and fills in the rest of the query, which must be zero. */
bool anycl_sql_parse(anycl_query *query, anycl_error *err);

#endif
