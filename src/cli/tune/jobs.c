/* One call of each built-in. */
#include "cli/tune/jobs.h"
#include "base/error.h"
#include "base/random.h"
#include <math.h>
#include <stdlib.h>

/* Collatz and mandelbrot do far more for each element, so they take a share of the data. */
enum { BINS = 256, HEAVY_SHARE = 8 };

tune_data tune_data_new(anycl_context *ctx, uint64_t count, anycl_error *err) {
    tune_data data = {.ctx = ctx};
    uint32_t *words = anycl_allocate(count, sizeof *words, err);
    if (!words) return data;
    anycl_random_bytes(&(uint64_t){1}, words, count * sizeof *words);
    data.input = anycl_buffer_from(ctx, ANYCL_U32, words, count, err);
    for (uint64_t i = 0; i < count; i++) words[i] %= BINS;
    data.small = anycl_buffer_from(ctx, ANYCL_U32, words, count, err);
    for (uint64_t i = 0; i < count; i++) ((uint8_t *)words)[i] = words[i] % 2;
    data.flags = anycl_buffer_from(ctx, ANYCL_U8, words, count, err);
    free(words);
    data.output = anycl_buffer_new(ctx, ANYCL_U32, count, err);
    data.other_output = anycl_buffer_new(ctx, ANYCL_U32, count, err);
    data.total = anycl_buffer_new(ctx, ANYCL_U64, 1, err);
    data.bins = anycl_buffer_new(ctx, ANYCL_U64, BINS, err);
    return data;
}

static void queue_collatz(const tune_data *data, anycl_error *err) {
    uint64_t count = anycl_buffer_count(data->input) / HEAVY_SHARE;
    anycl_buffer *numbers = anycl_buffer_view(data->input, 0, count, err),
                 *steps = anycl_buffer_view(data->output, 0, count, err);
    anycl_collatz(numbers, steps, err);
    anycl_buffer_free(steps);
    anycl_buffer_free(numbers);
}

static void queue_mandelbrot(const tune_data *data, anycl_error *err) {
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    view.columns = view.rows = (uint32_t)sqrt((double)anycl_buffer_count(data->output) / HEAVY_SHARE);
    anycl_buffer *counts = anycl_buffer_view(data->output, 0, (uint64_t)view.columns * view.rows, err);
    anycl_mandelbrot(counts, &view, err);
    anycl_buffer_free(counts);
}

static void queue_scan(const tune_data *data, anycl_error *err) { anycl_scan(data->input, data->output, NULL, err); }
static void queue_reduce(const tune_data *data, anycl_error *err) { anycl_reduce(data->input, data->total, NULL, err); }
static void queue_histogram(const tune_data *data, anycl_error *err) {
    anycl_histogram(data->small, data->bins, 0, BINS, err);
}
static void queue_sort(const tune_data *data, anycl_error *err) { anycl_sort(data->input, data->output, NULL, err); }

static void queue_select(const tune_data *data, anycl_error *err) {
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.flags = data->flags;
    anycl_select(data->input, data->output, data->total, &options, err);
}

static void queue_sort_pairs(const tune_data *data, anycl_error *err) {
    anycl_sort_options options = ANYCL_SORT_OPTIONS_INIT;
    options.values = data->small;
    options.sorted_values = data->other_output;
    anycl_sort(data->input, data->output, &options, err);
}

static void queue_query(const tune_data *data, anycl_error *err) {
    anycl_table *table = anycl_table_new(data->ctx, anycl_buffer_count(data->input), err);
    anycl_table_add(table, "a", ANYCL_COLUMN_NUMBER, data->input, NULL, err);
    anycl_table_add(table, "b", ANYCL_COLUMN_NUMBER, data->small, NULL, err);
    static const char *const queries[] = {
        "SELECT CASE WHEN b < 100 THEN b * 2 WHEN b < 200 THEN a ELSE 0 END FROM t",
        "SELECT sum(CASE WHEN b < 100 THEN b * 2 WHEN b < 200 THEN a ELSE 0 END) FROM t"};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        anycl_query *query = anycl_query_new(queries[i], err);
        anycl_table_free(anycl_query_run(query, table, err));
        anycl_query_free(query);
    }
    anycl_table_free(table);
}

static void queue_transform(const tune_data *data, anycl_error *err) {
    const anycl_operand operands[] = {{.name = "x", .buffer = data->input}, {.name = "y", .buffer = data->small}};
    anycl_expression sum = ANYCL_EXPRESSION_INIT;
    sum.text = "x + y";
    sum.operands = operands;
    sum.operand_count = ANYCL_COUNT_OF(operands);
    anycl_transform(&sum, data->output, err);
}

static void queue_top(const tune_data *data, anycl_error *err) {
    enum { TOP_COUNT = 100 };
    anycl_buffer *top = anycl_buffer_view(data->output, 0, anycl_min(TOP_COUNT, anycl_buffer_count(data->output)), err);
    anycl_top_k(data->input, top, NULL, err);
    anycl_buffer_free(top);
}

static void queue_runs(const tune_data *data, anycl_error *err) {
    anycl_reduce_by_key(data->small, data->input, data->output, data->other_output, data->total, NULL, err);
}

const tune_job tune_jobs[] = {
    {"collatz", &check_collatz, 0, queue_collatz},
    {"mandelbrot", &check_mandelbrot, 0, queue_mandelbrot},
    {"scan", &check_scan, 0, queue_scan},
    {"reduce", &check_reduce, 0, queue_reduce},
    {"select", &check_select, 0, queue_select},
    {"histogram", &check_histogram, 0, queue_histogram},
    {"sort", &check_sort, 0, queue_sort},
    {"sort_pairs", &check_sort, CHECK_SORT_PAIRS, queue_sort_pairs},
    {"query", &check_query, 0, queue_query},
    {"transform", &check_transform, 0, queue_transform},
    {"top", &check_top, 0, queue_top},
    {"runs", &check_runs, 0, queue_runs},
    {0},
};
