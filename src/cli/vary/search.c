/* Bayesian optimisation: after a few random variants, those whose expected improvement on the best is greatest. */
#include "cli/vary/search.h"
#include "cli/vary/model.h"
#include <math.h>
#include <stdlib.h>

enum { RANDOM_TRIALS = 6 };

/* The candidates of a round are the neighbours of the best few variants, and some that are drawn at random. */
enum { NEIGHBOURHOODS = 4, DRAWN_CANDIDATES = 1000 };

/* The model is told of the best trials, and then of the latest. This leaves it room for a round's own choices. */
enum { BEST_MODELLED = 64, MOST_MODELLED = 128 };

static anycl_error *error_of(const vary_search *search) { return search->space->call->err; }

/* A variant's number in a set, to which it is added if it is new. */
static uint32_t number_in(anycl_interner *set, vary_variant variant, anycl_error *err) {
    return anycl_intern(set, (anycl_string){(const char *)&variant, sizeof variant}, err);
}

bool vary_search_take(vary_search *search, vary_variant variant) {
    uint32_t count = search->taken.count;
    return number_in(&search->taken, variant, error_of(search)) == count && !error_of(search)->code;
}

size_t vary_search_in_order(vary_search *search, vary_variant *chosen, size_t most) {
    const vary_variants *listed = &search->space->listed;
    size_t count = 0;
    for (; count < most && search->next_listed < listed->count; search->next_listed++)
        if (vary_search_take(search, listed->items[search->next_listed]))
            chosen[count++] = listed->items[search->next_listed];
    return count;
}

/* Variants that are not taken, each once. */
typedef struct candidates {
    vary_variants list;
    anycl_interner seen;
} candidates;

static void consider(candidates *found, vary_search *search, vary_variant variant) {
    uint32_t count = found->seen.count;
    if (number_in(&found->seen, variant, error_of(search)) == count)
        (void)ANYCL_APPEND(&found->list, variant, error_of(search));
}

/* Neighbours differ in one value. */
static void consider_neighbours(candidates *found, vary_search *search, vary_variant variant) {
    vary_space *space = search->space;
    for (size_t i = 0; i < space->parameter_count; i++) {
        const vary_parameter *parameter = &space->parameters[i];
        vary_variant neighbour = variant - vary_position(space, variant, i) * parameter->stride;
        for (size_t value = 0; value < parameter->values.count; value++, neighbour += parameter->stride)
            if (vary_space_allows(space, neighbour)) consider(found, search, neighbour);
    }
}

static vary_variants find_candidates(vary_search *search, const vary_trials *trials) {
    candidates found = {0};
    for (size_t i = 0; i < trials->count; i++) number_in(&found.seen, trials->items[i].variant, error_of(search));
    vary_variant drawn = 0;
    for (size_t i = 0; i < DRAWN_CANDIDATES && vary_space_draw(search->space, &search->random, &drawn); i++)
        consider(&found, search, drawn);
    const vary_trial *best[NEIGHBOURHOODS];
    for (size_t i = 0, count = vary_rank(trials, best, NEIGHBOURHOODS); i < count; i++)
        consider_neighbours(&found, search, best[i]->variant);
    anycl_interner_free(&found.seen);
    return found.list;
}

/* Speed, so that the differences among slow variants count for little, and a failure is like a very slow one. */
static double score_of(const vary_trial *trial, const vary_trial *best) {
    if (trial->verdict != VARY_RIGHT) return 0;
    double median_ms = vary_quantile_ms(trial, 0.5);
    return median_ms > 0 ? vary_quantile_ms(best, 0.5) / median_ms : 1;
}

/* NULL while there is too little to go on. */
static vary_model *fit_model(vary_search *search, const vary_trials *trials) {
    const vary_trial *best[BEST_MODELLED];
    size_t best_count = vary_rank(trials, best, BEST_MODELLED);
    if (trials->count < RANDOM_TRIALS || best_count < 2) return NULL;
    vary_model *model = anycl_allocate(1, sizeof *model, error_of(search));
    if (!model) return NULL;
    model->space = search->space;
    for (size_t i = 0; i < best_count; i++) vary_model_add(model, best[i]->variant, score_of(best[i], best[0]));
    for (size_t i = trials->count; i-- > 0 && model->count < MOST_MODELLED;) {
        const vary_trial *trial = &trials->items[i];
        size_t rank = 0;
        while (rank < best_count && best[rank] != trial) rank++;
        if (rank == best_count) vary_model_add(model, trial->variant, score_of(trial, best[0]));
    }
    vary_model_fit(model);
    return model;
}

/* On the best score, which is 1. */
static double expected_improvement(vary_prediction prediction) {
    double z = (prediction.score - 1) / prediction.deviation;
    return prediction.deviation * (z * erfc(-z / sqrt(2)) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

/* The model is then told that its prediction came true, so that the next choice of the round lies elsewhere. */
static size_t choose(vary_model *model, const vary_variants *list) {
    size_t chosen = 0;
    double greatest = -INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        double improvement = expected_improvement(vary_model_predict(model, list->items[i]));
        if (improvement <= greatest) continue;
        greatest = improvement;
        chosen = i;
    }
    vary_model_add(model, list->items[chosen], vary_model_predict(model, list->items[chosen]).score);
    return chosen;
}

size_t vary_search_promising(vary_search *search, const vary_trials *trials, vary_variant *chosen, size_t most) {
    vary_variants list = find_candidates(search, trials);
    vary_model *model = fit_model(search, trials);
    size_t count = 0;
    while (count < most && list.count) {
        size_t position = model ? choose(model, &list) : count % list.count; /* the list starts in random order */
        if (vary_search_take(search, list.items[position])) chosen[count++] = list.items[position];
        list.items[position] = list.items[--list.count];
    }
    free(model);
    free(list.items);
    /* Draws can miss the last few variants of a space. */
    return count ? count : vary_search_in_order(search, chosen, most);
}

void vary_search_free(vary_search *search) { anycl_interner_free(&search->taken); }
