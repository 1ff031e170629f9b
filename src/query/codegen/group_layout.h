/* How a kernel stores the groups of a query. A group is an entry in a table, and an entry is a row of 64-bit slots:
 * first its keys, if the table is a hash table, and then its accumulators. Every aggregate is made of accumulators,
 * which start at zero and keep a sum or a maximum.
 *
 * If the keys can take few values, no hash table is needed: the index of a row's entry is computed from its keys. */
#ifndef ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H
#define ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H

#include "query/codegen/kernel.h"

typedef enum sql_accumulator_kind { ACCUMULATE_SUM, ACCUMULATE_MAX, ACCUMULATE_REAL_SUM } sql_accumulator_kind;

typedef struct sql_key_layout {
    sql_term term;
    anycl_int128 least; /* the least value of a key that can take few values */
    uint64_t values;    /* how many values it can take, including NULL; 0 if they are many */
} sql_key_layout;

typedef struct sql_aggregate_layout {
    size_t count, value; /* the accumulators that hold its count and its value */
    const anycl_dictionary *dictionary;
} sql_aggregate_layout;

/* Stands for the accumulator of a count when that count is simply the table's number of rows. */
#define ALL_ROWS SIZE_MAX

typedef struct sql_group_layout {
    sql_kernel *kernel;
    size_t first, end; /* the plan's aggregates that this kernel computes */
    sql_key_layout *keys;
    sql_aggregate_layout *aggregates; /* indexed from `first` */
    sql_accumulator_kind *kinds;
    const char **sources;     /* for each accumulator, the expression that a row adds to it */
    size_t count, real_count; /* accumulators in all, and those that sum doubles */
    size_t key_slots;         /* the slots that hold keys; 0 if there is no hash table */
    uint32_t entries;         /* the number of entries, if there is no hash table */
    bool counts_rows;         /* whether accumulator 0 counts rows; if not, the one group has every row */
} sql_group_layout;

/* Writes query_evaluate for the keys and for as many aggregates, from `first`, as fit in one kernel. */
sql_group_layout anycl_generate_aggregates(sql_kernel *kernel, size_t first);

#endif
