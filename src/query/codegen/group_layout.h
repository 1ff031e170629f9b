/* How a kernel stores the groups of a query. A group is an entry in a table, and an entry is a row of 64-bit
 * accumulators, which start at zero and keep a count, a sum or a maximum. The first counts the group's rows.
 *
 * The index of a row's entry is a mixed-radix number whose digits are its keys. Keys that can take too many values for
 * that are numbered beforehand, and that number is then the only digit. */
#ifndef ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H
#define ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H

#include "query/codegen/kernel.h"

/* cl/query/operations.cl has the same list. */
typedef enum sql_accumulator_kind {
    ACCUMULATE_COUNT,
    ACCUMULATE_SUM,
    ACCUMULATE_MAX,
    ACCUMULATE_REAL_SUM
} sql_accumulator_kind;

enum { SQL_MAX_ACCUMULATORS = 32 };

typedef struct sql_digit {
    const sql_node *node;
    int64_t least;   /* the key's value for a digit of 0 */
    uint64_t values; /* how many it can take. Generating adds one, the last, if it can be NULL. */
    bool nullable;
} sql_digit;

/* Stands for the accumulator of a total of nothing. */
#define NO_ACCUMULATOR SIZE_MAX

typedef struct sql_aggregate_layout {
    size_t value;
    size_t count; /* of a minimum or maximum that may be NULL, the accumulator that says so; else NO_ACCUMULATOR */
    anycl_dictionary *dictionary;
} sql_aggregate_layout;

typedef struct sql_group_layout {
    sql_kernel *kernel;
    bool has_keys;
    uint64_t entries;
    size_t first, end;                /* the outputs whose aggregates this kernel computes */
    sql_aggregate_layout *aggregates; /* for each output */
    sql_accumulator_kind kinds[SQL_MAX_ACCUMULATORS];
    const char *sources[SQL_MAX_ACCUMULATORS]; /* for each accumulator, the expression that a row adds to it */
    size_t count, real_count;                  /* accumulators in all, and those that sum doubles */
    bool has_wide_maximum; /* of 64 bits; narrower values are kept in the high half of an accumulator */
} sql_group_layout;

/* Writes query_evaluate for the digits and for as many of the outputs' aggregates, from `first`, as fit in one kernel.
 */
sql_group_layout anycl_generate_aggregates(sql_kernel *kernel, sql_digit *digits, size_t digit_count, sql_nodes outputs,
                                           size_t first);

/* A bit for each accumulator of this kind. */
uint32_t anycl_accumulators_of_kind(const sql_group_layout *layout, sql_accumulator_kind kind);

#endif
