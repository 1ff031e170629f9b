/* Fences, which are markers in a context's queue. Waiting for one does not hold the context, so other threads can go on
 * queueing. */
#include "base/system.h"
#include "runtime/contexts/context.h"
#include <anycl/opencl.h>
#include <stdlib.h>

struct anycl_fence {
    anycl_owned owned;
    anycl_context *ctx;
    cl_event event;
};

static void destroy(anycl_owned *owned) {
    anycl_fence *fence = (anycl_fence *)owned;
    anycl_disown(owned);
    if (fence->event) clReleaseEvent(fence->event);
    free(fence);
}

anycl_fence *anycl_fence_new(anycl_context *ctx, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_fence *fence = anycl_allocate(1, sizeof *fence, err);
    if (fence) {
        fence->ctx = ctx;
        anycl_own(ctx, &fence->owned, destroy);
        fence->event = anycl_queue_mark(ctx->queue, err);
        if (!fence->event) {
            destroy(&fence->owned);
            fence = NULL;
        }
    }
    anycl_leave(ctx, err);
    return fence;
}

bool anycl_fence_reached(anycl_fence *fence) {
    if (!fence || !anycl_check_not_forked(&(anycl_error){0})) return true;
    return anycl_event_state(fence->event) <= CL_COMPLETE;
}

anycl_code anycl_fence_wait(anycl_fence *fence, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!fence) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the fence is NULL"), err->code;
    if (err->code || !anycl_check_not_forked(err)) return err->code;
    cl_int status = clWaitForEvents(1, &fence->event);
    if (!anycl_enter(fence->ctx, err)) return err->code;
    if (status == CL_SUCCESS)
        anycl_queue_poll(fence->ctx->queue, err);
    else if (anycl_queue_wait(fence->ctx->queue, err))
        anycl_check_status(status, "the work before a fence", err);
    return anycl_leave(fence->ctx, err);
}

void anycl_fence_free(anycl_fence *fence) {
    if (fence) anycl_destroy(fence->ctx, &fence->owned);
}

cl_event anycl_native_event(const anycl_fence *fence) { return fence ? fence->event : NULL; }
