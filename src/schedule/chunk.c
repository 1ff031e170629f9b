/* Running one chunk on one worker: it is uploaded, computed and downloaded, with a single wait at the end. */
#include "base/system.h"
#include "runtime/memory/ring.h"
#include "runtime/profiling/profile.h"
#include "schedule/scheduler.h"
#include <string.h>

void anycl_worker_free_staging(anycl_worker *worker) {
    anycl_error err = {0};
    if (!worker->staging.bytes || !anycl_enter(worker->ctx, &err)) return;
    anycl_pin_destroy(worker->ctx, &worker->staging);
    worker->staging = (anycl_pin){0};
    anycl_leave(worker->ctx, &err);
}

void anycl_worker_trim(anycl_worker *worker) {
    anycl_error err = {0};
    if (!anycl_enter(worker->ctx, &err)) return;
    anycl_storage_trim(worker->ctx, 0);
    anycl_leave(worker->ctx, &err);
}

/* Staging memory and the context's transfer ring share one budget of pinned memory, so a worker has only one of them.
 */
void anycl_worker_reserve_staging(anycl_worker *worker, const anycl_job *job) {
    const anycl_member *member = worker->member;
    uint64_t limit = member->scheduler->context_options.pinned_limit / member->max_workers;
    size_t bytes = member->sizing.staging_bytes;
    if (!job->array_count) anycl_worker_free_staging(worker);
    if (bytes <= worker->staging.bytes || bytes > limit) return;
    bytes = anycl_min(anycl_max(bytes, 2 * worker->staging.bytes), limit);
    anycl_worker_free_staging(worker);
    anycl_error unpinned = {0};
    if (!anycl_enter(worker->ctx, &unpinned)) return;
    anycl_ring_destroy(worker->ctx);
    if (!anycl_pin_create(worker->ctx, &worker->staging, bytes, &unpinned)) worker->staging = (anycl_pin){0};
    anycl_leave(worker->ctx, &unpinned);
}

static bool is_on_cpu(const anycl_worker *worker) {
    return worker->member->device && worker->member->device->info.device_class == ANYCL_CPU;
}

void anycl_worker_start_computing(anycl_worker *worker) {
    if (is_on_cpu(worker)) pthread_mutex_lock(&worker->member->computing);
}

void anycl_worker_stop_computing(anycl_worker *worker) {
    if (is_on_cpu(worker)) pthread_mutex_unlock(&worker->member->computing);
}

/* Finds the host address that each array is transferred from or to: staging memory or the caller's own. It is NULL for
 * an array that does not move in this direction. Outputs reuse the inputs' staging memory, because the in-order queue
 * has read it before it writes there. */
static void find_transfer_addresses(const anycl_job *job, const anycl_chunk *chunk, anycl_access direction,
                                    char **addresses) {
    enum { ALIGNMENT = 64 };
    const anycl_worker *worker = chunk->worker;
    size_t used = ANYCL_READBACK_BYTES;
    for (size_t i = 0; i < job->array_count; i++) {
        size_t bytes = chunk->count * job->arrays[i].item_bytes;
        addresses[i] = job->arrays[i].access & direction ? anycl_job_host(job, i, chunk->first) : NULL;
        if (!addresses[i] || !worker->member->sizing.staged[i] || used + bytes > worker->staging.bytes) continue;
        addresses[i] = worker->staging.host + used;
        used += anycl_divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    }
}

static anycl_buffer *buffer_for(const anycl_job *job, const anycl_chunk *chunk, size_t position, anycl_error *err) {
    const anycl_job_array *array = &job->arrays[position];
    uint64_t elements = chunk->count * (array->item_bytes / array->element_size);
    if (!chunk->ctx->traits->unified)
        return array->type == ANYCL_RECORD ? anycl_scratch_records(chunk->ctx, array->element_size, elements, err)
                                           : anycl_scratch(chunk->ctx, array->type, elements, err);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = array->element_size;
    options.wrap = anycl_job_host(job, position, chunk->first);
    options.uninitialized = !(array->access & ANYCL_READ);
    return anycl_buffer_create(chunk->ctx, array->type, elements, &options, err);
}

static void upload(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    char *addresses[ANYCL_MAX_ARRAYS];
    find_transfer_addresses(job, chunk, ANYCL_READ, addresses);
    for (size_t i = 0; i < job->array_count && !err->code; i++) {
        const char *host = anycl_job_host(job, i, chunk->first);
        if (!addresses[i]) continue;
        if (addresses[i] != host) memcpy(addresses[i], host, anycl_buffer_bytes(chunk->buffers[i]));
        anycl_buffer_enqueue_transfer(chunk->buffers[i], addresses[i], true, err);
    }
}

static void download(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    char *addresses[ANYCL_MAX_ARRAYS];
    find_transfer_addresses(job, chunk, ANYCL_WRITE, addresses);
    for (size_t i = 0; i < job->array_count && !err->code; i++) {
        if (!addresses[i]) continue;
        bool overwrites_input =
            job->arrays[i].access & ANYCL_READ && addresses[i] == anycl_job_host(job, i, chunk->first);
        chunk->committed |= overwrites_input;
        anycl_buffer_enqueue_transfer(chunk->buffers[i], addresses[i], false, err);
    }
    anycl_queue_wait(chunk->ctx->queue, err);
    anycl_worker_stop_computing(chunk->worker);
    for (size_t i = 0; i < job->array_count && !err->code; i++) {
        char *host = anycl_job_host(job, i, chunk->first);
        if (addresses[i] && addresses[i] != host) memcpy(host, addresses[i], anycl_buffer_bytes(chunk->buffers[i]));
    }
}

/* Even with unified memory a driver may work on a copy of the host memory, and only mapping the buffer copies it back.
 */
static void map_outputs(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    for (size_t i = 0; i < job->array_count && !err->code; i++)
        chunk->committed |= job->arrays[i].access == ANYCL_READ_WRITE;
    for (size_t i = 0; i < job->array_count; i++)
        if (job->arrays[i].access & ANYCL_WRITE) anycl_map(chunk->buffers[i], ANYCL_READ, err);
    anycl_queue_wait(chunk->ctx->queue, err);
    anycl_worker_stop_computing(chunk->worker);
}

static void run_plain(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    anycl_event event = {.name = "plain C",
                         .phase = ANYCL_PHASE_COMPUTE,
                         .count = 1,
                         .bytes = chunk->count * anycl_job_item_bytes(job, ANYCL_READ_WRITE),
                         .start_ms = anycl_now_ms()};
    job->plain(job, chunk, err);
    event.elapsed_ms = anycl_now_ms() - event.start_ms;
    if (chunk->worker->member->profile) anycl_profile_add(chunk->worker->member->profile, &event);
}

void anycl_chunk_run(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    anycl_worker *worker = chunk->worker;
    anycl_context *ctx = chunk->ctx = worker->ctx;
    chunk->readback = worker->staging.bytes ? (void *)worker->staging.host : worker->unpinned_readback;
    if (!ctx) {
        run_plain(job, chunk, err);
        return;
    }
    if (!anycl_enter(ctx, err)) return;
    for (size_t i = 0; i < job->array_count; i++) chunk->buffers[i] = buffer_for(job, chunk, i, err);
    if (!ctx->traits->unified) upload(job, chunk, err);
    anycl_worker_start_computing(worker);
    if (!err->code) job->compute(job, chunk, err);
    if (ctx->traits->unified)
        map_outputs(job, chunk, err);
    else
        download(job, chunk, err);
    chunk->committed |= job->array_count && !err->code;
    if (job->collect) job->collect(job, chunk, err);
    for (size_t i = 0; i < job->array_count; i++) anycl_buffer_free(chunk->buffers[i]);
    /* Freeing a buffer may wait for the queue. Any failure that it found is collected now, so that it does not fail the
     * next job. */
    anycl_queue_poll(ctx->queue, err->code ? &(anycl_error){0} : err);
    if (!err->code) anycl_worker_gather_profile(worker, err);
    anycl_leave(ctx, err);
}
