/* The statistics of trials. */
#include "cli/vary/trial.h"
#include <stdlib.h>
#include <string.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double vary_quantile_ms(const vary_trial *trial, double fraction) {
    double sorted[VARY_MOST_SAMPLES];
    qsort(memcpy(sorted, trial->samples_ms, sizeof sorted), trial->sample_count, sizeof *sorted, ascending);
    double place = fraction * (double)(trial->sample_count - 1);
    size_t below = (size_t)place, above = anycl_min(below + 1, trial->sample_count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

/* The fastest of many short trials is partly the luckiest, so it does not outrank one that was measured again. */
static bool outranks(const vary_trial *a, const vary_trial *b) {
    if (a->is_finalist != b->is_finalist) return a->is_finalist;
    return vary_quantile_ms(a, 0.5) < vary_quantile_ms(b, 0.5);
}

size_t vary_rank(const vary_trials *trials, const vary_trial **best, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const vary_trial *trial = &trials->items[i];
        if (trial->verdict != VARY_RIGHT) continue;
        size_t place = count;
        for (; place && outranks(trial, best[place - 1]); place--)
            if (place < most) best[place] = best[place - 1];
        if (place < most) best[place] = trial;
        count += count < most;
    }
    return count;
}
