/* Tables in host memory. They hold what waits between the batches of a query, and what the interpreter works on. Their
 * columns have no names. */
#ifndef ANYCL_TABLE_HOST_TABLE_H
#define ANYCL_TABLE_HOST_TABLE_H

#include "table/table.h"

typedef struct anycl_host_column {
    anycl_data_type type;
    void *values;                 /* NULL if the column is absent */
    uint8_t *valid;               /* NULL if no row is NULL */
    anycl_dictionary *dictionary; /* of strings */
    anycl_interner strings;       /* numbers them in its place until the column is sealed */
} anycl_host_column;

typedef struct anycl_host_table {
    uint64_t rows;
    size_t count;
    anycl_host_column columns[];
} anycl_host_table;

/* Some rows of a table. */
typedef struct anycl_host_slice {
    const anycl_host_table *table;
    uint64_t first, count;
} anycl_host_slice;

static inline anycl_host_slice anycl_host_whole(const anycl_host_table *table) {
    return (anycl_host_slice){table, 0, table->rows};
}

/* A table whose columns are all absent. */
anycl_host_table *anycl_host_table_new(size_t columns, uint64_t rows, anycl_error *err);
void anycl_host_table_free(anycl_host_table *table);

/* Returns the table, or after an error frees it and returns NULL. */
anycl_host_table *anycl_host_table_unless_failed(anycl_host_table *table, const anycl_error *err);

/* Building a table a value at a time: start each column with room for all the rows, set them in any order, and then
 * seal the table, whose `rows` may have been lowered. Sealing returns as the function above does. */
void anycl_host_column_start(anycl_host_column *column, anycl_data_type type, uint64_t rows, anycl_error *err);
void anycl_host_column_set(anycl_host_column *column, uint64_t row, anycl_datum value, anycl_error *err);
anycl_host_table *anycl_host_table_seal(anycl_host_table *table, anycl_error *err);

anycl_datum anycl_host_column_get(const anycl_host_column *column, uint64_t row);

/* Puts one or more slices of like tables end to end. Its dictionaries have only the strings that it uses. */
anycl_host_table *anycl_host_table_join(const anycl_host_slice *slices, size_t count, anycl_error *err);

/* Fills an absent column with another's rows at the given places. */
void anycl_host_column_pick(anycl_host_column *to, const anycl_host_column *from, const uint32_t *rows, uint64_t count,
                            anycl_error *err);

/* Drops the strings that no row uses from the dictionaries, which may be those of a much longer table. */
void anycl_host_table_trim(anycl_host_table *table, anycl_error *err);

/* Both need the context to be entered. Only the columns for which `wanted` is true are downloaded, or all if it is
 * NULL.
 */
anycl_host_table *anycl_host_table_download(const anycl_table *table, uint64_t first, uint64_t count,
                                            const bool *wanted, anycl_error *err);
anycl_table *anycl_host_table_upload(const anycl_host_table *table, anycl_context *ctx, anycl_error *err);

#endif
