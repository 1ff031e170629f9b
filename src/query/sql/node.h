/* Typed expressions. Every conversion is a node of its own, so the operands of an operation already have the type that
 * it works in. A node may be an operand of several others. */
#ifndef ANYCL_QUERY_SQL_NODE_H
#define ANYCL_QUERY_SQL_NODE_H

#include "query/sql/syntax.h"
#include "table/details.h"

/* The variants of OP_COUNT, OP_SUM, OP_AVG and OP_MOMENT. */
enum { SQL_EVERY_VALUE, SQL_DISTINCT_VALUES };

/* The variants of OP_RANKED: the two values between which quantile_cont interpolates, and quantile_disc. */
typedef enum sql_rank { RANK_BELOW, RANK_ABOVE, RANK_DISCRETE } sql_rank;

typedef struct sql_node sql_node;

/* The exact form of a double that comes from decimal literals and integers: `scaled`, a whole number, divided by
 * 10^places. Only typing uses it. */
typedef struct sql_decimal {
    const sql_node *scaled; /* NULL for any other value */
    int places;
    bool is_binary; /* its literals, like 2.5, are exact as doubles, so plain arithmetic is exact too */
} sql_decimal;

struct sql_node {
    sql_operation operation;
    anycl_data_type type;
    int64_t variant; /* for a column or a window, its position */
    sql_span span;
    uint32_t id; /* from 0, within its plan */
    size_t count;
    const sql_node **operands;
    anycl_datum value; /* of a constant */

    /* If the value depends on nothing but one string, that string. With `needs_text` its code is not enough, and the
     * host works the value out for each string of the dictionary. */
    const sql_node *text_source;
    bool needs_text;

    bool coercible;       /* of a constant: see sql_literal */
    bool meanings_follow; /* of a column of text: the next column holds what it stands for */

    const sql_node *defined_as; /* of a column that the operator's own projection computes */
    anycl_details *details;     /* borrowed from the column that the value comes from; NULL for none */
    sql_decimal decimal;
    const sql_node *known_equal[2]; /* for anycl_nodes_are_same */
    uint32_t bound;                 /* if not 0, the value is at least 0 and less than this */
};

typedef struct sql_nodes {
    const sql_node **items;
    size_t count;
} sql_nodes;

static inline bool sql_is_constant(const sql_node *node) { return node->operation == OP_CONSTANT; }
static inline bool sql_is_null(const sql_node *node) { return sql_is_constant(node) && node->value.null; }

/* Whether two nodes are one and the same, or are the same column. */
static inline bool sql_is_same_source(const sql_node *a, const sql_node *b) {
    return a == b || (a && b && a->operation == OP_COLUMN && b->operation == OP_COLUMN && a->variant == b->variant);
}

#endif
