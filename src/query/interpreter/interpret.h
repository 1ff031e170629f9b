/* The operators of a plan on the host, one row at a time. This is the reference against which kernels are checked. It
 * also takes over from the device where a table has too few rows to be worth a kernel. Each function returns a new
 * table, or NULL after an error. */
#ifndef ANYCL_QUERY_INTERPRETER_INTERPRET_H
#define ANYCL_QUERY_INTERPRETER_INTERPRET_H

#include "query/sql/evaluate.h"

/* Stops once it has `limit` rows, so later ones cannot fail. */
anycl_host_table *anycl_interpret_projection(const sql_place *place, const sql_projection *projection,
                                             const anycl_host_table *table, uint64_t limit, anycl_error *err);

anycl_host_table *anycl_interpret_grouping(const sql_place *place, const sql_grouping *grouping,
                                           const anycl_host_table *table, anycl_error *err);

/* The first `limit` rows in the order of the keys. Rows that tie keep their order. */
anycl_host_table *anycl_interpret_order(sql_sort_keys keys, const anycl_host_table *table, uint64_t limit,
                                        anycl_error *err);

/* The places of all the rows in that order, released with free(). */
uint32_t *anycl_sort_host_rows(sql_sort_keys keys, const anycl_host_table *table, anycl_error *err);

/* Negative, zero or positive, as a row of one table comes before, with or after a row of another like it. */
int anycl_compare_rows(sql_sort_keys keys, const anycl_host_table *first, uint64_t first_row,
                       const anycl_host_table *second, uint64_t second_row);

/* A kernel reports only that one of `count` rows from `first` failed. This finds the first such row and records a full
 * error for it. The table's context must be entered. */
void anycl_interpret_failure(const sql_place *place, const sql_projection *projection, const anycl_table *table,
                             uint64_t first, uint64_t count, anycl_error *err);

#endif
