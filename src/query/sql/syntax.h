/* The syntax tree of a query, as parse.c builds it. Its names are not resolved yet and its expressions have no types.
 */
#ifndef ANYCL_QUERY_SQL_SYNTAX_H
#define ANYCL_QUERY_SQL_SYNTAX_H

#include "base/text.h"
#include "query/sql/lex.h"
#include "table/datum.h"
#include <anycl/query.h>

enum { SQL_MAX_BYTES = 1 << 20, SQL_MAX_DEPTH = 256, SQL_MAX_PARAMETERS = 1 << 16 };

/* The operations of syntax trees and of plans. Some come in several kinds, which a node's `variant` tells apart. */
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
    OP_CASE, /* pairs of a condition and a result, then the ELSE */
    OP_COALESCE,
    OP_LEAST,
    OP_GREATEST,
    OP_ABS,

    /* These occur only in syntax trees. Binding rewrites them in terms of the others. */
    OP_PARAMETER,
    OP_STAR,
    OP_CALL,
    OP_PLUS,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_BETWEEN,
    OP_LIKE, /* the text, the pattern and perhaps the escape */
    OP_ILIKE,
    OP_SIMPLE_CASE, /* the operand, then as OP_CASE */
    OP_NULLIF,

    /* The rest occur only in plans. */
    OP_MATH,            /* the variant is an sql_math_kind */
    OP_TEXT,            /* the variant is an sql_text_kind */
    OP_FLOOR_QUOTIENT,  /* a 64-bit integer divided by the variant, and rounded down */
    OP_FLOOR_REMAINDER, /* what that leaves, which is never negative */
    OP_MONTH_COUNT,     /* the months from the start of the year 0 to a date */
    OP_MONTH_START,     /* the days from 1970 to the start of such a month */
    OP_WHOLE_SUM,       /* high * 2^32 + low, where low is below 2^32 */
    OP_MEAN,            /* that sum divided by a third operand, which is positive */
    OP_WINDOW,          /* the value of one of its step's windows */

    OP_COUNT, /* This and all that follow are aggregates. count(*) has no operand. */
    OP_MIN,
    OP_MAX,
    OP_TOTAL,  /* a sum of 64 bits that wraps, and is 0 where there is nothing to add */
    OP_FIRST,  /* as a window: whether this is the first row of its group to have its value of a column */
    OP_BEFORE, /* as a window: a second column's total, over the rows of its group that sort before it by the first */
    OP_SUM,    /* These last ones are lowered to those above. */
    OP_AVG,    /* of integers */
    OP_MOMENT, /* the sum of the products of two operands' distances from their means */
    OP_RANKED  /* the value at some share of the way through a group's sorted values; the variant is an sql_rank */
} sql_operation;

static inline bool sql_is_aggregate(sql_operation operation) { return operation >= OP_COUNT; }

typedef struct sql_literal {
    anycl_data_type type;
    anycl_datum value;
    bool coercible;  /* it can take the type of another operand: 7, 2.5 and 'text' can, 1e3 and TRUE cannot */
    bool is_decimal; /* it was written with a point and so few digits that a double tells them all */
    int places;      /* the digits after that point */
} sql_literal;

typedef struct sql_syntax {
    sql_operation operation;
    sql_span span; /* of its operator or its name */
    uint32_t depth;
    bool aggregates; /* whether it is or contains an aggregate */
    size_t count;
    struct sql_syntax **operands;
    sql_literal literal;                 /* of a constant; a cast has its type here, and a parameter its index */
    const char *name;                    /* of a column */
    const struct sql_function *function; /* of a call */
    bool distinct;                       /* it is a call such as count(DISTINCT x) */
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
    sql_syntax *where, *having, *limit, *offset; /* NULL if absent */
    bool distinct, groups_by_all, orders_by_all; /* for ORDER BY ALL, `order_by` has one item with no syntax */
    const char **names;                          /* every name that may be a column's */
    size_t name_count;
    bool has_star;
    sql_parameter *parameters;
    size_t parameter_count;
    anycl_text explanation;

    /* Only for a query that stands for several others, such as a chart's. It sets `reads` for each column that one of
     * them reads, and returns false if it cannot tell. */
    bool (*find_reads)(const void *others, const anycl_table *table, bool *reads);
    const void *others;
};

/* Parses `query->sql` and fills in the rest of the query, which must be zero. */
bool anycl_sql_parse(anycl_query *query, anycl_error *err);

#endif
