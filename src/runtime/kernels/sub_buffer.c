/* The OpenCL sub-buffers through which a user's kernel sees a view. */
#include "base/system.h"
#include "runtime/kernels/kernel.h"

enum { LONGEST_WAIT_MS = 1000 };

/* OpenCL has no sub-buffer of a sub-buffer, which adopted memory may be. */
cl_mem anycl_sub_buffer_new(const anycl_buffer *view, anycl_error *err) {
    cl_mem memory = view->storage->memory, parent = NULL;
    size_t start = 0;
    cl_int status = CL_SUCCESS;
    if (view->storage->foreign) {
        status = clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent, NULL);
        if (!status) status = clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof start, &start, NULL);
    }
    cl_buffer_region region = {start + (size_t)anycl_buffer_offset(view), (size_t)anycl_buffer_bytes(view)};
    cl_mem part =
        status ? NULL : clCreateSubBuffer(parent ? parent : memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    return anycl_check_status(status, "binding a view", err) ? part : NULL;
}

static bool driver_holds(cl_mem part) {
    cl_uint references = 1;
    clGetMemObjectInfo(part, CL_MEM_REFERENCE_COUNT, sizeof references, &references, NULL);
    return references > 1;
}

/* Ours must be the last reference, and a command may keep its own for a moment after it has ended. */
static void outlast_commands(anycl_context *ctx, cl_mem part) {
    anycl_queue_settle(ctx->queue);
    double deadline_ms = anycl_now_ms() + LONGEST_WAIT_MS;
    while (driver_holds(part) && anycl_now_ms() < deadline_ms) anycl_yield();
}

void anycl_sub_buffer_release(anycl_context *ctx, cl_mem part) {
    if (ctx->device->races_on_sub_buffers && driver_holds(part)) outlast_commands(ctx, part);
    clReleaseMemObject(part);
}
