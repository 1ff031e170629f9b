/* The public calls that create a buffer and give it its first contents. */
#include "runtime/memory/buffer.h"

_Static_assert(offsetof(anycl_buffer_options, release) >= 4 * sizeof(size_t),
               "callers built with 0.1.0 leave the padding at the end of its options uninitialised");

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

/* The callback is allocated now, so that freeing the buffer cannot fail. */
static void call_on_release(anycl_storage *storage, const anycl_buffer_options *options, anycl_error *err) {
    storage->on_release = anycl_allocate(1, sizeof *storage->on_release, err);
    if (storage->on_release)
        *storage->on_release = (anycl_callback){.function = options->release, .user = options->release_user};
}

anycl_buffer *anycl_buffer_create(anycl_context *ctx, anycl_type type, uint64_t count,
                                  const anycl_buffer_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err) || !anycl_enter(ctx, err)) return NULL;
    size_t element_size = element_size_of(type, &options, err);
    uint64_t bytes = anycl_checked_bytes(ctx, element_size, count, err);
    if (options.shared && options.wrap) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "wrapped memory cannot be shared");
    anycl_storage *storage =
        options.shared ? anycl_storage_shared(ctx, bytes, err) : anycl_storage_new(ctx, bytes, options.wrap, err);
    anycl_buffer *buffer = anycl_buffer_on(ctx, storage, type, element_size, count, err);
    if (buffer && !options.uninitialized && !buffer->storage->zero_copy) {
        if (options.wrap)
            anycl_write(buffer, options.wrap, count, err);
        else
            clear(buffer, err);
    }
    if (buffer && options.release) call_on_release(buffer->storage, &options, err);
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

void *anycl_buffer_address(const anycl_buffer *buffer) {
    return buffer && buffer->storage->shared ? (char *)buffer->storage->shared + anycl_buffer_offset(buffer) : NULL;
}
