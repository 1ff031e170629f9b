/* --pose: kernels, their arguments and their launches, within the pose's limits. */
#include "layer/pose/feature.h"
#include "layer/progress.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROGRAM_DEVICES = 64 };

static cl_icd_dispatch next;

/* Both are 0 if the driver does not say, as for some programs from binaries. */
typedef struct parameter {
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
} parameter;

/* What is known of a kernel before it has any arguments. */
typedef struct kernel_facts {
    pose_demands declared;
    size_t real_group_limit;
    cl_uint parameter_count;
    parameter parameters[];
} kernel_facts;

/* The facts are those on the first device for which the kernel's program was built. */
static void learn_groups(kernel_facts *facts, cl_kernel kernel, cl_program program) {
    cl_device_id devices[MAX_PROGRAM_DEVICES + 1] = {0}, *device = devices;
    next.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices - sizeof *devices, (void *)devices, NULL);
    facts->real_group_limit = 1;
    while (*device && next.clGetKernelWorkGroupInfo(kernel, *device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                                    &facts->real_group_limit, NULL))
        device++;
    pose_demands *declared = &facts->declared;
    next.clGetKernelWorkGroupInfo(kernel, *device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof declared->required_group,
                                  declared->required_group, NULL);
    next.clGetKernelWorkGroupInfo(kernel, *device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &declared->local_bytes,
                                  NULL);
}

static kernel_facts *new_facts(cl_uint parameter_count) {
    kernel_facts *facts = calloc(1, sizeof *facts + parameter_count * sizeof(parameter));
    if (facts) facts->parameter_count = parameter_count;
    return facts;
}

static kernel_facts *learn(cl_kernel kernel, cl_program program) {
    cl_uint count = 0;
    next.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    kernel_facts *facts = new_facts(count);
    if (!facts) return NULL;
    learn_groups(facts, kernel, program);
    for (cl_uint i = 0; i < count; i++) {
        parameter *learnt = &facts->parameters[i];
        next.clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof learnt->space, &learnt->space, NULL);
        next.clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof learnt->access, &learnt->access,
                                NULL);
    }
    return facts;
}

static void attach(cl_kernel kernel, kernel_facts *facts) {
    layer_object *object = layer_record(kernel, LAYER_KERNEL);
    if (object)
        object->attached[LAYER_SLOT_POSE] = (layer_attachment){facts, free};
    else
        free(facts);
}

static const kernel_facts *facts_of(const layer_object *kernel) {
    return kernel ? kernel->attached[LAYER_SLOT_POSE].data : NULL;
}

/* Creating */

static cl_int check_creation(cl_kernel kernel, cl_program program) {
    if (pose_limit(&pose_wanted, POSE_LOCAL_MEMORY_CHECKED_AT) > POSE_AT_KERNEL) return CL_SUCCESS;
    kernel_facts facts = {0};
    pose_reason why;
    char name[256] = "";
    learn_groups(&facts, kernel, program);
    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    return pose_report(pose_check_local_memory(&pose_wanted, facts.declared.local_bytes, &why), "the kernel ", name,
                       &why);
}

/* Releases all the kernels if one is refused. */
static cl_int admit(cl_program program, const cl_kernel *kernels, cl_uint count) {
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && !status; i++) status = check_creation(kernels[i], program);
    for (cl_uint i = 0; i < count; i++) {
        if (status)
            next.clReleaseKernel(kernels[i]);
        else
            attach(kernels[i], learn(kernels[i], program));
    }
    return status;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    *status = CL_INVALID_PROGRAM_EXECUTABLE;
    cl_kernel kernel = pose_failed_build(program) ? NULL : next.clCreateKernel(program, name, status);
    if (kernel) *status = admit(program, &kernel, 1);
    return *status ? NULL : kernel;
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out) {
    if (pose_failed_build(program)) return CL_INVALID_PROGRAM_EXECUTABLE;
    cl_uint count = 0;
    if (!count_out) count_out = &count;
    cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count_out);
    return status || !kernels ? status : admit(program, kernels, *count_out);
}

/* A clone has arguments from the start, so the driver's figure for its local memory would count them. */
static cl_kernel clone_kernel(cl_kernel original, cl_int *status) {
    const kernel_facts *facts = facts_of(layer_find(original, LAYER_KERNEL));
    cl_kernel clone = next.clCloneKernel(original, status);
    kernel_facts *copy = clone && facts ? new_facts(facts->parameter_count) : NULL;
    if (copy) attach(clone, memcpy(copy, facts, sizeof *facts + facts->parameter_count * sizeof(parameter)));
    return clone;
}

/* Arguments */

static bool is_buffer(parameter declared) {
    return declared.space == CL_KERNEL_ARG_ADDRESS_GLOBAL || declared.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

/* Only in a pose that takes no null buffers. */
static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    bool is_null = size == sizeof(cl_mem) && (!value || memcmp(value, &(cl_mem){NULL}, size) == 0);
    const layer_object *object = is_null ? layer_find(kernel, LAYER_KERNEL) : NULL;
    const kernel_facts *facts = facts_of(object);
    if (!facts || index >= facts->parameter_count || !is_buffer(facts->parameters[index]))
        return next.clSetKernelArg(kernel, index, size, value);
    pose_reason why;
    pose_refuse(&why, 0, "argument %u is NULL, and the driver takes no null buffers", index);
    return pose_report(CL_INVALID_MEM_OBJECT, "an argument of ", object->kernel.name, &why);
}

static void add_argument(pose_demands *demands, parameter declared, const layer_argument *given) {
    uint64_t size = given->kind == LAYER_ARGUMENT_VALUE ? given->size : sizeof(void *);
    demands->parameter_bytes += size;
    if (given->kind == LAYER_ARGUMENT_LOCAL && !is_buffer(declared))
        demands->local_bytes += anycl_min(given->size, UINT32_MAX);
    demands->samplers += given->kind == LAYER_ARGUMENT_SAMPLER;
    demands->read_images += declared.access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    demands->written_images += declared.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    if (declared.space != CL_KERNEL_ARG_ADDRESS_CONSTANT) return;
    demands->constant_buffers++;
    const layer_object *buffer = given->kind == LAYER_ARGUMENT_MEMORY ? layer_find(given->handle, LAYER_MEMORY) : NULL;
    if (buffer) demands->largest_constant_bytes = anycl_max(demands->largest_constant_bytes, buffer->memory.size);
}

static pose_demands demands_of(const layer_object *kernel) {
    const kernel_facts *facts = facts_of(kernel);
    pose_demands demands = facts->declared;
    for (cl_uint i = 0; i < facts->parameter_count && i < kernel->kernel.argument_count; i++)
        add_argument(&demands, facts->parameters[i], &kernel->kernel.arguments[i]);
    return demands;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query, size_t room,
                             void *answer, size_t *size_out) {
    cl_int status = next.clGetKernelWorkGroupInfo(kernel, device, query, room, answer, size_out);
    const layer_object *object = layer_find(kernel, LAYER_KERNEL);
    if (status || !answer || !facts_of(object)) return status;
    pose_demands demands = demands_of(object);
    size_t *size = answer, limit = pose_group_limit(&pose_wanted, &demands);
    if (query == CL_KERNEL_WORK_GROUP_SIZE) *size = anycl_min(*size, limit);
    if (query == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        *size =
            anycl_min(pose_wanted.has[POSE_GROUP_MULTIPLE] ? pose_wanted.values[POSE_GROUP_MULTIPLE] : *size, limit);
    if (query == CL_KERNEL_LOCAL_MEM_SIZE) *(cl_ulong *)answer = demands.local_bytes;
    return status;
}

/* Launches */

static cl_int check_launch(const layer_object *kernel, cl_uint dimensions, const size_t *global, const size_t *local) {
    pose_demands demands = demands_of(kernel);
    pose_reason why;
    cl_int status = pose_check_launch(&pose_wanted, &demands, dimensions, global, local, &why);
    if (!status) return CL_SUCCESS;
    char reason[sizeof why + 16];
    snprintf(reason, sizeof reason, "by the pose: %s", why.text);
    layer_explain_refused_launch(kernel->kernel.name, status, reason);
    return status;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
    const layer_object *object = layer_find(kernel, LAYER_KERNEL);
    const kernel_facts *facts = global && dimensions >= 1 && dimensions <= 3 ? facts_of(object) : NULL;
    cl_int status = facts ? check_launch(object, dimensions, global, local) : CL_SUCCESS;
    if (status) return status;
    size_t chosen[3];
    if (facts && !local && !*facts->declared.required_group) {
        uint64_t limit = anycl_min(pose_group_limit(&pose_wanted, &facts->declared), facts->real_group_limit);
        if (pose_choose_group(&pose_wanted, limit, dimensions, global, chosen)) local = chosen;
    }
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    const layer_object *object = layer_find(kernel, LAYER_KERNEL);
    const size_t one = 1;
    cl_int status = facts_of(object) ? check_launch(object, 1, &one, &one) : CL_SUCCESS;
    return status ? status : next.clEnqueueTask(queue, kernel, wait_count, waits, event);
}

void pose_install_kernels(cl_icd_dispatch *table) {
    next = *table;
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    if (!pose_allows(&pose_wanted, POSE_TAKES_NULL_BUFFERS)) table->clSetKernelArg = set_argument;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
}
