/* Kernels run through plain OpenCL calls on anycl's own queue and buffers: the baselines, and the device's limits. */
#ifndef ANYCL_BENCH_PLAIN_H
#define ANYCL_BENCH_PLAIN_H

#include "harness/harness.h"
#include <anycl/opencl.h>

typedef struct bench_kernel {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t global[2], local[2]; /* a local size of 0 leaves it to the driver */
} bench_kernel;

/* Builds the source's one kernel, whose first two parameters get `input` and `output`. */
bench_kernel bench_kernel_new(anycl_context *ctx, const char *source, anycl_buffer *input, anycl_buffer *output,
                              size_t columns, size_t rows);
void bench_kernel_free(bench_kernel *plain);

/* A bench_entrant's `run`. */
void bench_kernel_run(void *plain);

/* Tries a few local sizes and the driver's own choice, and keeps the fastest. */
void bench_kernel_tune(bench_kernel *plain);

/* The fastest of several ways to copy `input` to `output`, or only to read it. Its bytes must be a multiple of 64 KiB.
 */
bench_kernel bench_bandwidth_kernel(anycl_context *ctx, anycl_buffer *input, anycl_buffer *output, bool copies);

#endif
