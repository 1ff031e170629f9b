/* The public calls that give the host a buffer's contents: reading, writing and mapping. */
#include "runtime/memory/buffer.h"
#include "runtime/memory/mapping.h"
#include "runtime/memory/staging.h"
#include <inttypes.h>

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
        anycl_transfer transfer = anycl_buffer_transfer(buffer, data, count, upload);
        anycl_transfer_run(ctx, &transfer, !fence, err);
        if (fence) *fence = anycl_fence_new(ctx, err);
        /* With no fence to wait on, the caller could not know when the memory is free. */
        if (fence && !*fence) anycl_queue_wait(ctx->queue, err);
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

void *anycl_map(anycl_buffer *buffer, anycl_access access, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (access < ANYCL_READ || access > ANYCL_READ_WRITE)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the access must be ANYCL_READ, ANYCL_WRITE or ANYCL_READ_WRITE");
    anycl_context *ctx = anycl_enter_buffer(buffer, "the buffer", err);
    if (!ctx) return NULL;
    anycl_mapping wanted = {buffer, anycl_buffer_offset(buffer), anycl_buffer_bytes(buffer), access, NULL};
    void *host = anycl_mapping_begin(ctx, buffer->storage, wanted, err);
    return anycl_leave(ctx, err) ? NULL : host;
}

anycl_code anycl_unmap(anycl_buffer *buffer, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!buffer) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the buffer is NULL"), err->code;
    if (!anycl_enter(buffer->ctx, err)) return err->code;
    if (buffer->storage->mapping.by == buffer)
        anycl_mapping_end(buffer->ctx, buffer->storage, true, err);
    else
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the buffer is not mapped");
    return anycl_leave(buffer->ctx, err);
}
