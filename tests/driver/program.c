/* Programs and kernels. pocl builds each text once in a process, and a binary is only the text under the name of the
 * driver that made it, so a test can afford thousands of builds. */
#include "driver/objects.h"
#include "layer/pose/language.h"
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct compiled {
    struct compiled *next;
    char *text, *options;
    cl_program real;
    cl_int status;
} compiled;

struct _cl_program {
    object base;
    char *source;
    bool from_binary;
    cl_program real; /* NULL until built; shared */
};

typedef struct argument {
    cl_mem memory;
    size_t local_bytes;
} argument;

struct _cl_kernel {
    object base;
    cl_kernel real;
    cl_uint count;
    argument *arguments;
    pose_demands declared;
};

#define BINARY_MARK "test driver binary for "

static char *join(const char *first, const char *second) {
    char *text = allocate(strlen(first) + strlen(second) + 1);
    memcpy(stpcpy(text, first), second, strlen(second) + 1);
    return text;
}

static const compiled *compile(const char *preamble, const char *source, const char *options) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static compiled *all;
    char *text = join(preamble, source);
    pthread_mutex_lock(&mutex);
    compiled *found = all;
    while (found && (strcmp(found->options, options) != 0 || strcmp(found->text, text) != 0)) found = found->next;
    if (found) {
        free(text);
    } else {
        found = allocate(sizeof *found);
        *found = (compiled){.next = all, .text = text, .options = join(options, "")};
        found->real = pocl.call->clCreateProgramWithSource(pocl.context, 1, (const char **)&text, NULL, NULL);
        found->status = pocl.call->clBuildProgram(found->real, 1, &pocl.device, options, NULL, NULL);
        all = found;
    }
    pthread_mutex_unlock(&mutex);
    return found;
}

static void destroy_program(void *self) { free(((cl_program)self)->source); }

static cl_program program_of(cl_context context, const char *source, size_t length, cl_int *result) {
    cl_program program = create(sizeof *program, context, destroy_program, result);
    program->source = memcpy(allocate(length + 1), source, length);
    return program;
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **sources, const size_t *lengths,
                                     cl_int *result) {
    cl_int status = count == 1 ? STRIKE() : CL_INVALID_VALUE;
    if (status) return refuse(status, result);
    return program_of(context, *sources, lengths && *lengths ? *lengths : strlen(*sources), result);
}

static size_t binary_header(cl_device_id device, char header[4 * NAME_LENGTH]) {
    return (size_t)snprintf(header, 4 * NAME_LENGTH, BINARY_MARK "%.63s %.63s\n",
                            pose_text(&device->pose, POSE_DEVICE_NAME), pose_text(&device->pose, POSE_DRIVER_VERSION));
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *result) {
    char header[4 * NAME_LENGTH];
    size_t length = binary_header(*devices, header);
    cl_int status = count == 1 ? STRIKE() : CL_INVALID_VALUE;
    if (!status && strcmp(context->device->binaries, "refused") == 0) status = CL_INVALID_BINARY;
    if (statuses) *statuses = status;
    if (status) return refuse(status, result);
    if (*sizes <= length || memcmp(*binaries, header, length) != 0 || (*binaries)[*sizes - 1])
        broken_rule("a binary was loaded that is damaged, or is another driver's");
    cl_program program = program_of(context, (const char *)*binaries + length, *sizes - length, result);
    program->from_binary = true;
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
    (void)count, (void)devices, (void)data;
    cl_int status = notify ? CL_INVALID_VALUE : STRIKE();
    if (status) return status;
    lock();
    ++*(program->from_binary ? &counts.binary_builds : &counts.source_builds);
    unlock();
    anycl_text preamble = {0};
    if (!device_of(program)->fp64) pose_write_preamble(&preamble, with_extensions(device_of(program)), NULL);
    const compiled *built = compile(preamble.data ? preamble.data : "", program->source, options ? options : "");
    anycl_text_free(&preamble);
    program->real = built->real;
    return built->status;
}

static cl_int get_program_info(cl_program program, cl_program_info what, size_t room, void *out, size_t *needed) {
    cl_int status = program->real ? STRIKE() : CL_INVALID_PROGRAM_EXECUTABLE;
    if (status) return status;
    cl_device_id device = device_of(program);
    char header[4 * NAME_LENGTH];
    size_t bytes = binary_header(device, header) + strlen(program->source) + 1;
    if (strcmp(device->binaries, "none") == 0) bytes = 0;
    switch (what) {
    case CL_PROGRAM_DEVICES: return ANSWER(cl_device_id, device);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(size_t, bytes);
    case CL_PROGRAM_BINARIES:
        if (room < sizeof(char *)) return CL_INVALID_VALUE;
        snprintf(*(char **)out, bytes, "%s%s", header, program->source);
        return CL_SUCCESS;
    default: return pocl.call->clGetProgramInfo(program->real, what, room, out, needed);
    }
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room,
                             void *out, size_t *needed) {
    cl_int status = device == device_of(program) ? STRIKE() : CL_INVALID_DEVICE;
    return status ? status : pocl.call->clGetProgramBuildInfo(program->real, pocl.device, what, room, out, needed);
}

static void destroy_kernel(void *self) {
    cl_kernel kernel = self;
    pocl.call->clReleaseKernel(kernel->real);
    free(kernel->arguments);
}

static cl_kernel adopt_kernel(cl_program program, cl_kernel real, cl_int *result) {
    cl_kernel kernel = create(sizeof *kernel, program, destroy_kernel, result);
    kernel->real = real;
    pocl.call->clGetKernelInfo(real, CL_KERNEL_NUM_ARGS, sizeof kernel->count, &kernel->count, NULL);
    pocl.call->clGetKernelWorkGroupInfo(real, pocl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong),
                                        &kernel->declared.local_bytes, NULL);
    kernel->arguments = allocate((kernel->count + 1) * sizeof(argument));
    return kernel;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *result) {
    cl_int status = STRIKE();
    cl_kernel real = status ? NULL : pocl.call->clCreateKernel(program->real, name, &status);
    return status ? refuse(status, result) : adopt_kernel(program, real, result);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *needed) {
    cl_uint count = 0;
    cl_int status = STRIKE();
    if (!status) status = pocl.call->clCreateKernelsInProgram(program->real, room, kernels, &count);
    if (status) return status;
    for (cl_uint i = 0; kernels && i < count; i++) kernels[i] = adopt_kernel(program, kernels[i], NULL);
    if (needed) *needed = count;
    return CL_SUCCESS;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info what, size_t room, void *out, size_t *needed) {
    cl_int status = STRIKE();
    return status ? status : pocl.call->clGetKernelInfo(kernel->real, what, room, out, needed);
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, size_t room, void *out,
                                size_t *needed) {
    cl_int status = ((cl_program)kernel->base.parent)->from_binary ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE : STRIKE();
    return status ? status : pocl.call->clGetKernelArgInfo(kernel->real, index, what, room, out, needed);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                             void *out, size_t *needed) {
    cl_int status = !device || device == device_of(kernel) ? STRIKE() : CL_INVALID_DEVICE;
    if (status) return status;
    if (what == CL_KERNEL_WORK_GROUP_SIZE)
        return ANSWER(size_t, pose_group_limit(&device_of(kernel)->pose, &kernel->declared));
    return pocl.call->clGetKernelWorkGroupInfo(kernel->real, pocl.device, what, room, out, needed);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    void *handle = NULL;
    if (value && bytes == sizeof handle) memcpy((void *)&handle, value, bytes);
    object *found = find_live(handle);
    cl_mem memory = found && !is_sampler(found) ? (cl_mem)found : NULL;
    if (found) value = memory ? (const void *)&memory->real : (const void *)&((cl_sampler)found)->real;
    cl_int status = STRIKE();
    if (!status) status = pocl.call->clSetKernelArg(kernel->real, index, bytes, value);
    if (!status) kernel->arguments[index] = (argument){memory, value ? 0 : bytes};
    return status;
}

static cl_int check_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                           const size_t *local) {
    cl_int status = kernel->base.context == queue->base.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
    pose_demands demands = kernel->declared;
    for (const argument *given = kernel->arguments; given < kernel->arguments + kernel->count && !status; given++) {
        if (given->memory) status = check_use(queue, given->memory);
        demands.local_bytes += given->local_bytes;
    }
    return status ? status
                  : pose_check_launch(&device_of(queue)->pose, &demands, dimensions, global, local, &(pose_reason){""});
}

static bool is_skipped(cl_command_queue queue, cl_kernel kernel) {
    char name[NAME_LENGTH];
    return pocl.call->clGetKernelInfo(kernel->real, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
           fnmatch(device_of(queue)->skip_kernel, name, 0) == 0;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint waits, const cl_event *wait_list,
                             cl_event *event) {
    cl_int status = check_launch(queue, kernel, dimensions, global, local);
    if (status) return status;
    uint64_t items = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) items *= global[axis];
    if (device_of(queue)->watchdog && items > device_of(queue)->watchdog) return CL_OUT_OF_RESOURCES;
    lock();
    counts.launches++;
    counts.launched_items += items;
    unlock();
    command it;
    if (begin_command(&it, __func__, queue, NULL, NULL, waits, wait_list, event) && !is_skipped(queue, kernel))
        it.status = pocl.call->clEnqueueNDRangeKernel(pocl.queue, kernel->real, dimensions, offset, global, local, 0,
                                                      NULL, &it.real);
    return end_command(&it, CL_FALSE);
}

static cl_int retain_program(cl_program program) { return retain(program, __func__); }
static cl_int release_program(cl_program program) { return release(program); }
static cl_int release_kernel(cl_kernel kernel) { return release(kernel); }

void install_programs(void) {
    dispatch.clCreateProgramWithSource = create_from_source;
    dispatch.clCreateProgramWithBinary = create_from_binary;
    dispatch.clBuildProgram = build_program;
    dispatch.clGetProgramInfo = get_program_info;
    dispatch.clGetProgramBuildInfo = get_build_info;
    dispatch.clRetainProgram = retain_program;
    dispatch.clReleaseProgram = release_program;
    dispatch.clCreateKernel = create_kernel;
    dispatch.clCreateKernelsInProgram = create_kernels;
    dispatch.clGetKernelInfo = get_kernel_info;
    dispatch.clGetKernelArgInfo = get_argument_info;
    dispatch.clGetKernelWorkGroupInfo = get_group_info;
    dispatch.clSetKernelArg = set_argument;
    dispatch.clEnqueueNDRangeKernel = enqueue_kernel;
    dispatch.clReleaseKernel = release_kernel;
}
