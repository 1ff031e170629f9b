/* --pose: building programs with the pose's preamble and options, neither of which the program gets to see. */
#include "layer/pose/feature.h"
#include "layer/pose/language.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch next;

static cl_program create_program(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                 cl_int *status) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const posed_device *device = pose_device_of(context);
    bool valid = device && count && strings;
    for (cl_uint i = 0; valid && i < count; i++) valid = strings[i];
    if (!valid) return next.clCreateProgramWithSource(context, count, strings, lengths, status);
    anycl_text source = {0};
    pose_write_preamble(&source, &pose_wanted, &device->real);
    for (cl_uint i = 0; i < count; i++) {
        size_t length = strnlen(strings[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX);
        /* A compiler takes the mark only at the very start. */
        size_t skipped = i == 0 && length >= 3 && memcmp(strings[i], byte_order_mark, 3) == 0 ? 3 : 0;
        anycl_text_append(&source, strings[i] + skipped, length - skipped);
    }
    *status = CL_OUT_OF_HOST_MEMORY;
    cl_program program =
        source.failed ? NULL : next.clCreateProgramWithSource(context, 1, (const char **)&source.data, NULL, status);
    anycl_text_free(&source);
    return program;
}

static cl_program create_program_with_il(cl_context context, const void *il, size_t length, cl_int *status) {
    if (pose_offers(&pose_wanted, "cl_khr_il_program")) return next.clCreateProgramWithIL(context, il, length, status);
    *status = pose_report(CL_INVALID_OPERATION, "SPIR-V", "", &(pose_reason){"the device lacks cl_khr_il_program"});
    return NULL;
}

/* Building */

/* A binary gets the options too, because pocl decides anew at each build whether to flush and to describe arguments. */
static cl_int choose_options(const layer_object *program, const char *options, anycl_text *chosen) {
    const posed_device *device = program ? pose_device_of(program->context) : NULL;
    if (device && program->program.source && !pose_allows(&pose_wanted, POSE_DEVICE_COMPILER_AVAILABLE))
        return pose_report(CL_COMPILER_NOT_AVAILABLE, "a build", "", &(pose_reason){"the device has no compiler"});
    if (device)
        pose_write_options(chosen, &pose_wanted, &device->real, options);
    else if (options)
        anycl_text_print(chosen, "%s", options);
    return chosen->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

/* The log of a build that the pose has failed, or NULL. */
static const char *posed_log(cl_program program) {
    const layer_object *object = layer_find(program, LAYER_PROGRAM);
    return object ? object->attached[LAYER_SLOT_POSE].data : NULL;
}

bool pose_failed_build(cl_program program) { return posed_log(program); }

/* Gives the log if one of the program's kernels declares too much local memory, and otherwise NULL. */
static char *check_local_memory(cl_program program, cl_device_id device) {
    cl_uint count = 0;
    next.clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = count ? calloc(count, sizeof(cl_kernel)) : NULL;
    if (!kernels || next.clCreateKernelsInProgram(program, count, kernels, NULL)) count = 0;
    anycl_text log = {0};
    for (cl_uint i = 0; i < count; i++) {
        cl_ulong bytes = 0;
        char name[256] = "";
        pose_reason why;
        next.clGetKernelWorkGroupInfo(kernels[i], device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
        next.clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        if (pose_check_local_memory(&pose_wanted, bytes, &why))
            anycl_text_print(&log, "error: in kernel %s, %s\n", name, why.text);
        next.clReleaseKernel(kernels[i]);
    }
    free((void *)kernels);
    return log.data;
}

/* The real build is waited for, so that its callback sees the pose's verdict. */
static cl_int build_and_check(layer_object *program, cl_uint count, const cl_device_id *devices, const char *options,
                              layer_program_callback callback, void *data) {
    const posed_device *first = pose_device_of(program->context);
    cl_device_id device = count && devices ? devices[0] : first ? first->id : NULL;
    cl_int status = next.clBuildProgram(program->handle, count, devices, options, NULL, callback ? NULL : data);
    if (status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE) return status;
    char *log = status ? NULL : check_local_memory(program->handle, device);
    free(program->attached[LAYER_SLOT_POSE].data);
    program->attached[LAYER_SLOT_POSE] = (layer_attachment){log, free};
    if (callback) callback(program->handle, data);
    return log ? CL_BUILD_PROGRAM_FAILURE : status;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    layer_object *object = layer_find(program, LAYER_PROGRAM);
    anycl_text chosen = {0};
    cl_int status = choose_options(object, options, &chosen);
    if (!status && object && pose_limit(&pose_wanted, POSE_LOCAL_MEMORY_CHECKED_AT) == POSE_AT_BUILD)
        status = build_and_check(object, count, devices, chosen.data, callback, data);
    else if (!status)
        status = next.clBuildProgram(program, count, devices, chosen.data, callback, data);
    anycl_text_free(&chosen);
    return status;
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              layer_program_callback callback, void *data) {
    anycl_text chosen = {0};
    cl_int status = choose_options(layer_find(program, LAYER_PROGRAM), options, &chosen);
    if (!status)
        status = next.clCompileProgram(program, count, devices, chosen.data, header_count, headers, header_names,
                                       callback, data);
    anycl_text_free(&chosen);
    return status;
}

/* Queries */

static cl_int answer_text(const char *text, size_t room, void *answer, size_t *size_out) {
    return layer_answer(text, strlen(text) + 1, room, answer, size_out);
}

static cl_int get_program_info(cl_program program, cl_program_info query, size_t room, void *answer, size_t *size_out) {
    const layer_object *object = query == CL_PROGRAM_SOURCE ? layer_find(program, LAYER_PROGRAM) : NULL;
    if (object && object->program.source) return answer_text(object->program.source, room, answer, size_out);
    return next.clGetProgramInfo(program, query, room, answer, size_out);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query, size_t room,
                             void *answer, size_t *size_out) {
    const layer_object *object = layer_find(program, LAYER_PROGRAM);
    const char *log = posed_log(program);
    if (query == CL_PROGRAM_BUILD_OPTIONS && object && object->program.options)
        return answer_text(object->program.options, room, answer, size_out);
    if (query == CL_PROGRAM_BUILD_LOG && log) return answer_text(log, room, answer, size_out);
    if (query == CL_PROGRAM_BUILD_STATUS && log)
        return layer_answer(&(cl_build_status){CL_BUILD_ERROR}, sizeof(cl_build_status), room, answer, size_out);
    return next.clGetProgramBuildInfo(program, device, query, room, answer, size_out);
}

void pose_install_programs(cl_icd_dispatch *table) {
    next = *table;
    table->clCreateProgramWithSource = create_program;
    table->clCreateProgramWithIL = create_program_with_il;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
}
