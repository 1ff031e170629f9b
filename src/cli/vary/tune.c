/* The course of tuning: rounds of trials until the space or the budget ends, a second trial of the best, the report. */
#include "cli/vary/tune.h"
#include "cli/run/outcomes.h"
#include "cli/vary/journal.h"
#include "cli/vary/report.h"
#include "cli/vary/search.h"
#include "cli/vary/settings.h"
#include "io/output.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A larger space is searched for DEFAULT_BUDGET_SECONDS, unless the user sets a limit. */
enum { MOST_TRIED_WHOLE = 2000, DEFAULT_BUDGET_SECONDS = 600, DEFAULT_MOST_JOBS = 16 };

/* A search learns only between rounds, so --tries are spread over at least this many. */
enum { LEAST_ROUNDS = 12 };

typedef struct tuning {
    vary_pool pool;
    vary_search search;
    vary_journal journal;
    vary_trials trials;
    size_t most_tries; /* SIZE_MAX for no limit */
    bool is_search;    /* rather than a walk through the whole space */
    bool is_final;     /* the trials now are second ones */
} tuning;

static cli_call *call_of(const tuning *state) { return state->pool.space->call; }

/* A finalist's second trial replaces its first, but for the time to build it, which the driver's cache has now cut. */
static void replace_trial(vary_trials *trials, const vary_trial *second) {
    vary_trial *first = trials->items;
    while (first->variant != second->variant) first++;
    double build_ms = first->build_ms;
    *first = *second;
    first->build_ms = build_ms;
}

static void record(const vary_trial *trial, void *user) {
    tuning *state = user;
    const vary_space *space = state->pool.space;
    if (state->is_final)
        replace_trial(&state->trials, trial);
    else if (ANYCL_APPEND(&state->trials, *trial, call_of(state)->err))
        vary_journal_store(&state->journal, &state->trials);
    /* This is often a mistake that all the variants share, and they may take long to try. */
    if (state->trials.count == 1 && trial->verdict != VARY_RIGHT)
        cli_message("%s: %s", vary_label(space, trial->variant, (char[VARY_LABEL_LENGTH]){0}), trial->reason);
    size_t total = anycl_min(state->most_tries, space->is_listed_whole ? space->listed.count : SIZE_MAX);
    vary_show_progress(&state->pool, state->trials.count, total == SIZE_MAX ? 0 : total);
}

static void read_limits(tuning *state, cli_call *call) {
    const vary_space *space = state->pool.space;
    state->pool.jobs = cli_count(call, "jobs", anycl_min(anycl_core_count(), DEFAULT_MOST_JOBS), 1, VARY_MOST_WORKERS);
    state->pool.timeout_seconds = cli_real(call, "timeout", 0);
    state->search.random = cli_count(call, "seed", 0, 0, UINT64_MAX);
    state->most_tries = cli_count(call, "tries", SIZE_MAX, 1, UINT32_MAX);
    bool is_large = !space->is_listed_whole || space->listed.count > MOST_TRIED_WHOLE;
    double budget = cli_real(call, "budget", is_large && !cli_flag(call, "tries") ? DEFAULT_BUDGET_SECONDS : 0);
    if (budget < 0) cli_misuse(call, "--budget cannot be negative");
    if (budget > 0 && !cli_flag(call, "budget") && !call->err->code)
        cli_message("there are over %d variants, so they are searched for %g s; --budget changes that",
                    MOST_TRIED_WHOLE, budget);
    state->pool.deadline_ms = budget > 0 ? call->start_ms + budget * 1e3 : 0;
    state->is_search = budget > 0 || !space->is_listed_whole || state->most_tries < space->listed.count;
}

static void resume(tuning *state) {
    vary_trials stored = vary_journal_resume(&state->journal, &state->pool);
    /* Nothing is stored meanwhile, since an interrupt would then lose the trials that are still to be taken in. */
    bool is_open = state->journal.is_open;
    state->journal.is_open = false;
    size_t before = state->trials.count;
    for (size_t i = 0; i < stored.count; i++)
        if (vary_search_take(&state->search, stored.items[i].variant)) vary_pool_accept(&state->pool, &stored.items[i]);
    state->journal.is_open = is_open;
    vary_journal_store(&state->journal, &state->trials);
    vary_erase_progress();
    if (state->trials.count > before)
        cli_message("resuming with %zu variants that an interrupted run tried", state->trials.count - before);
    free(stored.items);
}

/* The first variant that runs is the reference, so until there is one even a search goes in order. */
static size_t choose_round(tuning *state, vary_variant *chosen) {
    if (state->trials.count >= state->most_tries) return 0;
    size_t most = anycl_min(vary_pool_width(&state->pool), state->most_tries - state->trials.count);
    if (!state->is_search) return vary_search_in_order(&state->search, chosen, most);
    most = anycl_min(most, anycl_divide_up(state->most_tries, LEAST_ROUNDS));
    /* Those are much alike and teach a search little, so it takes them singly unless many fail. */
    size_t count = state->pool.has_first ? 0
                                         : vary_search_in_order(&state->search, chosen,
                                                                anycl_min(most, anycl_max(state->trials.count, 1)));
    return count ? count : vary_search_promising(&state->search, &state->trials, chosen, most);
}

/* No round starts unless the finalists would still have time for theirs. */
static void try_variants(tuning *state) {
    vary_pool *pool = &state->pool;
    vary_variant chosen[VARY_MOST_WORKERS];
    double start_ms = anycl_now_ms();
    for (size_t rounds = 1, count; !call_of(state)->err->code && (count = choose_round(state, chosen)); rounds++) {
        bool had_first = pool->has_first;
        vary_pool_round(pool, chosen, count, false);
        if (pool->has_first && !had_first) resume(state);
        double round_ms = (anycl_now_ms() - start_ms) / (double)rounds;
        double reserve_ms = round_ms * (1 + (double)anycl_divide_up(VARY_FINALISTS, vary_pool_width(pool)));
        reserve_ms = pool->best_ms > 0 ? fmin(reserve_ms, (pool->deadline_ms - start_ms) / 4) : 0;
        if (pool->deadline_ms > 0 && anycl_now_ms() + reserve_ms > pool->deadline_ms) return;
    }
}

/* A finalist can fail, if it has a race. Should they all, the next best take their place. */
static void try_finalists(tuning *state) {
    state->is_final = true;
    const vary_trial *best[VARY_FINALISTS];
    for (size_t count; (count = vary_rank(&state->trials, best, VARY_FINALISTS)) && !best[0]->is_finalist;) {
        vary_variant finalists[VARY_FINALISTS];
        for (size_t i = 0; i < count; i++) finalists[i] = best[i]->variant;
        for (size_t done = 0, width = vary_pool_width(&state->pool); done < count; done += width)
            vary_pool_round(&state->pool, finalists + done, anycl_min(width, count - done), true);
        if (call_of(state)->err->code || vary_pool_is_late(&state->pool)) return;
    }
}

/* Standard output has the table, unless it is wanted for data. */
static FILE *table_stream(const cli_call *call, const FILE *json) {
    for (size_t i = 0; i < call->setting_count; i++) {
        const char *equals = strchr(call->settings[i].value, '=');
        if (strcmp(call->settings[i].name, "save") == 0 && (!equals || strcmp(equals, "=-") == 0)) return stderr;
    }
    return json == stdout ? stderr : stdout;
}

/* Makes the call's error an outcome, so that --junit records it. */
static void report_failure(cli_call *call) {
    run_outcomes outcomes = {0};
    run_outcome outcome = {.device = "anycl", .name = "finds a right variant", .error = *call->err};
    *call->err = (anycl_error){0};
    run_outcomes_add(&outcomes, &outcome, call->err);
    run_outcomes_conclude(&outcomes, call, false);
    free(outcomes.list.items);
}

static void conclude(tuning *state, FILE *json, vary_variant *winner) {
    cli_call *call = call_of(state);
    vary_print_results(table_stream(call, json), &state->pool, &state->trials);
    if (json && !vary_write_t4(json, &state->pool, &state->trials, call->err)) return;
    if (!io_outputs_commit(call->err)) return;
    vary_journal_clear(&state->journal);
    const vary_trial *best = NULL;
    if (vary_rank(&state->trials, &best, 1))
        *winner = best->variant;
    else if (vary_pool_is_late(&state->pool))
        anycl_fail(call->err, ANYCL_ERROR_DEVICE, "no right variant was found within the budget");
    else
        anycl_fail(call->err, ANYCL_ERROR_DEVICE, "no variant is right");
}

static void tune(vary_space *space, vary_variant *winner) {
    cli_call *call = space->call;
    tuning state = {.pool = {.space = space, .record = record, .user = &state}, .search.space = space};
    read_limits(&state, call);
    vary_journal_create(&state.journal, call);
    FILE *json = cli_flag(call, "tuning-json") ? io_output(cli_value(call, "tuning-json"), call->err) : NULL;
    if (vary_pool_open(&state.pool)) {
        try_variants(&state);
        try_finalists(&state);
        vary_erase_progress();
    }
    vary_pool_close(&state.pool);
    if (!call->err->code) conclude(&state, json, winner);
    if (call->err->code && !call->misused) report_failure(call);
    vary_journal_free(&state.journal);
    vary_search_free(&state.search);
    free(state.trials.items);
}

/* The first of these options that is given, or NULL. The list ends in NULL. */
static const char *first_given(const cli_call *call, const char *const *options) {
    while (*options && !cli_flag(call, *options)) options++;
    return *options;
}

void vary_run(cli_call *call, void (*run_plain)(cli_call *call)) {
    static const char *const only_tuning[] = {"restrict", "budget", "tries", "jobs", "tuning-json", NULL};
    static const char *const never_tuning[] = {"list", "check", NULL};
    static const char *const after_tuning[] = {"save", "junit", "time", "profile", "profile-json", "trace", NULL};
    bool varies = cli_flag(call, "vary");
    const char *misplaced = first_given(call, varies ? never_tuning : only_tuning);
    if (misplaced)
        cli_misuse(call, varies ? "--%s takes one variant: use -D in place of --vary" : "--%s needs --vary", misplaced);
    vary_space space;
    vary_variant variant = 0;
    if (vary_space_create(&space, call) && vary_settings_check(&space) && varies) tune(&space, &variant);
    if (!call->err->code && (!varies || first_given(call, after_tuning))) {
        vary_settings settings;
        if (vary_settings_create(&settings, &space, variant, call->err)) run_plain(&settings.call);
        call->misused = settings.call.misused;
        vary_settings_free(&settings);
    }
    vary_space_free(&space);
}
