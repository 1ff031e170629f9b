/* The profile's wrappers of calls that work on the host: opening contexts and queues, allocating and building. Every
 * queue is made to keep timestamps, and that is hidden from a program that did not ask for them. */
#include "base/system.h"
#include "layer/profile/profile.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64, MAX_PROPERTIES = 64 };

cl_icd_dispatch profile_next;

/* Places */

const profile_place *profile_place_of(const void *handle, layer_kind kind) {
    static const profile_place unknown = {.device = "0 unknown device"};
    layer_object *object = layer_find(handle, kind);
    return object && object->attached[LAYER_SLOT_PROFILE].data ? object->attached[LAYER_SLOT_PROFILE].data : &unknown;
}

/* Tells two cards of one model apart, in the same way in every process. */
static cl_uint position_in_platform(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    if (profile_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, (void *)&platform, NULL) ||
        profile_next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count))
        return 0;
    for (cl_uint i = 0; i < count && i < MAX_DEVICES; i++)
        if (devices[i] == device) return i;
    return 0;
}

/* NULL if `handle` is NULL or memory runs out. */
static profile_place *attach_place(void *handle, layer_kind kind, cl_device_id device, size_t property_bytes) {
    layer_object *object = layer_record(handle, kind);
    profile_place *place = object ? calloc(1, sizeof *place + property_bytes) : NULL;
    if (!place) return NULL;
    char name[sizeof place->device - 16] = "unnamed device";
    cl_bool unified = CL_FALSE;
    profile_next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    profile_next.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    snprintf(place->device, sizeof place->device, "%u %s", position_in_platform(device), name);
    place->unified = unified;
    place->property_bytes = property_bytes;
    object->attached[LAYER_SLOT_PROFILE] = (layer_attachment){place, free};
    return place;
}

/* Contexts */

static cl_context opened(cl_context context, double start_ms) {
    cl_device_id devices[MAX_DEVICES];
    if (!context || profile_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, (void *)devices, NULL))
        return context;
    const profile_place *place = attach_place(context, LAYER_CONTEXT, devices[0], 0);
    if (place) profile_record_host(place, &(anycl_operation){.name = "open", .phase = ANYCL_PHASE_SETUP}, start_ms);
    return context;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    double start_ms = anycl_now_ms();
    return opened(profile_next.clCreateContext(properties, count, devices, callback, data, status), start_ms);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    double start_ms = anycl_now_ms();
    return opened(profile_next.clCreateContextFromType(properties, type, callback, data, status), start_ms);
}

/* Queues */

static cl_command_queue queue_created(cl_command_queue queue, cl_device_id device, const cl_queue_properties *list,
                                      size_t list_bytes, double start_ms) {
    profile_place *place = attach_place(queue, LAYER_QUEUE, device, list_bytes);
    if (!place) return queue;
    if (list_bytes) memcpy(place->properties, list, list_bytes);
    place->lane = (uint32_t)(*layer_counter("queues on %s", place->device))++;
    profile_record_host(place, &(anycl_operation){.name = "queue", .phase = ANYCL_PHASE_SETUP}, start_ms);
    return queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_command_queue queue =
        profile_next.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
    return queue_created(queue, device, NULL, 0, start_ms);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list, cl_int *status) {
    cl_queue_properties timed[MAX_PROPERTIES + 3] = {0};
    size_t length = 0, bits = 0;
    for (; list && list[length]; length += 2)
        if (length == MAX_PROPERTIES)
            return profile_next.clCreateCommandQueueWithProperties(context, device, list, status);
    if (length) memcpy(timed, list, length * sizeof *list);
    while (bits < length && timed[bits] != CL_QUEUE_PROPERTIES) bits += 2;
    timed[bits] = CL_QUEUE_PROPERTIES;
    timed[bits + 1] |= CL_QUEUE_PROFILING_ENABLE;
    double start_ms = anycl_now_ms();
    cl_command_queue queue = profile_next.clCreateCommandQueueWithProperties(context, device, timed, status);
    return queue_created(queue, device, list, list ? (length + 1) * sizeof *list : 0, start_ms);
}

static bool timestamps_are_ours(const layer_object *queue) {
    return queue && queue->attached[LAYER_SLOT_PROFILE].data && !(queue->queue.properties & CL_QUEUE_PROFILING_ENABLE);
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info question, size_t room, void *answer,
                             size_t *size_out) {
    const layer_object *object = layer_find(queue, LAYER_QUEUE);
    if (!timestamps_are_ours(object))
        return profile_next.clGetCommandQueueInfo(queue, question, room, answer, size_out);
    if (question == CL_QUEUE_PROPERTIES)
        return layer_answer(&object->queue.properties, sizeof object->queue.properties, room, answer, size_out);
    const profile_place *place = object->attached[LAYER_SLOT_PROFILE].data;
    if (question == CL_QUEUE_PROPERTIES_ARRAY &&
        profile_next.clGetCommandQueueInfo(queue, question, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return layer_answer(place->properties, place->property_bytes, room, answer, size_out);
    return profile_next.clGetCommandQueueInfo(queue, question, room, answer, size_out);
}

static cl_int get_event_times(cl_event event, cl_profiling_info question, size_t room, void *answer, size_t *size_out) {
    const layer_object *object = layer_find(event, LAYER_EVENT);
    if (object && timestamps_are_ours(object->parent)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return profile_next.clGetEventProfilingInfo(event, question, room, answer, size_out);
}

/* Memory */

/* Memory that starts as a copy of the host's is an upload, which the driver gives no event for. */
static cl_mem allocated(cl_mem memory, cl_context context, cl_mem_flags flags, const char *name, double start_ms) {
    size_t size = 0;
    if (!memory) return NULL;
    profile_next.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    const profile_place *place = profile_place_of(context, LAYER_CONTEXT);
    anycl_operation operation = {name, ANYCL_PHASE_ALLOC, size, false};
    if (flags & CL_MEM_USE_HOST_PTR) operation = (anycl_operation){"wrap", ANYCL_PHASE_ALLOC, size, place->unified};
    if (flags & CL_MEM_COPY_HOST_PTR) operation = (anycl_operation){"create and copy", ANYCL_PHASE_UPLOAD, size, false};
    profile_record_host(place, &operation, start_ms);
    return memory;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem buffer = profile_next.clCreateBuffer(context, flags, size, host_pointer, status);
    return allocated(buffer, context, flags, "buffer", start_ms);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *host_pointer, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem buffer = profile_next.clCreateBufferWithProperties(context, properties, flags, size, host_pointer, status);
    return allocated(buffer, context, flags, "buffer", start_ms);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host_pointer, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem image = profile_next.clCreateImage(context, flags, format, shape, host_pointer, status);
    return allocated(image, context, flags, "image", start_ms);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape,
                                           void *host_pointer, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem image =
        profile_next.clCreateImageWithProperties(context, properties, flags, format, shape, host_pointer, status);
    return allocated(image, context, flags, "image", start_ms);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *host_pointer, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem image = profile_next.clCreateImage2D(context, flags, format, width, height, row_pitch, host_pointer, status);
    return allocated(image, context, flags, "image", start_ms);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_pointer,
                              cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_mem image = profile_next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch,
                                                host_pointer, status);
    return allocated(image, context, flags, "image", start_ms);
}

/* Builds. One that fails has taken its time too. */

static void record_build(cl_context context, const char *name, double start_ms) {
    anycl_operation operation = {.name = name, .phase = ANYCL_PHASE_BUILD};
    if (layer_find(context, LAYER_CONTEXT))
        profile_record_host(profile_place_of(context, LAYER_CONTEXT), &operation, start_ms);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    /* The callback may release the program, so its record is read first. */
    const layer_object *object = layer_find(program, LAYER_PROGRAM);
    cl_context context = object ? object->context : NULL;
    const char *name = object && object->program.source ? "from source" : "from a binary";
    double start_ms = anycl_now_ms();
    cl_int status = profile_next.clBuildProgram(program, count, devices, options, callback, data);
    record_build(context, name, start_ms);
    return status;
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              layer_program_callback callback, void *data) {
    const layer_object *object = layer_find(program, LAYER_PROGRAM);
    cl_context context = object ? object->context : NULL;
    double start_ms = anycl_now_ms();
    cl_int status = profile_next.clCompileProgram(program, count, devices, options, header_count, headers, header_names,
                                                  callback, data);
    record_build(context, "compile", start_ms);
    return status;
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs, layer_program_callback callback,
                               void *data, cl_int *status) {
    double start_ms = anycl_now_ms();
    cl_program program =
        profile_next.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, status);
    record_build(context, "link", start_ms);
    return program;
}

void layer_install_profile(cl_icd_dispatch *table) {
    if (!layer_setting("profile") && !layer_setting("profile-json") && !layer_setting("trace")) return;
    layer_need_objects();
    profile_next = *table;
    profile_start_recording();
    profile_install_commands(table);
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_properties;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clGetEventProfilingInfo = get_event_times;
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
}
