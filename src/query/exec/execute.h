/* Running a plan on one table, which may be a chunk of a longer one. The table's context must be entered.
 *
 * Chunks of a query that is not grouped each give a table, to be joined end to end. Chunks of a grouped query add to an
 * sql_groups, of which there may be one for each device; merge those, and finish the whole once. */
#ifndef ANYCL_QUERY_EXEC_EXECUTE_H
#define ANYCL_QUERY_EXEC_EXECUTE_H

#include "query/interpreter/groups.h"

/* On the device. An explanation gives no table. */
anycl_table *anycl_execute_projection(const sql_task *task, anycl_error *err);
bool anycl_execute_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err);

#endif
