/* Running a plan on a device, for one table or one chunk of a longer table. The table's context must be entered.
 *
 * Without grouping, each chunk gives a table, and the caller concatenates those. With grouping, each chunk adds to an
 * sql_groups. The caller may keep several of those, merge them, and finish the merged one. */
#ifndef ANYCL_QUERY_EXEC_EXECUTE_H
#define ANYCL_QUERY_EXEC_EXECUTE_H

#include "query/interpreter/groups.h"

/* Runs a plan that is not grouped. It returns NULL if the task wants only an explanation. */
anycl_table *anycl_execute_projection(const sql_task *task, anycl_error *err);

/* Runs a grouped plan and adds its totals to `groups`. */
bool anycl_execute_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err);

#endif
