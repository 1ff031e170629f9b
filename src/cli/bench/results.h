/* What a benchmark run found: for each device, rows of timings. Suites fill these in, and the writers read them. */
#ifndef ANYCL_BENCH_RESULTS_H
#define ANYCL_BENCH_RESULTS_H

#include "base/error.h"
#include "cli/internal.h"
#include <anycl/anycl.h>

/* Of the JSON. Keys are only ever added, so this changes only if a stored key has to change its meaning. */
enum { BENCH_FORMAT_VERSION = 1, BENCH_SURVEY_VERSION = 1 };

enum { BENCH_MAX_PASSES = 15, BENCH_NAME_LENGTH = 96 };

typedef enum bench_suite { BENCH_LIMITS, BENCH_WORKLOADS, BENCH_EXPERIMENTS, BENCH_SUITE_COUNT } bench_suite;

/* Ends in NULL. */
extern const char *const bench_suite_names[];

/* Its name is SUITE/FAMILY/VARIANT, then /SIZE unless that is 0. The strings are static. */
typedef struct bench_key {
    bench_suite suite;
    const char *family, *variant;
    uint64_t size;
} bench_key;

typedef enum bench_status { BENCH_MEASURED, BENCH_SKIPPED, BENCH_FAILED } bench_status;

typedef enum bench_unit { BENCH_NO_RATE, BENCH_BYTES, BENCH_FLOPS, BENCH_OPERATIONS, BENCH_ITEMS } bench_unit;

/* One repetition. */
typedef struct bench_sample {
    double real_ms; /* the figure: `compute_ms` if `device_clock`, and otherwise `wall_ms` */
    double wall_ms, cpu_ms;
    double upload_ms, compute_ms, download_ms;
    bool device_clock;
    bool zero_copy;
    bool clock_doubted; /* the device's timestamps were impossible, or far from the host's clock */
} bench_sample;

/* What one repetition of a workload cannot do without. */
typedef struct bench_demand {
    double upload_bytes, download_bytes, memory_bytes;
    double operations;
    bool floating;
} bench_demand;

typedef struct bench_row {
    struct bench_row *next;
    bench_key key;
    char name[BENCH_NAME_LENGTH];
    bool hidden; /* not asked for, but other rows are set against it or a chart draws it */
    bench_status status;
    char reason[400]; /* unless measured */

    bench_sample passes[BENCH_MAX_PASSES]; /* the median repetition of each */
    double pass_spreads[BENCH_MAX_PASSES];
    uint32_t pass_count;
    uint64_t repetitions;
    bench_sample time; /* the median pass */
    double spread;     /* either way, as a fraction of `time.real_ms` */

    bench_unit unit;
    double amount; /* of `unit`, in one repetition */
    bench_demand demand;
} bench_row;

/* One command of the streamed run, from that run's start. */
typedef struct bench_span {
    anycl_phase phase;
    uint32_t queue;
    double start_ms, elapsed_ms;
} bench_span;

typedef struct bench_device {
    const anycl_device_info *info;
    anycl_tuning tuning;
    char cpu_device[256]; /* the name and driver of the CPU device that it was set against, or "" */
    bench_row *rows;
    bench_span *timeline;
    size_t span_count;
    uint32_t passes;
} bench_device;

typedef struct bench_results {
    bench_device *devices;
    size_t device_count;
    bool quick;
    char date[32];
    double elapsed_ms;
} bench_results;

void bench_key_name(bench_key key, char name[BENCH_NAME_LENGTH]);

/* Whether two keys differ at most in their sizes. */
bool bench_same_series(bench_key a, bench_key b);

/* The row with this key, whatever its status, or NULL. */
bench_row *bench_row_find(const bench_device *device, bench_key key);

/* The same, but only if it has a figure. */
const bench_row *bench_figure(const bench_device *device, bench_key key);

/* A new row at the end. */
bench_row *bench_row_add(bench_device *device, bench_key key, anycl_error *err);

/* Takes in one pass's repetitions, which it sorts, and updates the row's median and spread. */
void bench_row_add_pass(bench_row *row, bench_sample *samples, size_t count);

/* Among hundreds of rows, some have a few passes that agree by chance. This raises a row's spread to that of the
 * steadier of the sizes on either side. */
void bench_level_spreads(bench_device *device);

/* Sorts the samples, and returns half of their interquartile range as a fraction of their median. */
double bench_samples_spread(bench_sample *samples, size_t count);

/* The row's name in a file, where it must be unique: with several devices it ends in /device:INDEX. */
void bench_row_label(const bench_results *results, const bench_device *device, const bench_row *row,
                     char label[2 * BENCH_NAME_LENGTH]);

/* "measured", "skipped" or "failed". */
const char *bench_status_name(bench_status status);

/* Units a second; 0 for a NULL row or one with no rate. */
double bench_rate(const bench_row *row);

/* Leaves the sample with the host's clock alone. */
void bench_doubt_clock(bench_sample *sample);

/* How many listed rows that has happened to. */
size_t bench_doubted_rows(const bench_device *device);

/* What the host spent outside of transfers and kernels; 0 if the device's clock is doubted. */
double bench_overhead_ms(const bench_sample *sample);

/* To now, in UTC. */
void bench_results_set_date(bench_results *results);

void bench_results_free(bench_results *results);

#endif
