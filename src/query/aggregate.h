/* How a kernel holds a grouped query's keys and aggregates as words (words.c), for aggregate.c to run it. The scheme is
 * described in cl/query_aggregate.cl. */
#ifndef ANYCL_QUERY_AGGREGATE_H
#define ANYCL_QUERY_AGGREGATE_H

#include "query/kernel.h"

typedef enum sql_word_kind { WORD_SUM, WORD_GREATEST, WORD_REAL_SUM } sql_word_kind;

typedef struct sql_words {
    sql_kernel *kernel;
    size_t first, end; /* the plan's aggregates that this kernel computes */
    struct sql_key_words *keys;
    struct sql_aggregate_words *aggregates; /* from `first` */
    sql_word_kind *kinds;
    const char **sources; /* each word's expression */
    size_t count, real_count;
    size_t key_count; /* words of a hash table's key, or 0 if rows are given their entries */
    uint32_t entries; /* if they are: how many there can be */
    bool counts_rows; /* in word 0; otherwise there is one group, with all of the table's rows */
} sql_words;

/* Writes query_evaluate for the keys, and for the aggregates from `first` until the kernel is full. */
sql_words anycl_words_write(sql_kernel *kernel, size_t first);

/* Combines into an entry of the first table the same entry of the others, in order. */
void anycl_words_combine(const sql_words *layout, uint64_t *entry, size_t tables, size_t table_words);

/* Replaces the scale of each sum of doubles with the sum, from the limbs that follow the words. */
void anycl_words_unscale(const sql_words *layout, uint64_t *words);

/* Adds entry number `position` of a table to its group. `keys` has room for the plan's keys. */
void anycl_words_collect(const sql_words *layout, const uint64_t *entry, uint32_t position, sql_value *keys,
                         sql_groups *groups);

#endif
