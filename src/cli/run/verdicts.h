/* The checks that `anycl run` has made, and how they are told. */
#ifndef ANYCL_CLI_RUN_VERDICTS_H
#define ANYCL_CLI_RUN_VERDICTS_H

#include "cli/command.h"

enum { RUN_VERDICT_NAME_LENGTH = 512 };

typedef struct run_verdict {
    const char *device;
    char name[RUN_VERDICT_NAME_LENGTH];
    double seconds;
    anycl_error error; /* clear if it passed */
} run_verdict;

/* Start as {0}; `items` is released with free(). */
typedef struct run_verdicts {
    run_verdict *items;
    size_t count, failures;
} run_verdicts;

void run_verdicts_add(run_verdicts *verdicts, const run_verdict *verdict, anycl_error *err);

/* Writes --junit, and makes any failure the call's. With `name_devices`, each failure says where it happened. */
void run_verdicts_conclude(const run_verdicts *verdicts, cli_call *call, bool name_devices);

#endif
