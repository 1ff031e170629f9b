/* Charts of one workload on several devices. `series` has one for each, and if all are empty nothing is drawn. */
#ifndef ANYCL_BENCH_COMPARISON_CHARTS_H
#define ANYCL_BENCH_COMPARISON_CHARTS_H

#include "cli/bench/contenders.h"
#include <stdio.h>

const char *bench_contender_colour(const bench_contender *contender);

/* Upload, compute, download and overhead, at the size that most of the devices have. */
void bench_draw_calls(FILE *stream, const bench_contenders *all, const bench_workload *workload,
                      const bench_series *series);

/* Time against size. */
void bench_draw_race(FILE *stream, const bench_contenders *all, const bench_workload *workload, const char *variant,
                     const char *title, const bench_series *series);

#endif
