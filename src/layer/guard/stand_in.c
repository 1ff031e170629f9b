/* A guarded copy of a buffer that has no guards, which takes its place for the length of a launch. */
#include "layer/guard/guard.h"

guard_buffer *guard_stand_in(layer_object *memory) {
    guard_attachment *attachment = guard_attach(memory);
    if (attachment && !attachment->stand_in)
        attachment->stand_in = guard_create(memory->context, CL_MEM_READ_WRITE, memory->memory.size, NULL);
    return attachment ? attachment->stand_in : NULL;
}

static cl_int swap(const layer_launch *launch, cl_uint index, cl_mem from, cl_mem to, size_t bytes) {
    cl_int status = guard_next.clSetKernelArg(launch->kernel, index, sizeof(cl_mem), (const void *)&to);
    if (status != CL_SUCCESS || !bytes) return status;
    /* The copy must wait for whatever the launch waits for. */
    return guard_next.clEnqueueCopyBuffer(launch->queue, from, to, 0, 0, bytes, launch->wait_count, launch->waits,
                                          NULL);
}

cl_int guard_swap_in(const layer_launch *launch, cl_uint index, layer_object *memory, bool copy) {
    return swap(launch, index, memory->handle, guard_stand_in(memory)->handle, copy ? memory->memory.size : 0);
}

cl_int guard_swap_out(const layer_launch *launch, cl_uint index, layer_object *memory, bool copy) {
    return swap(launch, index, guard_stand_in(memory)->handle, memory->handle, copy ? memory->memory.size : 0);
}
