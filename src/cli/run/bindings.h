/* Bindings: which --arg value each parameter of each launch gets. */
#ifndef ANYCL_CLI_RUN_BINDINGS_H
#define ANYCL_CLI_RUN_BINDINGS_H

#include "cli/run/value.h"

/* Values are known by their position, which is that of the --arg that gave them. */
#define RUN_NONE SIZE_MAX

typedef struct run_binding {
    size_t launch;
    size_t position; /* among the kernel's parameters */
    size_t value;
    uint64_t from, to;      /* the elements of an @NAME[FROM:TO]; otherwise zeros */
    char position_text[12]; /* which the library takes for the name, since a parameter may have none */
} run_binding;

typedef struct run_bindings {
    const run_request *request;
    run_value *values;  /* an @NAME leaves its own empty */
    size_t *targets;    /* the value that each --arg stands for */
    run_binding *items; /* in order of launch */
    size_t count, capacity;
    size_t (*swaps)[2];
    size_t flag; /* of --while, or RUN_NONE */
} run_bindings;

/* Loads the values, and checks every name that the command line uses. Free the bindings even after a failure. */
bool run_bindings_build(run_bindings *bindings, const run_request *request, anycl_program *program,
                        const anycl_traits *traits, anycl_error *err);
void run_bindings_free(run_bindings *bindings);

/* The buffer or image that `name` means after the last launch. `option` names the user of it in an error. */
size_t run_bindings_find(const run_bindings *bindings, const char *name, const char *option, anycl_error *err);

#endif
