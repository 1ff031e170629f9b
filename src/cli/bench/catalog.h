/* The workloads and primitives that the workloads suite measures, each described in the same terms. */
#ifndef ANYCL_BENCH_CATALOG_H
#define ANYCL_BENCH_CATALOG_H

#include "cli/bench/host.h"
#include "cli/bench/job.h"
#include "cli/bench/results.h"

typedef struct bench_input {
    anycl_type type;
    bench_rule *rule; /* NULL for no such input. A smaller size takes the front of a larger one's array. */
} bench_input;

/* Exponents of two. */
typedef struct bench_sizes {
    uint8_t largest, quick; /* `quick` is 0 if --quick leaves the workload out */
} bench_sizes;

typedef struct bench_workload {
    const char *name;
    const char *items; /* what its size counts */
    bench_input inputs[BENCH_MAX_INPUTS];
    anycl_type output_type;
    bool makes_output, counts_output, floating;
    bench_sizes discrete, elsewhere;
    uint8_t largest_run;  /* where time runs out before memory does; 0 for no limit */
    uint8_t largest_loop; /* the C loop is not run past this exponent of two; 0 for no limit */

    void (*shape)(bench_job *job); /* adjusts the counts, which all start as the size; may be NULL */
    void (*compute)(bench_job *job, anycl_error *err);
    void (*loop)(bench_job *job, anycl_error *err);     /* plain C into `expected` */
    void (*threaded)(bench_job *job, anycl_error *err); /* plain C on all cores into `output` */
    /* Checks `output` where the loop has not run; needed with `largest_loop`. */
    void (*check_alone)(bench_job *job, anycl_error *err);
    /* In place of comparing every bit with `expected`; may be NULL. */
    void (*check_close)(bench_job *job, anycl_error *err);
    double (*operations)(const bench_job *job); /* that the kernel's algorithm cannot do without */
} bench_workload;

/* The last has no name. */
extern const bench_workload bench_workloads[];

#endif
