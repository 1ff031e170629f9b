/* The interface between the scheduler and each kind of work. A job is a number of items, the host arrays that hold
 * them, and the functions that process a chunk, which is a range of those items. */
#ifndef ANYCL_SCHEDULE_JOB_H
#define ANYCL_SCHEDULE_JOB_H

#include "runtime/contexts/context.h"
#include "runtime/memory/buffer.h"
#include <anycl/schedule.h>

enum { ANYCL_MAX_ARRAYS = 16, ANYCL_READBACK_BYTES = 4096 };

/* The kinds of work whose speed the cost model measures. */
typedef enum anycl_workload {
    ANYCL_WORKLOAD_COLLATZ,
    ANYCL_WORKLOAD_MANDELBROT,
    ANYCL_WORKLOAD_SCAN,
    ANYCL_WORKLOAD_REDUCE,
    ANYCL_WORKLOAD_HISTOGRAM,
    ANYCL_WORKLOAD_COUNT
} anycl_workload;

typedef struct anycl_job_array {
    const char *role; /* what errors call it, such as "the input" */
    anycl_type type;
    size_t element_size;
    uint64_t item_bytes;
    char *host;
    anycl_access access; /* by the device */
} anycl_job_array;

typedef struct anycl_worker anycl_worker;

typedef struct anycl_chunk {
    anycl_worker *worker;
    anycl_context *ctx; /* already entered; NULL when running in plain C */
    uint64_t first, count;
    anycl_buffer *buffers[ANYCL_MAX_ARRAYS]; /* the chunk's part of each array */
    void *readback;                          /* ANYCL_READBACK_BYTES of host memory, for small results */
    void *allocation;                        /* memory that `compute` passes on to `collect` */
    bool committed;                          /* it has had a lasting effect, so it cannot be retried in smaller parts */
} anycl_chunk;

typedef struct anycl_job anycl_job;
typedef void (*anycl_chunk_step)(const anycl_job *job, anycl_chunk *chunk, anycl_error *err);

/* The functions of a job may be called on several threads at once, each with a different chunk. */
struct anycl_job {
    uint64_t count;
    anycl_job_array arrays[ANYCL_MAX_ARRAYS];
    size_t array_count;
    uint64_t own_item_bytes; /* for a job with no arrays, which moves its data itself */

    anycl_workload workload;
    double item_work;     /* in the workload's units: bytes, or for collatz and mandelbrot about the steps taken */
    uint64_t variant;     /* tells apart jobs of one workload whose speeds differ */
    uint64_t min_items;   /* the smallest chunk that is worth its fixed cost */
    uint64_t granularity; /* if not 0, kernels work best on a multiple of this many items */
    bool uneven;          /* some items may take far longer than others */
    bool serial;          /* each chunk computes only in its turn: see anycl_turn_wait */
    bool needs_fp64;

    void *state;
    /* Optional. Prepares a worker before its first chunk. The context is open but not entered. */
    void (*prepare)(const anycl_job *job, anycl_worker *worker, anycl_error *err);
    anycl_chunk_step compute; /* queues the kernels, after the uploads have been queued */
    anycl_chunk_step collect; /* optional; runs when queued work has ended, or after an error */
    anycl_chunk_step plain;   /* optional; processes the chunk in plain C when there is no device */
};

/* Adds an array that has `width` elements for each item, and returns its index in `arrays`. If the job already has that
 * array, `access` is added to it instead, which is how a job works in place. */
size_t anycl_job_add(anycl_job *job, const char *role, anycl_type type, size_t element_size, uint64_t width,
                     const void *host, anycl_access access, anycl_error *err);

static inline void *anycl_job_host(const anycl_job *job, size_t array, uint64_t item) {
    return job->arrays[array].host + item * job->arrays[array].item_bytes;
}

/* Chooses devices for the job, runs it and waits for it. If several chunks fail, the error is that of the earliest. */
anycl_code anycl_job_run(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err);

/* These enclose an ordered section: the code between them runs for one chunk at a time, in the order of the chunks. A
 * job that uses them must pass the turn in every chunk, and doing so commits the chunk. Waiting fails if an earlier
 * chunk has failed. */
bool anycl_turn_wait(anycl_chunk *chunk, anycl_error *err);
void anycl_turn_pass(anycl_chunk *chunk);

/* Stops the scheduler from handing out further chunks. Those already handed out still run. */
void anycl_job_stop_early(anycl_chunk *chunk);

#endif
