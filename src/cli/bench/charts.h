/* The report's charts. Each draws nothing if the device has no figures for it. */
#ifndef ANYCL_BENCH_CHARTS_H
#define ANYCL_BENCH_CHARTS_H

#include "cli/bench/svg.h"

enum { CHART_WIDE = 920, CHART_HALF = 452 };

/* bars.c */
void bench_draw_speedups(FILE *stream, const bench_device *device);
void bench_draw_breakdown(FILE *stream, const bench_device *device);
void bench_draw_timeline(FILE *stream, const bench_device *device);
void bench_draw_findings(FILE *stream, const bench_device *device);

/* Pieces of those: one call as a bar of its four parts, and the key to the first `count` of them. */
void bench_draw_parts(FILE *stream, const bench_sample *time, double x, double whole_width, double middle);
void bench_draw_phase_legend(FILE *stream, size_t count);

/* plots.c */
void bench_draw_scaling(FILE *stream, const bench_device *device, const bench_workload *workload);
void bench_draw_roofline(FILE *stream, const bench_device *device);
void bench_draw_transfers(FILE *stream, const bench_device *device);

#endif
