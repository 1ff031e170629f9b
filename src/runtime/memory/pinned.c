/* Pinning host memory, for the caller and for the ring. */
#include "runtime/memory/pinned.h"
#include "base/system.h"
#include <anycl/buffer.h>
#include <inttypes.h>
#include <stdlib.h>

struct anycl_pinned {
    anycl_owned owned;
    anycl_context *ctx;
    struct anycl_pinned *next;
    anycl_pin pin;
};

static void pin_through_driver(anycl_context *ctx, anycl_pin *pin, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    size_t bytes = anycl_max(pin->bytes, 1);
    pin->memory = clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
    if (pin->memory)
        pin->host = clEnqueueMapBuffer(ctx->queue->cl, pin->memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                                       0, NULL, NULL, &status);
    if (status == CL_INVALID_BUFFER_SIZE)
        anycl_fail(err, ANYCL_ERROR_LIMIT,
                   "%zu bytes are more than %s pins in one block; its largest allocation is %" PRIu64 " bytes", bytes,
                   ctx->device->info.name, ctx->traits->max_alloc);
    if (anycl_check_status(status, "pinning host memory", err) || !pin->memory) return;
    /* Callers may go on without the memory, and a failed command would take those behind it down too. */
    anycl_queue_settle(ctx->queue);
    clReleaseMemObject(pin->memory);
}

bool anycl_pin_create(anycl_context *ctx, anycl_pin *pin, size_t bytes, anycl_error *err) {
    if (err->code) return false;
    double start_ms = anycl_now_ms();
    *pin = (anycl_pin){.bytes = bytes};
    if (ctx->traits->unified)
        pin->host = anycl_allocate_pages(bytes, err);
    else
        pin_through_driver(ctx, pin, err);
    if (err->code) return false;
    anycl_profile_host(ctx, &(anycl_operation){"pin", ANYCL_PHASE_ALLOC, bytes, false}, start_ms);
    return true;
}

void anycl_pin_destroy(anycl_context *ctx, anycl_pin *pin) {
    if (pin->memory) clEnqueueUnmapMemObject(ctx->queue->cl, pin->memory, pin->host, 0, NULL, NULL);
    anycl_queue_settle(ctx->queue);
    if (pin->memory)
        clReleaseMemObject(pin->memory);
    else
        free(pin->host);
}

static void destroy(anycl_owned *owned) {
    struct anycl_pinned *block = (struct anycl_pinned *)owned, **link = &block->ctx->pinned;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
    anycl_disown(owned);
    anycl_pin_destroy(block->ctx, &block->pin);
    free(block);
}

void *anycl_pinned_new(anycl_context *ctx, size_t bytes, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    void *memory = NULL;
    struct anycl_pinned *block = anycl_allocate(1, sizeof *block, err);
    if (block && anycl_pin_create(ctx, &block->pin, bytes, err)) {
        block->ctx = ctx;
        block->next = ctx->pinned;
        ctx->pinned = block;
        anycl_own(ctx, &block->owned, destroy);
        memory = block->pin.host;
    } else {
        free(block);
    }
    anycl_leave(ctx, err);
    return memory;
}

void anycl_pinned_free(anycl_context *ctx, void *memory) {
    anycl_error err = {0};
    if (!memory || !anycl_enter(ctx, &err)) return;
    struct anycl_pinned *block = ctx->pinned;
    while (block && block->pin.host != memory) block = block->next;
    if (block) destroy(&block->owned);
    anycl_leave(ctx, &err);
}

bool anycl_is_pinned(const anycl_context *ctx, const void *data, size_t bytes) {
    for (const struct anycl_pinned *block = ctx->pinned; block; block = block->next) {
        uintptr_t offset = (uintptr_t)data - (uintptr_t)block->pin.host;
        if (offset <= block->pin.bytes && bytes <= block->pin.bytes - offset) return true;
    }
    return false;
}
