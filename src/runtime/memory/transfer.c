/* Reading, writing and mapping buffers. */
#include "runtime/memory/buffer.h"
#include "runtime/memory/pinned.h"
#include "runtime/memory/ring.h"
#include "runtime/queues/queue.h"
#include <inttypes.h>
#include <string.h>

static void enqueue(anycl_context *ctx, const anycl_transfer *transfer, bool blocking_read, anycl_error *err) {
    if (!transfer->bytes) return;
    anycl_operation operation = {transfer->upload ? "write" : "read",
                                 transfer->upload ? ANYCL_PHASE_UPLOAD : ANYCL_PHASE_DOWNLOAD, transfer->bytes, false};
    cl_event *event = anycl_queue_begin(ctx, &operation);
    cl_int status = blocking_read ? clEnqueueReadBuffer(ctx->queue, transfer->memory, CL_TRUE, transfer->offset,
                                                        transfer->bytes, transfer->host, 0, NULL, event)
                                  : anycl_transfer_enqueue(ctx->queue, transfer, event);
    anycl_queue_end(ctx, status, err);
}

/* A driver's own staging of a few bytes takes several times as long as the transfer. */
static bool through_tray(anycl_context *ctx, const anycl_transfer *transfer, anycl_error *err) {
    anycl_transfer staged = *transfer;
    staged.host = anycl_ring_tray(ctx, transfer->bytes);
    if (!staged.host) return false;
    if (transfer->upload) memcpy(staged.host, transfer->host, transfer->bytes);
    enqueue(ctx, &staged, false, err);
    if (anycl_queue_wait(ctx, err) && !transfer->upload) memcpy(transfer->host, staged.host, transfer->bytes);
    return true;
}

static void run_transfer(anycl_context *ctx, const anycl_transfer *transfer, bool wait, anycl_error *err) {
    bool staged = wait && !ctx->traits->unified && !anycl_is_pinned(ctx, transfer->host, transfer->bytes);
    if (staged && (through_tray(ctx, transfer, err) || anycl_ring_transfer(ctx, transfer, err))) return;
    /* Unless a read into ordinary memory blocks, NVIDIA's driver ends it on another thread, which wakes slowly. */
    enqueue(ctx, transfer, staged && !transfer->upload, err);
    if (wait) anycl_queue_wait(ctx, err);
}

static anycl_transfer transfer_of(const anycl_buffer *buffer, const void *host, uint64_t count, bool upload) {
    return (anycl_transfer){buffer->storage->memory, anycl_buffer_offset(buffer), count * buffer->element_size,
                            (char *)host, upload};
}

/* Waits, unless `fence` is given to receive one. */
static anycl_code move(anycl_buffer *buffer, const void *data, uint64_t count, bool upload, anycl_fence **fence,
                       anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_context *ctx = anycl_enter_buffer(buffer, "the buffer", err);
    if (!ctx) return err->code;
    const char *verb = upload ? "write" : "read";
    if (count > buffer->count) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "cannot %s %" PRIu64 " elements: the buffer has %" PRIu64, verb, count,
                   buffer->count);
    } else if (count && !data) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "cannot %s %" PRIu64 " elements: the host memory is NULL", verb, count);
    } else {
        anycl_transfer transfer = transfer_of(buffer, data, count, upload);
        run_transfer(ctx, &transfer, !fence, err);
        if (fence) *fence = anycl_fence_new(ctx, err);
        /* With no fence to wait on, the caller could not know when the memory is free. */
        if (fence && !*fence) anycl_queue_wait(ctx, err);
    }
    return anycl_leave(ctx, err);
}

anycl_code anycl_write(anycl_buffer *buffer, const void *data, uint64_t count, anycl_error *err) {
    return move(buffer, data, count, true, NULL, err);
}

anycl_code anycl_read(anycl_buffer *buffer, void *data, uint64_t count, anycl_error *err) {
    return move(buffer, data, count, false, NULL, err);
}

anycl_fence *anycl_write_async(anycl_buffer *buffer, const void *data, uint64_t count, anycl_error *err) {
    anycl_fence *fence = NULL;
    move(buffer, data, count, true, &fence, err);
    return fence;
}

anycl_fence *anycl_read_async(anycl_buffer *buffer, void *data, uint64_t count, anycl_error *err) {
    anycl_fence *fence = NULL;
    move(buffer, data, count, false, &fence, err);
    return fence;
}

/* Whether the host's side of a mapping is a copy that anycl keeps in step, rather than the driver's mapping. */
static bool is_mirrored(const anycl_buffer *buffer) {
    return !buffer->count || (buffer->storage->wrapped && !buffer->storage->zero_copy);
}

static void *map_mirror(anycl_buffer *buffer, anycl_access access, anycl_error *err) {
    /* An empty buffer still maps to something other than NULL. */
    char *host = buffer->storage->wrapped ? buffer->storage->wrapped + anycl_buffer_offset(buffer) : (char *)buffer;
    anycl_transfer transfer = transfer_of(buffer, host, access & ANYCL_READ ? buffer->count : 0, false);
    run_transfer(buffer->ctx, &transfer, true, err);
    return host;
}

static void *map_through_driver(anycl_buffer *buffer, anycl_access access, anycl_error *err) {
    anycl_context *ctx = buffer->ctx;
    cl_map_flags flags = access == ANYCL_WRITE ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    if (access == ANYCL_READ_WRITE) flags |= CL_MAP_WRITE;
    uint64_t bytes = anycl_buffer_bytes(buffer);
    cl_int status = CL_SUCCESS;
    cl_event *event = anycl_queue_begin(
        ctx, &(anycl_operation){"map", ANYCL_PHASE_DOWNLOAD, access & ANYCL_READ ? bytes : 0, ctx->traits->unified});
    void *host = clEnqueueMapBuffer(ctx->queue, buffer->storage->memory, CL_FALSE, flags, anycl_buffer_offset(buffer),
                                    bytes, 0, NULL, event, &status);
    if (anycl_queue_end(ctx, status, err) && !anycl_queue_wait(ctx, err))
        clEnqueueUnmapMemObject(ctx->queue, buffer->storage->memory, host, 0, NULL, NULL);
    return host;
}

void *anycl_map(anycl_buffer *buffer, anycl_access access, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (access < ANYCL_READ || access > ANYCL_READ_WRITE)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the access must be ANYCL_READ, ANYCL_WRITE or ANYCL_READ_WRITE");
    anycl_context *ctx = anycl_enter_buffer(buffer, "the buffer", err);
    if (!ctx) return NULL;
    void *host = is_mirrored(buffer) ? map_mirror(buffer, access, err) : map_through_driver(buffer, access, err);
    if (!err->code) {
        buffer->storage->mapped_by = buffer;
        buffer->storage->mapped_at = host;
        buffer->storage->mapped_for = access;
    }
    return anycl_leave(ctx, err) ? NULL : host;
}

bool anycl_buffer_end_mapping(anycl_buffer *buffer, bool write_back, anycl_error *err) {
    anycl_context *ctx = buffer->ctx;
    anycl_storage *storage = buffer->storage;
    bool written = storage->mapped_for & ANYCL_WRITE;
    if (!is_mirrored(buffer)) {
        anycl_operation operation = {"unmap", ANYCL_PHASE_UPLOAD, written ? anycl_buffer_bytes(buffer) : 0,
                                     ctx->traits->unified};
        cl_event *event = anycl_queue_begin(ctx, &operation);
        anycl_queue_end(ctx, clEnqueueUnmapMemObject(ctx->queue, storage->memory, storage->mapped_at, 0, NULL, event),
                        err);
    } else if (written && write_back) {
        anycl_transfer transfer = transfer_of(buffer, storage->mapped_at, buffer->count, true);
        run_transfer(ctx, &transfer, true, err);
    }
    if (!err->code) storage->mapped_by = NULL;
    return !err->code;
}

anycl_code anycl_unmap(anycl_buffer *buffer, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!buffer) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the buffer is NULL"), err->code;
    if (!anycl_enter(buffer->ctx, err)) return err->code;
    if (buffer->storage->mapped_by == buffer)
        anycl_buffer_end_mapping(buffer, true, err);
    else
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the buffer is not mapped");
    return anycl_leave(buffer->ctx, err);
}
