/* Reduce and histogram as jobs. Each chunk gives a partial result, and the host merges those. */
#include "base/array.h"
#include "base/types.h"
#include "primitives/reference.h"
#include "runtime/contexts/open.h"
#include "runtime/memory/buffer.h"
#include "runtime/programs/shared.h"
#include "schedule/job.h"
#include <stdlib.h>
#include <string.h>

/* The result of the chunk that starts at item `first`. */
typedef struct partial {
    uint64_t first, result;
} partial;

typedef struct reduction {
    anycl_op op;
    anycl_type result_type;
    pthread_mutex_t lock;
    ANYCL_ARRAY(partial) partials;
} reduction;

static void compute_reduction(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const reduction *state = job->state;
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    options.op = state->op;
    anycl_buffer *result = anycl_scratch(chunk->ctx, state->result_type, 1, err);
    anycl_reduce(chunk->buffers[0], result, &options, err);
    anycl_buffer_enqueue_transfer(result, chunk->readback, false, err);
    anycl_buffer_free(result);
}

static void collect_reduction(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    reduction *state = job->state;
    if (err->code) return;
    partial part = {.first = chunk->first};
    memcpy(&part.result, chunk->readback, anycl_type_size(state->result_type));
    pthread_mutex_lock(&state->lock);
    (void)ANYCL_APPEND(&state->partials, part, err);
    pthread_mutex_unlock(&state->lock);
}

static void plain_reduction(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const reduction *state = job->state;
    anycl_reference_reduce(job->arrays->type, state->op, anycl_job_host(job, 0, chunk->first), chunk->count,
                           chunk->readback);
    collect_reduction(job, chunk, err);
}

static int by_first(const void *a, const void *b) {
    uint64_t left = ((const partial *)a)->first, right = ((const partial *)b)->first;
    return (left > right) - (left < right);
}

/* Reduces the partial results in the order of their chunks, not the order in which they finished, so that ties and
 * float sums come out the same on every run. */
static void merge_partials(const anycl_job *job, void *result, anycl_error *err) {
    const reduction *state = job->state;
    bool finds_index = state->op == ANYCL_ARGMIN || state->op == ANYCL_ARGMAX;
    anycl_type type = finds_index ? job->arrays->type : state->result_type;
    size_t count = state->partials.count, size = anycl_type_size(type);
    partial *parts = state->partials.items;
    char *values = anycl_allocate(count, size, err);
    if (!values) return;
    if (count) qsort(parts, count, sizeof *parts, by_first);
    for (size_t i = 0; i < count; i++) {
        if (finds_index) parts[i].result += parts[i].first;
        memcpy(values + i * size, finds_index ? anycl_job_host(job, 0, parts[i].result) : &parts[i].result, size);
    }
    uint64_t merged = 0;
    anycl_reference_reduce(type, state->op, values, count, &merged);
    memcpy(result, finds_index && count ? &parts[merged].result : &merged, anycl_type_size(state->result_type));
    free(values);
}

anycl_code anycl_host_reduce(anycl_scheduler *scheduler, anycl_type type, const void *input, uint64_t count,
                             void *result, anycl_op op, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if ((unsigned)op > ANYCL_ARGMAX) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%d is not an anycl_op", (int)op);
    anycl_refuse_half(type, "a reduction", err);
    if (!result) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the result is NULL"), err->code;
    reduction state = {op, anycl_reduce_type(type, op), PTHREAD_MUTEX_INITIALIZER, {0}};
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_REDUCE,
                     .item_work = (double)anycl_type_size(type),
                     .variant = (uint64_t)type << 8 | op,
                     .needs_fp64 = type == ANYCL_F64,
                     .state = &state,
                     .compute = compute_reduction,
                     .collect = collect_reduction,
                     .plain = plain_reduction};
    anycl_job_add(&job, "the input", type, anycl_type_size(type), 1, input, ANYCL_READ, err);
    if (anycl_job_run(scheduler, &job, err) == ANYCL_OK) merge_partials(&job, result, err);
    free(state.partials.items);
    pthread_mutex_destroy(&state.lock);
    return err->code;
}

typedef struct histogram {
    double low, high;
    uint64_t bins, *counts;
    pthread_mutex_t lock;
} histogram;

/* Returns where a chunk's counts go: the readback memory if they fit there, or else a new allocation. */
static uint64_t *room_for_counts(const histogram *state, anycl_chunk *chunk, anycl_error *err) {
    if (state->bins <= ANYCL_READBACK_BYTES / sizeof(uint64_t)) return chunk->readback;
    return chunk->allocation = anycl_allocate(state->bins, sizeof(uint64_t), err);
}

static void compute_histogram(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const histogram *state = job->state;
    anycl_buffer *counts = anycl_scratch(chunk->ctx, ANYCL_U64, state->bins, err);
    anycl_histogram(chunk->buffers[0], counts, state->low, state->high, err);
    anycl_buffer_enqueue_transfer(counts, room_for_counts(state, chunk, err), false, err);
    anycl_buffer_free(counts);
}

static void collect_histogram(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    histogram *state = job->state;
    const uint64_t *counts = chunk->allocation ? chunk->allocation : chunk->readback;
    pthread_mutex_lock(&state->lock);
    for (uint64_t bin = 0; bin < state->bins && !err->code; bin++) state->counts[bin] += counts[bin];
    pthread_mutex_unlock(&state->lock);
    free(chunk->allocation);
}

static void plain_histogram(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const histogram *state = job->state;
    uint64_t *counts = room_for_counts(state, chunk, err);
    if (!counts) return;
    anycl_reference_histogram(job->arrays->type, anycl_job_host(job, 0, chunk->first), chunk->count, state->low,
                              state->high, counts, state->bins);
    collect_histogram(job, chunk, err);
}

anycl_code anycl_host_histogram(anycl_scheduler *scheduler, anycl_type type, const void *input, uint64_t count,
                                uint64_t *counts, uint64_t bins, double low, double high, anycl_error *err) {
    enum { ITEMS_PER_BIN = 8 };
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!counts) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the counts are NULL"), err->code;
    histogram state = {low, high, bins, counts, PTHREAD_MUTEX_INITIALIZER};
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_HISTOGRAM,
                     .item_work = (double)anycl_type_size(type),
                     .variant = bins << 8 | type,
                     .min_items = bins * ITEMS_PER_BIN,
                     .needs_fp64 = type == ANYCL_F64,
                     .state = &state,
                     .compute = compute_histogram,
                     .collect = collect_histogram,
                     .plain = plain_histogram};
    anycl_job_add(&job, "the input", type, anycl_type_size(type), 1, input, ANYCL_READ, err);
    if (!err->code && anycl_histogram_check(type, low, high, bins, err)) memset(counts, 0, bins * sizeof *counts);
    anycl_job_run(scheduler, &job, err);
    pthread_mutex_destroy(&state.lock);
    return err->code;
}
