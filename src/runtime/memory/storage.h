/* Blocks of device memory, which buffers share. Each call needs the context to be entered. */
#ifndef ANYCL_RUNTIME_MEMORY_STORAGE_H
#define ANYCL_RUNTIME_MEMORY_STORAGE_H

#include "runtime/contexts/context.h"
#include "runtime/queues/transfer.h"
#include <anycl/buffer.h>

/* The range of a block that the host has mapped. */
typedef struct anycl_mapping {
    const anycl_buffer *by; /* NULL while the block is not mapped */
    uint64_t offset, bytes;
    anycl_access access;
    char *host;
} anycl_mapping;

typedef struct anycl_storage {
    cl_mem memory; /* at least one byte long, since OpenCL has no empty buffers */
    uint64_t bytes;
    size_t references;
    size_t handles; /* buffers and views that have not been freed; at 0, `wrapped` is the caller's again, unless
                       `on_release` is set */
    char *wrapped;  /* the caller's memory, if borrowed */
    void *shared;   /* its address, if it is shared virtual memory */
    bool zero_copy; /* `memory` is `wrapped` itself */
    bool scratch;   /* goes back to the context's pool */
    bool foreign;   /* made by the caller, so not counted as allocated */
    anycl_callback *on_release; /* if set, `wrapped` is borrowed until the last reference goes and this is called */
    anycl_mapping mapping;
    struct anycl_storage *next; /* in one of the pool's lists */
} anycl_storage;

/* Whether the caller has been given back the wrapped memory, though a binding may still refer to the block. */
static inline bool anycl_storage_is_returned(const anycl_storage *storage) {
    return storage->wrapped && !storage->handles && !storage->on_release;
}

/* A new block with one reference. It borrows `wrap` unless that is NULL. */
anycl_storage *anycl_storage_new(anycl_context *ctx, uint64_t bytes, void *wrap, anycl_error *err);

/* The same in shared virtual memory. */
anycl_storage *anycl_storage_shared(anycl_context *ctx, uint64_t bytes, anycl_error *err);

/* A block of at least `bytes` with one reference, taken from the pool if an idle one fits. */
anycl_storage *anycl_storage_scratch(anycl_context *ctx, uint64_t bytes, anycl_error *err);

void anycl_storage_release(anycl_context *ctx, anycl_storage *storage);

/* Frees the pool's idle blocks, the least recently used first, until at most `keep_bytes` remain. */
void anycl_storage_trim(anycl_context *ctx, uint64_t keep_bytes);

#endif
