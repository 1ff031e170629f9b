/* Buffer handles: making them, views of them, and checking them at the boundary. */
#include "runtime/memory/buffer.h"
#include "runtime/queues/queue.h"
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

/* Freeing cannot report, so the next wait does. */
static void abandon_mapping(anycl_buffer *buffer) {
    anycl_error failure = {0};
    bool still_used = buffer->references > 1 || buffer->storage->references > 1;
    if (anycl_buffer_end_mapping(buffer, still_used, &failure)) return;
    /* Views must not use memory that the driver still has mapped. */
    anycl_buffer_end_mapping(buffer, still_used, &(anycl_error){0});
    buffer->storage->mapped_by = NULL;
    anycl_queue_defer(buffer->ctx, &failure);
}

/* Gives up the caller's reference. */
static void destroy(anycl_owned *owned) {
    anycl_buffer *buffer = (anycl_buffer *)owned;
    anycl_disown(owned);
    if (buffer->storage->mapped_by == buffer) abandon_mapping(buffer);
    /* Queued work may be running in the caller's own memory. */
    if (--buffer->storage->handles == 0 && buffer->storage->zero_copy) anycl_queue_settle(buffer->ctx);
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

static uint64_t checked_bytes(const anycl_context *ctx, size_t element_size, uint64_t count, anycl_error *err) {
    if (!element_size || count <= UINT64_MAX / element_size) return count * element_size;
    anycl_fail(err, ANYCL_ERROR_LIMIT,
               "%" PRIu64 " elements of %zu bytes are over the largest allocation of %s, %" PRIu64 " bytes", count,
               element_size, ctx->device->info.name, ctx->traits->max_alloc);
    return 0;
}

static anycl_buffer *scratch(anycl_context *ctx, anycl_type type, size_t element_size, uint64_t count,
                             anycl_error *err) {
    uint64_t bytes = checked_bytes(ctx, element_size, count, err);
    return anycl_buffer_on(ctx, anycl_storage_scratch(ctx, bytes, err), type, element_size, count, err);
}

anycl_buffer *anycl_scratch(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err) {
    return scratch(ctx, type, anycl_type_size(type), count, err);
}

anycl_buffer *anycl_scratch_records(anycl_context *ctx, size_t record_size, uint64_t count, anycl_error *err) {
    return scratch(ctx, ANYCL_RECORD, record_size, count, err);
}

static size_t element_size_of(anycl_type type, const anycl_buffer_options *options, anycl_error *err) {
    size_t size = type == ANYCL_RECORD ? options->record_size : anycl_type_size(type);
    if (!size && type == ANYCL_RECORD)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a buffer of records needs a record_size: use anycl_buffer_create");
    else if (!size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%d is not an element type", (int)type);
    else if (type != ANYCL_RECORD && (uintptr_t)options->wrap % size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "memory wrapped as %s must be aligned to %zu bytes",
                   anycl_type_name(type), size);
    return size;
}

static void clear(anycl_buffer *buffer, anycl_error *err) {
    anycl_buffer bytes = *buffer;
    bytes.count = anycl_buffer_bytes(buffer);
    bytes.element_size = 1;
    anycl_fill(&bytes, &(uint8_t){0}, err);
}

anycl_buffer *anycl_buffer_create(anycl_context *ctx, anycl_type type, uint64_t count,
                                  const anycl_buffer_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err) || !anycl_enter(ctx, err)) return NULL;
    size_t element_size = element_size_of(type, &options, err);
    uint64_t bytes = checked_bytes(ctx, element_size, count, err);
    anycl_buffer *buffer =
        anycl_buffer_on(ctx, anycl_storage_new(ctx, bytes, options.wrap, err), type, element_size, count, err);
    if (buffer && !options.uninitialized && !buffer->storage->zero_copy) {
        if (options.wrap)
            anycl_write(buffer, options.wrap, count, err);
        else
            clear(buffer, err);
    }
    if (err->code) anycl_buffer_free(buffer);
    return anycl_leave(ctx, err) ? NULL : buffer;
}

anycl_buffer *anycl_buffer_new(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err) {
    return anycl_buffer_create(ctx, type, count, NULL, err);
}

anycl_buffer *anycl_buffer_from(anycl_context *ctx, anycl_type type, const void *data, uint64_t count,
                                anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    anycl_buffer *buffer = anycl_buffer_create(ctx, type, count, &options, err);
    if (anycl_write(buffer, data, count, err) == ANYCL_OK) return buffer;
    anycl_buffer_free(buffer);
    return NULL;
}

anycl_buffer *anycl_buffer_wrap(anycl_context *ctx, anycl_type type, void *data, uint64_t count, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!data && count) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the memory to wrap is NULL");
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.wrap = data;
    return anycl_buffer_create(ctx, type, count, &options, err);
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
    return !buffer->storage->mapped_by ||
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
