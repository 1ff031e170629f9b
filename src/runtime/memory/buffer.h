/* The inside of a buffer: a typed range (buffer.c) of a block of device memory (storage.c). */
#ifndef ANYCL_RUNTIME_MEMORY_BUFFER_H
#define ANYCL_RUNTIME_MEMORY_BUFFER_H

#include "runtime/contexts/context.h"
#include <anycl/buffer.h>

typedef struct anycl_storage {
    cl_mem memory; /* at least one byte long, since OpenCL has no empty buffers */
    uint64_t bytes;
    size_t references;
    size_t handles; /* buffers and views that the caller has not freed; at 0, `wrapped` is theirs again */
    char *wrapped;  /* the caller's memory, if borrowed */
    bool zero_copy; /* `memory` is `wrapped` itself */
    bool scratch;   /* goes back to the context's idle list */
    bool foreign;   /* made by the caller, so not counted as allocated */
    anycl_buffer *mapped_by;
    void *mapped_at;
    anycl_access mapped_for;
    struct anycl_storage *next_idle;
} anycl_storage;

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

/* Keeps the handle valid past the caller's anycl_buffer_free, and during anycl_close, until the matching release.
 * Both accept NULL. */
anycl_buffer *anycl_buffer_retain(anycl_buffer *buffer);
void anycl_buffer_release(anycl_buffer *buffer);

/* A handle on all of `storage`, whose reference it takes over even on failure. */
anycl_buffer *anycl_buffer_on(anycl_context *ctx, anycl_storage *storage, anycl_type type, size_t element_size,
                              uint64_t count, anycl_error *err);

anycl_storage *anycl_storage_new(anycl_context *ctx, uint64_t bytes, void *wrap, anycl_error *err);
anycl_storage *anycl_storage_scratch(anycl_context *ctx, uint64_t bytes, anycl_error *err);
void anycl_storage_release(anycl_context *ctx, anycl_storage *storage);

/* Frees idle scratch memory, the least recently used first, until at most `keep_bytes` remain. */
void anycl_storage_trim(anycl_context *ctx, uint64_t keep_bytes);

/* Ends a mapping, unless it fails. Without `write_back`, what the host wrote may be dropped. */
bool anycl_buffer_end_mapping(anycl_buffer *buffer, bool write_back, anycl_error *err);

#endif
