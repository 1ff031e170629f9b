/* What a command line asks `anycl run` to do, checked as far as it can be without the program. */
#ifndef ANYCL_CLI_RUN_REQUEST_H
#define ANYCL_CLI_RUN_REQUEST_H

#include "check/compare.h"
#include "cli/command.h"

/* NAME=TEXT. The name is a copy, and the text points into the command line. */
typedef struct run_pair {
    char *name;
    const char *text;
    size_t launch; /* for an argument: the one that it was given in */
} run_pair;

typedef struct run_pairs {
    run_pair *items;
    size_t count;
} run_pairs;

typedef struct run_launch {
    const char *kernel; /* NULL for the only one */
    anycl_range range;
    uint32_t local_dimensions, offset_dimensions;
    bool independent;
} run_launch;

typedef struct run_request {
    cli_call *call;
    run_launch *launches;
    size_t launch_count;
    run_pairs arguments, saves, expects, swaps, pointers;
    const char *flag; /* of --while */
    uint64_t rounds;  /* UINT64_MAX for no limit */
    uint64_t seed;
    double timeout_seconds; /* 0 for none */
    check_tolerance tolerance;
    bool list, check, time;
    bool several_devices;
} run_request;

/* Free the request even after a failure. */
bool run_request_parse(run_request *request, cli_call *call);
void run_request_free(run_request *request);

/* What follows `prefix` at the start of `text`, or NULL. */
const char *run_after(const char *text, const char *prefix);

/* One to three whole numbers split by x or commas, up to a colon or the end. Gives how many, or 0 if it is not that. */
uint32_t run_parse_sizes(const char *text, uint64_t sizes[3]);

#endif
