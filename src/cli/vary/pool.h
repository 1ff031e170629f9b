/* The workers, as the parent sees them. They try variants in rounds, one variant each. All of them build and check
 * theirs at once, but while one is timed the others do nothing, so that they disturb neither a CPU nor a GPU. */
#ifndef ANYCL_CLI_VARY_POOL_H
#define ANYCL_CLI_VARY_POOL_H

#include "cli/child.h"
#include "cli/vary/worker.h"

enum { VARY_MOST_WORKERS = 64 };

typedef struct vary_device {
    char selector[24], name[232];
    anycl_hash identity; /* tells apart devices of one model and driver, for which programs hash alike */
    uint64_t memory_bytes;
    bool is_cpu;
} vary_device;

typedef struct vary_slot {
    cli_child child;
    int socket;
    bool is_started, is_busy;
    size_t served; /* trials that its process has begun */
    vary_order order;
    vary_answer answer;
    bool is_pending;  /* its trial has steps to go */
    bool has_died;    /* during its trial */
    bool had_company; /* its trial failed while others were at work */
} vary_slot;

/* Set the fields down to `user`, with the rest zero, and then call vary_pool_open. */
typedef struct vary_pool {
    vary_space *space;
    size_t jobs;            /* the most workers */
    double timeout_seconds; /* 0 for the default */
    double deadline_ms;     /* trials that have not ended by then are dropped; 0 for none */
    void (*record)(const vary_trial *trial, void *user); /* told of each trial as it ends */
    void *user;

    vary_device device;
    int reference_file;
    vary_slot *slots;
    vary_trial first; /* the first variant that ran, once `has_first` */
    bool has_first;
    uint64_t bytes;     /* of its buffers */
    double best_ms;     /* the least median of a right variant; 0 if there is none */
    double best_run_ms; /* the least `run_ms` of one */
} vary_pool;

/* Finds the device. Errors, here and below, are those of the space's call. Close the pool even after one. */
bool vary_pool_open(vary_pool *pool);
void vary_pool_close(vary_pool *pool);

/* The most variants in a round, which depends on the memory that they need. */
size_t vary_pool_width(const vary_pool *pool);

/* Tries the variants. A fault of the command line, such as a missing file, is an error; a variant's own is recorded. */
void vary_pool_round(vary_pool *pool, const vary_variant *variants, size_t count, bool are_finalists);

/* Takes account of a trial's times, and records it. A round does so itself. */
void vary_pool_accept(vary_pool *pool, const vary_trial *trial);

/* The `program` that a trial of this variant would have now, found without building it. */
anycl_hash vary_pool_identify(vary_pool *pool, vary_variant variant);

static inline bool vary_pool_is_late(const vary_pool *pool) {
    return pool->deadline_ms > 0 && anycl_now_ms() > pool->deadline_ms;
}

#endif
