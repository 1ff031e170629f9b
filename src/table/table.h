/* The inside of a table, and its columns as the host sees them. Unless it says otherwise, each function needs the
 * context to be entered. */
#ifndef ANYCL_TABLE_TABLE_H
#define ANYCL_TABLE_TABLE_H

#include "runtime/memory/buffer.h"
#include "table/datum.h"
#include "table/dictionary.h"
#include <anycl/table.h>

/* Kernels count rows in 32 bits, which also keeps a sum of 32-bit values within 64. */
#define ANYCL_TABLE_MAX_ROWS UINT32_MAX

typedef struct anycl_device_column {
    anycl_column public;
    anycl_data_type type;         /* TYPE_NULL for a column that has no type and only NULLs; it is stored as i32 */
    anycl_dictionary *dictionary; /* of a string column */
    char *absent_reason;          /* of an absent column: completes "the column x ..." */
} anycl_device_column;

struct anycl_table {
    anycl_owned owned;
    anycl_context *ctx;
    uint64_t rows;
    anycl_device_column **columns;
    size_t count;
};

/* Appends a column that takes references of its own to what it is given. */
bool anycl_table_append(anycl_table *table, const char *name, anycl_data_type type, anycl_buffer *values,
                        anycl_buffer *valid, anycl_dictionary *dictionary, anycl_error *err);
bool anycl_table_append_absent(anycl_table *table, const char *name, const char *absent_reason, anycl_error *err);

#endif
