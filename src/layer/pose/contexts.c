/* --pose: finding the device by its posed type, making contexts and queues on it, and the calls that it lacks. */
#include "layer/pose/feature.h"

static cl_icd_dispatch next;

/* The type to ask the real driver for. 0 if the program asks only for types that the pose is not. */
static cl_device_type real_type(cl_device_type asked) {
    if (!pose_wanted.has[POSE_DEVICE_TYPE]) return asked;
    return asked & pose_wanted.values[POSE_DEVICE_TYPE] ? CL_DEVICE_TYPE_ALL : asked & CL_DEVICE_TYPE_DEFAULT;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count_out) {
    if (!type || real_type(type)) return next.clGetDeviceIDs(platform, real_type(type), room, devices, count_out);
    if (count_out) *count_out = 0;
    return CL_DEVICE_NOT_FOUND;
}

/* Returns `status`, and reports it if it is an error. */
static cl_int refuse_unless(bool allowed, cl_int status, const char *what, const char *reason) {
    pose_reason why;
    return allowed ? CL_SUCCESS : pose_report(pose_refuse(&why, status, "%s", reason), what, "", &why);
}

static cl_int check_available(void) {
    return refuse_unless(pose_allows(&pose_wanted, POSE_DEVICE_AVAILABLE), CL_DEVICE_NOT_AVAILABLE, "a context",
                         "the device is not available");
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    *status = check_available();
    return *status ? NULL : next.clCreateContext(properties, count, devices, callback, data, status);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    *status = type && !real_type(type) ? CL_DEVICE_NOT_FOUND : check_available();
    return *status ? NULL : next.clCreateContextFromType(properties, real_type(type), callback, data, status);
}

static cl_int check_queue(cl_command_queue_properties properties) {
    properties &= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    return refuse_unless(!(properties & ~pose_limit(&pose_wanted, POSE_DEVICE_QUEUE_PROPERTIES)),
                         CL_INVALID_QUEUE_PROPERTIES, "a queue",
                         "it asks for more than CL_DEVICE_QUEUE_PROPERTIES has");
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
    *status = check_queue(properties);
    return *status ? NULL : next.clCreateCommandQueue(context, device, properties, status);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list, cl_int *status) {
    for (const cl_queue_properties *pair = list; pair && pair[0]; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES && (*status = check_queue(pair[1]))) return NULL;
    return next.clCreateCommandQueueWithProperties(context, device, list, status);
}

static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *properties, cl_uint room,
                                 cl_device_id *devices, cl_uint *count_out) {
    (void)device, (void)properties, (void)room, (void)devices, (void)count_out;
    return refuse_unless(false, CL_INVALID_VALUE, "clCreateSubDevices", "the device cannot be divided");
}

/* A real driver of an earlier version would lack these calls altogether, and the program would crash. */
static cl_int refuse_later_call(const char *call) {
    return refuse_unless(false, CL_INVALID_OPERATION, call, "the call is from a later version of OpenCL");
}

/* A row is the version that brought a call, then what LAYER_CREATING_CALLS has. Other later calls need what these
 * create, or shared virtual memory. */
#define LATER_CALLS(CALL)                                                                                              \
    CALL(200, cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id,                          \
         const cl_queue_properties *, cl_int *)                                                                        \
    CALL(200, cl_sampler, clCreateSamplerWithProperties, cl_context, const cl_sampler_properties *, cl_int *)          \
    CALL(200, cl_mem, clCreatePipe, cl_context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *, cl_int *)  \
    CALL(210, cl_kernel, clCloneKernel, cl_kernel, cl_int *)                                                           \
    CALL(210, cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *)                           \
    CALL(300, cl_mem, clCreateBufferWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags, size_t,       \
         void *, cl_int *)                                                                                             \
    CALL(300, cl_mem, clCreateImageWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags,                \
         const cl_image_format *, const cl_image_desc *, void *, cl_int *)

#define CHECK_VERSION(version, type, name, ...)                                                                        \
    static type check_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                          \
        if (pose_version(&pose_wanted, POSE_PLATFORM_VERSION) >= version)                                              \
            return later.name(LAYER_ARGUMENTS(__VA_ARGS__));                                                           \
        *LAYER_LAST_ARGUMENT = refuse_later_call(#name);                                                               \
        return NULL;                                                                                                   \
    }
static cl_icd_dispatch later;
LATER_CALLS(CHECK_VERSION)

void pose_install_contexts(cl_icd_dispatch *table) {
    next = *table;
    table->clGetDeviceIDs = get_devices;
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_properties;
    table->clCreateSubDevices = create_sub_devices;
    later = *table;
#define WRAP(version, type, name, ...) table->name = check_##name;
    LATER_CALLS(WRAP)
}
