/* One operator's work on one batch, wherever that is best done. The first pass over a query's table is the device's.
 * After that, a table with few rows goes to the interpreter, which is done with it before a kernel could be launched.
 */
#ifndef ANYCL_QUERY_EXEC_OPERATOR_H
#define ANYCL_QUERY_EXEC_OPERATOR_H

#include "query/sql/plan.h"
#include "table/host_table.h"

/* A table on the device or on the host; neither after an error. Each function that takes a batch takes it over. */
typedef struct sql_batch {
    anycl_table *device;
    anycl_host_table *host;
    bool is_borrowed; /* then it is never freed */
} sql_batch;

void anycl_batch_free(sql_batch batch);
uint64_t anycl_batch_rows(sql_batch batch);

/* Returns the batch on the host or on the device of `ctx`. */
sql_batch anycl_batch_move(sql_batch batch, bool to_host, anycl_context *ctx, anycl_error *err);

/* Where operators run. */
typedef struct sql_engine {
    const sql_plan *plan;
    anycl_context *ctx;      /* already entered */
    bool interprets;         /* everything runs on the host */
    anycl_text *explanation; /* if set, it receives the source of the first kernels, and nothing runs */
    anycl_error *err;
} sql_engine;

/* Runs an operator's projection, up to `limit` rows of its result. An aggregate then makes its states of those. */
sql_batch anycl_operator_start(const sql_engine *engine, size_t stage, sql_batch batch, uint64_t first_row,
                               uint64_t limit);

/* Merges an aggregate's states. */
sql_batch anycl_operator_merge(const sql_engine *engine, size_t stage, sql_batch states);

/* The first `limit` rows in the order of an operator's keys. */
sql_batch anycl_operator_sort(const sql_engine *engine, size_t stage, sql_batch batch, uint64_t limit);

#endif
