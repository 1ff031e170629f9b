/* The search of `anycl run --vary`, on made-up times. */
#include "cli/vary/search.h"
#include <criterion/criterion.h>
#include <stdlib.h>

#define TEN_VALUES "=0,1,2,3,4,5,6,7,8,9"

typedef struct fixture {
    anycl_error err;
    cli_call call;
    vary_space space;
    vary_search search;
    vary_trials trials;
} fixture;

/* The fastest variant is A=7 B=2 C=5, in 10 ms. D makes no difference, and those with A over 8 fail. */
static vary_trial made_up_trial(vary_space *space, vary_variant variant) {
    const int64_t *values = vary_space_values(space, variant);
    int64_t a = values[0] - 7, b = values[1] - 2, c = values[2] - 5;
    if (a > 1) return (vary_trial){.variant = variant, .verdict = VARY_FAILED};
    double time_ms = (double)(10 + a * a + b * b + (c - a) * (c - a));
    return (vary_trial){.variant = variant, .samples_ms = {time_ms}, .sample_count = 1};
}

static void search(fixture *state, cli_setting settings[5], uint64_t seed, size_t tries, size_t round_size) {
    *state = (fixture){.call = {.settings = settings, .setting_count = 5, .err = &state->err}};
    cr_assert(vary_space_create(&state->space, &state->call), "%s", state->err.message);
    state->search = (vary_search){.space = &state->space, .random = seed};
    vary_variant chosen[16];
    for (size_t count = 1; count && state->trials.count < tries;) {
        count = vary_search_promising(&state->search, &state->trials, chosen, round_size);
        for (size_t i = 0; i < count; i++)
            cr_assert(ANYCL_APPEND(&state->trials, made_up_trial(&state->space, chosen[i]), &state->err));
    }
}

static void finish(fixture *state) {
    free(state->trials.items);
    vary_search_free(&state->search);
    vary_space_free(&state->space);
}

/* 10 of the 10,000 variants are the fastest, so 60 drawn at random would hold one for 6% of the seeds. */
Test(vary_search, finds_the_floor_of_a_valley_in_few_tries) {
    cli_setting settings[] = {{"vary", "A" TEN_VALUES},
                              {"vary", "B" TEN_VALUES},
                              {"vary", "C" TEN_VALUES},
                              {"vary", "D" TEN_VALUES},
                              {"restrict", "1"}};
    size_t found = 0;
    for (uint64_t seed = 0; seed < 5; seed++) {
        fixture state;
        search(&state, settings, seed, 60, 4);
        const vary_trial *best = NULL;
        found += vary_rank(&state.trials, &best, 1) && best->samples_ms[0] == 10;
        finish(&state);
    }
    cr_expect_geq(found, 4);
}

Test(vary_search, gives_each_allowed_variant_once_and_then_ends) {
    cli_setting settings[] = {{"vary", "A" TEN_VALUES},
                              {"vary", "B" TEN_VALUES},
                              {"vary", "C=4,5,6"},
                              {"vary", "D=0"},
                              {"restrict", "A >= B"}};
    fixture state;
    search(&state, settings, 1, SIZE_MAX, 16);
    bool seen[300] = {false};
    for (size_t i = 0; i < state.trials.count; i++) {
        vary_variant variant = state.trials.items[i].variant;
        cr_assert(variant < 300 && !seen[variant]);
        cr_expect_geq(variant / 30, variant / 3 % 10);
        seen[variant] = true;
    }
    cr_expect_eq(state.trials.count, 55 * 3);
    finish(&state);
}
