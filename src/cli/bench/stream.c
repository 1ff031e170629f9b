/* The workloads suite: one scan streamed from pinned host memory in chunks, whose commands make the report's timeline.
 */
#include "cli/bench/runner.h"
#include "cli/internal.h"
#include <anycl/schedule.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNKS = 16, LARGEST_BYTES = 256 << 20, QUICK_BYTES = 64 << 20 };

typedef struct stream_test {
    bench_device *device;
    anycl_scheduler *scheduler;
    uint32_t *input, *output, *expected;
    uint64_t count;
} stream_test;

static void drop_profile(void *state, anycl_error *err) {
    anycl_profile_free(anycl_scheduler_profile(((stream_test *)state)->scheduler, 0, err));
}

static void run_stream(void *state, anycl_error *err) {
    stream_test *test = state;
    anycl_host_scan(test->scheduler, ANYCL_U32, test->input, test->output, test->count, NULL, err);
}

static bool is_drawn(const anycl_event *event) {
    return event->phase >= ANYCL_PHASE_UPLOAD && !event->zero_copy && !event->bad_time;
}

static void keep_timeline(bench_device *device, const anycl_profile *profile, anycl_error *err) {
    size_t count = 0;
    double origin_ms = INFINITY;
    for (const anycl_event *event; (event = anycl_profile_event(profile, count)); count++)
        if (is_drawn(event)) origin_ms = fmin(origin_ms, event->start_ms);
    free(device->timeline);
    device->timeline = anycl_allocate(count, sizeof *device->timeline, err);
    device->span_count = 0;
    for (size_t i = 0; device->timeline && i < count; i++) {
        const anycl_event *event = anycl_profile_event(profile, i);
        if (is_drawn(event))
            device->timeline[device->span_count++] =
                (bench_span){event->phase, event->lane, event->start_ms - origin_ms, event->elapsed_ms};
    }
}

static void check_stream(void *state, anycl_error *err) {
    stream_test *test = state;
    anycl_reference_scan(ANYCL_U32, ANYCL_SUM, false, test->input, NULL, NULL, test->expected, test->count);
    bench_expect_words(test->output, test->expected, test->count, err);
    anycl_profile *profile = anycl_scheduler_profile(test->scheduler, 0, err);
    keep_timeline(test->device, profile, err);
    anycl_profile_free(profile);
}

static anycl_scheduler *open_scheduler(const bench_runner *runner, uint64_t bytes, anycl_error *err) {
    char selector[24];
    snprintf(selector, sizeof selector, "%zu", runner->device->info->index);
    anycl_options context = ANYCL_OPTIONS_INIT;
    context.profile = true;
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = &context;
    options.chunk_bytes = anycl_max(bytes / CHUNKS, 4096);
    return anycl_scheduler_new(selector, &options, err);
}

void bench_run_stream(bench_runner *runner) {
    const bench_plan *plan = runner->plan;
    uint64_t count = bench_fitting_bytes(runner, plan->quick ? QUICK_BYTES : LARGEST_BYTES, 3) / 4;
    if (plan->size_count) count = anycl_min(count, plan->sizes[plan->size_count - 1]);
    bench_row *row = bench_claim(runner, (bench_key){BENCH_WORKLOADS, "scan", "streamed", count});
    if (!row) return;
    anycl_error err = {0};
    stream_test test = {.device = runner->device, .scheduler = open_scheduler(runner, 4 * count, &err), .count = count};
    anycl_context *ctx = anycl_scheduler_context(test.scheduler, &err);
    test.input = anycl_pinned_new(ctx, 4 * count, &err);
    test.output = anycl_pinned_new(ctx, 4 * count, &err);
    test.expected = bench_host_array(&runner->host, BENCH_EXPECTED, 4 * count, &err);
    bench_fill(test.input, count, bench_random_word, NULL);
    bench_spoil(test.output, count);
    row->unit = BENCH_ITEMS;
    row->amount = (double)count;
    bench_measure(runner, row, &(bench_task){NULL, &test, drop_profile, run_stream, .check = check_stream}, &err);
    anycl_scheduler_free(test.scheduler);
}
