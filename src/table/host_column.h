/* Columns in host memory, for code that reads or builds a table one value at a time. */
#ifndef ANYCL_TABLE_HOST_COLUMN_H
#define ANYCL_TABLE_HOST_COLUMN_H

#include "table/table.h"

/* Some rows of a column, either downloaded from a table or built by pushing values. Start as {0}. */
typedef struct anycl_host_column {
    anycl_data_type type;
    uint64_t count;
    void *values;
    uint8_t *valid;                         /* NULL if no row is NULL */
    const anycl_dictionary *dictionary;     /* decodes the strings of a downloaded column */
    anycl_interner strings;                 /* numbers the strings of a column that is being built */
    size_t values_capacity, valid_capacity; /* in rows, of a column that is being built */
} anycl_host_column;

/* Downloads `count` rows from row `first`. The context must be entered. Free `host` even after an error. */
bool anycl_host_column_download(anycl_host_column *host, const anycl_device_column *column, uint64_t first,
                                uint64_t count, anycl_error *err);

/* Returns one row of a downloaded column. */
anycl_datum anycl_host_column_get(const anycl_host_column *host, uint64_t row);

/* Appends a row to a column that started with only its `type` set. */
bool anycl_host_column_push(anycl_host_column *host, anycl_datum value, anycl_error *err);
void anycl_host_column_free(anycl_host_column *host);

/* Uploads a column that was built by pushing, and appends it to the table, whose context must be entered. Afterwards
 * the host column can only be freed. */
bool anycl_host_column_upload(anycl_host_column *host, anycl_table *table, const char *name, anycl_error *err);

#endif
