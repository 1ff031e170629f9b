/* The table of entries that an aggregation kernel fills (strategy.c), and turning it into columns (extract.c).
 * codegen/group_layout.h describes an entry. */
#ifndef ANYCL_QUERY_EXEC_ENTRIES_H
#define ANYCL_QUERY_EXEC_ENTRIES_H

#include "query/codegen/group_layout.h"
#include "query/exec/execute.h"

/* Slots before the first entry, which start with an sql_status. cl/query/aggregate/common.cl has the same number. */
enum { STATUS_SLOTS = 16 };

typedef struct sql_entries {
    const sql_group_layout *layout;
    anycl_buffer *memory; /* u64 */
    size_t entry_slots;   /* more than the accumulators if sums of doubles are in fixed point, in two more slots each */
} sql_entries;

/* Builds and queues the layout's kernel. `memory` is NULL after an error, or if the task wants only an explanation. */
sql_entries anycl_fill_entries(const sql_group_layout *layout);

/* A program for the work on `count` entries that is the same for every query. */
sql_helper anycl_entries_helper(anycl_context *ctx, uint64_t count, anycl_error *err);

/* The places (u32) of the entries that have rows. */
anycl_buffer *anycl_occupied_entries(const sql_entries *entries);

/* These append a column to `result`, whose rows come from the entries at `places`, or if that is NULL from all. */
void anycl_extract_aggregate(const sql_entries *entries, const anycl_buffer *places, const sql_node *node,
                             const sql_aggregate_layout *aggregate, anycl_table *result);

/* `stride` is the number of entries from one value of the digit to the next. */
void anycl_extract_key(const sql_entries *entries, const anycl_buffer *places, const sql_digit *digit, uint64_t stride,
                       anycl_table *result);

#endif
