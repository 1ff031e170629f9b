/* What follows from a device's rows: its limits, each workload's share of them, crossovers, and the experiments'
 * findings. Every writer gets these from here, so all formats agree. */
#ifndef ANYCL_BENCH_ANALYSIS_H
#define ANYCL_BENCH_ANALYSIS_H

#include "cli/bench/catalog.h"
#include "cli/bench/plan.h"
#include "cli/bench/variants.h"

/* The largest cache that the device may have. */
uint64_t bench_cache_bytes(const anycl_device_info *info);

/* Rates are by the second. What was not measured is 0. */
typedef struct bench_limits {
    double memory, f32, integer, upload, download;
    double launch_ms;
} bench_limits;

bench_limits bench_limits_of(const bench_device *device);

/* The least time that the limits allow each part of a workload's row, over the time that it took; 0 where unknown. */
typedef struct bench_shares {
    double upload, compute, download, overhead;
    const char *bound; /* of compute: "memory", "f32", "integer", "launch", "cache" (which has no share) or "" */
} bench_shares;

bench_shares bench_shares_of(const bench_device *device, const bench_row *row);

/* The sizes at which a workload has any row, ascending. Returns how many. */
size_t bench_sizes_of(const bench_device *device, const char *workload, uint64_t sizes[BENCH_MAX_SIZES]);

/* The row of a workload, if it has a figure. */
const bench_row *bench_workload_figure(const bench_device *device, const char *workload, const char *variant,
                                       uint64_t size);

/* The same at the largest size that has one. */
const bench_row *bench_largest_figure(const bench_device *device, const char *workload, const char *variant);

typedef enum bench_mode { BENCH_COLD, BENCH_REUSED, BENCH_RESIDENT, BENCH_C_LOOP } bench_mode;

/* "cold", "reused", "resident" or "c_loop". */
const char *bench_mode_name(bench_mode mode);

/* A workload's time against its size. */
typedef struct bench_curve {
    uint64_t sizes[BENCH_MAX_SIZES];
    double ms[BENCH_MAX_SIZES];
    size_t count;
    size_t measured; /* later points are a C loop too long to run, taken to keep the rate of its last one */
} bench_curve;

bench_curve bench_curve_of(const bench_device *device, const char *workload, bench_mode mode);

/* The fastest way in which the host did the work of a row. */
typedef struct bench_cpu_path {
    const char *variant; /* "c_threads", "cpu_device" or "c_loop"; NULL if nothing was measured on all cores */
    double ms;
    double speedup; /* `ms` over the row's time; 0 if unknown */
    bool estimated; /* it was too long to run, and is scaled from a smaller size */
} bench_cpu_path;

bench_cpu_path bench_best_cpu_path(const bench_device *device, const bench_row *row);

/* The one-thread C loop's time over the row's; 0 if either is unknown. */
double bench_speedup(const bench_device *device, const bench_row *row, bool *estimated);

typedef enum bench_outcome {
    BENCH_UNKNOWN,
    BENCH_CROSSES, /* the device wins from `size` on */
    BENCH_ALWAYS,  /* it wins from the smallest size measured, which is `size` */
    BENCH_NEVER    /* it loses at the largest size measured, which is `size` */
} bench_outcome;

typedef struct bench_crossover {
    bench_outcome outcome;
    double size, ms;
    bool estimated; /* it rests on a C loop that was not run */
} bench_crossover;

bench_crossover bench_crossover_of(const bench_device *device, const char *workload, bench_mode mode);

typedef struct bench_finding {
    double ratio; /* the variant's time over the first variant's */
    bool alike;   /* the difference is within the noise */
    char sentence[256];
} bench_finding;

/* False unless both variants have a figure. */
bool bench_finding_of(const bench_device *device, const bench_experiment *experiment, const bench_variant *variant,
                      bench_finding *finding);

#endif
