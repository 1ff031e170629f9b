/* What the command line asked a benchmark run to do. */
#ifndef ANYCL_BENCH_PLAN_H
#define ANYCL_BENCH_PLAN_H

#include "cli/bench/results.h"
#include "cli/command.h"
#include <regex.h>

enum { BENCH_MAX_SIZES = 64 };

typedef struct bench_plan {
    bool quick;
    bool charted; /* so even a quick run needs several sizes */
    bool suites[BENCH_SUITE_COUNT];
    bool filtered;
    regex_t filter;
    uint64_t sizes[BENCH_MAX_SIZES]; /* of workloads, ascending; none for each workload's own */
    size_t size_count;
    uint32_t passes; /* 0 for as many as there is time for */
} bench_plan;

/* The plan is to be freed even after an error. */
void bench_plan_read(bench_plan *plan, cli_call *call);
void bench_plan_free(bench_plan *plan);

bool bench_plan_selects(const bench_plan *plan, bench_key key);

#endif
