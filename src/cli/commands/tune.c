/* anycl tune: for each built-in, varies one tunable at a time from the best so far, until none helps. */
#include "cli/internal.h"
#include "cli/session.h"
#include "cli/tune/jobs.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TRIED = 256, CHECKED_ELEMENTS = 200000, MIN_RUNS = 3, MAX_RUNS = 15, TIMING_MS = 150 };
/* A candidate must win by more than noise would. */
#define WINNING_SHARE 0.99

typedef struct search {
    const tune_data *data;
    const tune_job *job;
    anycl_tuning tried[MAX_TRIED];
    size_t tried_count;
    anycl_tuning best;
    double best_ms;
} search;

static bool belongs(const tune_job *job, anycl_tunable tunable) {
    const char *name = anycl_tunable_name(tunable);
    return strncmp(name, job->name, strlen(job->name)) == 0 && name[strlen(job->name)] == '.';
}

/* As a traits string, leaving out the tunables that this device gives no choice of. */
static void print_values(FILE *stream, const anycl_context *ctx, const tune_job *job) {
    const char *separator = "";
    for (anycl_tunable tunable = 0; tunable < ANYCL_TUNABLE_COUNT; tunable++) {
        if (!belongs(job, tunable) || !anycl_tunable_candidates(anycl_context_device(ctx)->traits, tunable)[1])
            continue;
        fprintf(stream, "%s%s=%u", separator, anycl_tunable_name(tunable), internal_tuned(ctx, tunable));
        separator = ",";
    }
}

/* The fastest run, since interference only ever adds time. */
static double time_job(const search *state, anycl_error *err) {
    double best_ms = INFINITY, end_ms = anycl_now_ms() + TIMING_MS;
    for (int run = 0; run < MAX_RUNS && !err->code && (run < MIN_RUNS || anycl_now_ms() < end_ms); run++) {
        double start_ms = anycl_now_ms();
        state->job->queue(state->data, err);
        anycl_finish(state->data->ctx, err);
        best_ms = fmin(best_ms, anycl_now_ms() - start_ms);
    }
    return best_ms;
}

/* Returns whether the candidate is the new best. One that fails its check is never timed. */
static bool try_candidate(search *state, const anycl_tuning *candidate, anycl_error *failure) {
    for (size_t i = 0; i < state->tried_count; i++)
        if (memcmp(&state->tried[i], candidate, sizeof *candidate) == 0) return false;
    if (state->tried_count == MAX_TRIED) return false;
    anycl_context *ctx = state->data->ctx;
    state->tried[state->tried_count++] = *candidate;
    internal_set_tuning(ctx, candidate);
    check_variant(ctx, state->job->family, state->job->variant, 1, anycl_min(CHECKED_ELEMENTS, check_default_size(ctx)),
                  failure);
    double ms = time_job(state, failure);
    fputs("  ", stderr);
    print_values(stderr, ctx, state->job);
    if (failure->code)
        cli_print(stderr, ": rejected: %s\n", failure->message);
    else
        fprintf(stderr, ": %.4g ms\n", ms);
    if (failure->code || ms >= state->best_ms * WINNING_SHARE) return false;
    state->best = *candidate;
    state->best_ms = ms;
    return true;
}

static bool vary(search *state, anycl_tunable tunable) {
    const anycl_context *ctx = state->data->ctx;
    bool improved = false;
    /* What the traits string sets is not open to choice. */
    if (!belongs(state->job, tunable) || internal_is_overridden(ctx, tunable)) return false;
    const uint32_t *candidates = anycl_tunable_candidates(anycl_context_device(ctx)->traits, tunable);
    for (size_t i = 0; candidates[i]; i++) {
        anycl_tuning candidate = state->best;
        candidate.values[tunable] = i ? candidates[i] : 0;
        improved |= try_candidate(state, &candidate, &(anycl_error){0});
    }
    return improved;
}

/* Returns false if there was nothing to choose. */
static bool tune(const tune_data *data, const tune_job *job, anycl_error *err) {
    anycl_context *ctx = data->ctx;
    search state = {.data = data, .job = job, .best_ms = INFINITY};
    anycl_tuning defaults = internal_tuning(ctx);
    bool has_choice = false;
    for (anycl_tunable tunable = 0; tunable < ANYCL_TUNABLE_COUNT; tunable++) {
        if (!belongs(job, tunable)) continue;
        defaults.values[tunable] = 0;
        has_choice |= anycl_tunable_candidates(anycl_context_device(ctx)->traits, tunable)[1] != 0;
    }
    if (!has_choice || !try_candidate(&state, &defaults, err)) return false;
    double default_ms = state.best_ms;
    for (bool improved = true; improved;) {
        improved = false;
        for (anycl_tunable tunable = 0; tunable < ANYCL_TUNABLE_COUNT; tunable++) improved |= vary(&state, tunable);
    }
    internal_set_tuning(ctx, &state.best);
    printf("%-11s %9.4g ms, from %9.4g  ", job->name, state.best_ms, default_ms);
    print_values(stdout, ctx, job);
    putchar('\n');
    fflush(stdout);
    return true;
}

static uint64_t default_count(const anycl_context *ctx) {
    enum { BYTES_PER_ELEMENT = 64 };
    uint64_t wanted = UINT64_C(1) << (anycl_context_device(ctx)->device_class == ANYCL_CPU ? 24 : 27);
    const anycl_traits *traits = anycl_context_device(ctx)->traits;
    return anycl_min(wanted, anycl_min(traits->max_alloc / sizeof(uint32_t), traits->global_mem / BYTES_PER_ELEMENT));
}

static bool is_named(const cli_call *call, const char *name) {
    for (size_t i = 0; i < call->operand_count; i++)
        if (strcmp(call->operands[i], name) == 0) return true;
    return !call->operand_count;
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    for (size_t i = 0; i < call->operand_count; i++) {
        const tune_job *job = tune_jobs;
        while (job->name && strcmp(job->name, call->operands[i]) != 0) job++;
        if (!job->name) cli_misuse(call, "there is no built-in '%s' to tune", call->operands[i]);
    }
    uint64_t count = cli_count(call, "size", 0, 1024, UINT64_C(1) << 32);
    anycl_context *ctx = cli_open(call);
    if (!ctx) return;
    anycl_set_slicing(ctx, 0, NULL, NULL, err);
    bool resets = cli_flag(call, "reset");
    if (resets) internal_set_tuning(ctx, &(anycl_tuning){0});
    /* Storing first finds a cache that cannot be written before any time is spent. */
    if (internal_store_tuning(ctx, err) && !resets) {
        tune_data data = tune_data_new(ctx, count ? count : default_count(ctx), err);
        for (const tune_job *job = tune_jobs; job->name && !err->code; job++)
            if (is_named(call, job->name) && tune(&data, job, err)) internal_store_tuning(ctx, err);
    }
    if (!err->code)
        cli_print(stderr, "%s for %s in %s\n", resets ? "restored the defaults" : "stored the winners",
                  anycl_context_device(ctx)->name, internal_cache_folder(ctx));
    cli_close(call, ctx);
}

const cli_command cli_command_tune = {
    .name = "tune",
    .summary = "find the fastest settings of the built-ins for a device, and store them",
    .operands = "[BUILT-IN...]",
    .details =
        "The built-ins are collatz, mandelbrot, scan, reduce, select, histogram, sort, sort_pairs and query; the "
        "default\n"
        "is all. Each candidate is checked against the C reference before it is timed. The winners go to the cache\n"
        "folder, where the library finds them.",
    .example = "anycl tune --device gpu scan sort",
    .options = (const cli_option[]){{"size", "N", "elements to time with (default: 2^27, or 2^24 on a CPU)", 0},
                                    {"reset", NULL, "forget this device's winners instead", 0},
                                    {"device", "SELECTOR", "what to tune", 'd'},
                                    {0}},
    .run = run,
};
