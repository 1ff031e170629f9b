/* The inside of a buffer: a typed range of a block of device memory. */
#ifndef ANYCL_RUNTIME_MEMORY_BUFFER_H
#define ANYCL_RUNTIME_MEMORY_BUFFER_H

#include "runtime/memory/storage.h"
#include <anycl/buffer.h>

struct anycl_buffer {
    anycl_owned owned;
    anycl_context *ctx;
    anycl_storage *storage;
    anycl_type type;
    size_t element_size;
    uint64_t first; /* elements from the start of the storage */
    uint64_t count;
    size_t references; /* the caller's, and one for each anycl_buffer_retain */
};

static inline uint64_t anycl_buffer_bytes(const anycl_buffer *buffer) { return buffer->count * buffer->element_size; }
static inline uint64_t anycl_buffer_offset(const anycl_buffer *buffer) { return buffer->first * buffer->element_size; }

/* A range of a buffer as a value, for use within one call. It holds no reference and is never freed. */
static inline anycl_buffer anycl_buffer_range(const anycl_buffer *buffer, uint64_t first, uint64_t count) {
    anycl_buffer range = *buffer;
    range.first += first;
    range.count = count;
    return range;
}

/* anycl_enter on a buffer's context, which it returns; NULL if the buffer is NULL or mapped. `role` names the buffer
 * in an error: "the input". */
anycl_context *anycl_enter_buffer(const anycl_buffer *buffer, const char *role, anycl_error *err);

/* The rest need the context to be entered. */

/* Checks that a further buffer of a call is not NULL, not mapped and of this context. */
bool anycl_buffer_check(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, anycl_error *err);

/* Also checks its type, and that it has exactly `count` elements. */
bool anycl_buffer_expect(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, anycl_type type,
                         uint64_t count, anycl_error *err);

bool anycl_buffers_overlap(const anycl_buffer *a, const anycl_buffer *b);

/* Checks that an input and an output are the same range, or disjoint. */
bool anycl_buffers_same_or_disjoint(const anycl_buffer *input, const anycl_buffer *output, anycl_error *err);

/* Uninitialised memory that returns to the context when freed, so that a repeated call allocates nothing on the
 * device. Free it as soon as the work that uses it is queued. */
anycl_buffer *anycl_scratch(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err);
anycl_buffer *anycl_scratch_records(anycl_context *ctx, size_t record_size, uint64_t count, anycl_error *err);

/* A view of the first `count` elements for an object, such as a table, that lends it out as a handle. That object
 * must free it, since closing the context does not. */
anycl_buffer *anycl_buffer_private_view(anycl_buffer *buffer, uint64_t count, anycl_error *err);

/* Keeps the struct and its block of memory allocated past the caller's anycl_buffer_free, until the matching release.
 * This is for bindings, which do not count as handles. Both accept NULL. */
anycl_buffer *anycl_buffer_retain(anycl_buffer *buffer);
void anycl_buffer_release(anycl_buffer *buffer);

/* A handle on all of `storage`, whose reference it takes over even on failure. */
anycl_buffer *anycl_buffer_on(anycl_context *ctx, anycl_storage *storage, anycl_type type, size_t element_size,
                              uint64_t count, anycl_error *err);

/* The bytes that `count` elements take, or 0 with an error if that overflows. */
uint64_t anycl_checked_bytes(const anycl_context *ctx, size_t element_size, uint64_t count, anycl_error *err);

/* A transfer between `host` and the first `count` elements of the buffer. */
anycl_transfer anycl_buffer_transfer(const anycl_buffer *buffer, const void *host, uint64_t count, bool upload);

/* Queues a plain transfer of the whole buffer. It neither waits nor makes a fence. */
bool anycl_buffer_enqueue_transfer(const anycl_buffer *buffer, void *host, bool upload, anycl_error *err);

#endif
