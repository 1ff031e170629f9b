/* The profile's wrappers of the calls that queue commands, and of those that wait for them. A command is timed by its
 * event, which the profile asks for if the program does not. */
#include "base/system.h"
#include "layer/profile/profile.h"
#include <stdlib.h>

/* A command on its way to the driver. */
typedef struct command {
    cl_command_queue queue;
    anycl_operation operation;
    bool blocking;
    double start_ms;
    cl_event event; /* for the driver to fill in */
} command;

static command begin(cl_command_queue queue, const char *name, anycl_phase phase, size_t bytes, cl_bool blocking) {
    return (command){queue, {name, phase, bytes, false}, blocking, anycl_now_ms(), NULL};
}

/* The program's events have records, which count its leaks and say whether it may see their timestamps. */
static cl_int track_event(cl_int status, cl_command_queue queue, const cl_event *event) {
    layer_object *object = status == CL_SUCCESS && event ? layer_record(*event, LAYER_EVENT) : NULL;
    if (object) layer_complete(object, layer_find(queue, LAYER_QUEUE));
    return status;
}

/* `event_out` is the program's own parameter. Returns `status`. */
static cl_int end(command *queued, cl_int status, cl_event *event_out) {
    /* A blocking call can fail and still give an event. */
    if (event_out && queued->event) *event_out = queued->event;
    if (status != CL_SUCCESS || !queued->event) {
        if (queued->event && !event_out) profile_next.clReleaseEvent(queued->event);
        return status;
    }
    if (event_out) profile_next.clRetainEvent(queued->event);
    track_event(status, queued->queue, event_out);
    profile_record_command(profile_place_of(queued->queue, LAYER_QUEUE), &queued->operation, queued->start_ms,
                           queued->event);
    if (queued->blocking) profile_collect();
    return status;
}

static size_t volume(const size_t *region) { return region ? region[0] * region[1] * region[2] : 0; }

static size_t image_bytes(cl_mem image, const size_t *region) {
    const layer_object *object = layer_find(image, LAYER_MEMORY);
    return object ? object->memory.pixel_size * volume(region) : 0;
}

/* Kernels */

/* As for the library's own launches, a kernel's bytes are the size of the buffers that it was given. */
static command begin_kernel(cl_command_queue queue, cl_kernel kernel) {
    const layer_object *object = layer_find(kernel, LAYER_KERNEL);
    size_t bytes = 0;
    for (cl_uint i = 0; object && i < object->kernel.argument_count; i++) {
        const layer_argument *argument = &object->kernel.arguments[i];
        const layer_object *memory =
            argument->kind == LAYER_ARGUMENT_MEMORY ? layer_find(argument->handle, LAYER_MEMORY) : NULL;
        if (memory) bytes += memory->memory.size;
    }
    return begin(queue, object && *object->kernel.name ? object->kernel.name : "kernel", ANYCL_PHASE_COMPUTE, bytes,
                 CL_FALSE);
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
    command queued = begin_kernel(queue, kernel);
    cl_int status = profile_next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                                        waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    command queued = begin_kernel(queue, kernel);
    return end(&queued, profile_next.clEnqueueTask(queue, kernel, wait_count, waits, &queued.event), event);
}

/* Buffers */

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *host, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "read", ANYCL_PHASE_DOWNLOAD, size, blocking);
    cl_int status =
        profile_next.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *host, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "write", ANYCL_PHASE_UPLOAD, size, blocking);
    cl_int status = profile_next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits,
                                                      &queued.event);
    return end(&queued, status, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "copy", ANYCL_PHASE_COMPUTE, size, CL_FALSE);
    cl_int status = profile_next.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, wait_count, waits,
                                                     &queued.event);
    return end(&queued, status, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "fill", ANYCL_PHASE_COMPUTE, size, CL_FALSE);
    cl_int status = profile_next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, wait_count,
                                                     waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                             const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                             size_t host_row_pitch, size_t host_slice_pitch, void *host, cl_uint wait_count,
                             const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "read", ANYCL_PHASE_DOWNLOAD, volume(region), blocking);
    cl_int status = profile_next.clEnqueueReadBufferRect(queue, buffer, blocking, origin, host_origin, region,
                                                         row_pitch, slice_pitch, host_row_pitch, host_slice_pitch, host,
                                                         wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                              const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                              size_t host_row_pitch, size_t host_slice_pitch, const void *host, cl_uint wait_count,
                              const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "write", ANYCL_PHASE_UPLOAD, volume(region), blocking);
    cl_int status = profile_next.clEnqueueWriteBufferRect(queue, buffer, blocking, origin, host_origin, region,
                                                          row_pitch, slice_pitch, host_row_pitch, host_slice_pitch,
                                                          host, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                             size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                             const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "copy", ANYCL_PHASE_COMPUTE, volume(region), CL_FALSE);
    cl_int status = profile_next.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                                         from_row_pitch, from_slice_pitch, to_row_pitch, to_slice_pitch,
                                                         wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *memories, cl_mem_migration_flags flags,
                      cl_uint wait_count, const cl_event *waits, cl_event *event) {
    anycl_phase phase = flags & CL_MIGRATE_MEM_OBJECT_HOST ? ANYCL_PHASE_DOWNLOAD : ANYCL_PHASE_UPLOAD;
    command queued = begin(queue, "migrate", phase, 0, CL_FALSE);
    cl_int status =
        profile_next.clEnqueueMigrateMemObjects(queue, count, memories, flags, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

/* Images */

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                         const size_t *region, size_t row_pitch, size_t slice_pitch, void *host, cl_uint wait_count,
                         const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "read image", ANYCL_PHASE_DOWNLOAD, image_bytes(image, region), blocking);
    cl_int status = profile_next.clEnqueueReadImage(queue, image, blocking, origin, region, row_pitch, slice_pitch,
                                                    host, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "write image", ANYCL_PHASE_UPLOAD, image_bytes(image, region), blocking);
    cl_int status = profile_next.clEnqueueWriteImage(queue, image, blocking, origin, region, row_pitch, slice_pitch,
                                                     host, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, cl_uint wait_count, const cl_event *waits,
                         cl_event *event) {
    command queued = begin(queue, "copy image", ANYCL_PHASE_COMPUTE, image_bytes(from, region), CL_FALSE);
    cl_int status = profile_next.clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, wait_count, waits,
                                                    &queued.event);
    return end(&queued, status, event);
}

static cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                   const size_t *region, size_t offset, cl_uint wait_count, const cl_event *waits,
                                   cl_event *event) {
    command queued = begin(queue, "copy image", ANYCL_PHASE_COMPUTE, image_bytes(image, region), CL_FALSE);
    cl_int status = profile_next.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset, wait_count,
                                                            waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                   const size_t *origin, const size_t *region, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "copy image", ANYCL_PHASE_COMPUTE, image_bytes(image, region), CL_FALSE);
    cl_int status = profile_next.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region, wait_count,
                                                            waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                         const size_t *region, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "fill image", ANYCL_PHASE_COMPUTE, image_bytes(image, region), CL_FALSE);
    cl_int status =
        profile_next.clEnqueueFillImage(queue, image, colour, origin, region, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

/* Mapping. A map downloads what the host may read, and the unmap uploads what the host may have written. */

typedef struct written_mapping {
    struct written_mapping *older;
    void *pointer;
    size_t bytes;
} written_mapping;

static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;
static written_mapping *written_mappings;

static command begin_mapping(cl_command_queue queue, const char *name, anycl_phase phase, size_t bytes,
                             cl_bool blocking) {
    command queued = begin(queue, name, phase, bytes, blocking);
    queued.operation.zero_copy = profile_place_of(queue, LAYER_QUEUE)->unified;
    return queued;
}

static command begin_map(cl_command_queue queue, cl_map_flags flags, size_t bytes, cl_bool blocking) {
    return begin_mapping(queue, "map", ANYCL_PHASE_DOWNLOAD, flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes,
                         blocking);
}

static void *remember_mapping(void *pointer, cl_map_flags flags, size_t bytes) {
    written_mapping *mapping = pointer && flags != CL_MAP_READ ? malloc(sizeof *mapping) : NULL;
    if (!mapping) return pointer;
    pthread_mutex_lock(&mappings_lock);
    *mapping = (written_mapping){written_mappings, pointer, bytes};
    written_mappings = mapping;
    pthread_mutex_unlock(&mappings_lock);
    return pointer;
}

static command begin_unmap(cl_command_queue queue, const void *pointer) {
    pthread_mutex_lock(&mappings_lock);
    written_mapping **link = &written_mappings;
    while (*link && (*link)->pointer != pointer) link = &(*link)->older;
    written_mapping *mapping = *link;
    if (mapping) *link = mapping->older;
    pthread_mutex_unlock(&mappings_lock);
    size_t bytes = mapping ? mapping->bytes : 0;
    free(mapping);
    return begin_mapping(queue, "unmap", ANYCL_PHASE_UPLOAD, bytes, CL_FALSE);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *status) {
    command queued = begin_map(queue, flags, size, blocking);
    void *pointer = profile_next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, waits,
                                                    &queued.event, status);
    end(&queued, *status, event);
    return remember_mapping(pointer, flags, size);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
                       const size_t *region, size_t *row_pitch, size_t *slice_pitch, cl_uint wait_count,
                       const cl_event *waits, cl_event *event, cl_int *status) {
    size_t size = image_bytes(image, region);
    command queued = begin_map(queue, flags, size, blocking);
    void *pointer = profile_next.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                                   slice_pitch, wait_count, waits, &queued.event, status);
    end(&queued, *status, event);
    return remember_mapping(pointer, flags, size);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count, const cl_event *waits,
                    cl_event *event) {
    command queued = begin_unmap(queue, pointer);
    cl_int status = profile_next.clEnqueueUnmapMemObject(queue, memory, pointer, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

/* Shared virtual memory. Its pointers do not say which side they are on, so a copy counts as work of the device. */

static cl_int copy_shared(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "copy shared", ANYCL_PHASE_COMPUTE, size, blocking);
    cl_int status = profile_next.clEnqueueSVMMemcpy(queue, blocking, to, from, size, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int fill_shared(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size, size_t size,
                          cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin(queue, "fill", ANYCL_PHASE_COMPUTE, size, CL_FALSE);
    cl_int status =
        profile_next.clEnqueueSVMMemFill(queue, pointer, pattern, pattern_size, size, wait_count, waits, &queued.event);
    return end(&queued, status, event);
}

static cl_int map_shared(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size,
                         cl_uint wait_count, const cl_event *waits, cl_event *event) {
    command queued = begin_map(queue, flags, size, blocking);
    cl_int status =
        profile_next.clEnqueueSVMMap(queue, blocking, flags, pointer, size, wait_count, waits, &queued.event);
    if (status == CL_SUCCESS) remember_mapping(pointer, flags, size);
    return end(&queued, status, event);
}

static cl_int unmap_shared(cl_command_queue queue, void *pointer, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    command queued = begin_unmap(queue, pointer);
    return end(&queued, profile_next.clEnqueueSVMUnmap(queue, pointer, wait_count, waits, &queued.event), event);
}

/* Events that time nothing, and waiting */

static cl_int marker(cl_command_queue queue, cl_event *event) {
    return track_event(profile_next.clEnqueueMarker(queue, event), queue, event);
}

static cl_int marker_after(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    return track_event(profile_next.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event), queue, event);
}

static cl_int barrier_after(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    return track_event(profile_next.clEnqueueBarrierWithWaitList(queue, wait_count, waits, event), queue, event);
}

static cl_event create_user_event(cl_context context, cl_int *status) {
    cl_event event = profile_next.clCreateUserEvent(context, status);
    track_event(*status, NULL, &event);
    return event;
}

static cl_int retain_event(cl_event event) {
    cl_int status = profile_next.clRetainEvent(event);
    if (status == CL_SUCCESS) layer_count_retain(event, LAYER_EVENT);
    return status;
}

static cl_int release_event(cl_event event) {
    layer_count_release(event, LAYER_EVENT);
    return profile_next.clReleaseEvent(event);
}

static cl_int collected(cl_int status) {
    profile_collect();
    return status;
}

static cl_int finish(cl_command_queue queue) { return collected(profile_next.clFinish(queue)); }

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    return collected(profile_next.clWaitForEvents(count, events));
}

/* The events that the profile holds would keep the queue and its context alive. */
static cl_int release_queue(cl_command_queue queue) { return collected(profile_next.clReleaseCommandQueue(queue)); }

void profile_install_commands(cl_icd_dispatch *table) {
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueMigrateMemObjects = migrate;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    table->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueSVMMemcpy = copy_shared;
    table->clEnqueueSVMMemFill = fill_shared;
    table->clEnqueueSVMMap = map_shared;
    table->clEnqueueSVMUnmap = unmap_shared;
    table->clEnqueueMarker = marker;
    table->clEnqueueMarkerWithWaitList = marker_after;
    table->clEnqueueBarrierWithWaitList = barrier_after;
    table->clCreateUserEvent = create_user_event;
    table->clRetainEvent = retain_event;
    table->clReleaseEvent = release_event;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clReleaseCommandQueue = release_queue;
}
