/* Adopting a caller's OpenCL memory objects, and lending ours. */
#include "runtime/memory/buffer.h"
#include <anycl/opencl.h>
#include <inttypes.h>
#include <stdlib.h>

/* Gives the memory's size in bytes. */
static size_t check_memory(const anycl_context *ctx, cl_mem memory, anycl_error *err) {
    cl_context owner = NULL;
    cl_mem_object_type kind = 0;
    size_t bytes = 0;
    cl_int status = clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&owner, NULL);
    if (!status) status = clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof kind, &kind, NULL);
    if (!status) status = clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    anycl_check_status(status, "reading the memory to adopt", err);
    if (owner != ctx->cl) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the memory belongs to another OpenCL context");
    if (kind != CL_MEM_OBJECT_BUFFER) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the memory is an image, not a buffer");
    return bytes;
}

static anycl_buffer *adopt(anycl_context *ctx, cl_mem memory, anycl_type type, size_t element_size, uint64_t count,
                           anycl_error *err) {
    size_t bytes = check_memory(ctx, memory, err);
    if (count > bytes / element_size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%" PRIu64 " elements of %zu bytes do not fit in the memory's %zu bytes",
                   count, element_size, bytes);
    anycl_storage *storage = anycl_allocate(1, sizeof *storage, err);
    if (!storage) return NULL;
    if (!anycl_check_status(clRetainMemObject(memory), "adopting memory", err)) {
        free(storage);
        return NULL;
    }
    *storage = (anycl_storage){.memory = memory, .bytes = bytes, .references = 1, .foreign = true};
    return anycl_buffer_on(ctx, storage, type, element_size, count, err);
}

anycl_buffer *anycl_adopt_memory(anycl_context *ctx, cl_mem memory, anycl_type type, size_t record_size, uint64_t count,
                                 anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    size_t element_size = type == ANYCL_RECORD ? record_size : anycl_type_size(type);
    anycl_buffer *buffer = NULL;
    if (!memory)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the memory is NULL");
    else if (!element_size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the elements need a type, or records a size");
    else
        buffer = adopt(ctx, memory, type, element_size, count, err);
    anycl_leave(ctx, err);
    return buffer;
}

cl_mem anycl_native_memory(const anycl_buffer *buffer, uint64_t *offset) {
    if (offset) *offset = buffer ? anycl_buffer_offset(buffer) : 0;
    return buffer ? buffer->storage->memory : NULL;
}
