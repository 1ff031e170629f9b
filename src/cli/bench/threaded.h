/* The workloads as plain C on all of the host's cores. Each fills in the job's `output`, as a device would. */
#ifndef ANYCL_BENCH_THREADED_H
#define ANYCL_BENCH_THREADED_H

#include "cli/bench/job.h"

typedef void bench_threaded(bench_job *job, anycl_error *err);

bench_threaded bench_threaded_collatz, bench_threaded_mandelbrot, bench_threaded_scan, bench_threaded_case,
    bench_threaded_reduce, bench_threaded_select, bench_threaded_histogram, bench_threaded_sort, bench_threaded_layout;

/* How many threads they use on a large job. */
size_t bench_thread_count(void);

/* What they have in common with the catalog's loops and calls. */
enum { BENCH_BINS = 256 };
#define BENCH_LAYOUT_TEMPERATURE 1.0
#define BENCH_LAYOUT_GRAVITY 0.02

anycl_mandelbrot_options bench_mandelbrot_options(const bench_job *job);

/* CASE WHEN, on the rows from `first` up to `end`. */
void bench_case_rows(const bench_job *job, uint32_t *output, uint64_t first, uint64_t end);

#endif
