/* Recording how long jobs took, so that placement can correct the cost model. */
#include "schedule/model.h"
#include <math.h>

/* One sample is enough for a job that takes STEADY_MS. A shorter job needs NOISY_SAMPLES. */
enum { STEADY_MS = 100, NOISY_SAMPLES = 3 };

anycl_timings *anycl_history_find(anycl_history *history, const anycl_job *job, bool pinned) {
    uint64_t kind[] = {job->workload, job->variant, pinned, (uint64_t)lround(2 * log2(anycl_job_work(job) + 1))};
    uint64_t key = anycl_hash_bytes((anycl_hash){0}, kind, sizeof kind).low;
    anycl_timings *timings = &history->entries[key % ANYCL_HISTORY_ENTRIES];
    if (timings->key != key) *timings = (anycl_timings){.key = key};
    return timings;
}

/* The first run includes builds and allocations, so it is counted but its time is not kept. */
void anycl_timings_add(anycl_timings *timings, const anycl_job *job, double elapsed_ms) {
    if (timings->runs)
        timings->ms_per_work[(timings->runs - 1) % ANYCL_TIMING_SAMPLES] = elapsed_ms / anycl_job_work(job);
    timings->runs++;
}

/* This takes the least time, because noise only ever adds to it. With a median, a few disturbed runs would move jobs
 * off the faster device. */
double anycl_timings_expected_ms(const anycl_timings *timings, const anycl_job *job) {
    if (timings->runs < 2) return 0;
    size_t count = anycl_min(timings->runs - 1, ANYCL_TIMING_SAMPLES);
    double least_ms = INFINITY;
    for (size_t i = 0; i < count; i++) least_ms = fmin(least_ms, timings->ms_per_work[i] * anycl_job_work(job));
    return count >= NOISY_SAMPLES || least_ms >= STEADY_MS ? least_ms : 0;
}
