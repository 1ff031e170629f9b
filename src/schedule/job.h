/* A job is a number of items, the host arrays that go with them, and what to do with a chunk of them. This is all that
 * a kind of work needs to know of the scheduler. */
#ifndef ANYCL_SCHEDULE_JOB_H
#define ANYCL_SCHEDULE_JOB_H

#include "runtime/contexts/context.h"
#include "runtime/memory/buffer.h"
#include <anycl/schedule.h>

enum { ANYCL_MAX_ARRAYS = 16, ANYCL_MAILBOX_BYTES = 4096 };

/* What the cost model has a rate for. */
typedef enum anycl_workload {
    ANYCL_WORKLOAD_COLLATZ,
    ANYCL_WORKLOAD_MANDELBROT,
    ANYCL_WORKLOAD_SCAN,
    ANYCL_WORKLOAD_REDUCE,
    ANYCL_WORKLOAD_HISTOGRAM,
    ANYCL_WORKLOAD_COUNT
} anycl_workload;

typedef struct anycl_job_array {
    const char *role; /* names it in an error: "the input" */
    anycl_type type;
    size_t element_size;
    uint64_t item_bytes;
    char *host;
    anycl_access access; /* by the device */
} anycl_job_array;

typedef struct anycl_lane anycl_lane;

typedef struct anycl_chunk {
    anycl_lane *lane;
    anycl_context *ctx; /* entered; NULL for plain C */
    uint64_t first, count;
    anycl_buffer *buffers[ANYCL_MAX_ARRAYS]; /* the chunk's part of each array */
    void *mailbox;                           /* ANYCL_MAILBOX_BYTES of the host's, for small downloads */
    void *kept;                              /* from `compute` for `collect` */
    bool committed; /* something has changed for good, so the chunk cannot be tried again in smaller parts */
} anycl_chunk;

typedef struct anycl_job anycl_job;
typedef void (*anycl_chunk_step)(const anycl_job *job, anycl_chunk *chunk, anycl_error *err);

/* Steps run on several threads at once. */
struct anycl_job {
    uint64_t count;
    anycl_job_array arrays[ANYCL_MAX_ARRAYS];
    size_t array_count;
    uint64_t own_item_bytes; /* for a job with no arrays, which moves its data itself */

    anycl_workload workload;
    double item_work;   /* in the workload's units: bytes, or for collatz and mandelbrot about the steps taken */
    uint64_t variant;   /* tells apart jobs of one workload whose speeds differ */
    uint64_t min_items; /* in a chunk, to repay what each chunk costs */
    uint64_t granule;   /* if not 0, kernels work on this many items at once, so chunks are best a multiple */
    bool uneven;        /* some items may take far longer than others */
    bool serial;        /* chunks compute only in their turn */
    bool needs_fp64;

    void *state;
    /* Optional: readies an open lane, whose context is not entered, before its first chunk. */
    void (*prepare)(const anycl_job *job, anycl_lane *lane, anycl_error *err);
    anycl_chunk_step compute; /* the inputs' uploads are queued: queue the work */
    anycl_chunk_step collect; /* optional; all that was queued has ended. It also runs after an error, to clean up. */
    anycl_chunk_step plain;   /* optional; all of the above in plain C */
};

/* Adds an array of `width` elements for each of the job's items, and returns its place. One that is there already
 * gains `access` instead, which is how work runs in place. */
size_t anycl_job_add(anycl_job *job, const char *role, anycl_type type, size_t element_size, uint64_t width,
                     const void *host, anycl_access access, anycl_error *err);

static inline void *anycl_job_host(const anycl_job *job, size_t array, uint64_t item) {
    return job->arrays[array].host + item * job->arrays[array].item_bytes;
}

/* Places the job, runs it and waits for it. Where several chunks fail, the error is the first one's. */
anycl_code anycl_job_run(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err);

/* What a job does between these two, it does for one chunk at a time and in order. Every chunk must then pass the turn
 * on, which commits it. The wait fails if an earlier chunk has. */
bool anycl_turn_wait(anycl_chunk *chunk, anycl_error *err);
void anycl_turn_pass(anycl_chunk *chunk);

/* Hands out no further chunks. */
void anycl_job_cut_short(anycl_chunk *chunk);

#endif
