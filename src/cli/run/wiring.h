/* Which value each parameter of each launch gets. */
#ifndef ANYCL_CLI_RUN_WIRING_H
#define ANYCL_CLI_RUN_WIRING_H

#include "cli/run/value.h"

/* Values are known by their position, which is that of the --arg that gave them. */
#define RUN_NONE SIZE_MAX

typedef struct run_wire {
    size_t launch;
    size_t position; /* among the kernel's parameters */
    size_t value;
} run_wire;

typedef struct run_wiring {
    const run_request *request;
    run_value *values; /* an @NAME leaves its own empty */
    size_t *targets;   /* the value that each --arg stands for */
    run_wire *wires;   /* in order of launch */
    size_t wire_count;
    size_t (*swaps)[2];
    size_t flag; /* of --while, or RUN_NONE */
} run_wiring;

/* Loads the values, and checks every name that the command line uses. Free the wiring even after a failure. */
bool run_wiring_build(run_wiring *wiring, const run_request *request, anycl_program *program,
                      const anycl_traits *traits, anycl_error *err);
void run_wiring_free(run_wiring *wiring);

/* The buffer or image that `name` means after the last launch. `option` names the user of it in an error. */
size_t run_wiring_find(const run_wiring *wiring, const char *name, const char *option, anycl_error *err);

#endif
