/* Buffer handles: their references and views, and checking them at the boundary. */
#include "runtime/memory/buffer.h"
#include "runtime/memory/mapping.h"
#include <inttypes.h>
#include <stdlib.h>

anycl_buffer *anycl_buffer_retain(anycl_buffer *buffer) {
    if (buffer) buffer->references++;
    return buffer;
}

void anycl_buffer_release(anycl_buffer *buffer) {
    if (!buffer || --buffer->references) return;
    anycl_storage_release(buffer->ctx, buffer->storage);
    free(buffer);
}

/* Ends the mapping of a buffer that is being freed. Freeing cannot report an error, so the next wait does. */
static void abandon_mapping(anycl_buffer *buffer) {
    anycl_error failure = {0};
    bool still_used = buffer->references > 1 || buffer->storage->references > 1;
    if (anycl_mapping_end(buffer->ctx, buffer->storage, still_used, &failure)) return;
    /* Views must not use memory that the driver still has mapped. */
    anycl_mapping_end(buffer->ctx, buffer->storage, still_used, &(anycl_error){0});
    buffer->storage->mapping.by = NULL;
    anycl_queue_defer(buffer->ctx->queue, &failure);
}

/* Gives up the caller's reference. */
static void destroy(anycl_owned *owned) {
    anycl_buffer *buffer = (anycl_buffer *)owned;
    anycl_disown(owned);
    if (buffer->storage->mapping.by == buffer) abandon_mapping(buffer);
    buffer->storage->handles--;
    /* Queued work may be running in the caller's own memory. */
    if (buffer->storage->zero_copy && anycl_storage_is_returned(buffer->storage))
        anycl_queue_settle(buffer->ctx->queue);
    anycl_buffer_release(buffer);
}

void anycl_buffer_free(anycl_buffer *buffer) {
    if (buffer) anycl_destroy(buffer->ctx, &buffer->owned);
}

anycl_buffer *anycl_buffer_on(anycl_context *ctx, anycl_storage *storage, anycl_type type, size_t element_size,
                              uint64_t count, anycl_error *err) {
    if (!storage) return NULL;
    anycl_buffer *buffer = anycl_allocate(1, sizeof *buffer, err);
    if (!buffer) return anycl_storage_release(ctx, storage), NULL;
    *buffer = (anycl_buffer){
        .ctx = ctx, .storage = storage, .type = type, .element_size = element_size, .count = count, .references = 1};
    storage->handles++;
    anycl_own(ctx, &buffer->owned, destroy);
    return buffer;
}

uint64_t anycl_checked_bytes(const anycl_context *ctx, size_t element_size, uint64_t count, anycl_error *err) {
    if (!element_size || count <= UINT64_MAX / element_size) return count * element_size;
    anycl_fail(err, ANYCL_ERROR_LIMIT,
               "%" PRIu64 " elements of %zu bytes are over the largest allocation of %s, %" PRIu64 " bytes", count,
               element_size, ctx->device->info.name, ctx->traits->max_alloc);
    return 0;
}

static anycl_buffer *scratch(anycl_context *ctx, anycl_type type, size_t element_size, uint64_t count,
                             anycl_error *err) {
    uint64_t bytes = anycl_checked_bytes(ctx, element_size, count, err);
    return anycl_buffer_on(ctx, anycl_storage_scratch(ctx, bytes, err), type, element_size, count, err);
}

anycl_buffer *anycl_scratch(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err) {
    return scratch(ctx, type, anycl_type_size(type), count, err);
}

anycl_buffer *anycl_scratch_records(anycl_context *ctx, size_t record_size, uint64_t count, anycl_error *err) {
    return scratch(ctx, ANYCL_RECORD, record_size, count, err);
}

anycl_buffer *anycl_buffer_view(anycl_buffer *buffer, uint64_t first, uint64_t count, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_context *ctx = anycl_enter_buffer(buffer, "the buffer", err);
    if (!ctx) return NULL;
    anycl_buffer *view = NULL;
    if (first > buffer->count || count > buffer->count - first) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   "a view of %" PRIu64 " elements from %" PRIu64 " passes the end of a buffer of %" PRIu64, count,
                   first, buffer->count);
    } else {
        buffer->storage->references++;
        view = anycl_buffer_on(ctx, buffer->storage, buffer->type, buffer->element_size, count, err);
        if (view) view->first = buffer->first + first;
    }
    anycl_leave(ctx, err);
    return view;
}

anycl_transfer anycl_buffer_transfer(const anycl_buffer *buffer, const void *host, uint64_t count, bool upload) {
    return (anycl_transfer){buffer->storage->memory, anycl_buffer_offset(buffer), count * buffer->element_size,
                            (char *)host, upload};
}

anycl_buffer *anycl_buffer_private_view(anycl_buffer *buffer, uint64_t count, anycl_error *err) {
    anycl_buffer *view = anycl_buffer_view(buffer, 0, count, err);
    if (view) anycl_disown(&view->owned);
    return view;
}

bool anycl_buffer_enqueue_transfer(const anycl_buffer *buffer, void *host, bool upload, anycl_error *err) {
    if (err->code) return false;
    anycl_transfer transfer = anycl_buffer_transfer(buffer, host, buffer->count, upload);
    return anycl_queue_transfer(buffer->ctx->queue, &transfer, false, err);
}

anycl_type anycl_buffer_type(const anycl_buffer *buffer) { return buffer ? buffer->type : ANYCL_RECORD; }
uint64_t anycl_buffer_count(const anycl_buffer *buffer) { return buffer ? buffer->count : 0; }
size_t anycl_buffer_element_size(const anycl_buffer *buffer) { return buffer ? buffer->element_size : 0; }

anycl_context *anycl_enter_buffer(const anycl_buffer *buffer, const char *role, anycl_error *err) {
    if (!buffer) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is NULL", role), NULL;
    if (!anycl_enter(buffer->ctx, err)) return NULL;
    if (anycl_buffer_check(buffer->ctx, buffer, role, err)) return buffer->ctx;
    anycl_leave(buffer->ctx, err);
    return NULL;
}

bool anycl_buffer_check(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, anycl_error *err) {
    if (err->code) return false;
    if (!buffer) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is NULL", role);
    if (buffer->ctx != ctx) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s belongs to another context", role);
    return !buffer->storage->mapping.by ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is mapped: call anycl_unmap first", role);
}

bool anycl_buffer_expect(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, anycl_type type,
                         uint64_t count, anycl_error *err) {
    if (!anycl_buffer_check(ctx, buffer, role, err)) return false;
    if (buffer->type != type)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must be of %s, not %s", role, anycl_type_name(type),
                          anycl_type_name(buffer->type));
    return buffer->count == count ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must have %" PRIu64 " elements, not %" PRIu64, role, count,
                      buffer->count);
}

/* Where a buffer starts, in a space shared by all buffers that can overlap it: two wrappings can share host memory. */
static uint64_t start_of(const anycl_buffer *buffer) {
    return (uintptr_t)buffer->storage->wrapped + anycl_buffer_offset(buffer);
}

bool anycl_buffers_overlap(const anycl_buffer *a, const anycl_buffer *b) {
    bool same_space = a->storage->memory == b->storage->memory || (a->storage->zero_copy && b->storage->zero_copy);
    return same_space && a->count && b->count && start_of(a) < start_of(b) + anycl_buffer_bytes(b) &&
           start_of(b) < start_of(a) + anycl_buffer_bytes(a);
}

bool anycl_buffers_same_or_disjoint(const anycl_buffer *input, const anycl_buffer *output, anycl_error *err) {
    if (err->code) return false;
    bool same = start_of(input) == start_of(output) && anycl_buffer_bytes(input) == anycl_buffer_bytes(output);
    return same || !anycl_buffers_overlap(input, output) ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                      "the input and the output overlap: they must be the same range, or disjoint");
}
