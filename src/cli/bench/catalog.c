/* For each workload: its data, the library call, the C loop, and how to check a size too large for that loop. */
#include "cli/bench/catalog.h"
#include "base/error.h"
#include "cli/bench/threaded.h"
#include "cli/internal.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double one_each(const bench_job *job) { return (double)job->items; }

/* Where the work depends on the data, it is counted on a sample of this many items. */
enum { SAMPLE_SIDE = 64, SAMPLE = SAMPLE_SIDE * SAMPLE_SIDE };

/* ---- collatz ---- */

/* Random numbers below 2^26: few overflow, and few are in the kernel's table of known steps. They repeat with a prime
 * period, so one period checks any size. */
enum { COLLATZ_PERIOD = 65521 };

static uint32_t collatz_number(const void *unused, uint64_t index) {
    return bench_random_word(unused, index % COLLATZ_PERIOD) >> 6;
}

static void collatz_compute(bench_job *job, anycl_error *err) {
    anycl_collatz(job->input_buffers[0], job->output_buffer, err);
}

static void collatz_loop(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_reference_collatz(ANYCL_U32, job->inputs[0], job->expected, job->items);
}

static uint32_t periodic_word(const void *words, uint64_t index) {
    return bench_array_word(words, index % COLLATZ_PERIOD);
}

static void collatz_check(bench_job *job, anycl_error *err) {
    anycl_reference_collatz(ANYCL_U32, job->inputs[0], job->expected, anycl_min(job->items, COLLATZ_PERIOD));
    bench_expect_rule(job->output, job->items, 1, periodic_word, job->expected, err);
}

/* Turns of the kernel's loop: one for each odd value, until the trajectory falls below `known_below`. */
static double collatz_turns(uint32_t value, uint64_t known_below) {
    uint32_t turns = 0;
    for (; value; value = 3 * value + 1, turns++) {
        while (value % 2 == 0) value /= 2;
        if (value < known_below || value >= UINT32_MAX / 3) break;
    }
    return turns;
}

/* A turn is a multiply-add, a count of zeros, a shift, two sums and a test. Filling the table counts too. */
static double collatz_operations(const bench_job *job) {
    uint64_t table_size = anycl_collatz_table_size(job->items), known_below = anycl_max(2 * table_size, 2);
    double turns = 0;
    for (uint64_t i = 0; i < SAMPLE; i++) {
        turns += (double)job->items * collatz_turns(job->inputs[0][i % job->items], known_below);
        turns += (double)table_size * collatz_turns((uint32_t)(2 * (i * table_size / SAMPLE) + 1), 2);
    }
    return 7 * turns / SAMPLE;
}

/* ---- mandelbrot: the default view, as a square ---- */

enum { CHECKED_PIXELS = 1 << 17 };

static void mandelbrot_shape(bench_job *job) {
    job->columns = (uint32_t)sqrt((double)job->items);
    job->rows = (uint32_t)(job->items / job->columns);
    job->items = job->output_count = (uint64_t)job->columns * job->rows;
}

static void mandelbrot_compute(bench_job *job, anycl_error *err) {
    anycl_mandelbrot_options options = bench_mandelbrot_options(job);
    anycl_mandelbrot(job->output_buffer, &options, err);
}

static void mandelbrot_loop(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_mandelbrot_options options = bench_mandelbrot_options(job);
    anycl_reference_mandelbrot(&options, job->expected, job->rows);
}

/* Rows from the first to the last, evenly spread. */
static void mandelbrot_check(bench_job *job, anycl_error *err) {
    anycl_mandelbrot_options options = bench_mandelbrot_options(job);
    uint64_t gaps = anycl_min(anycl_max(CHECKED_PIXELS / job->columns, 8), job->rows);
    for (uint64_t i = 0; i <= gaps; i++) {
        options.first_row = (job->rows - 1) * i / gaps;
        anycl_reference_mandelbrot(&options, job->expected, 1);
        bench_expect_words(job->output + options.first_row * job->columns, job->expected, job->columns, err);
    }
}

/* Like the kernel, this stops once the orbit comes back to where it was at the last power of two. */
static double orbit_length(float c_real, float c_imaginary, uint32_t limit) {
    float x = 0, y = 0, seen_x = 0, seen_y = 0;
    uint32_t count = 0;
    while (count < limit && x * x + y * y <= 4) {
        float product = x * y;
        x = x * x - y * y + c_real;
        y = 2 * product + c_imaginary;
        count++;
        if (x == seen_x && y == seen_y) break;
        if (count & (count - 1)) continue;
        seen_x = x;
        seen_y = y;
    }
    return count;
}

/* Four products and three sums for each iteration. */
static double mandelbrot_operations(const bench_job *job) {
    anycl_mandelbrot_options view = bench_mandelbrot_options(job);
    double iterations = 0, step = view.width / SAMPLE_SIDE, corner = (step - view.width) / 2;
    for (int row = 0; row < SAMPLE_SIDE; row++)
        for (int column = 0; column < SAMPLE_SIDE; column++)
            iterations += orbit_length((float)(view.center_real + corner + column * step),
                                       (float)(view.center_imaginary + corner + row * step), view.iterations);
    return 7 * iterations / SAMPLE * (double)job->items;
}

/* ---- scan ---- */

static void scan_compute(bench_job *job, anycl_error *err) {
    anycl_scan(job->input_buffers[0], job->output_buffer, NULL, err);
}

static void scan_loop(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_reference_scan(ANYCL_U32, ANYCL_SUM, false, job->inputs[0], NULL, NULL, job->expected, job->items);
}

/* ---- CASE WHEN ---- */

static const char case_sql[] =
    "SELECT CASE WHEN a < 100 THEN b * 2 WHEN a < 500 THEN a + b WHEN a < 900 THEN a - b ELSE 0 END FROM t";

static uint32_t column_a(const void *unused, uint64_t index) { return bench_random_word(unused, index) % 1000; }
static uint32_t column_b(const void *unused, uint64_t index) { return bench_random_word(unused, ~index) >> 12; }

static void case_compute(bench_job *job, anycl_error *err) {
    anycl_table_free(job->table);
    if (!job->query) job->query = anycl_query_new(case_sql, err);
    anycl_table *source = anycl_table_new(job->ctx, job->items, err);
    anycl_table_add(source, "a", ANYCL_COLUMN_NUMBER, job->input_buffers[0], NULL, err);
    anycl_table_add(source, "b", ANYCL_COLUMN_NUMBER, job->input_buffers[1], NULL, err);
    job->table = anycl_query_run(job->query, source, err);
    job->result = job->table ? anycl_table_column(job->table, 0)->values : NULL;
    anycl_table_free(source);
}

static void case_loop(bench_job *job, anycl_error *err) {
    (void)err;
    bench_case_rows(job, job->expected, 0, job->items);
}

static double case_operations(const bench_job *job) { return 4 * (double)job->items; }

/* ---- reduce ---- */

static void reduce_shape(bench_job *job) { job->output_count = 1; }

static void reduce_compute(bench_job *job, anycl_error *err) {
    anycl_reduce(job->input_buffers[0], job->output_buffer, NULL, err);
}

static void reduce_loop(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_reference_reduce(ANYCL_U32, ANYCL_SUM, job->inputs[0], job->items, job->expected);
}

/* ---- select, of a random half ---- */

static uint32_t four_flags(const void *unused, uint64_t index) {
    return bench_random_word(unused, ~index) & 0x01010101;
}

static void select_compute(bench_job *job, anycl_error *err) {
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.flags = job->input_buffers[1];
    anycl_select(job->input_buffers[0], job->output_buffer, job->count_buffer, &options, err);
}

static void select_loop(bench_job *job, anycl_error *err) {
    (void)err;
    job->expected_count = anycl_reference_select(sizeof(uint32_t), job->inputs[0], (const uint8_t *)job->inputs[1],
                                                 false, job->expected, job->items);
}

static void select_check(bench_job *job, anycl_error *err) {
    select_loop(job, err);
    job->has_expected = true;
    bench_expect_value("the number of results", job->result_count, job->expected_count, err);
    bench_expect_words(job->output, job->expected, job->expected_count, err);
}

/* ---- histogram ---- */

static void histogram_shape(bench_job *job) { job->output_count = BENCH_BINS; }

static void histogram_compute(bench_job *job, anycl_error *err) {
    anycl_histogram(job->input_buffers[0], job->output_buffer, 0, 0x1p32, err);
}

static void histogram_loop(bench_job *job, anycl_error *err) {
    (void)err;
    anycl_reference_histogram(ANYCL_U32, job->inputs[0], job->items, 0, 0x1p32, (void *)job->expected, BENCH_BINS);
}

/* With these edges, a value's bin is its top byte. */
static void histogram_check(bench_job *job, anycl_error *err) {
    uint64_t counts[BENCH_BINS] = {0};
    for (uint64_t i = 0; i < job->items; i++) counts[job->inputs[0][i] >> 24]++;
    memcpy(job->expected, counts, sizeof counts);
    job->has_expected = true;
    bench_expect_words(job->output, job->expected, 2 * BENCH_BINS, err);
}

static double histogram_operations(const bench_job *job) { return 2 * (double)job->items; }

/* ---- sort ---- */

static void sort_compute(bench_job *job, anycl_error *err) {
    anycl_sort(job->input_buffers[0], job->output_buffer, NULL, err);
}

static void sort_loop(bench_job *job, anycl_error *err) {
    memcpy(job->expected, job->inputs[0], job->items * sizeof(uint32_t));
    anycl_reference_sort(ANYCL_U32, job->expected, NULL, 0, job->items, false, err);
}

static uint32_t descends(const void *keys, uint64_t index) {
    return bench_array_word(keys, index) > bench_array_word(keys, index + 1);
}

static uint32_t key_hash(const void *keys, uint64_t index) {
    return bench_random_word(NULL, bench_array_word(keys, index));
}

/* In order, and the same keys. */
static void sort_check(bench_job *job, anycl_error *err) {
    bench_expect_value("the number of keys out of order", bench_sum(job->items - 1, descends, job->output), 0, err);
    bench_expect_value("the sum of the keys' hashes", bench_sum(job->items, key_hash, job->output),
                       bench_sum(job->items, key_hash, job->inputs[0]), err);
}

/* Extracting, counting and placing each of four bytes. */
static double sort_operations(const bench_job *job) { return 12 * (double)job->items; }

/* ---- layout: one round on a graph with no edges, since the repulsion of all pairs is nearly all of its cost ---- */

/* Each node moves by up to the temperature, and must land within the tolerance of where doubles put it. */
static const double layout_tolerance = 0.02;

static uint32_t coordinate(const void *unused, uint64_t index) {
    float value = (float)(bench_random_word(unused, index) >> 8) * 0x1p-17f - 64;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void layout_shape(bench_job *job) {
    job->rows = (uint32_t)sqrt((double)job->items);
    job->items = (uint64_t)job->rows * job->rows;
    job->input_count = job->output_count = 2 * (uint64_t)job->rows;
}

static void layout_compute(bench_job *job, anycl_error *err) {
    anycl_layout_options options = {sizeof options, 1, BENCH_LAYOUT_TEMPERATURE, BENCH_LAYOUT_GRAVITY, .resume = true};
    anycl_copy(job->input_buffers[0], job->output_buffer, err);
    anycl_layout(NULL, 0, job->output_buffer, &options, err);
}

static void layout_loop(bench_job *job, anycl_error *err) {
    anycl_graph graph = {0};
    double *positions = anycl_allocate(2 * job->input_count, sizeof *positions, err);
    if (positions && anycl_graph_build(&graph, job->rows, NULL, 0, err)) {
        for (uint64_t i = 0; i < job->input_count; i++) positions[i] = ((const float *)job->inputs[0])[i];
        anycl_layout_reference_step(&graph, BENCH_LAYOUT_GRAVITY, BENCH_LAYOUT_TEMPERATURE, positions,
                                    positions + job->input_count);
        for (uint64_t i = 0; i < job->input_count; i++) ((float *)job->expected)[i] = (float)positions[i];
    }
    anycl_graph_free(&graph);
    free(positions);
}

static void layout_check(bench_job *job, anycl_error *err) {
    const float *found = (const float *)job->output, *expected = (const float *)job->expected;
    for (uint64_t i = 0; i < job->output_count; i++)
        if (!(fabsf(found[i] - expected[i]) <= layout_tolerance))
            anycl_fail(err, ANYCL_ERROR_DEVICE, "wrong result: coordinate %" PRIu64 " is %g, and should be %g", i,
                       found[i], expected[i]);
}

/* Two differences, a squared distance, its reciprocal and two multiply-adds for each pair. */
static double layout_operations(const bench_job *job) { return 11 * (double)job->items; }

const bench_workload bench_workloads[] = {{"collatz",
                                           "numbers",
                                           {{ANYCL_U32, collatz_number}},
                                           ANYCL_U32,
                                           .discrete = {28, 22},
                                           .elsewhere = {24, 20},
                                           .largest_loop = 22,
                                           .compute = collatz_compute,
                                           .loop = collatz_loop,
                                           .threaded = bench_threaded_collatz,
                                           .check_alone = collatz_check,
                                           .operations = collatz_operations},
                                          {"mandelbrot",
                                           "pixels",
                                           {{0}},
                                           ANYCL_U32,
                                           .floating = true,
                                           .discrete = {28, 20},
                                           .elsewhere = {22, 20},
                                           .largest_loop = 20,
                                           .shape = mandelbrot_shape,
                                           .compute = mandelbrot_compute,
                                           .loop = mandelbrot_loop,
                                           .threaded = bench_threaded_mandelbrot,
                                           .check_alone = mandelbrot_check,
                                           .operations = mandelbrot_operations},
                                          {"scan",
                                           "elements",
                                           {{ANYCL_U32, bench_random_word}},
                                           ANYCL_U32,
                                           .discrete = {28, 26},
                                           .elsewhere = {26, 25},
                                           .compute = scan_compute,
                                           .loop = scan_loop,
                                           .threaded = bench_threaded_scan,
                                           .operations = one_each},
                                          {"case",
                                           "rows",
                                           {{ANYCL_I32, column_a}, {ANYCL_I32, column_b}},
                                           ANYCL_I32,
                                           .makes_output = true,
                                           .discrete = {28, 26},
                                           .elsewhere = {26, 25},
                                           .compute = case_compute,
                                           .loop = case_loop,
                                           .threaded = bench_threaded_case,
                                           .operations = case_operations},
                                          {"reduce",
                                           "elements",
                                           {{ANYCL_U32, bench_random_word}},
                                           ANYCL_U64,
                                           .discrete = {28, 0},
                                           .elsewhere = {26, 0},
                                           .shape = reduce_shape,
                                           .compute = reduce_compute,
                                           .loop = reduce_loop,
                                           .threaded = bench_threaded_reduce,
                                           .operations = one_each},
                                          {"select",
                                           "elements",
                                           {{ANYCL_U32, bench_random_word}, {ANYCL_U8, four_flags}},
                                           ANYCL_U32,
                                           .counts_output = true,
                                           .discrete = {28, 0},
                                           .elsewhere = {26, 0},
                                           .largest_loop = 26,
                                           .compute = select_compute,
                                           .loop = select_loop,
                                           .threaded = bench_threaded_select,
                                           .check_alone = select_check,
                                           .operations = one_each},
                                          {"histogram",
                                           "elements",
                                           {{ANYCL_U32, bench_random_word}},
                                           ANYCL_U64,
                                           .discrete = {28, 0},
                                           .elsewhere = {26, 0},
                                           .largest_loop = 26,
                                           .shape = histogram_shape,
                                           .compute = histogram_compute,
                                           .loop = histogram_loop,
                                           .threaded = bench_threaded_histogram,
                                           .check_alone = histogram_check,
                                           .operations = histogram_operations},
                                          {"sort",
                                           "keys",
                                           {{ANYCL_U32, bench_random_word}},
                                           ANYCL_U32,
                                           .discrete = {28, 0},
                                           .elsewhere = {24, 0},
                                           .largest_loop = 22,
                                           .compute = sort_compute,
                                           .loop = sort_loop,
                                           .threaded = bench_threaded_sort,
                                           .check_alone = sort_check,
                                           .operations = sort_operations},
                                          {"layout",
                                           "pairs of nodes",
                                           {{ANYCL_F32, coordinate}},
                                           ANYCL_F32,
                                           .floating = true,
                                           .discrete = {30, 0},
                                           .elsewhere = {28, 0},
                                           .largest_run = 32,
                                           .shape = layout_shape,
                                           .compute = layout_compute,
                                           .loop = layout_loop,
                                           .threaded = bench_threaded_layout,
                                           .check_close = layout_check,
                                           .operations = layout_operations},
                                          {0}};
