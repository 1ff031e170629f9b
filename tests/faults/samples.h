/* Work that is swept both on a context and through a scheduler. */
#ifndef ANYCL_TESTS_FAULTS_SAMPLES_H
#define ANYCL_TESTS_FAULTS_SAMPLES_H

#include "faults/sweep.h"
#include <anycl/arrow.h>

/* Few rows keep the queries quick. */
enum { SAMPLE_ROWS = 1500, SAMPLE_BINS = 10, SAMPLE_COLUMNS = 100 };

/* NUMBER_COUNT pixels, placed by the run's numbers. */
anycl_mandelbrot_options sample_picture(const fixture *run);

/* A record batch that lasts until the next call: `n`, the run's numbers, with every eighth row NULL, and `s`, which
 * is 'a' in the even rows and 'b' in the odd ones. */
void sample_batch(const fixture *run, struct ArrowSchema *schema, struct ArrowArray *batch);

/* A query of that batch whose first column is of i64, and those values. $1 is 500. */
typedef struct sample_query {
    const char *sql;
    size_t (*answer)(const fixture *run, int64_t values[SAMPLE_ROWS]);
} sample_query;

extern const sample_query sample_filter, sample_groups;

anycl_query *sample_prepare(const fixture *run, const sample_query *sample);

/* Unless the run has an error, requires that the stream is the answer. Releases it. */
void expect_stream(const fixture *run, const sample_query *sample, struct ArrowArrayStream *stream);

/* A stream of one batch, which it takes over. It lasts until the next call. */
struct ArrowArrayStream sample_stream(struct ArrowSchema schema, struct ArrowArray batch);

#endif
