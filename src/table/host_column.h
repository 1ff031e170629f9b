/* Columns in host memory, for code that reads or builds a table one value at a time. */
#ifndef ANYCL_TABLE_HOST_COLUMN_H
#define ANYCL_TABLE_HOST_COLUMN_H

#include "table/table.h"

/* Some rows of a column in host memory. Start as {0}. */
typedef struct anycl_host_column {
    anycl_data_type type;
    uint64_t count, capacity;
    void *values;
    uint8_t *valid;                     /* NULL if no row is NULL */
    const anycl_dictionary *dictionary; /* of strings that were downloaded */
    anycl_interner strings;             /* of strings that were pushed */
} anycl_host_column;

bool anycl_host_column_download(anycl_host_column *host, const anycl_device_column *column, uint64_t first,
                                uint64_t count, anycl_error *err);

/* A row of a downloaded column. This and the next two need no context. */
anycl_datum anycl_host_column_get(const anycl_host_column *host, uint64_t row);

/* Appends a row to a column of which only `type` was set. */
bool anycl_host_column_push(anycl_host_column *host, anycl_datum value, anycl_error *err);
void anycl_host_column_free(anycl_host_column *host);

/* Appends to the table a column whose rows were pushed, and which can then only be freed. */
bool anycl_host_column_upload(anycl_host_column *host, anycl_table *table, const char *name, anycl_error *err);

#endif
