/* The cost model by which a device is chosen: calibrated speeds (calibrate.c) and the times of past jobs (history.c).
 */
#ifndef ANYCL_SCHEDULE_MODEL_H
#define ANYCL_SCHEDULE_MODEL_H

#include "schedule/job.h"

struct anycl_member;

/* Rates are per millisecond. A figure is 0 until it is measured. */
typedef struct anycl_calibration {
    double startup_ms;
    double upload_rate[2], download_rate[2]; /* bytes, from ordinary and from pinned memory */
    double latency_ms[ANYCL_WORKLOAD_COUNT]; /* of the smallest job, from host to host */
    double work_rate[ANYCL_WORKLOAD_COUNT];
} anycl_calibration;

/* Gets the member's figures for this workload, from memory, from the disk cache, or by opening the device and measuring
 * it. */
bool anycl_calibrate(struct anycl_member *member, anycl_workload workload, anycl_error *err);

/* The number of steps that collatz takes on a typical input. */
enum { ANYCL_COLLATZ_WORK = 128 };

enum { ANYCL_HISTORY_ENTRIES = 251, ANYCL_TIMING_SAMPLES = 5 };

/* The last few times of jobs of one kind and about one size. */
typedef struct anycl_timings {
    uint64_t key;
    uint64_t runs;
    double ms_per_work[ANYCL_TIMING_SAMPLES];
} anycl_timings;

typedef struct anycl_history {
    anycl_timings entries[ANYCL_HISTORY_ENTRIES];
} anycl_history;

/* Returns the timings of jobs like this one. New timings start empty, and may evict those of another kind of job. */
anycl_timings *anycl_history_find(anycl_history *history, const anycl_job *job, bool pinned);

void anycl_timings_add(anycl_timings *timings, const anycl_job *job, double elapsed_ms);

/* Returns the time that the job is expected to take, or 0 if there are too few samples to tell. */
double anycl_timings_expected_ms(const anycl_timings *timings, const anycl_job *job);

static inline double anycl_job_work(const anycl_job *job) { return (double)job->count * job->item_work; }

#endif
