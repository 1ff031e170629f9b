/* Blocks of device memory: the limits on them, and the pool from which scratch memory is reused. */
#include "runtime/memory/storage.h"
#include "base/system.h"
#include "runtime/memory/shared.h"
#include <inttypes.h>
#include <stdlib.h>

enum { LARGE_BYTES = 8 << 20, MAX_IDLE_BLOCKS = 64 };

struct anycl_pool {
    anycl_owned owned;
    anycl_context *ctx;
    anycl_storage *idle;      /* a list of scratch blocks, with the most recently used first */
    anycl_storage *borrowing; /* a list of the blocks that are the caller's own memory */
    uint64_t allocated_bytes; /* of all the blocks that take room on the device, idle or not */
};

static void destroy(anycl_context *ctx, anycl_storage *storage) {
    if (storage->zero_copy) {
        anycl_storage **link = &ctx->pool->borrowing;
        while (*link != storage) link = &(*link)->next;
        *link = storage->next;
    }
    if (!storage->zero_copy && !storage->foreign) ctx->pool->allocated_bytes -= storage->bytes;
    if (storage->shared)
        anycl_shared_release(ctx, storage->memory, storage->shared);
    else
        clReleaseMemObject(storage->memory);
    if (storage->on_release) anycl_callbacks_add(&ctx->callbacks, ctx->queue, storage->on_release);
    free(storage);
}

void anycl_storage_trim(anycl_context *ctx, uint64_t keep_bytes) {
    if (!ctx->pool) return;
    uint64_t kept_bytes = 0;
    size_t kept_blocks = 0;
    for (anycl_storage **link = &ctx->pool->idle; *link;) {
        anycl_storage *storage = *link;
        if (storage->bytes <= keep_bytes - kept_bytes && kept_blocks < MAX_IDLE_BLOCKS) {
            kept_bytes += storage->bytes;
            kept_blocks++;
            link = &storage->next;
        } else {
            *link = storage->next;
            destroy(ctx, storage);
        }
    }
}

static void destroy_pool(anycl_owned *owned) {
    anycl_disown(owned);
    anycl_storage_trim(((struct anycl_pool *)owned)->ctx, 0);
    free(owned);
}

static bool need_pool(anycl_context *ctx, anycl_error *err) {
    if (ctx->pool) return !err->code;
    ctx->pool = anycl_part_new(ctx, sizeof *ctx->pool, destroy_pool, err);
    if (ctx->pool) ctx->pool->ctx = ctx;
    return ctx->pool != NULL;
}

static bool make_room(anycl_context *ctx, uint64_t bytes, bool occupies_device, anycl_error *err) {
    const anycl_traits *traits = ctx->traits;
    if (bytes > traits->max_alloc)
        return anycl_fail(err, ANYCL_ERROR_LIMIT,
                          "a buffer of %" PRIu64 " bytes is over the largest allocation of %s, %" PRIu64 " bytes",
                          bytes, ctx->device->info.name, traits->max_alloc);
    if (!occupies_device || ctx->pool->allocated_bytes + bytes <= traits->global_mem) return true;
    anycl_storage_trim(ctx, 0);
    return ctx->pool->allocated_bytes + bytes <= traits->global_mem ||
           anycl_fail(err, ANYCL_ERROR_MEMORY,
                      "%s has no room for %" PRIu64 " more bytes: %" PRIu64 " of its %" PRIu64 " are in use",
                      ctx->device->info.name, bytes, ctx->pool->allocated_bytes, traits->global_mem);
}

static void CL_CALLBACK free_pages(cl_mem memory, void *pages) {
    (void)memory;
    free(pages);
}

/* A CPU driver allocates with malloc, lazily, in small pages. Our own pages fail early, and are faster. */
static cl_mem create_on_pages(anycl_context *ctx, uint64_t bytes, cl_int *status) {
    void *pages = anycl_allocate_pages(bytes, &(anycl_error){0});
    *status = CL_OUT_OF_HOST_MEMORY;
    cl_mem memory =
        pages ? clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages, status) : NULL;
    if (memory) *status = clSetMemObjectDestructorCallback(memory, free_pages, pages);
    if (*status == CL_SUCCESS) return memory;
    if (memory) clReleaseMemObject(memory);
    free(pages);
    return NULL;
}

static cl_mem create_memory(anycl_context *ctx, anycl_storage *storage, bool shared, cl_int *status) {
    if (shared) return anycl_shared_create(ctx, anycl_max(storage->bytes, 1), &storage->shared, status);
    if (storage->zero_copy)
        return clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, storage->bytes, storage->wrapped,
                              status);
    if (ctx->device->info.device_class == ANYCL_CPU && storage->bytes >= LARGE_BYTES)
        return create_on_pages(ctx, storage->bytes, status);
    return clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE, anycl_max(storage->bytes, 1), NULL, status);
}

/* Whether the device can work on this host memory itself. If not, anycl keeps a copy, which the profile and the budget
 * then show. OpenCL leaves two buffers over the same memory undefined, but a CPU's driver just uses the address. */
static bool can_borrow(const anycl_context *ctx, const char *start, uint64_t bytes) {
    if (!start || !bytes || !ctx->traits->unified) return false;
    if (((uintptr_t)start | bytes) % ctx->device->wrap_alignment) return false;
    if (ctx->device->info.device_class == ANYCL_CPU) return true;
    for (const anycl_storage *other = ctx->pool->borrowing; other; other = other->next)
        if ((uintptr_t)start < (uintptr_t)other->wrapped + other->bytes &&
            (uintptr_t)other->wrapped < (uintptr_t)start + bytes)
            return false;
    return true;
}

static anycl_storage *create(anycl_context *ctx, uint64_t bytes, void *wrap, bool shared, anycl_error *err) {
    if (!need_pool(ctx, err)) return NULL;
    bool zero_copy = can_borrow(ctx, wrap, bytes);
    if (!make_room(ctx, bytes, !zero_copy, err)) return NULL;
    anycl_storage *storage = anycl_allocate(1, sizeof *storage, err);
    if (!storage) return NULL;
    *storage = (anycl_storage){.bytes = bytes, .references = 1, .wrapped = wrap, .zero_copy = zero_copy};
    double start_ms = anycl_now_ms();
    cl_int status = CL_SUCCESS;
    storage->memory = create_memory(ctx, storage, shared, &status);
    if (zero_copy && status == CL_OUT_OF_HOST_MEMORY && ctx->device->wraps_only_writable) {
        storage->zero_copy = zero_copy = false;
        if (!make_room(ctx, bytes, true, err)) return free(storage), NULL;
        storage->memory = create_memory(ctx, storage, shared, &status);
    }
    if (!storage->memory && ctx->pool->idle) {
        anycl_storage_trim(ctx, 0);
        storage->memory = create_memory(ctx, storage, shared, &status);
    }
    if (!anycl_check_status(status, "allocating a buffer", err)) return free(storage), NULL;
    if (zero_copy) {
        storage->next = ctx->pool->borrowing;
        ctx->pool->borrowing = storage;
    } else {
        ctx->pool->allocated_bytes += bytes;
    }
    anycl_profile_host(ctx, &(anycl_operation){zero_copy ? "wrap" : "buffer", ANYCL_PHASE_ALLOC, bytes, zero_copy},
                       start_ms);
    return storage;
}

anycl_storage *anycl_storage_new(anycl_context *ctx, uint64_t bytes, void *wrap, anycl_error *err) {
    return create(ctx, bytes, wrap, false, err);
}

anycl_storage *anycl_storage_shared(anycl_context *ctx, uint64_t bytes, anycl_error *err) {
    return anycl_require_svm(ctx, err) ? create(ctx, bytes, NULL, true, err) : NULL;
}

/* Up to an eighth larger, so that calls of nearly the same size share a block. */
static uint64_t size_class(uint64_t bytes) {
    uint64_t step = 256;
    while (bytes / 16 > step) step *= 2;
    return anycl_max(1, anycl_divide_up(bytes, step)) * step;
}

anycl_storage *anycl_storage_scratch(anycl_context *ctx, uint64_t bytes, anycl_error *err) {
    if (!need_pool(ctx, err)) return NULL;
    uint64_t rounded = bytes > ctx->traits->max_alloc ? bytes : anycl_min(size_class(bytes), ctx->traits->max_alloc);
    anycl_storage **best = NULL;
    for (anycl_storage **link = &ctx->pool->idle; *link; link = &(*link)->next) {
        /* A much larger block is left for the request that needs it. */
        bool fits = (*link)->bytes >= bytes && (*link)->bytes / 2 <= rounded;
        if (fits && (!best || (*link)->bytes < (*best)->bytes)) best = link;
    }
    anycl_storage *storage = best ? *best : anycl_storage_new(ctx, rounded, NULL, err);
    if (!storage) return NULL;
    if (best) *best = storage->next;
    storage->references = 1;
    storage->scratch = true;
    return storage;
}

void anycl_storage_release(anycl_context *ctx, anycl_storage *storage) {
    if (--storage->references) return;
    if (!storage->scratch) {
        destroy(ctx, storage);
        return;
    }
    storage->next = ctx->pool->idle;
    ctx->pool->idle = storage;
    anycl_storage_trim(ctx, anycl_min(ctx->options.scratch_limit, ctx->traits->global_mem / 4));
}
