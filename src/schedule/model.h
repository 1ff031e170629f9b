/* What placement knows of speed: calibrated figures (calibrate.c), and the times of jobs so far (history.c). */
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

/* Makes sure of the figures for this workload: from memory, from the cache, or by opening the device to measure. */
bool anycl_calibrate(struct anycl_member *member, anycl_workload workload, anycl_error *err);

/* Steps that collatz takes on a typical number. */
enum { ANYCL_COLLATZ_WORK = 128 };

enum { ANYCL_HISTORY_RECORDS = 251, ANYCL_RECORD_SAMPLES = 5 };

/* The last few times of jobs of one kind and about one size. */
typedef struct anycl_record {
    uint64_t key;
    uint64_t runs;
    double ms_per_work[ANYCL_RECORD_SAMPLES];
} anycl_record;

typedef struct anycl_history {
    anycl_record records[ANYCL_HISTORY_RECORDS];
} anycl_history;

/* The record of jobs like this one. It starts empty, in place of another's if need be. */
anycl_record *anycl_history_find(anycl_history *history, const anycl_job *job, bool pinned);

void anycl_record_add(anycl_record *record, const anycl_job *job, double elapsed_ms);

/* What the record expects the job to take, or 0 if it has seen too little to say. */
double anycl_record_ms(const anycl_record *record, const anycl_job *job);

static inline double anycl_job_work(const anycl_job *job) { return (double)job->count * job->item_work; }

#endif
