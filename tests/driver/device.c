/* What the ICD loader looks for, starting pocl, and the posed platforms and devices. */
#include "driver/objects.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

backend pocl;
cl_icd_dispatch dispatch;
static char pocl_extensions[4096];

static void start_pocl(void) {
    const char *named = getenv("ANYCL_TEST_POCL");
    setenv("POCL_PREGION_VALUE_REMAT", "0", 0); /* as anycl does where it can see that the driver is pocl */
    void *library = dlopen(named ? named : "libpocl.so.2", RTLD_LAZY);
    if (!library) broken_rule(dlerror());
    void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn list_platforms = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform = NULL;
    if (list_platforms(1, &platform, NULL)) broken_rule("pocl has no platform");
    pocl.call = platform->dispatch;
    if (pocl.call->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL))
        broken_rule("pocl has no CPU device");
    pocl.call->clGetDeviceInfo(pocl.device, CL_DEVICE_EXTENSIONS, sizeof pocl_extensions, pocl_extensions, NULL);
    pocl.context = pocl.call->clCreateContext(NULL, 1, &pocl.device, NULL, NULL, NULL);
    pocl.queue = pocl.call->clCreateCommandQueue(pocl.context, pocl.device, CL_QUEUE_PROFILING_ENABLE, NULL);
}

static void start(void) {
    start_pocl();
    install_devices();
    install_queues();
    install_memory();
    install_transfers();
    install_programs();
    if (!platforms->dispatch) set_pose(getenv("ANYCL_TEST_POSE") ? getenv("ANYCL_TEST_POSE") : "discrete");
}

static cl_int get_platform_ids(cl_uint room, cl_platform_id *out, cl_uint *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    for (cl_uint i = 0; i < room && i < MAX_PLATFORMS; i++) out[i] = &platforms[i];
    if (count) *count = MAX_PLATFORMS;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void *out,
                                size_t *needed) {
    cl_int status = STRIKE();
    if (status) return status;
    switch (what) {
    case CL_PLATFORM_NAME: return ANSWER_TEXT(platform->name);
    case CL_PLATFORM_VENDOR: return ANSWER_TEXT("anycl tests");
    case CL_PLATFORM_VERSION: return ANSWER_TEXT("OpenCL 1.2 test driver");
    case CL_PLATFORM_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return ANSWER_TEXT("TEST");
    default: return CL_INVALID_VALUE;
    }
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return get_platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? get_platform_info : NULL;
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out,
                             cl_uint *count) {
    cl_int status = platform->broken ? CL_OUT_OF_RESOURCES : STRIKE();
    if (status) return status;
    cl_uint found = 0;
    for (cl_device_id device = platform->devices; device < platform->devices + platform->device_count; device++) {
        if (!(type & (device->pose.values[POSE_DEVICE_TYPE] | CL_DEVICE_TYPE_DEFAULT))) continue;
        if (found < room) out[found] = device;
        found++;
    }
    if (count) *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

const pose *with_extensions(cl_device_id device) {
    static const char fp64[] = "cl_khr_fp64";
    char text[sizeof pocl_extensions + NAME_LENGTH];
    snprintf(text, sizeof text, "%s%s", pocl_extensions,
             pose_allows(&device->pose, POSE_DEVICE_HOST_UNIFIED_MEMORY) ? ""
                                                                         : " cl_khr_device_uuid cl_khr_pci_bus_info");
    char *place = device->fp64 ? NULL : strstr(text, fp64);
    if (place) memset(place, ' ', strlen(fp64));
    lock();
    if (!device->pose.has[POSE_DEVICE_EXTENSIONS]) pose_set_text(&device->pose, POSE_DEVICE_EXTENSIONS, text);
    unlock();
    return &device->pose;
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void *out, size_t *needed) {
    cl_int status = device->mute ? CL_INVALID_DEVICE : STRIKE();
    if (status) return status;
    const cl_uint address[] = {0, device->number + 1, 0, 0};
    /* cl_amd_device_attribute_query gives a type, and the bus in the last byte but two. */
    const cl_uchar amd_topology[24] = {[0] = 1, [21] = (cl_uchar)(device->number + 1)};
    pose_answer found;
    if (pose_find_answer(with_extensions(device), what, &found))
        return answer(found.bytes, found.size, room, out, needed);
    switch (what) {
    case CL_DEVICE_PLATFORM: return ANSWER(cl_platform_id, device->platform);
    case CL_DEVICE_UUID_KHR:
    case CL_DEVICE_PCI_BUS_INFO_KHR: return answer(address, sizeof address, room, out, needed);
    case CL_DEVICE_TOPOLOGY_AMD: return answer(amd_topology, sizeof amd_topology, room, out, needed);
    default: return pocl.call->clGetDeviceInfo(pocl.device, what, room, out, needed);
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *result) {
    (void)properties, (void)notify, (void)data;
    cl_int status = count == 1 ? STRIKE() : CL_INVALID_VALUE;
    if (status) return refuse(status, result);
    cl_context context = create(sizeof *context, NULL, NULL, result);
    context->device = *devices;
    return context;
}

static cl_int retain_context(cl_context context) { return retain(context, __func__); }
static cl_int release_context(cl_context context) { return release(context); }

void install_devices(void) {
    dispatch.clGetPlatformInfo = get_platform_info;
    dispatch.clGetDeviceIDs = get_device_ids;
    dispatch.clGetDeviceInfo = get_device_info;
    dispatch.clCreateContext = create_context;
    dispatch.clRetainContext = retain_context;
    dispatch.clReleaseContext = release_context;
}
