/* Running an operation again and again, with each of its OpenCL calls, queued commands and host allocations failing in
 * turn. Every run must end in an error or the right result, and leave nothing behind. After a fault that passes, the
 * operation must work on the same context or scheduler. */
#ifndef ANYCL_TESTS_FAULTS_SWEEP_H
#define ANYCL_TESTS_FAULTS_SWEEP_H

#include "support/support.h"

/* The GPUs have the same limits, so that pocl compiles each kernel once for all three. */
#define DISCRETE "discrete,max_group=64,local_mem=32K"
#define INTEGRATED "integrated,max_group=64"
#define LATE_REPORTING DISCRETE ",platform=NVIDIA CUDA,late=1"
#define LOOKING_BACK "cpu,platform=Portable Computing Language"

/* Enough for several tiles. */
enum { NUMBER_COUNT = 3000 };

typedef struct fixture {
    anycl_options options; /* what the context or the scheduler was opened with */
    anycl_context *ctx;
    anycl_scheduler *scheduler;
    uint32_t numbers[NUMBER_COUNT]; /* below 1000, and new in each run, so that stale memory cannot pass for a result */
    anycl_error *err;
} fixture;

typedef struct sweep_plan {
    void (*operation)(fixture *run);
    const char *pose;      /* NULL for DISCRETE */
    const char *scheduler; /* a selector, for a scheduler in place of the context */
    bool profile;
    enum { CACHE_NONE, CACHE_COLD, CACHE_WARM } cache;
    uint64_t step; /* for long operations: the first few faults, then one in every `step` */
} sweep_plan;

void sweep(const sweep_plan *plan);
#define SWEEP(...) sweep(&(sweep_plan){.operation = __VA_ARGS__})

/* Unless the run has an error, requires that these bytes are equal. */
void expect_bytes(const fixture *run, const void *got, const void *expected, size_t bytes);

/* Reads the first `count` elements of a buffer, compares them as above, and frees it. */
void expect_buffer(const fixture *run, anycl_buffer *buffer, const void *expected, uint64_t count);

anycl_buffer *upload_numbers(const fixture *run);

#endif
