/* Reading the group tables that an aggregation kernel fills. codegen/group_layout.h describes their entries. */
#ifndef ANYCL_QUERY_EXEC_ENTRY_H
#define ANYCL_QUERY_EXEC_ENTRY_H

#include "query/codegen/group_layout.h"
#include "query/interpreter/groups.h"

/* Combines the same entry of every table, in order, into `entry`, which is in the first table. */
void anycl_entry_combine(const sql_group_layout *layout, uint64_t *entry, size_t tables, size_t table_slots);

/* Where work-groups share a table, a sum of doubles is kept in fixed point: its accumulator holds the greatest
 * magnitude, and two slots after the accumulators hold the sum on that scale. This converts each such sum to a double
 * in its accumulator. */
void anycl_entry_unscale(const sql_group_layout *layout, uint64_t *slots);

/* Adds the entry at `position` in its table to the host's totals. `keys` is scratch space for the plan's keys. */
void anycl_entry_collect(const sql_group_layout *layout, const uint64_t *entry, uint32_t position, anycl_datum *keys,
                         sql_groups *groups);

#endif
