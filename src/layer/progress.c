/* The feature that counts launches, and the steps towards one: asking for devices, creating a context and building. If
 * the program launches nothing, the tool tells from these where it stopped. It is always on. */
#include "layer/progress.h"
#include "base/text.h"
#include "runtime/devices/status.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_LENGTH = 256, MAX_DEVICES = 64 };

static cl_icd_dispatch next;
static _Atomic uint64_t *launches;

/* Devices and contexts */

static void note_request(cl_device_type type, cl_int status) {
    ++*layer_counter("device requests");
    if (status == CL_DEVICE_NOT_FOUND && type & CL_DEVICE_TYPE_GPU && !(type & CL_DEVICE_TYPE_CPU))
        ++*layer_counter("unmet requests for a GPU");
}

static void note_offer(cl_device_id device) {
    char name[NAME_LENGTH] = "";
    cl_device_type type = 0;
    next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    next.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    const char *kind = type & CL_DEVICE_TYPE_GPU ? "GPU" : type & CL_DEVICE_TYPE_CPU ? "CPU" : "accelerator";
    layer_note(JOURNAL_DEVICE, NULL, "%s (%s)", name, kind);
    if (type & CL_DEVICE_TYPE_GPU) ++*layer_counter("GPUs offered");
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count_out) {
    cl_uint count = 0;
    if (devices && !count_out) count_out = &count;
    cl_int status = next.clGetDeviceIDs(platform, type, room, devices, count_out);
    note_request(type, status);
    for (cl_uint i = 0; status == CL_SUCCESS && devices && i < room && i < *count_out; i++) note_offer(devices[i]);
    return status;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    cl_context context = next.clCreateContext(properties, count, devices, callback, data, status);
    if (context) ++*layer_counter("contexts");
    return context;
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    cl_context context = next.clCreateContextFromType(properties, type, callback, data, status);
    note_request(type, *status);
    if (context) ++*layer_counter("contexts");
    return context;
}

/* Builds */

/* The log of the first device on which the build failed, or NULL. Release it with free(). */
static char *failed_log(cl_program program) {
    cl_device_id devices[MAX_DEVICES];
    size_t size = 0;
    if (next.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, &size)) return NULL;
    for (size_t i = 0, count = size / sizeof(cl_device_id); i < count; i++) {
        cl_build_status state = CL_BUILD_ERROR;
        next.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
        if (state == CL_BUILD_SUCCESS && i + 1 < count) continue;
        if (next.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, 0, NULL, &size)) continue;
        char *log = size > 1 ? calloc(size + 1, 1) : NULL;
        if (!log) continue;
        next.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, size, log, NULL);
        return log;
    }
    return NULL;
}

/* The line with the log's first error, which tells one failed build from another. */
static anycl_string first_error(const char *log) {
    const char *start = strstr(log, "error");
    if (!start) start = log;
    while (start > log && start[-1] != '\n') start--;
    return (anycl_string){start, anycl_min(strcspn(start, "\r\n"), NAME_LENGTH)};
}

static cl_int note_build(cl_program program, const char *options, cl_int status) {
    if (status == CL_SUCCESS) {
        ++*layer_counter("builds");
        return status;
    }
    char *log = program ? failed_log(program) : NULL;
    anycl_text detail = {0};
    if (options && *options) anycl_text_print(&detail, "options: %.1000s\n", options);
    if (log) anycl_text_print(&detail, "%s", log);
    anycl_string error = first_error(log ? log : anycl_status_name(status));
    layer_note(JOURNAL_REASON, detail.failed ? NULL : detail.data, "a build failed: %.*s", (int)error.length,
               error.bytes);
    anycl_text_free(&detail);
    free(log);
    return status;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    return note_build(program, options, next.clBuildProgram(program, count, devices, options, callback, data));
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              layer_program_callback callback, void *data) {
    cl_int status =
        next.clCompileProgram(program, count, devices, options, header_count, headers, header_names, callback, data);
    return note_build(program, options, status);
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs, layer_program_callback callback,
                               void *data, cl_int *status) {
    cl_program program =
        next.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, status);
    note_build(program, options, *status);
    return program;
}

/* Launches */

static journal_entry *refusal_of(const char *kernel_name, cl_int status, const char *reason) {
    char title[2 * NAME_LENGTH];
    snprintf(title, sizeof title, "a launch of %.255s was refused with %s (%d)", kernel_name, anycl_status_name(status),
             status);
    return journal_entry_for(layer_journal(), JOURNAL_REASON, title, reason);
}

void layer_explain_refused_launch(const char *kernel_name, cl_int status, const char *reason) {
    refusal_of(kernel_name, status, reason);
}

static cl_int note_launch(cl_kernel kernel, cl_int status) {
    if (status == CL_SUCCESS) {
        ++*launches;
        return status;
    }
    char name[NAME_LENGTH] = "a kernel";
    if (kernel && status != CL_INVALID_KERNEL)
        next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    refusal_of(name, status, NULL)->count++;
    return status;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
    return note_launch(kernel, next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                                           waits, event));
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    return note_launch(kernel, next.clEnqueueTask(queue, kernel, wait_count, waits, event));
}

void layer_install_progress(cl_icd_dispatch *table) {
    next = *table;
    ++*layer_counter("processes");
    launches = layer_counter("launches");
    table->clGetDeviceIDs = get_devices;
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
}
