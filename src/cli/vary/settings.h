/* A variant as an ordinary command line: its values become defines, and expressions in sizes become numbers. The rest
 * of `anycl run` then knows nothing of either. */
#ifndef ANYCL_CLI_VARY_SETTINGS_H
#define ANYCL_CLI_VARY_SETTINGS_H

#include "base/arena.h"
#include "cli/vary/space.h"

typedef struct vary_settings {
    cli_call call; /* the space's, with other settings */
    anycl_arena memory;
} vary_settings;

/* Finds the expressions that are malformed, whatever the variant. Errors are the call's. */
bool vary_settings_check(const vary_space *space);

/* Fails if a size comes to less than 1, or cannot be evaluated. `err` becomes the new call's. Free it even then. */
bool vary_settings_create(vary_settings *settings, vary_space *space, vary_variant variant, anycl_error *err);
void vary_settings_free(vary_settings *settings);

#endif
