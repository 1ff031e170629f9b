/* One workload at one size, with its arrays on the host and on a device. */
#ifndef ANYCL_BENCH_JOB_H
#define ANYCL_BENCH_JOB_H

#include <anycl/anycl.h>
#include <anycl/query.h>

enum { BENCH_MAX_INPUTS = 2 };

typedef struct bench_job {
    const struct bench_workload *workload;
    uint64_t items; /* the size, or just under it where the work is a rectangle */
    uint64_t input_count, output_count;
    uint32_t columns, rows;

    uint32_t *inputs[BENCH_MAX_INPUTS];
    uint32_t *output, *expected;
    uint64_t result_count, expected_count; /* elements in those two */
    bool has_expected;

    anycl_context *ctx;
    anycl_buffer *input_buffers[BENCH_MAX_INPUTS];
    anycl_buffer *output_buffer; /* NULL where the workload makes its own */
    anycl_buffer *count_buffer;  /* how much of the result counts, where only the device knows */
    anycl_buffer *result;        /* borrowed; set by `compute` */
    anycl_query *query;
    anycl_table *table;
} bench_job;

#endif
