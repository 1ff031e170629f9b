/* Arrow record batches in host memory, gathered in order and then handed over as a stream. */
#ifndef ANYCL_SCHEDULE_BATCHES_H
#define ANYCL_SCHEDULE_BATCHES_H

#include <anycl/arrow.h>
#include <anycl/base.h>

/* Makes a stream that has no batches and no schema yet. */
bool anycl_batches_start(struct ArrowArrayStream *stream, anycl_error *err);

/* An anycl_batch_taker that appends to such a stream. The first schema becomes the stream's. */
void anycl_batches_take(struct ArrowSchema *schema, struct ArrowArray *batch, void *stream, anycl_error *err);

#endif
