/* Choosing the variants to try next. */
#ifndef ANYCL_CLI_VARY_SEARCH_H
#define ANYCL_CLI_VARY_SEARCH_H

#include "base/intern.h"
#include "cli/vary/trial.h"

/* Set `space` and seed `random`, with the rest zero. */
typedef struct vary_search {
    vary_space *space;
    uint64_t random;
    anycl_interner taken; /* the variants that have been chosen, as strings of bytes */
    size_t next_listed;
} vary_search;

/* Makes sure that a variant is not chosen. False if it was taken already. */
bool vary_search_take(vary_search *search, vary_variant variant);

/* These give up to `most` variants that were not taken, and return how many; 0 means that none is left. The first goes
 * through the space in order, and the second picks what the trials so far make most promising. */
size_t vary_search_in_order(vary_search *search, vary_variant *chosen, size_t most);
size_t vary_search_promising(vary_search *search, const vary_trials *trials, vary_variant *chosen, size_t most);

void vary_search_free(vary_search *search);

#endif
