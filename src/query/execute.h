/* Running a plan on one table, which may be a chunk of a longer one. The table's context must be entered.
 *
 * Chunks of a query that is not grouped each give a table, to be joined end to end. Chunks of a grouped query add to an
 * sql_groups, of which there may be one for each device; merge those, and finish the whole once. */
#ifndef ANYCL_QUERY_EXECUTE_H
#define ANYCL_QUERY_EXECUTE_H

#include "query/groups.h"

typedef struct sql_job {
    const sql_plan *plan;
    const anycl_table *table;
    uint64_t first_row;      /* of the chunk in the whole, by which errors number rows */
    uint64_t limit;          /* if not grouped: what is left of the plan's limit for this chunk */
    anycl_text *explanation; /* if set, it receives the generated source and nothing runs */
} sql_job;

/* On the device. An explanation gives no table. */
anycl_table *anycl_job_project(const sql_job *job, anycl_error *err);
bool anycl_job_accumulate(const sql_job *job, sql_groups *groups, anycl_error *err);

/* The same two by the interpreter. */
anycl_table *anycl_job_interpret(const sql_job *job, anycl_error *err);
bool anycl_job_interpret_groups(const sql_job *job, sql_groups *groups, anycl_error *err);

/* Records the error of the first of `count` rows from `first` that fails, as a kernel found that one does. */
void anycl_job_report(const sql_job *job, uint64_t first, uint64_t count, anycl_error *err);

#endif
