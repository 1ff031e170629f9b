/* A launch as one value, for the features that queue commands of their own around it. */
#ifndef ANYCL_LAYER_LAUNCH_H
#define ANYCL_LAYER_LAUNCH_H

#include "layer/objects.h"

typedef struct layer_launch {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool is_task; /* it came from clEnqueueTask, and is one work-item */
} layer_launch;

/* Defines enqueue_kernel and enqueue_task, which both call `cl_int handler(layer_launch)`. */
#define LAYER_DEFINE_LAUNCH_CALLS(handler)                                                                             \
    static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,   \
                                 const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits, \
                                 cl_event *event) {                                                                    \
        return handler((layer_launch){queue, kernel, dimensions, offset, global, local, wait_count, waits, event, 0}); \
    }                                                                                                                  \
    static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,    \
                               cl_event *event) {                                                                      \
        static const size_t one = 1;                                                                                   \
        return handler((layer_launch){queue, kernel, 1, NULL, &one, &one, wait_count, waits, event, true});            \
    }

static inline cl_int layer_send_launch(const cl_icd_dispatch *next, const layer_launch *launch) {
    if (launch->is_task)
        return next->clEnqueueTask(launch->queue, launch->kernel, launch->wait_count, launch->waits, launch->event);
    return next->clEnqueueNDRangeKernel(launch->queue, launch->kernel, launch->dimensions, launch->offset,
                                        launch->global, launch->local, launch->wait_count, launch->waits,
                                        launch->event);
}

/* False for a launch that the driver will refuse, and whose arrays cannot be read. */
static inline bool layer_launch_is_well_formed(const layer_launch *launch) {
    return launch->dimensions >= 1 && launch->dimensions <= 3 && launch->global &&
           (launch->wait_count > 0) == (launch->waits != NULL);
}

/* The record of a buffer or an image that is a kernel's argument; NULL for any other argument. */
static inline layer_object *layer_argument_memory(const layer_object *kernel, cl_uint index) {
    const layer_argument *argument = &kernel->kernel.arguments[index];
    return argument->kind == LAYER_ARGUMENT_MEMORY ? layer_find(argument->handle, LAYER_MEMORY) : NULL;
}

/* The object that owns the bytes of a sub-buffer or of an image over a buffer; otherwise `memory` itself. */
static inline layer_object *layer_memory_owner(layer_object *memory) {
    while (memory && memory->parent) memory = memory->parent;
    return memory;
}

/* The commands that change a buffer between launches, apart from mapping, in the manner of calls.h. After the call's
 * name, a row has the parameter that it changes. */
#define LAYER_BUFFER_CHANGING_CALLS(CALL)                                                                              \
    CALL(clEnqueueWriteBuffer, argument8, cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void *, cl_uint,    \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueFillBuffer, argument8, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, cl_uint,      \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueCopyBuffer, argument7, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint,            \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueCopyImageToBuffer, argument7, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *,      \
         size_t, cl_uint, const cl_event *, cl_event *)                                                                \
    CALL(clEnqueueWriteBufferRect, argument13, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *,      \
         const size_t *, size_t, size_t, size_t, size_t, const void *, cl_uint, const cl_event *, cl_event *)          \
    CALL(clEnqueueCopyBufferRect, argument11, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *,        \
         const size_t *, size_t, size_t, size_t, size_t, cl_uint, const cl_event *, cl_event *)

#endif
