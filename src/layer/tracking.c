/* The feature that keeps the records of objects.h up to date, as the program creates, changes and releases objects. */
#include "base/text.h"
#include "layer/objects.h"
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch next;

/* Fills in a record that needs nothing but its context, and returns the handle. */
static void *track(void *handle, layer_kind kind, cl_context context) {
    layer_object *object = layer_record(handle, kind);
    if (!object) return handle;
    object->context = context;
    layer_complete(object, NULL);
    return handle;
}

/* A release is counted before it goes down, because the driver may then give the same handle to another thread. */
#define COUNT_REFERENCES(Name, type, kind)                                                                             \
    static cl_int retain_##Name(type handle) {                                                                         \
        cl_int status = next.clRetain##Name(handle);                                                                   \
        if (status == CL_SUCCESS) layer_count_retain(handle, kind);                                                    \
        return status;                                                                                                 \
    }                                                                                                                  \
    static cl_int release_##Name(type handle) {                                                                        \
        layer_count_release(handle, kind);                                                                             \
        return next.clRelease##Name(handle);                                                                           \
    }
#define COUNTED_KINDS(KIND)                                                                                            \
    KIND(Context, cl_context, LAYER_CONTEXT)                                                                           \
    KIND(CommandQueue, cl_command_queue, LAYER_QUEUE)                                                                  \
    KIND(MemObject, cl_mem, LAYER_MEMORY)                                                                              \
    KIND(Sampler, cl_sampler, LAYER_SAMPLER)                                                                           \
    KIND(Program, cl_program, LAYER_PROGRAM)                                                                           \
    KIND(Kernel, cl_kernel, LAYER_KERNEL)
COUNTED_KINDS(COUNT_REFERENCES)

/* Contexts, queues and samplers */

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    cl_context context = next.clCreateContext(properties, count, devices, callback, data, status);
    return track(context, LAYER_CONTEXT, context);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    cl_context context = next.clCreateContextFromType(properties, type, callback, data, status);
    return track(context, LAYER_CONTEXT, context);
}

static cl_command_queue track_queue(cl_command_queue queue, cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties) {
    layer_object *object = layer_record(queue, LAYER_QUEUE);
    if (!object) return queue;
    object->context = context;
    object->queue.device = device;
    object->queue.properties = properties;
    layer_complete(object, NULL);
    return queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
    return track_queue(next.clCreateCommandQueue(context, device, properties, status), context, device, properties);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list, cl_int *status) {
    cl_command_queue_properties properties = 0;
    for (const cl_queue_properties *pair = list; pair && pair[0]; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES) properties = pair[1];
    cl_command_queue queue = next.clCreateCommandQueueWithProperties(context, device, list, status);
    return track_queue(queue, context, device, properties);
}

static cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int *status) {
    return track(next.clCreateSampler(context, normalized, addressing, filter, status), LAYER_SAMPLER, context);
}

static cl_sampler create_sampler_with_properties(cl_context context, const cl_sampler_properties *properties,
                                                 cl_int *status) {
    return track(next.clCreateSamplerWithProperties(context, properties, status), LAYER_SAMPLER, context);
}

/* Buffers, images and pipes */

/* The caller finishes the record with layer_complete. */
static layer_object *describe_memory(cl_mem memory, cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                                     size_t size, void *host_pointer) {
    layer_object *object = layer_record(memory, LAYER_MEMORY);
    if (!object) return NULL;
    object->context = context;
    object->memory.type = type;
    object->memory.flags = flags;
    object->memory.size = size;
    object->memory.host_pointer = flags & CL_MEM_USE_HOST_PTR ? host_pointer : NULL;
    return object;
}

static cl_mem track_buffer(cl_mem buffer, cl_context context, cl_mem_flags flags, size_t size, void *host_pointer) {
    layer_object *object = describe_memory(buffer, context, CL_MEM_OBJECT_BUFFER, flags, size, host_pointer);
    if (object) layer_complete(object, NULL);
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    cl_mem buffer = next.clCreateBuffer(context, flags, size, host_pointer, status);
    return track_buffer(buffer, context, flags, size, host_pointer);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *host_pointer, cl_int *status) {
    cl_mem buffer = next.clCreateBufferWithProperties(context, properties, flags, size, host_pointer, status);
    return track_buffer(buffer, context, flags, size, host_pointer);
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *status) {
    cl_mem part = next.clCreateSubBuffer(whole, flags, type, info, status);
    if (!part) return NULL;
    const cl_buffer_region *region = info;
    layer_object *parent = layer_find(whole, LAYER_MEMORY);
    layer_object *object =
        describe_memory(part, parent ? parent->context : NULL, CL_MEM_OBJECT_BUFFER, flags, region->size, NULL);
    if (!object) return part;
    object->memory.origin = region->origin;
    if (parent && parent->memory.host_pointer)
        object->memory.host_pointer = (char *)parent->memory.host_pointer + region->origin;
    layer_complete(object, parent);
    return part;
}

/* `buffer` is the memory that the image lies over, or NULL. */
static cl_mem track_image(cl_mem image, cl_context context, cl_mem_flags flags, void *host_pointer, cl_mem buffer) {
    layer_object *object = describe_memory(image, context, 0, flags, 0, host_pointer);
    if (!object) return image;
    next.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof object->memory.type, &object->memory.type, NULL);
    next.clGetMemObjectInfo(image, CL_MEM_SIZE, sizeof(size_t), &object->memory.size, NULL);
    next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(size_t), &object->memory.pixel_size, NULL);
    layer_complete(object, layer_find(buffer, LAYER_MEMORY));
    return image;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host_pointer, cl_int *status) {
    cl_mem image = next.clCreateImage(context, flags, format, shape, host_pointer, status);
    return image ? track_image(image, context, flags, host_pointer, shape->buffer) : NULL;
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape,
                                           void *host_pointer, cl_int *status) {
    cl_mem image = next.clCreateImageWithProperties(context, properties, flags, format, shape, host_pointer, status);
    return image ? track_image(image, context, flags, host_pointer, shape->buffer) : NULL;
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *host_pointer, cl_int *status) {
    cl_mem image = next.clCreateImage2D(context, flags, format, width, height, row_pitch, host_pointer, status);
    return track_image(image, context, flags, host_pointer, NULL);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_pointer,
                              cl_int *status) {
    cl_mem image = next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch,
                                        host_pointer, status);
    return track_image(image, context, flags, host_pointer, NULL);
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                          const cl_pipe_properties *properties, cl_int *status) {
    cl_mem pipe = next.clCreatePipe(context, flags, packet_size, packet_count, properties, status);
    size_t size = (size_t)packet_size * packet_count;
    layer_object *object = describe_memory(pipe, context, CL_MEM_OBJECT_PIPE, flags, size, NULL);
    if (object) layer_complete(object, NULL);
    return pipe;
}

/* Programs */

static cl_program create_program(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                 cl_int *status) {
    cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, status);
    layer_object *object = layer_record(program, LAYER_PROGRAM);
    if (!object) return program;
    anycl_text source = {0};
    for (cl_uint i = 0; i < count; i++)
        anycl_text_append(&source, strings[i], strnlen(strings[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX));
    if (source.failed) anycl_text_free(&source);
    object->context = context;
    object->program.source = source.data;
    layer_complete(object, NULL);
    return program;
}

static cl_program create_program_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                             const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                             cl_int *status) {
    cl_program program = next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
    return track(program, LAYER_PROGRAM, context);
}

static cl_program create_program_with_il(cl_context context, const void *il, size_t length, cl_int *status) {
    return track(next.clCreateProgramWithIL(context, il, length, status), LAYER_PROGRAM, context);
}

static cl_program create_built_in_program(cl_context context, cl_uint count, const cl_device_id *devices,
                                          const char *names, cl_int *status) {
    return track(next.clCreateProgramWithBuiltInKernels(context, count, devices, names, status), LAYER_PROGRAM,
                 context);
}

static void keep_options(cl_program program, const char *options) {
    layer_object *object = layer_find(program, LAYER_PROGRAM);
    if (!object) return;
    free(object->program.options);
    object->program.options = strdup(options ? options : "");
}

/* The options are kept first, because the callback may create and launch kernels before the build returns. */
static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    keep_options(program, options);
    return next.clBuildProgram(program, count, devices, options, callback, data);
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              layer_program_callback callback, void *data) {
    keep_options(program, options);
    return next.clCompileProgram(program, count, devices, options, header_count, headers, header_names, callback, data);
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs, layer_program_callback callback,
                               void *data, cl_int *status) {
    cl_program program =
        next.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, status);
    keep_options(track(program, LAYER_PROGRAM, context), options);
    return program;
}

/* Kernels */

static layer_object *track_kernel(cl_kernel kernel, layer_object *program) {
    layer_object *object = layer_record(kernel, LAYER_KERNEL);
    if (!object) return NULL;
    size_t name_size = 0;
    cl_uint count = 0;
    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_size);
    next.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    object->context = program ? program->context : NULL;
    object->kernel.name = calloc(name_size + 1, 1);
    object->kernel.arguments = calloc(count + 1, sizeof(layer_argument));
    layer_complete(object, program);
    if (!object->kernel.name || !object->kernel.arguments) return layer_count_release(kernel, LAYER_KERNEL), NULL;
    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name_size, object->kernel.name, NULL);
    object->kernel.argument_count = count;
    return object;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    cl_kernel kernel = next.clCreateKernel(program, name, status);
    track_kernel(kernel, layer_find(program, LAYER_PROGRAM));
    return kernel;
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out) {
    cl_uint count = 0;
    if (!count_out) count_out = &count;
    cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count_out);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count_out; i++)
        track_kernel(kernels[i], layer_find(program, LAYER_PROGRAM));
    return status;
}

/* Copies `given`, whose `bytes` are borrowed. */
static void keep_argument(layer_object *kernel, cl_uint index, layer_argument given) {
    if (!kernel || index >= kernel->kernel.argument_count) return;
    layer_argument *kept = &kernel->kernel.arguments[index];
    if (given.bytes && given.size > kept->capacity) {
        free(kept->bytes);
        kept->bytes = malloc(given.size);
        kept->capacity = kept->bytes ? given.size : 0;
    }
    if (given.bytes && kept->bytes) memcpy(kept->bytes, given.bytes, given.size);
    kept->kind = given.bytes && !kept->bytes ? LAYER_ARGUMENT_UNSET : given.kind;
    kept->size = given.size;
    kept->handle = given.handle;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status) {
    cl_kernel kernel = next.clCloneKernel(original, status);
    layer_object *source = layer_find(original, LAYER_KERNEL);
    layer_object *clone = track_kernel(kernel, source ? source->parent : NULL);
    for (cl_uint i = 0; source && i < source->kernel.argument_count; i++) {
        layer_argument argument = source->kernel.arguments[i];
        if (argument.kind == LAYER_ARGUMENT_LOCAL || argument.kind == LAYER_ARGUMENT_SVM) argument.bytes = NULL;
        keep_argument(clone, i, argument);
    }
    return kernel;
}

/* Drivers need not say what type a parameter has, so a value that equals a live handle is taken for that object. */
static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    cl_int status = next.clSetKernelArg(kernel, index, size, value);
    if (status != CL_SUCCESS) return status;
    layer_argument given = {value ? LAYER_ARGUMENT_VALUE : LAYER_ARGUMENT_LOCAL, size, .bytes = (void *)value};
    if (value && size == sizeof given.handle) memcpy((void *)&given.handle, value, size);
    if (given.handle && layer_find(given.handle, LAYER_MEMORY))
        given.kind = LAYER_ARGUMENT_MEMORY;
    else if (given.handle && layer_find(given.handle, LAYER_SAMPLER))
        given.kind = LAYER_ARGUMENT_SAMPLER;
    else
        given.handle = NULL;
    keep_argument(layer_find(kernel, LAYER_KERNEL), index, given);
    return status;
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
    cl_int status = next.clSetKernelArgSVMPointer(kernel, index, pointer);
    layer_argument given = {LAYER_ARGUMENT_SVM, .handle = (void *)pointer};
    if (status == CL_SUCCESS) keep_argument(layer_find(kernel, LAYER_KERNEL), index, given);
    return status;
}

void layer_install_tracking(cl_icd_dispatch *table) {
    if (!layer_objects_are_needed()) return;
    next = *table;
#define WRAP(Name, type, kind)                                                                                         \
    table->clRetain##Name = retain_##Name;                                                                             \
    table->clRelease##Name = release_##Name;
    COUNTED_KINDS(WRAP)
#undef WRAP
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_properties;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with_properties;
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clCreatePipe = create_pipe;
    table->clCreateProgramWithSource = create_program;
    table->clCreateProgramWithBinary = create_program_with_binary;
    table->clCreateProgramWithIL = create_program_with_il;
    table->clCreateProgramWithBuiltInKernels = create_built_in_program;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_argument;
}
