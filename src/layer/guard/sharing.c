/* Knowing what else may change a buffer while a kernel runs: another queue, another thread, or a mapping. Such a change
 * would be taken for a stray write beside a sub-buffer, or be lost when a stand-in is copied back. */
#include "layer/guard/guard.h"
#include <pthread.h>

enum { LOCK_COUNT = 31 };

/* Contexts share these by their addresses, so that threads with contexts of their own seldom meet. */
static pthread_mutex_t locks[LOCK_COUNT];

void guard_lock(cl_context context) { pthread_mutex_lock(&locks[(uintptr_t)context % LOCK_COUNT]); }

void guard_unlock(cl_context context) { pthread_mutex_unlock(&locks[(uintptr_t)context % LOCK_COUNT]); }

void guard_note_writer(guard_buffer *buffer, const layer_object *queue) {
    if (!buffer->writer) buffer->writer = queue->handle;
    if (buffer->writer == queue->handle && !(queue->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) return;
    buffer->other_writers = true;
    if (buffer->copied_back) guard_next.clEnqueueBarrierWithWaitList(queue->handle, 1, &buffer->copied_back, NULL);
}

/* Returns the buffer, held, for end_change. */
static guard_buffer *begin_change(cl_command_queue queue, cl_mem memory) {
    const layer_object *record = layer_find(queue, LAYER_QUEUE);
    guard_buffer *buffer = record ? guard_owner(layer_find(memory, LAYER_MEMORY)) : NULL;
    if (!buffer) return NULL;
    guard_lock(buffer->context);
    guard_note_writer(buffer, record);
    buffer->open_changes++;
    guard_unlock(buffer->context);
    return guard_hold(buffer);
}

/* A mapping is a change that stays open until it is unmapped. `mappings` is how many the call added: 1, 0 or -1. */
static void end_change(guard_buffer *buffer, int mappings) {
    if (!buffer) return;
    guard_lock(buffer->context);
    buffer->open_changes += (size_t)(mappings - 1);
    guard_unlock(buffer->context);
    guard_drop(buffer);
}

#define WATCH_CHANGE(name, changed, ...)                                                                               \
    static cl_int watch_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                        \
        guard_buffer *buffer = begin_change(LAYER_FIRST_ARGUMENT(__VA_ARGS__), changed);                               \
        cl_int status = guard_next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                                 \
        end_change(buffer, 0);                                                                                         \
        return status;                                                                                                 \
    }
LAYER_BUFFER_CHANGING_CALLS(WATCH_CHANGE)

static void *map_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *status) {
    guard_buffer *buffer = begin_change(queue, memory);
    void *mapped =
        guard_next.clEnqueueMapBuffer(queue, memory, blocking, flags, offset, size, wait_count, waits, event, status);
    end_change(buffer, mapped != NULL);
    guard_collect_ended();
    return mapped;
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *mapped, cl_uint wait_count, const cl_event *waits,
                    cl_event *event) {
    guard_buffer *buffer = begin_change(queue, memory);
    cl_int status = guard_next.clEnqueueUnmapMemObject(queue, memory, mapped, wait_count, waits, event);
    end_change(buffer, status == CL_SUCCESS ? -1 : 0);
    return status;
}

/* The commands on images are not followed, so a buffer under an image may change at any time. */
static cl_mem note_image(cl_mem image, const cl_image_desc *shape) {
    guard_buffer *buffer = image ? guard_owner(layer_find(shape->buffer, LAYER_MEMORY)) : NULL;
    if (buffer) buffer->other_writers = true;
    return image;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host_pointer, cl_int *status) {
    return note_image(guard_next.clCreateImage(context, flags, format, shape, host_pointer, status), shape);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape,
                                           void *host_pointer, cl_int *status) {
    return note_image(
        guard_next.clCreateImageWithProperties(context, properties, flags, format, shape, host_pointer, status), shape);
}

void guard_install_sharing(cl_icd_dispatch *table) {
    for (size_t i = 0; i < LOCK_COUNT; i++) locks[i] = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
#define WRAP(name, ...) table->name = watch_##name;
    LAYER_BUFFER_CHANGING_CALLS(WRAP)
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
}
