/* Uploading Arrow record batches and streams as tables. These functions enter the context themselves. */
#ifndef ANYCL_TABLE_ARROW_IMPORT_H
#define ANYCL_TABLE_ARROW_IMPORT_H

#include "table/table.h"

/* Chooses the columns to upload. The others become absent columns, which have a name but no values. */
typedef struct anycl_column_filter {
    bool (*wants)(const void *state, const char *name); /* NULL to upload every column */
    const void *state;
} anycl_column_filter;

/* Uploads one record batch, which stays the caller's to release. With `borrows`, a device with unified memory reads
 * fixed-width columns in place, so the batch must outlive the table, its results and its queued work. */
anycl_table *anycl_import_batch(anycl_context *ctx, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                                anycl_column_filter filter, bool borrows, anycl_error *err);

/* Uploads all the remaining batches of a stream as one table. The caller still releases the stream. */
anycl_table *anycl_import_stream(anycl_context *ctx, struct ArrowArrayStream *stream, anycl_column_filter filter,
                                 anycl_error *err);

#endif
