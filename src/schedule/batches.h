/* Arrow record batches in host memory, gathered in order and then handed over as a stream. */
#ifndef ANYCL_SCHEDULE_BATCHES_H
#define ANYCL_SCHEDULE_BATCHES_H

#include <anycl/arrow.h>
#include <anycl/base.h>

/* Makes a stream that has no batches and no schema yet. */
bool anycl_batches_start(struct ArrowArrayStream *stream, anycl_error *err);

/* Appends a batch, and takes ownership of both structs even on failure. The first schema becomes the stream's. A batch
 * with no rows is dropped unless it is the only one. */
bool anycl_batches_add(struct ArrowArrayStream *stream, struct ArrowSchema *schema, struct ArrowArray *batch,
                       anycl_error *err);

#endif
