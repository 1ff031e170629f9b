/* The method: passes, warming up, repeating, the two clocks, and what becomes of errors. */
#include "cli/bench/runner.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MIN_STEADY_SAMPLES = 7, MAX_SAMPLES = 200 };

/* For one row in one pass. */
static const double budget_ms = 20, quick_budget_ms = 80, steady_spread = 0.01;
static const double least_warm_up_ms = 3, most_warm_up_ms = 50, warm_up_for_idleness = 0.125;

/* Unless their number is given, passes go on while another fits in the time for one device. */
enum { LEAST_PASSES = 2, MOST_PASSES = 9 };
static const double run_ms = 160e3, quick_run_ms = 20e3;

/* Apart from its launch, a kernel must take up most of the host's wait, or the device's clock is wrong. */
static const double launch_allowance_ms = 0.2, least_device_share = 0.5;

/* A terminal gets each row, in one line that is written over. A log gets each pass of a long run. */
static void show_progress(const bench_runner *runner, const char *row_name) {
    size_t index = runner->device->info->index;
    uint32_t pass = runner->device->passes + 1;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[Kdevice %zu, pass %u: %s", index, pass, row_name ? row_name : "");
    else if (!row_name && !runner->plan->quick && !runner->plan->filtered)
        fprintf(stderr, "device %zu, pass %u\n", index, pass);
}

static bench_row *claim(bench_runner *runner, bench_key key, bool needed) {
    bool selected = bench_plan_selects(runner->plan, key);
    if (runner->err->code || !(selected || needed)) return NULL;
    bench_row *row = bench_row_find(runner->device, key);
    if (!row) row = bench_row_add(runner->device, key, runner->err);
    if (!row || row->status != BENCH_MEASURED) return NULL;
    row->hidden = !selected;
    show_progress(runner, row->name);
    return row;
}

bench_row *bench_claim(bench_runner *runner, bench_key key) { return claim(runner, key, false); }

bench_row *bench_claim_hidden(bench_runner *runner, bench_key key) {
    bench_row *row = runner->plan->charted ? bench_claim(runner, key) : NULL;
    if (row) row->hidden = true;
    return row;
}

bench_row *bench_claim_yardstick(bench_runner *runner, bench_key key) {
    return claim(runner, key, runner->wants_yardsticks);
}

bench_row *bench_claim_cpu_path(bench_runner *runner, bench_key key) {
    bench_row *row = claim(runner, key, true);
    if (row) row->hidden = true;
    return row;
}

void bench_skip(bench_row *row, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->reason, sizeof row->reason, format, arguments);
    va_end(arguments);
    row->status = BENCH_SKIPPED;
}

static void record_error(bench_row *row, anycl_error *err) {
    bench_skip(row, "%.*s", (int)strcspn(err->message, "\n"), err->message);
    bool unable =
        err->code == ANYCL_ERROR_UNSUPPORTED || err->code == ANYCL_ERROR_LIMIT || err->code == ANYCL_ERROR_MEMORY;
    if (!unable) row->status = BENCH_FAILED;
    row->hidden &= unable;
    err->code = ANYCL_OK;
}

static void take_device_times(anycl_context *ctx, bench_sample *sample, double batch, anycl_error *err) {
    anycl_profile *profile = anycl_profile_take(ctx, err);
    const anycl_event *total = NULL;
    for (size_t i = 0; (total = anycl_profile_total(profile, i)); i++) {
        bool transfer = total->phase == ANYCL_PHASE_UPLOAD || total->phase == ANYCL_PHASE_DOWNLOAD;
        sample->clock_doubted |= total->bad_time && !total->zero_copy;
        sample->zero_copy |= transfer && total->zero_copy;
        if (total->zero_copy) continue;
        if (total->phase == ANYCL_PHASE_UPLOAD) sample->upload_ms += total->elapsed_ms / batch;
        if (total->phase == ANYCL_PHASE_COMPUTE) sample->compute_ms += total->elapsed_ms / batch;
        if (total->phase == ANYCL_PHASE_DOWNLOAD) sample->download_ms += total->elapsed_ms / batch;
    }
    anycl_profile_free(profile);
}

static void choose_clock(const bench_task *task, bench_sample *sample) {
    bool too_long = fmax(sample->compute_ms, fmax(sample->upload_ms, sample->download_ms)) > 1.05 * sample->wall_ms;
    sample->device_clock = task->device_clock;
    /* Rates divide by this, and a very short C loop can fall between two ticks. */
    sample->real_ms = fmax(1e-6, task->device_clock ? sample->compute_ms : sample->wall_ms);
    if (sample->clock_doubted || too_long || (task->device_clock && sample->compute_ms <= 0)) bench_doubt_clock(sample);
}

static bool clocks_agree(const bench_sample *sample) {
    return !sample->clock_doubted &&
           (!sample->device_clock ||
            sample->compute_ms >= least_device_share * (sample->wall_ms - launch_allowance_ms));
}

/* A busy host can be late to notice that a kernel has ended, so one repetition in which the clocks agree clears the
 * device's. Then only impossible timestamps are left out. Returns how many samples remain. */
static size_t cross_check(bench_sample *samples, size_t count) {
    bool cleared = false;
    for (size_t i = 0; i < count; i++) cleared |= clocks_agree(&samples[i]);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!cleared) bench_doubt_clock(&samples[i]);
        if (!cleared || !samples[i].clock_doubted) samples[kept++] = samples[i];
    }
    return kept;
}

static bench_sample repeat_once(const bench_task *task, anycl_error *err) {
    bool profiled = task->ctx && internal_is_profiling(task->ctx);
    if (task->reset) task->reset(task->state, err);
    if (task->ctx) anycl_finish(task->ctx, err);
    if (profiled) anycl_profile_free(anycl_profile_take(task->ctx, err));
    if (err->code) return (bench_sample){0};

    clock_t start_ticks = clock();
    double start_ms = anycl_now_ms(), batch = task->batch ? task->batch : 1;
    task->run(task->state, err);
    if (task->ctx) anycl_finish(task->ctx, err);
    bench_sample sample = {.wall_ms = (anycl_now_ms() - start_ms) / batch};
    sample.cpu_ms = (double)(clock() - start_ticks) * 1e3 / CLOCKS_PER_SEC / batch;
    if (profiled) take_device_times(task->ctx, &sample, batch, err);
    choose_clock(task, &sample);
    return sample;
}

/* An idle GPU lowers its clocks, and a CPU device's threads take a while to spread over the cores again. */
static void warm_up(const bench_runner *runner, const bench_task *task, anycl_error *err) {
    double start_ms = anycl_now_ms(), idle_ms = task->ctx ? start_ms - runner->idle_since_ms : 0;
    double end_ms = start_ms + fmin(least_warm_up_ms + warm_up_for_idleness * idle_ms, most_warm_up_ms);
    do repeat_once(task, err);
    while (!err->code && anycl_now_ms() < end_ms);
}

void bench_measure(bench_runner *runner, bench_row *row, const bench_task *task, anycl_error *err) {
    if (!task->no_warm_up) warm_up(runner, task, err);
    bench_sample samples[MAX_SAMPLES];
    size_t count = 0;
    double deadline_ms = anycl_now_ms() + (runner->plan->quick && !row->hidden ? quick_budget_ms : budget_ms);
    while (!err->code && count < MAX_SAMPLES && (!count || anycl_now_ms() < deadline_ms)) {
        samples[count++] = repeat_once(task, err);
        if (count >= MIN_STEADY_SAMPLES && bench_samples_spread(samples, count) < steady_spread) break;
    }
    if (task->ctx) runner->idle_since_ms = anycl_now_ms();
    if (task->check && !err->code) task->check(task->state, err);
    if (err->code)
        record_error(row, err);
    else
        bench_row_add_pass(row, samples, cross_check(samples, count));
}

anycl_context *bench_open(const bench_runner *runner, const anycl_options *options, anycl_error *err) {
    char selector[24];
    snprintf(selector, sizeof selector, "%zu", runner->device->info->index);
    return anycl_open(selector, options, err);
}

anycl_context *bench_plain_context(bench_runner *runner, anycl_error *err) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = "";
    if (!runner->plain) runner->plain = bench_open(runner, &options, err);
    return runner->plain;
}

anycl_context *bench_cpu_context(bench_runner *runner) {
    if (runner->sought_cpu) return runner->cpu;
    runner->sought_cpu = true;
    anycl_error absence = {0};
    anycl_device_list *best = anycl_devices("cpu", NULL, &absence);
    const anycl_device_info *info = anycl_device_at(best, 0);
    if (info && info->index != runner->device->info->index) runner->cpu = anycl_open("cpu", NULL, &absence);
    if (info && runner->cpu)
        snprintf(runner->device->cpu_device, sizeof runner->device->cpu_device, "%s, %s %s", info->name, info->platform,
                 info->driver_version);
    anycl_device_list_free(best);
    return runner->cpu;
}

uint32_t bench_group(const bench_runner *runner) {
    uint32_t group = runner->traits->shape == ANYCL_SHAPE_GPU ? 256 : 1;
    while (group > runner->traits->max_group) group /= 2;
    return group;
}

anycl_buffer *bench_buffer(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    return anycl_buffer_create(ctx, type, count, &options, err);
}

void bench_poison(anycl_buffer *buffer, anycl_error *err) {
    anycl_fill(buffer, &(uint64_t){UINT64_C(0xA5A5A5A5A5A5A5A5)}, err);
}

uint64_t bench_room(const bench_runner *runner, uint32_t copies) {
    return anycl_min(runner->traits->max_alloc, anycl_min(runner->traits->global_mem, bench_host_bytes()) / 2 / copies);
}

uint64_t bench_fitting_bytes(const bench_runner *runner, uint64_t wanted, uint32_t copies) {
    uint64_t most = anycl_min(wanted, bench_room(runner, copies)), bytes = sizeof(uint32_t);
    while (2 * bytes <= most) bytes *= 2;
    return bytes;
}

static void run_pass(bench_runner *runner) {
    show_progress(runner, NULL);
    bench_run_workloads(runner);
    bench_run_stream(runner);
    bench_run_memory(runner);
    bench_run_rates(runner);
    bench_run_latencies(runner);
    bench_run_transfers(runner);
    bench_run_experiments(runner);
}

static void run_passes(bench_runner *runner) {
    const bench_plan *plan = runner->plan;
    bench_device *device = runner->device;
    double deadline_ms = anycl_now_ms() + (plan->quick ? quick_run_ms : run_ms);
    for (bool again = true; again && !runner->err->code; again &= device->rows != NULL) {
        double start_ms = anycl_now_ms();
        run_pass(runner);
        device->passes++;
        bool has_time = 2 * anycl_now_ms() - start_ms < deadline_ms;
        again = device->passes < (plan->passes ? plan->passes : has_time ? MOST_PASSES : LEAST_PASSES);
    }
    if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

/* In a workload, a slow clock cannot be told from the host's overhead. The other suites' kernels give it away. */
static void share_doubt(bench_device *device) {
    int balance = 0;
    for (const bench_row *row = device->rows; row; row = row->next)
        if (row->key.suite != BENCH_WORKLOADS) balance += row->time.clock_doubted - row->time.device_clock;
    if (balance <= 0) return;
    device->span_count = 0;
    for (bench_row *row = device->rows; row; row = row->next)
        if (row->time.compute_ms > 0) bench_doubt_clock(&row->time);
}

void bench_run_device(const bench_plan *plan, bench_device *device, anycl_error *err) {
    bench_runner runner = {.plan = plan, .device = device, .traits = device->info->traits, .err = err};
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.profile = true;
    anycl_error refusal = {0};
    runner.ctx = bench_open(&runner, &options, &refusal);
    if (!runner.ctx) {
        /* One broken driver must not cost the other devices their results. */
        bench_row *row = bench_row_add(device, (bench_key){BENCH_LIMITS, "device", "open", 0}, err);
        refusal.code = ANYCL_ERROR_DEVICE;
        if (row) record_error(row, &refusal);
        return;
    }
    for (size_t i = 0; i < ANYCL_TUNABLE_COUNT; i++)
        device->tuning.values[i] = anycl_tuned(runner.ctx, (anycl_tunable)i);
    run_passes(&runner);
    share_doubt(device);
    bench_level_spreads(device);
    anycl_close(runner.cpu);
    anycl_close(runner.plain);
    anycl_close(runner.ctx);
    bench_host_free(&runner.host);
}
