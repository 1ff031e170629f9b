/* Each workload's C loop, shared among threads as a C programmer would share it. */
#include "cli/bench/threaded.h"
#include "base/parallel.h"
#include "base/system.h"
#include "cli/internal.h"
#include <math.h>
#include <string.h>

/* The fewest items that pay for starting a thread, where an item takes a nanosecond and where it takes a hundred. */
enum { LEAST_CHEAP = 1 << 16, LEAST_COSTLY = 1 << 9 };

typedef struct shared {
    bench_job *job;
    uint64_t totals[ANYCL_MAX_PARTS];
} shared;

size_t bench_thread_count(void) { return anycl_min(anycl_core_count(), ANYCL_MAX_PARTS); }

/* Runs `total` on each part, and replaces each part's total with that of the parts before it. Returns the sum. */
static uint64_t scan_totals(shared *work, anycl_loop_body *total) {
    uint64_t sum = 0;
    size_t parts = anycl_parallel_for(work->job->items, LEAST_CHEAP, total, work);
    for (size_t part = 0; part < parts; part++) {
        uint64_t own = work->totals[part];
        work->totals[part] = sum;
        sum += own;
    }
    return sum;
}

static void collatz_part(void *state, size_t part, uint64_t first, uint64_t end) {
    (void)part;
    const bench_job *job = state;
    anycl_reference_collatz(ANYCL_U32, job->inputs[0] + first, job->output + first, end - first);
}

void bench_threaded_collatz(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_parallel_for(job->items, LEAST_COSTLY, collatz_part, job);
}

anycl_mandelbrot_options bench_mandelbrot_options(const bench_job *job) {
    anycl_mandelbrot_options options = ANYCL_MANDELBROT_OPTIONS_INIT;
    options.columns = job->columns;
    options.rows = job->rows;
    return options;
}

/* Rows in the middle cost the most, so the threads take turns. */
static void mandelbrot_part(void *state, size_t part, uint64_t first, uint64_t end) {
    (void)first, (void)end;
    const bench_job *job = state;
    anycl_mandelbrot_options options = bench_mandelbrot_options(job);
    size_t threads = bench_thread_count();
    for (options.first_row = part; options.first_row < job->rows; options.first_row += threads)
        anycl_reference_mandelbrot(&options, job->output + options.first_row * job->columns, 1);
}

void bench_threaded_mandelbrot(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_parallel_for(bench_thread_count(), 1, mandelbrot_part, job);
}

static void sum_part(void *state, size_t part, uint64_t first, uint64_t end) {
    shared *work = state;
    const uint32_t *input = work->job->inputs[0];
    uint64_t sum = 0;
    for (uint64_t i = first; i < end; i++) sum += input[i];
    work->totals[part] = sum;
}

static void scan_part(void *state, size_t part, uint64_t first, uint64_t end) {
    const shared *work = state;
    const uint32_t *input = work->job->inputs[0];
    uint32_t *output = work->job->output, sum = (uint32_t)work->totals[part];
    for (uint64_t i = first; i < end; i++) output[i] = sum += input[i];
}

void bench_threaded_scan(bench_job *job, anycl_error *err) {
    (void)err;
    shared work = {job, {0}};
    scan_totals(&work, sum_part);
    anycl_parallel_for(job->items, LEAST_CHEAP, scan_part, &work);
}

/* The library's interpreter would flatter the device, so this is the loop that a C programmer would write. */
void bench_case_rows(const bench_job *job, uint32_t *output, uint64_t first, uint64_t end) {
    const int32_t *restrict a = (const int32_t *)job->inputs[0], *restrict b = (const int32_t *)job->inputs[1];
    int32_t *restrict result = (int32_t *)output;
    for (uint64_t row = first; row < end; row++) {
        int32_t x = a[row], y = b[row];
        result[row] = x < 100 ? y * 2 : x < 500 ? x + y : x < 900 ? x - y : 0;
    }
}

static void case_part(void *state, size_t part, uint64_t first, uint64_t end) {
    (void)part;
    const bench_job *job = state;
    bench_case_rows(job, job->output, first, end);
}

void bench_threaded_case(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_parallel_for(job->items, LEAST_CHEAP, case_part, job);
}

void bench_threaded_reduce(bench_job *job, anycl_error *err) {
    (void)err;
    uint64_t sum = scan_totals(&(shared){job, {0}}, sum_part);
    memcpy(job->output, &sum, sizeof sum);
}

static void count_flags_part(void *state, size_t part, uint64_t first, uint64_t end) {
    shared *work = state;
    const uint8_t *flags = (const uint8_t *)work->job->inputs[1];
    uint64_t count = 0;
    for (uint64_t i = first; i < end; i++) count += flags[i];
    work->totals[part] = count;
}

/* It stores without a branch, so it must stop at the last kept element, or it would write into the next part. */
static void select_part(void *state, size_t part, uint64_t first, uint64_t end) {
    const shared *work = state;
    const uint8_t *flags = (const uint8_t *)work->job->inputs[1];
    const uint32_t *input = work->job->inputs[0];
    uint32_t *next = work->job->output + work->totals[part];
    while (end > first && !flags[end - 1]) end--;
    for (uint64_t i = first; i < end; next += flags[i++]) *next = input[i];
}

void bench_threaded_select(bench_job *job, anycl_error *err) {
    (void)err;
    shared work = {job, {0}};
    job->result_count = scan_totals(&work, count_flags_part);
    anycl_parallel_for(job->items, LEAST_CHEAP, select_part, &work);
}

typedef struct histograms {
    const bench_job *job;
    uint64_t counts[ANYCL_MAX_PARTS][BENCH_BINS];
} histograms;

/* With the benchmark's edges, a value's bin is its top byte. */
static void histogram_part(void *state, size_t part, uint64_t first, uint64_t end) {
    histograms *work = state;
    const uint32_t *input = work->job->inputs[0];
    for (uint64_t i = first; i < end; i++) work->counts[part][input[i] >> 24]++;
}

void bench_threaded_histogram(bench_job *job, anycl_error *err) {
    (void)err;
    histograms work = {.job = job};
    size_t parts = anycl_parallel_for(job->items, LEAST_CHEAP, histogram_part, &work);
    for (size_t part = 1; part < parts; part++)
        for (size_t bin = 0; bin < BENCH_BINS; bin++) work.counts[0][bin] += work.counts[part][bin];
    memcpy(job->output, work.counts[0], sizeof work.counts[0]);
}

typedef struct sorting {
    const bench_job *job;
    anycl_error errors[ANYCL_MAX_PARTS];
} sorting;

/* A part is a range of values, which holds an even share of random keys. It gathers those keys, and sorts them. */
static void sort_part(void *state, size_t part, uint64_t low, uint64_t high) {
    sorting *work = state;
    const uint32_t *keys = work->job->inputs[0];
    uint64_t items = work->job->items, below = 0, count = 0;
    for (uint64_t i = 0; i < items; i++) below += keys[i] < low;
    uint32_t *own = work->job->output + below;
    for (uint64_t i = 0; i < items; i++)
        if (keys[i] - low < high - low) own[count++] = keys[i];
    anycl_reference_sort(ANYCL_U32, own, NULL, 0, count, false, &work->errors[part]);
}

void bench_threaded_sort(bench_job *job, anycl_error *err) {
    sorting work = {.job = job};
    size_t parts = anycl_parallel_for(UINT64_C(1) << 32, 1, sort_part, &work);
    for (size_t part = 0; part < parts && !err->code; part++) *err = work.errors[part];
}

/* Unlike the reference, this visits each pair twice, so that no two threads write to one node. It leaves out the
 * nudge that parts coincident nodes, which is far below the tolerance. */
static void layout_part(void *state, size_t part, uint64_t first, uint64_t end) {
    (void)part;
    const bench_job *job = state;
    const float *positions = (const float *)job->inputs[0];
    float *moved = (float *)job->output;
    for (uint64_t node = first; node < end; node++) {
        double x = positions[2 * node], y = positions[2 * node + 1];
        double force_x = -BENCH_LAYOUT_GRAVITY * x, force_y = -BENCH_LAYOUT_GRAVITY * y;
        for (uint64_t other = 0; other < job->rows; other++) {
            double dx = x - positions[2 * other], dy = y - positions[2 * other + 1];
            double strength = 1 / (dx * dx + dy * dy + ANYCL_LAYOUT_SOFTENING);
            force_x += dx * strength;
            force_y += dy * strength;
        }
        double scale = fmin(1, BENCH_LAYOUT_TEMPERATURE / hypot(force_x, force_y));
        moved[2 * node] = (float)(x + force_x * scale);
        moved[2 * node + 1] = (float)(y + force_y * scale);
    }
}

void bench_threaded_layout(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_parallel_for(job->rows, LEAST_CHEAP / job->rows, layout_part, job);
}
