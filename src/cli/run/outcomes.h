/* The checks that `anycl run` has made, and how they are reported. */
#ifndef ANYCL_CLI_RUN_OUTCOMES_H
#define ANYCL_CLI_RUN_OUTCOMES_H

#include "base/array.h"
#include "cli/command.h"

enum { RUN_OUTCOME_NAME_LENGTH = 512 };

typedef struct run_outcome {
    const char *device;
    char name[RUN_OUTCOME_NAME_LENGTH];
    double seconds;
    anycl_error error;   /* clear if it passed */
    const char *skipped; /* the reason, if the check was not made */
} run_outcome;

/* Start as {0}; `list.items` is released with free(). */
typedef struct run_outcomes {
    ANYCL_ARRAY(run_outcome) list;
    size_t failures;
} run_outcomes;

void run_outcomes_add(run_outcomes *outcomes, const run_outcome *outcome, anycl_error *err);

/* Writes --junit, and makes any failure the call's. With `name_devices`, each failure says where it happened. */
void run_outcomes_conclude(const run_outcomes *outcomes, cli_call *call, bool name_devices);

#endif
