/* Measuring on one device. A run goes through every suite several times, in passes. In each pass a suite claims a row,
 * sets up its work with an error of its own, and hands both to bench_measure, so one bad row does not end the run. */
#ifndef ANYCL_BENCH_RUNNER_H
#define ANYCL_BENCH_RUNNER_H

#include "cli/bench/host.h"
#include "cli/bench/plan.h"
#include "cli/internal.h"

typedef struct bench_runner {
    const bench_plan *plan;
    bench_device *device;
    const anycl_traits *traits;
    anycl_context *ctx;   /* profiles */
    anycl_context *plain; /* see bench_plain_context */
    anycl_context *cpu;   /* see bench_cpu_context */
    bool sought_cpu;
    bench_host host;
    double idle_since_ms; /* when the device last did measured work */
    bool ring_is_grown;
    bool wants_yardsticks; /* a workload was measured, so its limits are needed even if not selected */
    anycl_error *err;      /* for what ends the whole run */
} bench_runner;

typedef void bench_step(void *state, anycl_error *err);

typedef struct bench_task {
    anycl_context *ctx; /* waited for and asked for its profile; NULL if `run` leaves nothing queued */
    void *state;
    bench_step *reset; /* before each repetition, untimed; may be NULL */
    bench_step *run;
    bench_step *check; /* after the last repetition; NULL only for the C loops, which are the standard */
    bool device_clock; /* the figure is the kernels' own time, rather than the caller's wait */
    bool no_warm_up;
    uint32_t batch; /* `run` does the thing this many times; 0 for once */
} bench_task;

/* Fills in the device's rows. */
void bench_run_device(const bench_plan *plan, bench_device *device, anycl_error *err);

/* The row to measure now, or NULL if it was not selected, or has failed or been skipped in an earlier pass. A row that
 * is claimed must be given to bench_measure or bench_skip. */
bench_row *bench_claim(bench_runner *runner, bench_key key);

/* The same for a row that only the charts need, and that no list shows. */
bench_row *bench_claim_hidden(bench_runner *runner, bench_key key);

/* The same for a limit that workloads are set against. */
bench_row *bench_claim_yardstick(bench_runner *runner, bench_key key);

/* The same for a CPU path that workloads are set against. No list shows it, whatever was selected. */
bench_row *bench_claim_cpu_path(bench_runner *runner, bench_key key);

/* Warms up, repeats until the spread is small or the time is up, and checks the result. If `err` holds an error, before
 * or after, the row gets no figure: it is skipped if the device cannot do the work, and has otherwise failed. Then
 * `err` is cleared. */
void bench_measure(bench_runner *runner, bench_row *row, const bench_task *task, anycl_error *err);

void bench_skip(bench_row *row, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A new context on the device. */
anycl_context *bench_open(const bench_runner *runner, const anycl_options *options, anycl_error *err);

/* A second context, which lasts for the run. It has no cache on disk, and does not pay for profiling. */
anycl_context *bench_plain_context(bench_runner *runner, anycl_error *err);

/* A context on the machine's best CPU device, which lasts for the run. NULL if none opens, or it is the runner's own.
 */
anycl_context *bench_cpu_context(bench_runner *runner);

/* The work-group of the limits' kernels: a power of two, and 1 in the CPU shape. */
uint32_t bench_group(const bench_runner *runner);

/* A buffer whose contents do not matter. */
anycl_buffer *bench_buffer(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err);

/* Overwrites a buffer, so that a right answer left in it cannot pass for the next one. */
void bench_poison(anycl_buffer *buffer, anycl_error *err);

/* A context's ring of staging memory grows with use. This takes it to its full size, if `bytes` are enough to use it,
 * so that no row that reuses memory pays for pinning. */
void bench_grow_ring(bench_runner *runner, uint64_t bytes, anycl_error *err);

/* Bytes in the largest array of which the device and the host can each hold `copies`, with half their memory to spare.
 */
uint64_t bench_room(const bench_runner *runner, uint32_t copies);

/* The largest power of two within both that and `wanted`. */
uint64_t bench_fitting_bytes(const bench_runner *runner, uint64_t wanted, uint32_t copies);

/* The parts of the suites, each of which makes one pass. */
void bench_run_memory(bench_runner *runner);
void bench_run_rates(bench_runner *runner);
void bench_run_latencies(bench_runner *runner);
void bench_run_transfers(bench_runner *runner);
void bench_run_workloads(bench_runner *runner);
void bench_run_stream(bench_runner *runner);
void bench_run_experiments(bench_runner *runner);

#endif
