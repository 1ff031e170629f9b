/* Host arrays in, host arrays out. A scheduler cuts each job into chunks, overlaps their upload, compute and download,
 * and runs them on one device, on all, or on the fastest. The data may be larger than any device's memory.
 * docs/scheduling.md has examples.
 *
 * Each anycl_host_ call waits for its job, and jobs from several threads run one after another. An input and an output
 * are the same array or disjoint. After an error, outputs may be partly written. */
#ifndef ANYCL_SCHEDULE_H
#define ANYCL_SCHEDULE_H

#include <anycl/device.h>
#include <anycl/kernel.h>
#include <anycl/primitives.h>
#include <anycl/profile.h>
#include <anycl/query.h>
#include <anycl/workloads.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_scheduler anycl_scheduler;

typedef struct anycl_scheduler_options {
    size_t struct_size;
    const anycl_options *context; /* for each device, whose queues divide its limits among them */
    uint64_t chunk_bytes;         /* of input or output in a chunk, on every device alike; 0 for anycl's choice */
    uint32_t queues;              /* on each device, up to 16; 0 for anycl's choice */
    bool predict;                 /* fill in each share's prediction under any selector, not only "auto" */
    anycl_progress progress;      /* called between chunks; it must not use the scheduler */
    void *progress_user;
} anycl_scheduler_options;

#define ANYCL_SCHEDULER_OPTIONS_INIT                                                                                   \
    { sizeof(anycl_scheduler_options), NULL, 0, 0, false, NULL, NULL }

/* The selector is that of anycl_open. With "all" among its terms, the devices that match share each job. With "auto",
 * each job goes to the one predicted to be fastest, which is opened only then. Where the selector is "auto" itself and
 * no device is usable, the array workloads run as plain C, which the shares show. */
ANYCL_API anycl_scheduler *anycl_scheduler_new(const char *selector, const anycl_scheduler_options *options,
                                               anycl_error *err);
ANYCL_API void anycl_scheduler_free(anycl_scheduler *scheduler);

/* The context of the best-ranked device, which the scheduler owns. Use it to build programs, and for anycl_pinned_new:
 * arrays in such memory reach that device with no copy on the host. Freeing the scheduler closes it. */
ANYCL_API anycl_context *anycl_scheduler_context(anycl_scheduler *scheduler, anycl_error *err);

/* ---- Jobs. Each follows the contract of the call on buffers that it is named after. ---- */

ANYCL_API anycl_code anycl_host_collatz(anycl_scheduler *scheduler, anycl_type type, const void *numbers,
                                        uint32_t *steps, uint64_t count, anycl_error *err);

/* `rows` rows, from the options' `first_row`. */
ANYCL_API anycl_code anycl_host_mandelbrot(anycl_scheduler *scheduler, uint32_t *counts, uint64_t rows,
                                           const anycl_mandelbrot_options *options, anycl_error *err);

typedef struct anycl_host_scan_options {
    size_t struct_size;
    anycl_op op;
    bool exclusive;
    const uint8_t *heads;
    const void *initial;
    void *total; /* receives the `initial` with which to scan what follows the input, unless that is empty */
} anycl_host_scan_options;

#define ANYCL_HOST_SCAN_OPTIONS_INIT                                                                                   \
    { sizeof(anycl_host_scan_options), ANYCL_SUM, false, NULL, NULL, NULL }

ANYCL_API anycl_code anycl_host_scan(anycl_scheduler *scheduler, anycl_type type, const void *input, void *output,
                                     uint64_t count, const anycl_host_scan_options *options, anycl_error *err);

/* `result` is one element of anycl_reduce_type. */
ANYCL_API anycl_code anycl_host_reduce(anycl_scheduler *scheduler, anycl_type type, const void *input, uint64_t count,
                                       void *result, anycl_op op, anycl_error *err);

/* The same with ANYCL_SUM, but a sum of integers that does not fit the result is an ANYCL_ERROR_ARITHMETIC. Only the
 * total counts: it may be reached through partial sums that do not fit. */
ANYCL_API anycl_code anycl_host_checked_sum(anycl_scheduler *scheduler, anycl_type type, const void *input,
                                            uint64_t count, void *result, anycl_error *err);

ANYCL_API anycl_code anycl_host_histogram(anycl_scheduler *scheduler, anycl_type type, const void *input,
                                          uint64_t count, uint64_t *counts, uint64_t bins, double low, double high,
                                          anycl_error *err);

typedef enum anycl_role {
    ANYCL_ROLE_VALUE,  /* the same for every work-item, as with anycl_bind_value */
    ANYCL_ROLE_INPUT,  /* an array, for a pointer to const */
    ANYCL_ROLE_OUTPUT, /* an array of which the kernel writes every element and reads none */
    ANYCL_ROLE_UPDATE, /* an array that is read and written */
    ANYCL_ROLE_FIRST   /* a ulong: where in the whole job the chunk starts. It needs no type, data or size. */
} anycl_role;

typedef struct anycl_host_argument {
    const char *name;
    anycl_role role;
    anycl_type type;
    const void *data;
    size_t size; /* bytes of the value, or of each work-item's part of the array; 0 for one scalar of `type` */
} anycl_host_argument;

/* Runs `count` work-items of an element-wise kernel, with up to 16 arrays. The kernel sees one chunk at a time: it
 * touches only the parts of its arrays at get_global_id(0), and keeps the promise of anycl_set_independent. `program`
 * may belong to any context; it is built again for other devices. `name` may be NULL where it has one kernel. */
ANYCL_API anycl_code anycl_host_launch(anycl_scheduler *scheduler, anycl_program *program, const char *name,
                                       const anycl_host_argument *arguments, size_t argument_count, uint64_t count,
                                       anycl_error *err);

/* Runs a query on a record batch, which stays the caller's to release. The result is a stream of one or more batches,
 * in order and all in host memory, as anycl_table_to_arrow gives them. The caller releases it, and it outlives the
 * scheduler. After an error there is nothing to release. */
ANYCL_API anycl_code anycl_host_query(anycl_scheduler *scheduler, const anycl_query *query,
                                      const struct ArrowSchema *schema, const struct ArrowArray *batch,
                                      struct ArrowArrayStream *result, anycl_error *err);

/* Takes a batch of a result, as anycl_table_to_arrow gives one, and must release both structs. To stop the query, it
 * sets `err`. It is called on the thread that runs the query, and must not use the scheduler. */
typedef void (*anycl_batch_taker)(struct ArrowSchema *schema, struct ArrowArray *batch, void *user, anycl_error *err);

/* Runs a query on a stream of any length, which stays the caller's to release. It holds only a few batches at a time,
 * looks only at the columns that anycl_query_reads names, and stops reading once a LIMIT is met. The result goes to
 * `take` in order, as it is made, and in at least one batch. */
ANYCL_API anycl_code anycl_host_query_stream(anycl_scheduler *scheduler, const anycl_query *query,
                                             struct ArrowArrayStream *input, anycl_batch_taker take, void *user,
                                             anycl_error *err);

/* ---- What ran where ---- */

/* The cost model's view of one job on one device. Transfers and compute overlap, so the parts exceed the total. */
typedef struct anycl_prediction {
    double total_ms;
    double startup_ms, latency_ms, upload_ms, compute_ms, download_ms;
} anycl_prediction;

typedef struct anycl_share {
    const anycl_device_info *device;    /* NULL for plain C */
    uint64_t chunks, items;             /* done so far, over all jobs; items are elements, rows or work-items */
    const anycl_prediction *prediction; /* for the last job; NULL if none was made */
    const char *excuse;                 /* why the device could not be used for the last job, or NULL */
} anycl_share;

/* One for each device, best first, then one for plain C once that has run; NULL past the end. The next job changes
 * them. */
ANYCL_API const anycl_share *anycl_scheduler_share(const anycl_scheduler *scheduler, size_t position);

/* As anycl_profile_take, for all the queues of the share at `position`. */
ANYCL_API anycl_profile *anycl_scheduler_profile(anycl_scheduler *scheduler, size_t position, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
