/* Typed device memory, and moving data in and out of it. Counts are in elements, and a length of zero works
 * everywhere. A call has finished with the caller's memory when it returns, unless its name ends in _async. */
#ifndef ANYCL_BUFFER_H
#define ANYCL_BUFFER_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_buffer_options {
    size_t struct_size;
    size_t record_size; /* bytes in one element of ANYCL_RECORD */
    void *wrap;         /* memory to borrow, as anycl_buffer_wrap does */
    bool uninitialized; /* the first contents do not matter: neither clear them nor upload `wrap` */

    /* If set, this is called once, with `release_user`, when `wrap` is the caller's again: the buffer, its views and
     * the tables and bindings that use it are gone, and so is the queued work. Freeing the buffer then does not wait
     * for that work. The call comes at the end of a later call on the context, on that thread and with the context
     * unlocked, and no later than the next anycl_finish or the end of the context. If the buffer could not be
     * created, there is no call. */
    void (*release)(void *release_user);
    void *release_user;

    /* Shared virtual memory, on devices with the `svm` trait: a kernel may follow a pointer to the buffer that it finds
     * in other memory, whether or not the buffer is bound. It excludes `wrap`. Freeing it waits for queued work. */
    bool shared;
} anycl_buffer_options;

#define ANYCL_BUFFER_OPTIONS_INIT                                                                                      \
    { sizeof(anycl_buffer_options), 0, NULL, false, NULL, NULL, false }

/* A buffer of zeros. */
ANYCL_API anycl_buffer *anycl_buffer_new(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err);

/* A buffer that holds a copy of `data`. */
ANYCL_API anycl_buffer *anycl_buffer_from(anycl_context *ctx, anycl_type type, const void *data, uint64_t count,
                                          anycl_error *err);

/* A buffer that borrows `data` until it, its views and the tables that have it as a column are freed. Where memory is
 * unified the device works on `data` itself if its driver can; otherwise anycl keeps a device copy in step. Touch
 * `data` only between anycl_map and anycl_unmap. To keep results in `data`, map the buffer and then free it. */
ANYCL_API anycl_buffer *anycl_buffer_wrap(anycl_context *ctx, anycl_type type, void *data, uint64_t count,
                                          anycl_error *err);

/* The general form of the above: records, uninitialised memory, or both with wrapping. */
ANYCL_API anycl_buffer *anycl_buffer_create(anycl_context *ctx, anycl_type type, uint64_t count,
                                            const anycl_buffer_options *options, anycl_error *err);

/* `count` elements of `buffer` from `first`, sharing its memory. A view is a buffer, and keeps the memory alive. */
ANYCL_API anycl_buffer *anycl_buffer_view(anycl_buffer *buffer, uint64_t first, uint64_t count, anycl_error *err);

/* Safe while queued work, a binding or a view still uses the buffer. */
ANYCL_API void anycl_buffer_free(anycl_buffer *buffer);

ANYCL_API anycl_type anycl_buffer_type(const anycl_buffer *buffer);
ANYCL_API uint64_t anycl_buffer_count(const anycl_buffer *buffer);
ANYCL_API size_t anycl_buffer_element_size(const anycl_buffer *buffer);

/* Where a shared buffer, or a view of one, starts, for the host and for kernels alike; NULL for any other buffer. The
 * host may store this address at any time, but may follow it only between anycl_map and anycl_unmap. */
ANYCL_API void *anycl_buffer_address(const anycl_buffer *buffer);

/* Write and read the first `count` elements; use a view for another range. Pinned memory goes straight over the bus,
 * and ordinary memory through a pinned ring filled by several threads. */
ANYCL_API anycl_code anycl_write(anycl_buffer *buffer, const void *data, uint64_t count, anycl_error *err);
ANYCL_API anycl_code anycl_read(anycl_buffer *buffer, void *data, uint64_t count, anycl_error *err);

/* Sets every element to the one at `element`. */
ANYCL_API anycl_code anycl_fill(anycl_buffer *buffer, const void *element, anycl_error *err);

/* Copies on the device, between buffers of one type and length. */
ANYCL_API anycl_code anycl_copy(anycl_buffer *input, anycl_buffer *output, anycl_error *err);

typedef enum anycl_access { ANYCL_READ = 1, ANYCL_WRITE = 2, ANYCL_READ_WRITE = 3 } anycl_access;

/* Waits for queued work and gives the host the buffer's elements; for a wrapped buffer, at the wrapped address. Under
 * ANYCL_WRITE alone they start undefined. Until anycl_unmap, no other call may use the buffer or its views. */
ANYCL_API void *anycl_map(anycl_buffer *buffer, anycl_access access, anycl_error *err);
/* After an error the buffer is still mapped. */
ANYCL_API anycl_code anycl_unmap(anycl_buffer *buffer, anycl_error *err);

/* Host memory that moves at the full rate of the bus. Pinning is slow, so allocate once and reuse. */
ANYCL_API void *anycl_pinned_new(anycl_context *ctx, size_t bytes, anycl_error *err);
/* Waits for queued work, which may still use the memory. */
ANYCL_API void anycl_pinned_free(anycl_context *ctx, void *memory);

/* A point in the queue. */
typedef struct anycl_fence anycl_fence;

/* As anycl_write and anycl_read, but `data` is in use until the fence is reached. Use pinned memory for speed. */
ANYCL_API anycl_fence *anycl_write_async(anycl_buffer *buffer, const void *data, uint64_t count, anycl_error *err);
ANYCL_API anycl_fence *anycl_read_async(anycl_buffer *buffer, void *data, uint64_t count, anycl_error *err);

/* A fence that is reached when all work queued so far has ended. */
ANYCL_API anycl_fence *anycl_fence_new(anycl_context *ctx, anycl_error *err);
/* Does not wait. True once anycl_fence_wait would return at once, which includes every kind of failure. */
ANYCL_API bool anycl_fence_reached(anycl_fence *fence);
ANYCL_API anycl_code anycl_fence_wait(anycl_fence *fence, anycl_error *err);
/* Does not wait. */
ANYCL_API void anycl_fence_free(anycl_fence *fence);

#ifdef __cplusplus
}
#endif
#endif
