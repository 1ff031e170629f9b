/* Arrow record batches in host memory, gathered in order and then handed over as a stream. */
#ifndef ANYCL_SCHEDULE_BATCHES_H
#define ANYCL_SCHEDULE_BATCHES_H

#include <anycl/arrow.h>
#include <anycl/base.h>

/* A stream with no batches and no schema yet. */
bool anycl_batches_start(struct ArrowArrayStream *stream, anycl_error *err);

/* Takes over both structs, even on failure. The first schema becomes the stream's. A batch with no rows is kept only
 * while it is the only one. */
bool anycl_batches_add(struct ArrowArrayStream *stream, struct ArrowSchema *schema, struct ArrowArray *batch,
                       anycl_error *err);

#endif
