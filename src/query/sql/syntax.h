/* A query as it was written: tokens (lex.c), and the untyped tree that parse.c makes of them. */
#ifndef ANYCL_QUERY_SQL_SYNTAX_H
#define ANYCL_QUERY_SQL_SYNTAX_H

#include "base/arena.h"
#include "base/text.h"
#include "table/datum.h"
#include <anycl/query.h>

enum { SQL_MAX_BYTES = 1 << 20, SQL_MAX_DEPTH = 256, SQL_MAX_PARAMETERS = 1 << 16 };

/* Bytes of the query's text. */
typedef struct sql_span {
    uint32_t start, end;
} sql_span;

/* Records an error with its line and column, that line of the query, and a caret. Returns false. */
bool anycl_sql_fail(const char *sql, sql_span span, anycl_error *err, anycl_code code, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

typedef enum sql_token_kind {
    TOKEN_END,
    TOKEN_IDENTIFIER,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_PARAMETER,
    TOKEN_SYMBOL
} sql_token_kind;

typedef struct sql_token {
    sql_token_kind kind;
    sql_span span;
} sql_token;

/* The first token at or after `position`. After an error it is TOKEN_END. */
sql_token anycl_sql_next_token(const char *sql, uint32_t position, anycl_error *err);

/* A token's text without its quotes. */
char *anycl_sql_token_text(const char *sql, sql_token token, anycl_arena *arena, anycl_error *err);

/* The operations of both trees. Those in the second group are rewritten once types are known. */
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
    bool coercible; /* takes the type of what it meets, where it can: 7, 2.5 and 'text' do, 1e3 and TRUE do not */
} sql_literal;

typedef struct sql_syntax {
    sql_operation operation;
    sql_span span; /* of its operator or its name */
    uint32_t depth;
    bool aggregates; /* it is or holds an aggregate */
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

/* Fills in a query of which only `sql` is set. */
bool anycl_sql_parse(anycl_query *query, anycl_error *err);

#endif
