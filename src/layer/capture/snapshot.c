/* The memory that a launch can reach, and reading it from the device. */
#include "layer/capture/capture.h"
#include "runtime/devices/status.h"
#include <stdlib.h>

static bool is_image(const layer_object *memory) { return memory->memory.type != CL_MEM_OBJECT_BUFFER; }

/* The extent is that of clEnqueueReadImage, in which layers follow the last dimension. Returns its bytes. */
static size_t measure_image(capture_argument *argument) {
    static const cl_image_info questions[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE};
    cl_mem_object_type type = argument->object->memory.type;
    const bool applies[] = {
        true, type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D,
        type == CL_MEM_OBJECT_IMAGE3D, type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY};
    size_t *extent = argument->extent;
    extent[0] = extent[1] = extent[2] = 1;
    for (size_t i = 0; i < ANYCL_COUNT_OF(questions); i++)
        if (applies[i])
            capture_next.clGetImageInfo(argument->object->handle, questions[i], sizeof(size_t),
                                        &extent[argument->dimensions++], NULL);
    return extent[0] * extent[1] * extent[2] * argument->object->memory.pixel_size;
}

static bool overlap(const capture_memory *a, const capture_memory *b) {
    return a->size && b->size && a->owner == b->owner && a->start < b->start + b->size && b->start < a->start + a->size;
}

/* Gives the bytes of `later` to `first`. */
static void join(capture_snapshot *snapshot, cl_uint first, cl_uint later) {
    capture_memory *kept = &snapshot->arguments[first].held, *given = &snapshot->arguments[later].held;
    size_t end = anycl_max(kept->start + kept->size, given->start + given->size);
    kept->start = anycl_min(kept->start, given->start);
    kept->size = end - kept->start;
    given->size = 0;
    for (cl_uint i = 0; i < snapshot->argument_count; i++)
        if (snapshot->arguments[i].memory == later) snapshot->arguments[i].memory = first;
}

/* True if it joined two, whose union may now overlap a third. */
static bool join_a_pair(capture_snapshot *snapshot, anycl_error *err) {
    const capture_argument *arguments = snapshot->arguments;
    for (cl_uint first = 0; first < snapshot->argument_count; first++)
        for (cl_uint later = first + 1; later < snapshot->argument_count; later++) {
            if (!overlap(&arguments[first].held, &arguments[later].held)) continue;
            const layer_object *a = arguments[first].object, *b = arguments[later].object;
            if (a != b && (is_image(a) || is_image(b)))
                return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "an image shares memory with another argument");
            join(snapshot, first, later);
            return true;
        }
    return false;
}

capture_snapshot *capture_plan(const layer_object *kernel, anycl_error *err) {
    cl_uint count = kernel->kernel.argument_count;
    capture_snapshot *snapshot = anycl_allocate(1, sizeof *snapshot + count * sizeof(capture_argument), err);
    if (!snapshot) return NULL;
    snapshot->kernel_name = anycl_duplicate(kernel->kernel.name, err);
    snapshot->argument_count = count;
    for (cl_uint i = 0; i < count; i++) {
        capture_argument *argument = &snapshot->arguments[i];
        layer_object *object = argument->object = layer_argument_memory(kernel, i);
        argument->memory = i;
        if (!object || object->memory.type == CL_MEM_OBJECT_PIPE) continue;
        argument->held.owner = layer_memory_owner(object);
        argument->held.start = (is_image(object) && object->parent ? object->parent : object)->memory.origin;
        argument->held.size = is_image(object) ? measure_image(argument) : object->memory.size;
    }
    while (join_a_pair(snapshot, err)) continue;
    return snapshot;
}

void capture_free(capture_snapshot *snapshot) {
    if (!snapshot) return;
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        free(snapshot->arguments[i].held.before);
        free(snapshot->arguments[i].held.after);
    }
    anycl_text_free(&snapshot->description);
    anycl_text_free(&snapshot->checksums);
    free(snapshot->kernel_name);
    free(snapshot);
}

/* Makes `queued` the event that the next command waits for. */
static cl_int advance(cl_event *last, cl_int status, cl_event const *queued) {
    if (status != CL_SUCCESS) return status;
    if (*last) capture_next.clReleaseEvent(*last);
    *last = *queued;
    return CL_SUCCESS;
}

static cl_int stage(const capture_argument *argument, const capture_memory *memory, cl_mem staging,
                    cl_command_queue queue, cl_event *last) {
    const layer_object *object = argument->object;
    const cl_event *waits = *last ? last : NULL;
    cl_event copied = NULL;
    cl_int status =
        is_image(object)
            ? capture_next.clEnqueueCopyImageToBuffer(queue, object->handle, staging, (size_t[3]){0}, argument->extent,
                                                      0, waits != NULL, waits, &copied)
            : capture_next.clEnqueueCopyBuffer(queue, object->handle, staging, 0, object->memory.origin - memory->start,
                                               object->memory.size, waits != NULL, waits, &copied);
    return advance(last, status, &copied);
}

/* The bytes pass through a buffer of the feature's own, because the host may have no access to the arguments. */
static cl_int read_memory(const capture_snapshot *snapshot, cl_uint holder, cl_command_queue queue, void *destination,
                          cl_event *last) {
    const capture_memory *memory = &snapshot->arguments[holder].held;
    cl_int status = CL_SUCCESS;
    cl_mem staging = capture_next.clCreateBuffer(memory->owner->context, 0, memory->size, NULL, &status);
    if (!staging) return status;
    for (cl_uint i = holder; i < snapshot->argument_count && status == CL_SUCCESS; i++)
        if (snapshot->arguments[i].memory == holder)
            status = stage(&snapshot->arguments[i], memory, staging, queue, last);
    cl_event read = NULL;
    if (status == CL_SUCCESS)
        status =
            capture_next.clEnqueueReadBuffer(queue, staging, CL_FALSE, 0, memory->size, destination, 1, last, &read);
    capture_next.clReleaseMemObject(staging);
    return advance(last, status, &read);
}

bool capture_read(capture_snapshot *snapshot, cl_command_queue queue, bool after, cl_event *last, anycl_error *err) {
    for (cl_uint i = 0; i < snapshot->argument_count && !err->code; i++) {
        capture_memory *memory = &snapshot->arguments[i].held;
        unsigned char **bytes = after ? &memory->after : &memory->before;
        if (!memory->size || !(*bytes = anycl_allocate(memory->size, 1, err))) continue;
        cl_int status = read_memory(snapshot, i, queue, *bytes, last);
        if (status != CL_SUCCESS)
            anycl_fail(err, ANYCL_ERROR_DEVICE, "reading argument %u gave %s", i, anycl_status_name(status));
    }
    return !err->code;
}
