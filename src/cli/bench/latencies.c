/* The limits suite: how long a launch and a build take. */
#include "cli/bench/runner.h"
#include "cli/internal.h"
#include <stdio.h>
#include <time.h>

enum { QUEUED_LAUNCHES = 256 };

typedef struct latency_test {
    anycl_context *ctx;
    anycl_module *module;
    anycl_buffer *counter;
    uint64_t step, expected; /* what the kernel adds to the counter, and what all launches so far come to */
    uint32_t launches;       /* in one repetition */
} latency_test;

static void build(latency_test *test, anycl_error *err) {
    char preamble[64];
    snprintf(preamble, sizeof preamble, "#define STEP %lluul\n", (unsigned long long)test->step);
    test->module = internal_module(test->ctx, &(anycl_module_spec){"bench/tick.cl", preamble, NULL, 1}, err);
}

static void launch(void *state, anycl_error *err) {
    latency_test *test = state;
    for (uint32_t i = 0; i < test->launches; i++)
        ANYCL_LAUNCH(test->module, "bench_tick", 1, err, ANYCL_BUFFER(test->counter));
    test->expected += test->launches * test->step;
}

/* Some drivers generate code only at the first launch, so that is part of a build. */
static void build_and_launch(void *state, anycl_error *err) {
    build(state, err);
    launch(state, err);
}

static void forget_program(void *state, anycl_error *err) { internal_drop_modules(((latency_test *)state)->ctx, err); }

/* A driver's cache has no portable switch, but cannot hold a program that has never been written before. */
static void invent_program(void *state, anycl_error *err) {
    (void)err;
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    ((latency_test *)state)->step = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void check_counter(void *state, anycl_error *err) {
    latency_test *test = state;
    uint64_t counter = 0;
    anycl_read(test->counter, &counter, 1, err);
    bench_expect_value("the counter", counter, test->expected, err);
}

static void measure(bench_runner *runner, bench_row *row, bench_task task, anycl_error *err) {
    latency_test test = {.ctx = task.ctx, .step = 1, .launches = task.batch};
    test.counter = anycl_buffer_new(test.ctx, ANYCL_U64, 1, err);
    /* This also starts the compiler, which a cold build is not charged for. */
    build(&test, err);
    task.state = &test;
    task.check = check_counter;
    bench_measure(runner, row, &task, err);
    anycl_buffer_free(test.counter);
}

static bench_row *claim(bench_runner *runner, const char *family, const char *variant) {
    return bench_claim(runner, (bench_key){BENCH_LIMITS, family, variant, 0});
}

static void run_cached_build(bench_runner *runner) {
    bench_row *row = claim(runner, "build", "cached");
    if (!row) return;
    anycl_error err = {0};
    if (!internal_cache_is_writable(runner->ctx)) {
        bench_skip(row, "anycl's cache folder cannot be written; set ANYCL_CACHE_DIR to one that can");
        return;
    }
    measure(runner, row, (bench_task){runner->ctx, .reset = forget_program, .run = build_and_launch, .batch = 1}, &err);
}

void bench_run_latencies(bench_runner *runner) {
    anycl_error err = {0};
    bench_row *row = bench_claim_yardstick(runner, (bench_key){BENCH_LIMITS, "launch", "round_trip", 0});
    if (row) measure(runner, row, (bench_task){bench_plain_context(runner, &err), .run = launch, .batch = 1}, &err);
    if ((row = claim(runner, "launch", "queued")))
        measure(runner, row, (bench_task){bench_plain_context(runner, &err), .run = launch, .batch = QUEUED_LAUNCHES},
                &err);
    if ((row = claim(runner, "build", "cold")))
        measure(runner, row,
                (bench_task){bench_plain_context(runner, &err), .reset = invent_program, .run = build_and_launch,
                             .no_warm_up = true, .batch = 1},
                &err);
    run_cached_build(runner);
}
