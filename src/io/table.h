/* Tables in files: a folder of one .npy for each column (folder.c), and text (table_write.c); csv.h reads text. They
 * pass to and from the library as Arrow data (table.c). */
#ifndef ANYCL_IO_TABLE_H
#define ANYCL_IO_TABLE_H

#include "base/array.h"
#include "io/array.h"
#include <anycl/arrow.h>
#include <anycl/query.h>
#include <stdio.h>

/* A column in Arrow's layout. */
typedef struct io_column {
    char *name;
    const char *format;     /* NULL for one that was not read, or has only NULLs */
    const void *buffers[3]; /* they point into `owned` or `stored` */
    void *owned[3];
    io_array stored;
    struct ArrowSchema schema;
    struct ArrowArray array;
} io_column;

/* Start as {0}, and free it even after an error. */
typedef struct io_table {
    io_column *columns;
    size_t count;
    uint64_t rows;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    struct ArrowArrayStream stream;
    bool was_streamed;
} io_table;

/* Reads only the columns that the query names. */
bool io_folder_read(io_table *table, const char *path, const anycl_query *query, anycl_error *err);

/* Release callbacks for Arrow structs that own nothing. One with no callback would count as released already. */
void io_release_borrowed_schema(struct ArrowSchema *schema);
void io_release_borrowed_stream(struct ArrowArrayStream *stream);

/* Fills in the schema and the batch from the columns. */
bool io_table_describe(io_table *table, anycl_error *err);

/* The table as a stream of one batch, which stays the table's. */
struct ArrowArrayStream *io_table_stream(io_table *table);

void io_table_free(io_table *table);

/* Arrow's format string for a number. */
const char *io_arrow_format(anycl_type type);

static inline void io_set_bit(uint8_t *bits, uint64_t index) { bits[index / 8] |= (uint8_t)(1 << index % 8); }
static inline bool io_bit(const void *bits, uint64_t index) {
    return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

typedef struct io_result_column {
    const char *name;
    anycl_column_kind kind;
    anycl_type type; /* of a number */
} io_result_column;

/* Record batches as anycl_table_to_arrow gives them. Start as {0}, and free it even after an error. */
typedef struct io_result {
    struct ArrowSchema schema;
    io_result_column *columns;
    size_t count;
    ANYCL_ARRAY(struct io_result_batch) batches;
    uint64_t rows;
} io_result;

/* Takes over a batch and its schema, whether or not it succeeds. */
bool io_result_append(io_result *result, struct ArrowSchema *schema, struct ArrowArray *batch, anycl_error *err);

/* Leaves it empty. */
void io_result_free(io_result *result);

/* One value of a result. `bytes` is NULL for SQL's NULL; a boolean is one byte. */
typedef struct io_cell {
    const char *bytes;
    size_t length;
} io_cell;

io_cell io_result_cell(const io_result *result, size_t column, uint64_t row);

typedef struct io_csv_style {
    char delimiter;
    bool for_spreadsheets; /* text that a spreadsheet would run as a formula gets a leading apostrophe */
    bool quotes_nulls;     /* the text NA and NULL is quoted, so that it reads back as text */
} io_csv_style;

void io_csv_write(const io_result *result, FILE *stream, io_csv_style style, bool with_header);
void io_aligned_write(const io_result *result, FILE *stream, anycl_error *err);
void io_folder_write(const io_result *result, const char *path, anycl_error *err);

#endif
