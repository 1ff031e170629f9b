/* Mixing anycl with your own OpenCL calls. This is the only header that includes OpenCL's. */
#ifndef ANYCL_OPENCL_H
#define ANYCL_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <anycl/anycl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A context that works on the caller's in-order queue, and retains it. Work from both sides runs in the order that it
 * was queued. The `profile` option needs a queue made with CL_QUEUE_PROFILING_ENABLE. */
ANYCL_API anycl_context *anycl_adopt_queue(cl_command_queue queue, const anycl_options *options, anycl_error *err);

/* A buffer on the first `count` elements of `memory`, which it retains. `record_size` is read for ANYCL_RECORD only. */
ANYCL_API anycl_buffer *anycl_adopt_memory(anycl_context *ctx, cl_mem memory, anycl_type type, size_t record_size,
                                           uint64_t count, anycl_error *err);

/* These lend a handle for as long as its owner lives, and give NULL for NULL. OpenCL tells a queue's context and
 * device. A view starts `offset` bytes into its memory; `offset` may be NULL. */
ANYCL_API cl_command_queue anycl_native_queue(const anycl_context *ctx);
ANYCL_API cl_mem anycl_native_memory(const anycl_buffer *buffer, uint64_t *offset);
ANYCL_API cl_event anycl_native_event(const anycl_fence *fence);

#ifdef __cplusplus
}
#endif
#endif
