/* The times that jobs took, by which placement corrects its model. */
#include "schedule/model.h"
#include <math.h>

/* A job this long is timed well enough by one run; shorter ones need a few. */
enum { STEADY_MS = 100, NOISY_SAMPLES = 3 };

anycl_record *anycl_history_find(anycl_history *history, const anycl_job *job, bool pinned) {
    uint64_t kind[] = {job->workload, job->variant, pinned, (uint64_t)lround(2 * log2(anycl_job_work(job) + 1))};
    uint64_t key = anycl_hash_bytes((anycl_hash){0}, kind, sizeof kind).low;
    anycl_record *record = &history->records[key % ANYCL_HISTORY_RECORDS];
    if (record->key != key) *record = (anycl_record){.key = key};
    return record;
}

/* The first run pays for builds and allocations, so it is counted but not kept. */
void anycl_record_add(anycl_record *record, const anycl_job *job, double elapsed_ms) {
    if (record->runs) record->ms_per_work[(record->runs - 1) % ANYCL_RECORD_SAMPLES] = elapsed_ms / anycl_job_work(job);
    record->runs++;
}

/* The least time, since a disturbance only ever adds: with a median, a few would drive jobs off the faster device. */
double anycl_record_ms(const anycl_record *record, const anycl_job *job) {
    if (record->runs < 2) return 0;
    size_t count = anycl_min(record->runs - 1, ANYCL_RECORD_SAMPLES);
    double least_ms = INFINITY;
    for (size_t i = 0; i < count; i++) least_ms = fmin(least_ms, record->ms_per_work[i] * anycl_job_work(job));
    return count >= NOISY_SAMPLES || least_ms >= STEADY_MS ? least_ms : 0;
}
