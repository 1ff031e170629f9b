/* Measuring a device for the cost model. Each workload is measured when it is first wanted, and the figures are kept
 * in the cache under the device, its driver and its traits. */
#include "base/system.h"
#include "runtime/profiling/profile.h"
#include "schedule/scheduler.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ITEMS = 256, MOST_BYTES = 64 << 20, GROWTH = 4, REPEATS = 3, ENOUGH_MS = 4 };
enum { BINS = 256, ITERATIONS = 1000 };

static anycl_hash cache_key(const anycl_member *member) {
    const anycl_device *device = member->device;
    const anycl_options *options = &member->scheduler->context_options;
    anycl_text facts = {0};
    anycl_traits_define(device, &device->traits, &facts);
    uint64_t more[] = {device->traits.unified,     device->traits.max_alloc, device->traits.global_mem,
                       device->info.compute_units, member->max_workers,      options->pinned_limit,
                       sizeof(anycl_calibration)};
    anycl_hash key = anycl_hash_string(anycl_device_fingerprint(device), facts.data);
    anycl_text_free(&facts);
    return anycl_hash_bytes(key, more, sizeof more);
}

static void load(anycl_member *member) {
    size_t size = 0;
    void *stored = anycl_cache_load(&member->scheduler->cache, ANYCL_CACHE_CALIBRATION, cache_key(member), &size);
    if (stored && size == sizeof member->calibration) memcpy(&member->calibration, stored, size);
    free(stored);
}

static void store(const anycl_member *member) {
    anycl_cache_store(&member->scheduler->cache, ANYCL_CACHE_CALIBRATION, cache_key(member), &member->calibration,
                      sizeof member->calibration, &(anycl_error){0});
}

static void compute_nothing(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    (void)job, (void)chunk, (void)err;
}

/* Times a job that only moves bytes, so that the rate is that of the scheduler's own workers. */
static double bus_rate(anycl_member *member, void *host, size_t bytes, anycl_access access, anycl_error *err) {
    anycl_job job = {.count = bytes, .item_work = 1, .compute = compute_nothing};
    anycl_job_add(&job, "the sample", ANYCL_U8, 1, 1, host, access, err);
    double best_ms = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        double start_ms = anycl_now_ms();
        anycl_dispatch(&job, member, ANYCL_SHARE_NEVER, NULL, err);
        best_ms = fmin(best_ms, anycl_now_ms() - start_ms);
    }
    return (double)bytes / best_ms;
}

static void measure_bus(anycl_member *member, void *ordinary, anycl_error *err) {
    anycl_calibration *measured = &member->calibration;
    anycl_context *ctx = member->workers->ctx;
    measured->upload_rate[0] = bus_rate(member, ordinary, MOST_BYTES, ANYCL_READ, err);
    measured->download_rate[0] = bus_rate(member, ordinary, MOST_BYTES, ANYCL_WRITE, err);
    size_t bytes = anycl_min(MOST_BYTES / 2, member->scheduler->context_options.pinned_limit);
    void *pinned = bytes ? anycl_pinned_new(ctx, bytes, &(anycl_error){0}) : NULL;
    measured->download_rate[1] =
        pinned ? bus_rate(member, pinned, bytes, ANYCL_WRITE, err) : measured->download_rate[0];
    measured->upload_rate[1] = pinned ? bus_rate(member, pinned, bytes, ANYCL_READ, err) : measured->upload_rate[0];
    anycl_pinned_free(ctx, pinned);
}

/* Queues the workload and returns its amount of work. `input` and `output` hold u32, and their length is a power of
 * four. */
static double queue_sample(anycl_workload workload, anycl_buffer *input, anycl_buffer *output, anycl_buffer *totals,
                           anycl_error *err) {
    double count = (double)input->count;
    anycl_buffer total = anycl_buffer_range(totals, 0, 1);
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = picture.rows = (uint32_t)sqrt(count);
    picture.iterations = ITERATIONS;
    switch (workload) {
    case ANYCL_WORKLOAD_COLLATZ: return anycl_collatz(input, output, err), count * ANYCL_COLLATZ_WORK;
    case ANYCL_WORKLOAD_MANDELBROT: return anycl_mandelbrot(output, &picture, err), count * ITERATIONS;
    case ANYCL_WORKLOAD_SCAN: anycl_scan(input, output, NULL, err); break;
    case ANYCL_WORKLOAD_REDUCE: anycl_reduce(input, &total, NULL, err); break;
    default: anycl_histogram(input, totals, 0, count, err); break;
    }
    return count * sizeof(uint32_t);
}

/* Returns the best time of the workload on `count` numbers. With `moving`, it includes the upload and the download. */
static double time_sample(anycl_context *ctx, anycl_workload workload, uint32_t *numbers, uint64_t count, bool moving,
                          double *work, anycl_error *err) {
    anycl_buffer *input = anycl_buffer_from(ctx, ANYCL_U32, numbers, count, err);
    anycl_buffer *output = anycl_scratch(ctx, ANYCL_U32, count, err),
                 *totals = anycl_scratch(ctx, ANYCL_U64, BINS, err);
    uint32_t results[LEAST_ITEMS];
    double best_ms = INFINITY;
    for (int i = 0; i < (moving ? 3 * REPEATS : REPEATS) && !err->code; i++) {
        double start_ms = anycl_now_ms();
        if (moving) anycl_buffer_enqueue_transfer(input, numbers, true, err);
        *work = queue_sample(workload, input, output, totals, err);
        if (moving) anycl_buffer_enqueue_transfer(output, results, false, err);
        anycl_queue_wait(ctx->queue, err);
        best_ms = fmin(best_ms, anycl_now_ms() - start_ms);
    }
    anycl_buffer_free(input);
    anycl_buffer_free(output);
    anycl_buffer_free(totals);
    return best_ms;
}

static void measure_workload(anycl_member *member, anycl_workload workload, uint32_t *numbers, anycl_error *err) {
    anycl_context *ctx = member->workers->ctx;
    if (!anycl_enter(ctx, err)) return;
    uint64_t most = anycl_min(MOST_BYTES, anycl_min(ctx->traits->max_alloc, ctx->traits->global_mem / 8)) / 4;
    double work = 0, latency_ms = time_sample(ctx, workload, numbers, LEAST_ITEMS, true, &work, err);
    double idle_ms = time_sample(ctx, workload, numbers, LEAST_ITEMS, false, &work, err), elapsed_ms = idle_ms;
    for (uint64_t count = (uint64_t)LEAST_ITEMS * GROWTH; count <= most && elapsed_ms < ENOUGH_MS; count *= GROWTH)
        elapsed_ms = time_sample(ctx, workload, numbers, count, false, &work, err);
    member->calibration.latency_ms[workload] = latency_ms;
    member->calibration.work_rate[workload] = err->code ? 0 : work / fmax(elapsed_ms - idle_ms, elapsed_ms / 2);
    anycl_storage_trim(ctx, 0);
    anycl_leave(ctx, err);
}

/* Calibration is not part of the user's work, so it is left out of the member's share and is a single event in the
 * profile. */
static void measure(anycl_member *member, anycl_workload workload, anycl_error *err) {
    if (!anycl_worker_ready(member->workers, err)) return;
    anycl_worker_gather_profile(member->workers, err);
    anycl_share share = member->share;
    anycl_profile *profile = member->profile;
    member->profile = NULL;
    anycl_event event = {.name = "calibrate", .phase = ANYCL_PHASE_SETUP, .count = 1, .start_ms = anycl_now_ms()};
    uint32_t *numbers = anycl_allocate_pages(MOST_BYTES, err);
    for (uint32_t i = 0; numbers && i < MOST_BYTES / sizeof *numbers; i++) numbers[i] = i;
    measure_workload(member, workload, numbers, err);
    anycl_member_prefix_error(member, err);
    if (!member->device->traits.unified && member->calibration.upload_rate[0] == 0) measure_bus(member, numbers, err);
    free(numbers);
    for (size_t i = 0; i < member->max_workers; i++) anycl_worker_gather_profile(&member->workers[i], err);
    member->share = share;
    member->profile = profile;
    event.elapsed_ms = anycl_now_ms() - event.start_ms;
    if (profile) anycl_profile_add(profile, &event);
}

bool anycl_calibrate(anycl_member *member, anycl_workload workload, anycl_error *err) {
    anycl_calibration *figures = &member->calibration;
    if (err->code || figures->work_rate[workload] > 0) return !err->code;
    load(member);
    if (figures->work_rate[workload] > 0) return true;
    measure(member, workload, err);
    if (err->code)
        *figures = (anycl_calibration){0};
    else
        store(member);
    return !err->code;
}
