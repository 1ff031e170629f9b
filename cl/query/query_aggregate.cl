/* Aggregates of groups that can be indexed directly. A group is an entry in a table, and an entry is a row of
 * QUERY_ENTRY_SLOTS 64-bit slots that start as zero. The first QUERY_ACCUMULATORS are accumulators, of which every
 * aggregate is made: counts, wrapping sums, maxima of sort keys and sums of doubles. For each row, query_evaluate gives
 * its entry and an update to each accumulator.
 *
 * QUERY_STRATEGY says where the accumulators are kept, and each strategy has a file in query/aggregate/:
 *
 *   IN_REGISTERS  There are no keys, so each work-item has its own accumulators; on a CPU, a set for each lane.
 *   IN_LOCAL      A GPU with few groups: each work-item has its own table in local memory.
 *   IN_PRIVATE    A CPU: a work-group is one work-item, with entries of its own in global memory.
 *   IN_SHARED     A GPU with more groups: all update one table through atomics, by way of a cache in local memory.
 *
 * The first three leave several tables, which query/entries.cl combines.
 *
 * A sum of doubles is the same on every run. The first three strategies add in a fixed order. IN_SHARED cannot, so it
 * runs twice: once to find each group's greatest magnitude, and again to add the values as integers on that scale. */
#define IN_REGISTERS 0
#define IN_LOCAL 1
#define IN_PRIVATE 2
#define IN_SHARED 3

#include "anycl/query/aggregate"

#if QUERY_STRATEGY == IN_REGISTERS
#include "anycl/query/aggregate/in_registers.cl"
#elif QUERY_STRATEGY == IN_LOCAL
#include "anycl/query/aggregate/in_local.cl"
#elif QUERY_STRATEGY == IN_PRIVATE
#include "anycl/query/aggregate/in_private.cl"
#else
#include "anycl/query/aggregate/in_shared.cl"
#endif
