/* Faults in the scheduler. Each job is three chunks or so, shared by a discrete and an integrated GPU. */
#include "faults/samples.h"
#include "primitives/reference.h"
#include "workloads/reference.h"

TestSuite(faults_schedule, .timeout = 600);

#define BOTH DISCRETE "+" INTEGRATED, "all"

static void make_scheduler(fixture *run) {
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = &run->options;
    anycl_scheduler *scheduler = anycl_scheduler_new("cpu,all", &options, run->err);
    anycl_pinned_new(anycl_scheduler_context(scheduler, run->err), 64, run->err);
    anycl_profile_free(anycl_scheduler_profile(scheduler, 0, run->err));
    anycl_scheduler_free(scheduler);
}

Test(faults_schedule, making_one) { SWEEP(make_scheduler, .profile = true); }

static void run_collatz(fixture *run) {
    uint32_t got[NUMBER_COUNT], expected[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++) run->numbers[i] %= 7;
    anycl_reference_collatz(ANYCL_U32, run->numbers, expected, NUMBER_COUNT);
    anycl_host_collatz(run->scheduler, ANYCL_U32, run->numbers, got, NUMBER_COUNT, run->err);
    expect_bytes(run, got, expected, sizeof got);
}

Test(faults_schedule, collatz) { SWEEP(run_collatz, BOTH, .profile = true); }

static void run_mandelbrot(fixture *run) {
    uint32_t got[NUMBER_COUNT], expected[NUMBER_COUNT];
    anycl_mandelbrot_options picture = sample_picture(run);
    anycl_reference_mandelbrot(&picture, expected, picture.rows);
    anycl_host_mandelbrot(run->scheduler, got, picture.rows, &picture, run->err);
    expect_bytes(run, got, expected, sizeof got);
}

Test(faults_schedule, mandelbrot) { SWEEP(run_mandelbrot, BOTH); }

static void run_scan(fixture *run) {
    uint32_t expected[NUMBER_COUNT];
    anycl_reference_scan(ANYCL_U32, ANYCL_SUM, false, run->numbers, NULL, NULL, expected, NUMBER_COUNT);
    anycl_host_scan(run->scheduler, ANYCL_U32, run->numbers, run->numbers, NUMBER_COUNT, NULL, run->err);
    expect_bytes(run, run->numbers, expected, sizeof expected);
}

Test(faults_schedule, scan_in_place) { SWEEP(run_scan, BOTH); }

static void run_reduce(fixture *run) {
    uint64_t got = 0, expected = 0;
    anycl_reference_reduce(ANYCL_U32, ANYCL_SUM, run->numbers, NUMBER_COUNT, &expected);
    anycl_host_reduce(run->scheduler, ANYCL_U32, run->numbers, NUMBER_COUNT, &got, ANYCL_SUM, run->err);
    expect_bytes(run, &got, &expected, sizeof got);
}

Test(faults_schedule, reduce) { SWEEP(run_reduce, BOTH); }

Test(faults_schedule, placement) {
    SWEEP(run_reduce, INTEGRATED "+" INTEGRATED, "auto", .cache = CACHE_WARM);
    SWEEP(run_reduce, INTEGRATED "+" INTEGRATED, "auto", .step = 301);
}

static void run_histogram(fixture *run) {
    uint64_t got[SAMPLE_BINS], expected[SAMPLE_BINS];
    anycl_reference_histogram(ANYCL_U32, run->numbers, NUMBER_COUNT, 0, 999, expected, SAMPLE_BINS);
    anycl_host_histogram(run->scheduler, ANYCL_U32, run->numbers, NUMBER_COUNT, got, SAMPLE_BINS, 0, 999, run->err);
    expect_bytes(run, got, expected, sizeof got);
}

Test(faults_schedule, histogram) { SWEEP(run_histogram, BOTH); }

/* A chunk that ran twice would show. */
static void run_update(fixture *run) {
    static const char source[] =
        "kernel __attribute__((reqd_work_group_size(1, 1, 1)))\n"
        "void add(global uint *data, ulong first) { data[get_global_id(0)] += first + get_global_id(0); }";
    uint32_t expected[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++) expected[i] = run->numbers[i] + i;
    anycl_context *ctx = anycl_scheduler_context(run->scheduler, run->err);
    anycl_program *program = anycl_program_from_text(ctx, source, NULL, run->err);
    const anycl_host_argument arguments[] = {{"data", ANYCL_ROLE_UPDATE, ANYCL_U32, run->numbers, 0},
                                             {.name = "first", .role = ANYCL_ROLE_FIRST}};
    anycl_host_launch(run->scheduler, program, NULL, arguments, 2, NUMBER_COUNT, run->err);
    expect_bytes(run, run->numbers, expected, sizeof expected);
    anycl_program_free(program);
}

Test(faults_schedule, a_users_kernel_in_place) { SWEEP(run_update, BOTH); }

static void run_query(fixture *run, const sample_query *sample) {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    struct ArrowArrayStream result;
    sample_batch(run, &schema, &batch);
    anycl_query *query = sample_prepare(run, sample);
    anycl_host_query(run->scheduler, query, &schema, &batch, &result, run->err);
    expect_stream(run, sample, &result);
    anycl_query_free(query);
}

static void run_filter(fixture *run) { run_query(run, &sample_filter); }
static void run_groups(fixture *run) { run_query(run, &sample_groups); }

Test(faults_schedule, a_query_that_filters) { SWEEP(run_filter, BOTH); }
Test(faults_schedule, a_query_that_groups) { SWEEP(run_groups, BOTH); }
