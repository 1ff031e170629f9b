/* A query with aggregates. A group is an entry in a table, and an entry is a row of 64-bit slots that start as zero.
 * QUERY_ACCUMULATORS of them are accumulators, of which every aggregate is made: wrapping sums, maxima of sort keys and
 * sums of doubles. For each row, query_evaluate gives an update to each accumulator.
 *
 * Work-groups fill several tables, which the host merges. QUERY_STRATEGY says where the accumulators are kept
 * meanwhile, and each strategy has a file in query_aggregate/:
 *
 *   IN_REGISTERS  There are no keys, so each work-item has its own accumulators; on a CPU, a set for each lane.
 *   IN_LOCAL      A GPU with few groups: each work-item has its own table in local memory.
 *   IN_PRIVATE    A CPU: a work-group is one work-item, with its own table in global memory.
 *   IN_SHARED     A GPU with many groups: work-groups share tables in global memory, through atomics.
 *
 * If the keys can take few values, query_evaluate gives each row's entry. Otherwise it gives the keys as
 * QUERY_KEY_SLOTS values that are never zero, and the table is a hash table whose entries start with them.
 *
 * A sum of doubles is the same on every run. The first three strategies add in a fixed order. IN_SHARED cannot, so it
 * runs twice: once to find each group's greatest magnitude, and again to add the values as integers on that scale. */
#define IN_REGISTERS 0
#define IN_LOCAL 1
#define IN_PRIVATE 2
#define IN_SHARED 3

#include "anycl/query_aggregate"

#if QUERY_STRATEGY == IN_REGISTERS
#include "anycl/query_aggregate/in_registers.cl"
#elif QUERY_STRATEGY == IN_LOCAL
#include "anycl/query_aggregate/in_local.cl"
#elif QUERY_STRATEGY == IN_PRIVATE
#include "anycl/query_aggregate/in_private.cl"
#else
#include "anycl/query_aggregate/in_shared.cl"
#endif
