/* A table's internal structure. The caller of these functions must have entered the table's context. */
#ifndef ANYCL_TABLE_TABLE_H
#define ANYCL_TABLE_TABLE_H

#include "base/array.h"
#include "runtime/memory/buffer.h"
#include "table/details.h"
#include "table/dictionary.h"
#include <anycl/table.h>

/* Kernels count rows in 32 bits, which also keeps a sum of 32-bit values within 64. */
#define ANYCL_TABLE_MAX_ROWS UINT32_MAX

typedef struct anycl_device_column {
    anycl_column public;
    anycl_data_type type;         /* a column of TYPE_NULL has only NULLs, and is stored as i32 */
    anycl_dictionary *dictionary; /* of a string column */
    anycl_details *details;       /* NULL for none */
    bool is_meaning;              /* it holds the meanings of the text in the column before, and has no name in SQL */
    char *absent_reason;          /* why a column is absent; it completes "the column x ..." */
} anycl_device_column;

struct anycl_table {
    anycl_owned owned;
    anycl_context *ctx;
    uint64_t rows;
    ANYCL_ARRAY(anycl_device_column *) columns;
};

static inline anycl_device_column *anycl_column_at(const anycl_table *table, size_t position) {
    return table->columns.items[position];
}

/* Appends a column like `model`, from row `first` of its buffers on. The table takes views, references and copies of
 * its own. A model with no values gives an absent column. */
bool anycl_table_append(anycl_table *table, const anycl_device_column *model, uint64_t first, anycl_error *err);

/* Appends a column with no name, and frees the handles of its buffers. `valid` and `dictionary` may be NULL. */
bool anycl_table_take(anycl_table *table, anycl_data_type type, anycl_buffer *values, anycl_buffer *valid,
                      anycl_dictionary *dictionary, anycl_error *err);

/* A table that shares `count` rows of another. */
anycl_table *anycl_table_slice(const anycl_table *table, uint64_t first, uint64_t count, anycl_error *err);

/* Returns the table, or after an error frees it and returns NULL. */
anycl_table *anycl_table_unless_failed(anycl_table *table, const anycl_error *err);

#endif
