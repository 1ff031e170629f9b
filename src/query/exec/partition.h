/* Cutting sorted tables, called runs, into partitions that follow one another in that order. */
#ifndef ANYCL_QUERY_EXEC_PARTITION_H
#define ANYCL_QUERY_EXEC_PARTITION_H

#include "query/sql/plan.h"
#include "table/host_table.h"

/* Lengthens the slices, one of each run, until they have up to about `rows` rows between them, all of which come before
 * every later row. With `keeps_ties_together`, rows that agree in the keys are never parted; otherwise those of earlier
 * runs come first. Returns how many rows they have, which is 0 only at the end of every run. */
uint64_t anycl_next_partition(anycl_host_slice *slices, size_t count, sql_sort_keys keys, bool keeps_ties_together,
                              uint64_t rows);

#endif
