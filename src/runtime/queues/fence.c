/* Fences. Waiting for one does not hold the context, so other threads can go on queueing. */
#include "runtime/queues/fence.h"
#include "base/system.h"
#include "runtime/queues/queue.h"
#include <stdlib.h>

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
        cl_int status = clEnqueueMarkerWithWaitList(ctx->queue, 0, NULL, &fence->event);
        /* Without a flush, a driver may never start the work that a caller polls for. */
        if (status == CL_SUCCESS) status = clFlush(ctx->queue);
        if (!anycl_check_status(status, "queueing a fence", err)) {
            destroy(&fence->owned);
            fence = NULL;
        }
    }
    anycl_leave(ctx, err);
    return fence;
}

bool anycl_fence_reached(anycl_fence *fence) {
    cl_int state = CL_COMPLETE;
    if (!fence || !anycl_check_not_forked(&(anycl_error){0})) return true;
    return clGetEventInfo(fence->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) != CL_SUCCESS ||
           state <= CL_COMPLETE;
}

anycl_code anycl_fence_wait(anycl_fence *fence, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!fence) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the fence is NULL"), err->code;
    if (err->code || !anycl_check_not_forked(err)) return err->code;
    cl_int status = clWaitForEvents(1, &fence->event);
    if (!anycl_enter(fence->ctx, err)) return err->code;
    if (status == CL_SUCCESS)
        anycl_queue_poll(fence->ctx, err);
    else if (anycl_queue_wait(fence->ctx, err))
        anycl_check_status(status, "the work before a fence", err);
    return anycl_leave(fence->ctx, err);
}

void anycl_fence_free(anycl_fence *fence) {
    if (fence) anycl_destroy(fence->ctx, &fence->owned);
}
