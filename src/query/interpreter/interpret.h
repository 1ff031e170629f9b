/* Running a plan on the host, one row at a time. This is the reference against which kernels are checked. The
 * table's context must be entered. */
#ifndef ANYCL_QUERY_INTERPRETER_INTERPRET_H
#define ANYCL_QUERY_INTERPRETER_INTERPRET_H

#include "query/interpreter/groups.h"

/* These compute what anycl_execute_projection and anycl_execute_aggregation do on a device. */
anycl_table *anycl_interpret_projection(const sql_task *task, anycl_error *err);
bool anycl_interpret_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err);

/* A kernel reports only that one of `count` rows from `first` failed. This finds the first such row and records a full
 * error for it. */
void anycl_interpret_failure(const sql_task *task, uint64_t first, uint64_t count, anycl_error *err);

#endif
