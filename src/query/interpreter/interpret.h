/* Running a plan on the host, one row at a time. This is the reference against which kernels are checked. The
 * table's context must be entered. */
#ifndef ANYCL_QUERY_INTERPRETER_INTERPRET_H
#define ANYCL_QUERY_INTERPRETER_INTERPRET_H

#include "query/interpreter/groups.h"

/* The same two by the interpreter. */
anycl_table *anycl_interpret_projection(const sql_task *task, anycl_error *err);
bool anycl_interpret_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err);

/* Records the error of the first of `count` rows from `first` that fails, as a kernel found that one does. */
void anycl_interpret_failure(const sql_task *task, uint64_t first, uint64_t count, anycl_error *err);

#endif
