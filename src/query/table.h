/* The inside of a table, and its columns as the host sees them. Unless it says otherwise, each function needs the
 * context to be entered. */
#ifndef ANYCL_QUERY_TABLE_H
#define ANYCL_QUERY_TABLE_H

#include "query/dictionary.h"
#include "query/value.h"
#include "runtime/memory/buffer.h"
#include <anycl/table.h>

/* Kernels count rows in 32 bits, which also keeps a sum of 32-bit values within 64. */
#define SQL_MAX_ROWS UINT32_MAX

typedef struct sql_column {
    anycl_column public;
    sql_type type;                /* SQL_NULL for a column that has no type and only NULLs; it is stored as i32 */
    anycl_dictionary *dictionary; /* of a string column */
    char *absence;                /* of an absent column: completes "the column x ..." */
} sql_column;

struct anycl_table {
    anycl_owned owned;
    anycl_context *ctx;
    uint64_t rows;
    sql_column **columns;
    size_t count;
};

/* Appends a column that takes references of its own to what it is given. */
bool anycl_table_append(anycl_table *table, const char *name, sql_type type, anycl_buffer *values, anycl_buffer *valid,
                        anycl_dictionary *dictionary, anycl_error *err);
bool anycl_table_append_absent(anycl_table *table, const char *name, const char *absence, anycl_error *err);

/* As anycl_table_from_arrow. If it `borrows` and memory is unified, numbers stay where they are: the batch must then
 * outlive the table, its results and its queued work. */
anycl_table *anycl_table_import(anycl_context *ctx, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                                const anycl_query *query, bool borrows, anycl_error *err);

/* Some rows of a column in host memory. Start as {0}. */
typedef struct sql_host_column {
    sql_type type;
    uint64_t count, capacity;
    void *values;
    uint8_t *valid;                     /* NULL if no row is NULL */
    const anycl_dictionary *dictionary; /* of strings that were downloaded */
    anycl_interner strings;             /* of strings that were pushed */
} sql_host_column;

bool anycl_host_column_download(sql_host_column *host, const sql_column *column, uint64_t first, uint64_t count,
                                anycl_error *err);

/* A row of a downloaded column. This and the next two need no context. */
sql_value anycl_host_column_get(const sql_host_column *host, uint64_t row);

/* Appends a row to a column of which only `type` was set. */
bool anycl_host_column_push(sql_host_column *host, sql_value value, anycl_error *err);
void anycl_host_column_free(sql_host_column *host);

/* Appends to the table a column whose rows were pushed, and which can then only be freed. */
bool anycl_host_column_upload(sql_host_column *host, anycl_table *table, const char *name, anycl_error *err);

#endif
