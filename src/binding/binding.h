/* What the Python package needs beyond the public API: files, pictures, and results that several owners can share. It
 * is built into the package's own library and changes with it, so none of this is promised to other programs. */
#ifndef ANYCL_BINDING_BINDING_H
#define ANYCL_BINDING_BINDING_H

#include "io/chart.h"
#include "io/csv.h"
#include <anycl/anycl.h>
#include <anycl/arrow.h>

/* ---- device.c ---- */

/* The scheduler takes data from the host, and the context holds arrays and tables. Both last as long as the process. */
typedef struct anycl_binding_device {
    anycl_scheduler *scheduler;
    anycl_context *ctx; /* NULL until anycl_binding_context is called */
} anycl_binding_device;

ANYCL_API anycl_binding_device *anycl_binding_open(const char *selector, const char *traits, anycl_progress progress,
                                                   anycl_error *err);

/* One thread at a time may call these two. */
ANYCL_API anycl_context *anycl_binding_context(anycl_binding_device *device, anycl_error *err);
ANYCL_API anycl_code anycl_binding_set_profiling(anycl_binding_device *device, bool profile, anycl_error *err);

/* Releases what the public API says to release with free(). */
ANYCL_API void anycl_binding_free(void *memory);

/* ---- result.c ---- */

/* Record batches in host memory, whose text is plain and not dictionary-encoded. There is at least one. */
typedef struct anycl_result anycl_result;

ANYCL_API anycl_result *anycl_result_download(const anycl_table *table, anycl_error *err);

/* From a stream that came from another result, and so has no offsets. It needs no device. */
ANYCL_API anycl_result *anycl_result_collect(struct ArrowArrayStream *stream, anycl_error *err);

ANYCL_API void anycl_result_free(anycl_result *result);

/* Both stay the result's. The second is NULL past the end. */
ANYCL_API const struct ArrowSchema *anycl_result_schema(const anycl_result *result);
ANYCL_API const struct ArrowArray *anycl_result_batch(const anycl_result *result, size_t position);

/* A stream that shares the result's memory and may outlive it, for a capsule of the Arrow PyCapsule interface. */
ANYCL_API struct ArrowArrayStream *anycl_result_stream(anycl_result *result, anycl_error *err);

/* The destructor of such a capsule. It needs Python's PyCapsule_GetPointer, which is passed in so that this library
 * suits every version of Python. */
ANYCL_API void anycl_capsule_destroy(void *capsule);
ANYCL_API void anycl_capsule_prepare(void *(*get_pointer)(void *capsule, const char *name));

/* For query.c: a result with no batch yet, and the anycl_batch_taker that adds one. */
anycl_result *anycl_result_new(anycl_error *err);
void anycl_result_take(struct ArrowSchema *schema, struct ArrowArray *batch, void *result, anycl_error *err);
anycl_result *anycl_result_unless_failed(anycl_result *result, const anycl_error *err);

/* ---- query.c ---- */

/* With `gives_states`, the stream is one part of a table, as schedule/query.h describes. */
ANYCL_API anycl_result *anycl_binding_query(anycl_scheduler *scheduler, const anycl_query *query,
                                            struct ArrowArrayStream *input, bool gives_states, anycl_error *err);
ANYCL_API anycl_result *anycl_binding_merge(anycl_context *ctx, const anycl_query *query,
                                            struct ArrowArrayStream *samples, struct ArrowArrayStream *states,
                                            bool finishes, anycl_error *err);

/* `path` is a CSV file or a folder of .npy columns. The second uploads the columns that the query names. */
ANYCL_API anycl_result *anycl_binding_query_file(anycl_scheduler *scheduler, const anycl_query *query, const char *path,
                                                 const io_csv_options *options, anycl_error *err);

/* `all_used` is as for io_csv_start. */
ANYCL_API anycl_table *anycl_binding_upload_file(anycl_context *ctx, const anycl_query *query, bool all_used,
                                                 const char *path, const io_csv_options *options, anycl_error *err);

/* ---- picture.c ---- */

/* io_chart_to_memory, which the library does not export. */
ANYCL_API char *anycl_binding_picture(const anycl_chart *chart, io_chart_format format, const io_chart_style *style,
                                      size_t *size, anycl_error *err);

#endif
