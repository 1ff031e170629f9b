/* Tables: named columns in device memory, for queries to read and to produce. They are built from buffers or from the
 * Arrow C data and stream interfaces, and go out as Arrow. Once built, a table may be read by any number of threads. */
#ifndef ANYCL_TABLE_H
#define ANYCL_TABLE_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_table anycl_table;
typedef struct anycl_query anycl_query;

/* Defined by any Arrow library, or by <anycl/arrow.h>. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

/* What a column's values mean. */
typedef enum anycl_column_kind {
    ANYCL_COLUMN_NUMBER,       /* of the buffer's type */
    ANYCL_COLUMN_BOOLEAN,      /* u8: 0 is false */
    ANYCL_COLUMN_DATE,         /* i32: days since 1970-01-01 */
    ANYCL_COLUMN_STRING,       /* i32: codes for anycl_table_string, ordered as their strings' bytes are */
    ANYCL_COLUMN_ABSENT,       /* a name with no values: a query that uses it is refused */
    ANYCL_COLUMN_TIMESTAMP,    /* i64: microseconds since 1970-01-01 00:00:00 */
    ANYCL_COLUMN_TIMESTAMP_NS, /* i64: nanoseconds since then */
    ANYCL_COLUMN_INTERVAL      /* i64: microseconds */
} anycl_column_kind;

/* All of it belongs to the table. To keep a buffer for longer, take a view of it. */
typedef struct anycl_column {
    const char *name;
    anycl_column_kind kind;
    anycl_buffer *values;
    anycl_buffer *valid; /* u8: 0 where the row is NULL. NULL if no row can be. */
} anycl_column;

/* A table with no columns yet. It can have up to 2^32 - 1 rows. */
ANYCL_API anycl_table *anycl_table_new(anycl_context *ctx, uint64_t rows, anycl_error *err);

/* Appends a column that shares the memory of `values` and `valid`, which the caller may then free. Each has one element
 * a row, and `valid` may be NULL. Strings cannot be added this way: they come from Arrow or from a query. */
ANYCL_API anycl_code anycl_table_add(anycl_table *table, const char *name, anycl_column_kind kind, anycl_buffer *values,
                                     anycl_buffer *valid, anycl_error *err);

ANYCL_API void anycl_table_free(anycl_table *table);

ANYCL_API uint64_t anycl_table_rows(const anycl_table *table);

/* NULL past the end. */
ANYCL_API const anycl_column *anycl_table_column(const anycl_table *table, size_t position);

/* The string that a code of a string column stands for, or NULL for no such code. It does not end in a NUL. */
ANYCL_API const char *anycl_table_string(const anycl_table *table, size_t position, int32_t code, size_t *length);

/* Uploads a record batch (a struct array), which stays the caller's to release. Given a query, only the columns that
 * it names are uploaded; given NULL, all. The others, and those of a type that anycl lacks, are ANYCL_COLUMN_ABSENT. */
ANYCL_API anycl_table *anycl_table_from_arrow(anycl_context *ctx, const struct ArrowSchema *schema,
                                              const struct ArrowArray *batch, const anycl_query *query,
                                              anycl_error *err);

/* The same for all that is left of a stream of record batches. The caller still releases the stream. */
ANYCL_API anycl_table *anycl_table_from_arrow_stream(anycl_context *ctx, struct ArrowArrayStream *stream,
                                                     const anycl_query *query, anycl_error *err);

/* Downloads the table as one record batch, with strings dictionary-encoded and absent columns left out. The caller
 * releases both structs, which outlive the table and its context. After an error there is nothing to release. */
ANYCL_API anycl_code anycl_table_to_arrow(const anycl_table *table, struct ArrowSchema *schema,
                                          struct ArrowArray *batch, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
