/* A table's internal structure. The caller of these functions must have entered the table's context. */
#ifndef ANYCL_TABLE_TABLE_H
#define ANYCL_TABLE_TABLE_H

#include "base/array.h"
#include "runtime/memory/buffer.h"
#include "table/datum.h"
#include "table/dictionary.h"
#include <anycl/table.h>

/* Kernels count rows in 32 bits, which also keeps a sum of 32-bit values within 64. */
#define ANYCL_TABLE_MAX_ROWS UINT32_MAX

typedef struct anycl_device_column {
    anycl_column public;
    anycl_data_type type;         /* a column of TYPE_NULL has only NULLs, and is stored as i32 */
    anycl_dictionary *dictionary; /* of a string column */
    char *absent_reason;          /* why a column is absent; it completes "the column x ..." */
} anycl_device_column;

struct anycl_table {
    anycl_owned owned;
    anycl_context *ctx;
    uint64_t rows;
    ANYCL_ARRAY(anycl_device_column *) columns;
};

/* Appends a column. The table takes its own views of the first `rows` elements of the buffers, and its own reference to
 * the dictionary. */
bool anycl_table_append(anycl_table *table, const char *name, anycl_data_type type, anycl_buffer *values,
                        anycl_buffer *valid, anycl_dictionary *dictionary, anycl_error *err);

/* Appends a column that has a name but no values. */
bool anycl_table_append_absent(anycl_table *table, const char *name, const char *absent_reason, anycl_error *err);

#endif
