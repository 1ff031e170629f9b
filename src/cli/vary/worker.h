/* A worker is a child process that keeps the device open, and takes one variant after another through the steps of a
 * trial. The parent says how far to go each time, and so decides what may happen at once. */
#ifndef ANYCL_CLI_VARY_WORKER_H
#define ANYCL_CLI_VARY_WORKER_H

#include "cli/vary/trial.h"

typedef enum vary_step {
    VARY_IDENTIFY, /* the program, without building it */
    VARY_BUILD,
    VARY_LOAD,    /* the arguments, on the host */
    VARY_RUN,     /* upload, launch and download; a CPU's driver may compile here too */
    VARY_COMPARE, /* on the host */
    VARY_TIME
} vary_step;

/* Takes the steps from `first` to `last`. Starting at VARY_IDENTIFY begins a new trial. */
typedef struct vary_order {
    vary_variant variant;
    vary_step first, last;
    bool is_first;        /* no variant has run yet, so without --expect this one's results become the reference */
    bool is_finalist;     /* time it at length */
    double best_ms;       /* the fastest so far, or 0 */
    double limit_seconds; /* for each run of its launches */
} vary_order;

typedef struct vary_answer {
    vary_trial trial;
    vary_step step;    /* the last that was started */
    anycl_error error; /* why the trial has failed, if it has */
    bool misused;
    bool is_timed;  /* a finalist takes VARY_TIME several times before it is */
    uint64_t bytes; /* of its buffers and images */
} vary_answer;

/* Whether the trial failed in a way that may have damaged the driver or the worker's memory. */
static inline bool vary_spoils_worker(const vary_answer *answer) {
    return answer->trial.verdict == VARY_FAILED &&
           (answer->error.code == ANYCL_ERROR_DEVICE || answer->error.code == ANYCL_ERROR_MEMORY);
}

typedef struct vary_worker_input {
    vary_space *space;
    const char *selector;
    int socket;         /* a vary_order comes in, and a vary_answer goes out */
    int reference_file; /* shared by all the workers */
} vary_worker_input;

/* A cli_child_work, for a vary_worker_input. It returns only if the device cannot be opened, or the socket closes. */
void vary_work(void *input, FILE *unused, anycl_error *err);

#endif
