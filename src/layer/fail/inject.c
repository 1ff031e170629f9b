/* --fail: a call that a fault strikes gives its status, and does nothing. */
#include "layer/fail/fault.h"
#include "layer/layer.h"
#include "runtime/devices/status.h"

static cl_icd_dispatch next;
static fault faults[FAULT_MAX_COUNT];
static _Atomic uint64_t *seen[FAULT_MAX_COUNT];
static size_t fault_count;

/* Every fault counts the call, even if an earlier one has struck it. */
static cl_int strike(const char *call) {
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < fault_count; i++) {
        cl_int own = fault_strike(&faults[i], call, seen[i]);
        if (!status) status = own;
    }
    if (status)
        layer_note(JOURNAL_REASON, NULL, "--fail made %s give %s (%d)", call, anycl_status_name(status), status);
    return status;
}

static bool is_covered(const char *call) {
    for (size_t i = 0; i < fault_count; i++)
        if (fault_covers(&faults[i], call)) return true;
    return false;
}

#define FAIL_STATUS(name, ...)                                                                                         \
    static cl_int fail_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                         \
        cl_int status = strike(#name);                                                                                 \
        return status ? status : next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                              \
    }
LAYER_STATUS_CALLS(FAIL_STATUS)

#define FAIL_CREATION(type, name, ...)                                                                                 \
    static type fail_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                           \
        *LAYER_LAST_ARGUMENT = strike(#name);                                                                          \
        return *LAYER_LAST_ARGUMENT ? NULL : next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                  \
    }
LAYER_CREATING_CALLS(FAIL_CREATION)

static void *fail_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return strike("clSVMAlloc") ? NULL : next.clSVMAlloc(context, flags, size, alignment);
}

/* Programs rely on a count of 0 from a loader or a driver that finds nothing. */
static cl_int fail_to_find_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count_out) {
    if (count_out) *count_out = 0;
    return fail_clGetPlatformIDs(room, platforms, count_out);
}

static cl_int fail_to_find_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                                   cl_uint *count_out) {
    if (count_out) *count_out = 0;
    return fail_clGetDeviceIDs(platform, type, room, devices, count_out);
}

void layer_install_fail(cl_icd_dispatch *table) {
    for (const char *text; fault_count < FAULT_MAX_COUNT && (text = layer_setting_at("fail", fault_count));
         fault_count++) {
        fault_parse(&faults[fault_count], text, &(anycl_error){0}); /* the tool has checked it */
        seen[fault_count] = layer_counter(FAULT_COUNTER, fault_count);
    }
    if (!fault_count) return;
    next = *table;
#define WRAP_STATUS(name, ...) table->name = is_covered(#name) ? fail_##name : next.name;
#define WRAP_CREATION(type, name, ...) WRAP_STATUS(name, )
    LAYER_STATUS_CALLS(WRAP_STATUS)
    LAYER_CREATING_CALLS(WRAP_CREATION)
    table->clSVMAlloc = fail_clSVMAlloc;
    table->clGetPlatformIDs = fail_to_find_platforms;
    table->clGetDeviceIDs = fail_to_find_devices;
}
