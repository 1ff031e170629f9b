/* Reading the group tables that an aggregation kernel fills. codegen/group_layout.h describes their entries. */
#ifndef ANYCL_QUERY_EXEC_ENTRY_H
#define ANYCL_QUERY_EXEC_ENTRY_H

#include "query/codegen/group_layout.h"
#include "query/interpreter/groups.h"

/* Combines into an entry of the first table the same entry of the others, in order. */
void anycl_entry_combine(const sql_group_layout *layout, uint64_t *entry, size_t tables, size_t table_words);

/* Replaces the scale of each sum of doubles with the sum, from the limbs that follow the words. */
void anycl_entry_unscale(const sql_group_layout *layout, uint64_t *words);

/* Adds entry number `position` of a table to its group. `keys` has room for the plan's keys. */
void anycl_entry_collect(const sql_group_layout *layout, const uint64_t *entry, uint32_t position, anycl_datum *keys,
                         sql_groups *groups);

#endif
