/* How a kernel holds a grouped query's keys and aggregates as words (words.c), for aggregate.c to run it. The scheme is
 * described in cl/query_aggregate.cl. */
#ifndef ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H
#define ANYCL_QUERY_CODEGEN_GROUP_LAYOUT_H

#include "query/codegen/kernel.h"

typedef enum sql_accumulator_kind { WORD_SUM, WORD_GREATEST, WORD_REAL_SUM } sql_accumulator_kind;

typedef struct sql_key_layout {
    sql_term term;
    anycl_int128 least; /* of a key that can take few values */
    uint64_t values;    /* how many, with NULL; 0 if they are not few */
} sql_key_layout;

typedef struct sql_aggregate_layout {
    size_t count, value; /* which words hold them */
    const anycl_dictionary *dictionary;
} sql_aggregate_layout;

#define ALL_ROWS SIZE_MAX

typedef struct sql_group_layout {
    sql_kernel *kernel;
    size_t first, end; /* the plan's aggregates that this kernel computes */
    sql_key_layout *keys;
    sql_aggregate_layout *aggregates; /* from `first` */
    sql_accumulator_kind *kinds;
    const char **sources; /* each word's expression */
    size_t count, real_count;
    size_t key_count; /* words of a hash table's key, or 0 if rows are given their entries */
    uint32_t entries; /* if they are: how many there can be */
    bool counts_rows; /* in word 0; otherwise there is one group, with all of the table's rows */
} sql_group_layout;

/* Writes query_evaluate for the keys, and for the aggregates from `first` until the kernel is full. */
sql_group_layout anycl_generate_aggregates(sql_kernel *kernel, size_t first);

#endif
