/* Numbers that change a built-in's speed and never its result. tunables.c holds the defaults for each kind of device
 * and the values worth trying; `anycl tune` stores better ones in the cache, and a traits string overrides both. */
#ifndef ANYCL_RUNTIME_DEVICES_TUNABLES_H
#define ANYCL_RUNTIME_DEVICES_TUNABLES_H

#include <anycl/device.h>

typedef enum anycl_tunable {
    ANYCL_TUNE_COLLATZ_GROUP,
    ANYCL_TUNE_COLLATZ_ITEMS,
    ANYCL_TUNE_MANDELBROT_GROUP,
    ANYCL_TUNE_MANDELBROT_STEPS,
    ANYCL_TUNE_MANDELBROT_VECTORS,
    ANYCL_TUNE_LOOKBACK_LATE,
    ANYCL_TUNE_SCAN_GROUP,
    ANYCL_TUNE_SCAN_VECTORS,
    ANYCL_TUNE_SCAN_REGISTERS,
    ANYCL_TUNE_REDUCE_GROUP,
    ANYCL_TUNE_REDUCE_VECTORS,
    ANYCL_TUNE_SELECT_GROUP,
    ANYCL_TUNE_SELECT_VECTORS,
    ANYCL_TUNE_SELECT_REGISTERS,
    ANYCL_TUNE_HISTOGRAM_GROUP,
    ANYCL_TUNE_HISTOGRAM_VECTORS,
    ANYCL_TUNE_SORT_BUCKET,
    ANYCL_TUNE_SORT_GROUP,
    ANYCL_TUNE_SORT_ITEMS,
    ANYCL_TUNE_SORT_REGISTERS,
    ANYCL_TUNE_SORT_LOOKBACK,
    ANYCL_TUNE_SORT_COMPARISONS,
    ANYCL_TUNE_SORT_PAIRS_GROUP,
    ANYCL_TUNE_SORT_PAIRS_ITEMS,
    ANYCL_TUNE_SORT_PAIRS_REGISTERS,
    ANYCL_TUNE_QUERY_GROUP,
    ANYCL_TUNE_QUERY_HOST_ROWS,
    ANYCL_TUNE_QUERY_VECTORS,
    ANYCL_TUNE_TRANSFORM_GROUP,
    ANYCL_TUNE_TRANSFORM_VECTORS,
    ANYCL_TUNE_TOP_GROUP,
    ANYCL_TUNE_TOP_VECTORS,
    ANYCL_TUNE_TOP_ITEMS,
    ANYCL_TUNE_RUNS_GROUP,
    ANYCL_TUNE_RUNS_ITEMS,
    ANYCL_TUNE_RUNS_REGISTERS,
    ANYCL_TUNABLE_COUNT
} anycl_tunable;

/* A value for each tunable; 0 where there is none. */
typedef struct anycl_tuning {
    uint32_t values[ANYCL_TUNABLE_COUNT];
} anycl_tuning;

/* "scan.group" and so on. */
const char *anycl_tunable_name(anycl_tunable tunable);

/* The values worth trying on a device with these traits, ending in 0. The first is the default. */
const uint32_t *anycl_tunable_candidates(const anycl_traits *traits, anycl_tunable tunable);

/* Sets one tunable by name. False if there is no such tunable or the value is out of its range. */
bool anycl_tuning_set(anycl_tuning *tuning, const char *name, uint64_t value);

#endif
