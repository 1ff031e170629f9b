/* The scheduler, by wall time from host array to host array. Arguments choose rows; with none, all but `sweep` run.
 *     pinned   a scan of pinned memory, against the bus working both ways
 *     malloc   a scan of ordinary memory, against a plain write, run and read
 *     auto     four workloads at each size, against each device alone
 *     all      the same against the best-ranked device alone
 *     sweep    the first two rows with other chunks and numbers of queues
 *     NUMBER   the largest arrays have 2^NUMBER elements
 * NUMBER is by default 30 for the scans and 28 for the rest; on a CPU, 26 and 24. */
#include "base/random.h"
#include "base/system.h"
#include "harness/harness.h"
#include "schedule/scheduler.h"
#include "workloads/reference.h"
#include <anycl/opencl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, MAX_DEVICES = 4, ITERATIONS = 1000, DEEP_ITERATIONS = 20000, CHECKED = 1 << 12 };

typedef struct task {
    anycl_scheduler *scheduler;
    uint32_t *input, *output;
    uint64_t count;
    anycl_workload workload;
    bool deep; /* a picture so near the cusp that every pixel takes all of many steps: compute, not the bus, binds it */
    uint64_t sum;
} task;

static const char *const workload_names[] = {"collatz", "mandelbrot", "scan", "reduce"};

static anycl_scheduler *open_with(const char *selector, const anycl_scheduler_options *options) {
    anycl_error err = {0};
    anycl_scheduler *scheduler = anycl_scheduler_new(selector, options, &err);
    bench_check(&err);
    return scheduler;
}

static anycl_mandelbrot_options picture_of(const task *job) {
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = picture.rows = (uint32_t)sqrt((double)job->count);
    picture.iterations = job->deep ? DEEP_ITERATIONS : ITERATIONS;
    if (job->deep) picture.center_real = 0.25;
    if (job->deep) picture.width = 1e-12;
    return picture;
}

static void run_task(void *state) {
    task *job = state;
    anycl_error err;
    err.code = ANYCL_OK;
    anycl_mandelbrot_options picture = picture_of(job);
    if (job->workload == ANYCL_WORKLOAD_COLLATZ)
        anycl_host_collatz(job->scheduler, ANYCL_U32, job->input, job->output, job->count, &err);
    else if (job->workload == ANYCL_WORKLOAD_MANDELBROT)
        anycl_host_mandelbrot(job->scheduler, job->output, picture.rows, &picture, &err);
    else if (job->workload == ANYCL_WORKLOAD_SCAN)
        anycl_host_scan(job->scheduler, ANYCL_U32, job->input, job->output, job->count, NULL, &err);
    else
        anycl_host_reduce(job->scheduler, ANYCL_U32, job->input, job->count, &job->sum, ANYCL_SUM, &err);
    bench_check(&err);
}

/* Filling and checking gigabytes on one thread would take longer than the races. */
typedef struct part {
    const task *job;
    uint64_t first, end, result;
} part;

/* Returns the sum of the parts' results. */
static uint64_t in_parts(const task *job, void *(*work)(void *)) {
    enum { PARTS = 16 };
    part parts[PARTS];
    pthread_t threads[PARTS];
    uint64_t sum = 0;
    for (uint64_t i = 0; i < PARTS; i++) {
        parts[i] = (part){job, job->count * i / PARTS, job->count * (i + 1) / PARTS, 0};
        bench_require(anycl_start_thread(&threads[i], work, &parts[i]), "starting a thread");
    }
    for (size_t i = 0; i < PARTS; i++) {
        pthread_join(threads[i], NULL);
        sum += parts[i].result;
    }
    return sum;
}

/* Numbers for which collatz stays mostly within 32 bits. */
static void *fill(void *state) {
    const part *own = state;
    for (uint64_t i = own->first, seed = i + 1; i < own->end; i++)
        own->job->output[i] = own->job->input[i] = (uint32_t)anycl_random(&seed) & 0xFFFFFF;
    return NULL;
}

static void *count_wrong_steps(void *state) {
    part *own = state;
    const uint32_t *input = own->job->input, *output = own->job->output;
    uint64_t wrong = 0;
    for (uint64_t i = own->first; i < own->end; i++) wrong += output[i] != (i ? output[i - 1] : 0) + input[i];
    own->result = wrong;
    return NULL;
}

/* Scans and sums are checked in full. For the others the C loop is too slow, so it checks a sample from all over. */
static bool is_right(const task *job) {
    if (job->workload == ANYCL_WORKLOAD_SCAN) return in_parts(job, count_wrong_steps) == 0;
    uint64_t sum = 0;
    for (uint64_t i = 0; job->workload == ANYCL_WORKLOAD_REDUCE && i < job->count; i++) sum += job->input[i];
    if (job->workload == ANYCL_WORKLOAD_REDUCE) return sum == job->sum;
    anycl_mandelbrot_options picture = picture_of(job);
    uint32_t *expected = bench_allocate(picture.columns * sizeof *expected);
    bool right = true;
    for (uint64_t rows = anycl_max(3, CHECKED / picture.columns), i = 0; i < rows; i++) {
        picture.first_row = i * (picture.rows - 1) / (rows - 1);
        uint64_t first = picture.first_row * picture.columns;
        if (job->workload == ANYCL_WORKLOAD_COLLATZ)
            anycl_reference_collatz(ANYCL_U32, job->input + first, expected, picture.columns);
        else
            anycl_reference_mandelbrot(&picture, expected, 1);
        right &= memcmp(expected, job->output + first, picture.columns * sizeof *expected) == 0;
    }
    free(expected);
    return right;
}

static void check(task *job) {
    /* A mark on each page, so that an earlier run's answer cannot stand in for this one's. */
    for (uint64_t i = 0; i < job->count; i += 1024) job->output[i] = 0xDEADBEEF;
    run_task(job);
    bench_require(is_right(job), workload_names[job->workload]);
}

/* ---- One long scan against plain OpenCL ---- */

typedef struct peer {
    const task *job;
    cl_command_queue queue, second_queue;
    anycl_buffer *buffer;
} peer;

static void require_success(cl_int status) { bench_require(status == CL_SUCCESS, "a plain OpenCL call"); }

static void run_plain(void *state) {
    const peer *plain = state;
    anycl_error err = {0};
    cl_mem memory = anycl_native_memory(plain->buffer, NULL);
    size_t bytes = plain->job->count * sizeof(uint32_t);
    require_success(clEnqueueWriteBuffer(plain->queue, memory, CL_FALSE, 0, bytes, plain->job->input, 0, NULL, NULL));
    anycl_scan(plain->buffer, plain->buffer, NULL, &err);
    require_success(clEnqueueReadBuffer(plain->queue, memory, CL_TRUE, 0, bytes, plain->job->output, 0, NULL, NULL));
    bench_check(&err);
}

typedef struct bus {
    peer up;
    anycl_buffer *down;
} bus;

/* The job's bytes go up on one queue while as many come down on another, with no work between. */
static void run_bus(void *state) {
    const bus *both = state;
    const task *job = both->up.job;
    size_t bytes = job->count * sizeof(uint32_t);
    require_success(clEnqueueWriteBuffer(both->up.queue, anycl_native_memory(both->up.buffer, NULL), CL_FALSE, 0, bytes,
                                         job->input, 0, NULL, NULL));
    require_success(clEnqueueReadBuffer(both->up.second_queue, anycl_native_memory(both->down, NULL), CL_FALSE, 0,
                                        bytes, job->output, 0, NULL, NULL));
    require_success(clFlush(both->up.queue));
    require_success(clFinish(both->up.second_queue));
    require_success(clFinish(both->up.queue));
}

static double best_of(task *job, int runs) {
    double best_ms = INFINITY;
    for (int i = 0; i < runs; i++) {
        double start_ms = anycl_now_ms();
        run_task(job);
        best_ms = fmin(best_ms, anycl_now_ms() - start_ms);
    }
    return best_ms;
}

/* Pinned memory belongs to one scheduler, so this changes that scheduler's options from within. */
static void sweep_pinned(task *job) {
    anycl_scheduler *scheduler = job->scheduler;
    anycl_member *member = scheduler->members;
    uint32_t most_workers = member->max_workers;
    for (uint32_t queues = 2; queues <= 3; queues++) {
        printf("  pinned, %u queues:", queues);
        for (uint64_t mebibytes = 8; mebibytes <= 16; mebibytes *= 2) {
            scheduler->options.queues = member->max_workers = queues;
            scheduler->options.chunk_bytes = mebibytes * MIB;
            printf("  %u MiB %.1f ms", (unsigned)mebibytes, best_of(job, 2));
        }
        putchar('\n');
    }
    member->max_workers = most_workers;
    scheduler->options.queues = 0;
    scheduler->options.chunk_bytes = 0;
}

static anycl_buffer *device_array(anycl_context *ctx, uint64_t count) {
    anycl_error err = {0};
    anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_U32, count, &err);
    anycl_finish(ctx, &err);
    bench_check(&err);
    return buffer;
}

static void race_scan(task *job, const char *title, bench_entrant rival) {
    bench_entrant entrants[] = {{"anycl", run_task, job, 0}, rival};
    in_parts(job, fill);
    check(job);
    bench_race(entrants, 2);
    check(job);
    bench_report(title, entrants, 2);
    printf("  %.3g GiB; anycl moves %.1f GB/s, both ways together\n", (double)job->count * 4 / (1 << 30),
           (double)job->count * 8 / entrants[0].ms / 1e6);
}

static void long_scan(uint64_t count, bool pinned, bool sweeps) {
    anycl_error err = {0};
    task job = {.scheduler = open_with(NULL, NULL), .workload = ANYCL_WORKLOAD_SCAN};
    anycl_context *ctx = anycl_scheduler_context(job.scheduler, &err);
    bench_check(&err);
    job.count = anycl_min(count, ctx->traits->max_alloc / sizeof(uint32_t));
    size_t bytes = job.count * sizeof(uint32_t);
    job.input = pinned ? anycl_pinned_new(ctx, bytes, &err) : malloc(bytes);
    job.output = pinned ? anycl_pinned_new(ctx, bytes, &err) : malloc(bytes);
    bench_check(&err);
    bench_require(job.input && job.output, "allocating the arrays");
    peer plain = {&job, anycl_native_queue(ctx), NULL, device_array(ctx, job.count)};
    if (pinned) {
        plain.second_queue = clCreateCommandQueue(ctx->cl, ctx->device->id, 0, NULL);
        bus both = {plain, device_array(ctx, job.count)};
        race_scan(&job, "scan, pinned", (bench_entrant){"two-way bus", run_bus, &both, 0});
        clReleaseCommandQueue(plain.second_queue);
        if (sweeps) sweep_pinned(&job);
    } else {
        race_scan(&job, "scan, malloc", (bench_entrant){"write, run, read", run_plain, &plain, 0});
        free(job.input);
        free(job.output);
    }
    anycl_scheduler_free(job.scheduler);
}

/* ---- auto and all against single devices ---- */

typedef struct field {
    anycl_scheduler *schedulers[MAX_DEVICES + 2]; /* each device alone, best first; then auto; then all */
    size_t devices;
    uint32_t *input, *output;
} field;

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

enum { MOST_ROUNDS = 101, LONG_MS = 100 };

typedef struct runner {
    task job;
    bool runs;
    double first_ms; /* its second run of the job: built and open, but with nothing learnt yet */
    double ms, times[MOST_ROUNDS];
} runner;

/* Schedulers learn from their first runs of a job, so each is given a few that are not counted. */
static void warm(runner *one) {
    enum { WARMING = 10, LONG_WARMING = 4 };
    for (int i = 2; i < (one->first_ms < LONG_MS ? WARMING : LONG_WARMING); i++) run_task(&one->job);
}

/* Medians, over rounds in which all take turns, forwards and backwards, so that they see the same machine. */
static void race(runner *runners, size_t count) {
    enum { LEAST_ROUNDS = 11, BUDGET_MS = 300, SHORT_MS = 10 };
    size_t rounds = 0;
    /* A short job is run twice and timed once, on every side alike, so that none pays for waking its device. */
    bool is_short = false;
    for (runner *one = runners; one < runners + count; one++) is_short |= one->runs && one->first_ms < SHORT_MS;
    double end_ms = anycl_now_ms() + BUDGET_MS;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && anycl_now_ms() < end_ms); rounds++) {
        for (size_t turn = 0; turn < count; turn++) {
            runner *one = &runners[rounds % 2 ? turn : count - 1 - turn];
            if (one->runs && is_short) run_task(&one->job);
            one->times[rounds] = one->runs ? best_of(&one->job, 1) : one->first_ms;
        }
    }
    for (runner *one = runners; one < runners + count; one++) {
        qsort(one->times, rounds, sizeof(double), ascending);
        one->ms = one->times[rounds / 2];
    }
}

/* Checks one more run, and returns the best-ranked device's part of it in percent. */
static double checked_share(task *job) {
    uint64_t before = anycl_scheduler_share(job->scheduler, 0)->items;
    check(job);
    double items = job->workload == ANYCL_WORKLOAD_MANDELBROT ? sqrt((double)job->count) : (double)job->count;
    return 100 * (double)(anycl_scheduler_share(job->scheduler, 0)->items - before) / items;
}

static void print_auto(runner *chooser, double best_ms) {
    bool met = chooser->ms <= 1.15 * best_ms || chooser->ms <= best_ms + 0.03;
    printf(" | auto %9.4g %5.2f of best%s (at first %.3g; %3.0f%% on 0; model", chooser->ms, chooser->ms / best_ms,
           met ? "     " : " MISS", chooser->first_ms, checked_share(&chooser->job));
    const anycl_share *share = NULL;
    for (size_t i = 0; (share = anycl_scheduler_share(chooser->job.scheduler, i)) && share->prediction; i++)
        printf(" %.3g", share->prediction->total_ms);
    putchar(')');
}

static void compare_placements(const field *entrants, task job, bool with_auto, bool with_all) {
    enum { HOPELESS = 3 };
    size_t devices = entrants->devices;
    runner runners[MAX_DEVICES + 2] = {0}, *chooser = &runners[devices], *sharer = chooser + 1;
    for (runner *one = runners; one <= sharer; one++) {
        if (one != runners && !(one == sharer ? with_all : with_auto)) continue;
        one->job = job;
        one->job.scheduler = entrants->schedulers[one - runners];
        run_task(&one->job);
        one->first_ms = best_of(&one->job, 1);
        /* A device that is far behind on a long job keeps that one time. */
        one->runs = one >= chooser || one->first_ms < LONG_MS || one->first_ms < HOPELESS * runners->first_ms;
        if (one->runs) warm(one);
    }
    race(runners, devices + 2);
    printf("%-10s 2^%-2.0f", job.deep ? "deep" : workload_names[job.workload], log2((double)job.count));
    double best_ms = INFINITY;
    for (size_t i = 0; i < (with_auto ? devices : 1); i++) {
        printf(" | %zu: %9.4g%s", i, runners[i].ms, runners[i].runs ? " " : "~");
        best_ms = fmin(best_ms, runners[i].ms);
    }
    if (with_auto) print_auto(chooser, best_ms);
    if (with_all)
        printf(" | all %9.4g %5.2fx as fast as 0 (at first %.3g; %3.0f%% on 0)", sharer->ms, runners->ms / sharer->ms,
               sharer->first_ms, checked_share(&sharer->job));
    putchar('\n');
}

static void placements(int largest, bool with_auto, bool with_all) {
    field entrants = {0};
    anycl_scheduler *all = open_with("all", NULL);
    for (const anycl_share *share;
         entrants.devices < MAX_DEVICES && (share = anycl_scheduler_share(all, entrants.devices));) {
        char index[24];
        snprintf(index, sizeof index, "%zu", share->device->index);
        printf("# %zu: %s, %u units\n", entrants.devices, share->device->name, share->device->compute_units);
        entrants.schedulers[entrants.devices++] = open_with(index, NULL);
    }
    entrants.schedulers[entrants.devices] = open_with("auto", NULL);
    entrants.schedulers[entrants.devices + 1] = all;
    puts("# times in ms; ~ marks a single run");
    task job = {.input = malloc(sizeof(uint32_t) << largest), .output = malloc(sizeof(uint32_t) << largest)};
    bench_require(job.input && job.output, "allocating the arrays");
    job.count = UINT64_C(1) << largest;
    in_parts(&job, fill);
    /* The single devices are open. The heaviest job comes first, so that `auto` has reason to open a GPU too. */
    for (int workload = ANYCL_WORKLOAD_COLLATZ; workload <= ANYCL_WORKLOAD_REDUCE; workload++) {
        job.workload = (anycl_workload)workload;
        for (int size = largest / 2 * 2; size >= 8; size -= 2) {
            job.count = UINT64_C(1) << size;
            compare_placements(&entrants, job, with_auto, with_all);
        }
    }
    job = (task){
        NULL, job.input, job.output, UINT64_C(1) << anycl_min(24, (uint64_t)largest / 2 * 2), ANYCL_WORKLOAD_MANDELBROT,
        true, 0};
    if (with_all && anycl_scheduler_share(all, 0)->device->device_class != ANYCL_CPU)
        compare_placements(&entrants, job, false, true);
    for (size_t i = 0; i < entrants.devices + 2; i++) anycl_scheduler_free(entrants.schedulers[i]);
    free(job.input);
    free(job.output);
}

static bool has_word(char **words, const char *word) {
    for (; *words; words++)
        if (strcmp(*words, word) == 0) return true;
    return false;
}

int main(int argc, char **argv) {
    int largest = 0, rows = 0;
    for (int i = 1; i < argc; i++) {
        long number = strtol(argv[i], NULL, 10);
        bool is_row = has_word((char *[]){"pinned", "malloc", "auto", "all", NULL}, argv[i]);
        bench_require(is_row || (number >= 8 && number <= 32) || strcmp(argv[i], "sweep") == 0,
                      "an argument is pinned, malloc, auto, all, sweep, or a number from 8 to 32");
        if (number) largest = (int)number;
        rows += is_row;
    }
    anycl_context *ctx = bench_open();
    bool has_bus = !ctx->traits->unified, on_cpu = ctx->device->info.device_class == ANYCL_CPU;
    bool sweeps = has_word(argv, "sweep");
    uint64_t scan_count = UINT64_C(1) << (largest ? largest : (on_cpu ? 26 : 30));
    if (has_word(argv, "pinned") || (!rows && has_bus)) long_scan(scan_count, true, sweeps);
    if (has_word(argv, "malloc") || (!rows && has_bus)) long_scan(scan_count, false, sweeps);
    bool with_auto = !rows || has_word(argv, "auto"), with_all = !rows || has_word(argv, "all");
    if (with_auto || with_all) placements(largest ? largest : (on_cpu ? 24 : 28), with_auto, with_all);
    anycl_close(ctx);
    return 0;
}
