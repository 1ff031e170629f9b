/* Finding the devices of every platform, and ranking them. */
#include "base/system.h"
#include "runtime/devices/device.h"
#include "runtime/devices/status.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, MAX_PLATFORM_DEVICES = 256 };

/* pocl offers no device, and gives no reason, when it cannot create the folder of its kernel cache. */
static void note_empty_platform(anycl_device_list *list, cl_platform_id platform) {
    char name[256] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (strcmp(name, "Portable Computing Language") == 0)
        list->advice = "pocl is installed but offers no device. Most often it cannot create its cache folder under "
                       "XDG_CACHE_HOME or HOME: set POCL_CACHE_DIR to a folder that can be written. Also check "
                       "POCL_DEVICES, if that is set";
}

/* A driver's failure hides only its own devices, and is kept in `broken` in case there are no others. */
static void add_platform(anycl_device_list *list, cl_platform_id platform, const anycl_options *options,
                         anycl_error *broken, anycl_error *err) {
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_PLATFORM_DEVICES, ids, &count);
    if (status != CL_SUCCESS || !count) note_empty_platform(list, platform);
    if (status == CL_DEVICE_NOT_FOUND || !anycl_check_status(status, "listing a platform's devices", broken)) return;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORM_DEVICES && list->count < MAX_PLATFORM_DEVICES; i++) {
        anycl_error failure = {0};
        anycl_device *device = anycl_device_describe(ids[i], options, &failure);
        if (device) {
            device->info.index = list->count;
            list->devices[list->count++] = device;
        } else if (failure.cl_status) {
            *broken = failure;
        } else if (!err->code) {
            *err = failure;
        }
    }
}

static void enumerate(anycl_device_list *list, const anycl_options *options, anycl_error *err) {
    list->devices = anycl_allocate(MAX_PLATFORM_DEVICES, sizeof(anycl_device *), err);
    if (!anycl_driver_start_begin(err)) return;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    anycl_error broken = {0};
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) count = 0;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) add_platform(list, platforms[i], options, &broken, err);
    anycl_driver_start_end();
    if (list->count) return;
    static const char install[] =
        "To run on the CPU, install pocl (Debian and Ubuntu: apt install pocl-opencl-icd). For "
        "a GPU, install its vendor's OpenCL driver, which puts an .icd file in "
        "/etc/OpenCL/vendors";
    anycl_fail(err, ANYCL_ERROR_NO_DEVICE, "no OpenCL device found%s%s%s. %s", broken.code ? " (" : "",
               broken.code ? broken.message : "", broken.code ? ")" : "", list->advice ? list->advice : install);
}

/* Vendors mean different things by a compute unit, so this counts arithmetic lanes. */
static uint64_t estimate_speed(const anycl_device *device) {
    uint64_t units = anycl_max(device->info.compute_units, device->units);
    return units * device->unit_width * anycl_max(device->info.clock_mhz, 1);
}

/* Enumeration order decides only between devices that look the same. */
static bool is_better(const anycl_device *first, const anycl_device *second) {
    const anycl_device_info *a = &first->info, *b = &second->info;
    if (!*a->problem != !*b->problem) return !*a->problem;
    if (a->device_class != b->device_class) return a->device_class < b->device_class;
    if (estimate_speed(first) != estimate_speed(second)) return estimate_speed(first) > estimate_speed(second);
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name < 0 : a->index < b->index;
}

static void rank(anycl_device_list *list) {
    for (size_t i = 0; i < list->count; i++)
        for (size_t other = 0; other < list->count; other++)
            list->devices[i]->info.rank += is_better(list->devices[other], list->devices[i]);
}

anycl_device_list *anycl_devices(const char *selector, const anycl_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_options options = ANYCL_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_device_list *list = anycl_allocate(1, sizeof *list, err);
    if (!list) return NULL;
    enumerate(list, &options, err);
    rank(list);
    if (!selector || !*selector) selector = anycl_environment(&options, "ANYCL_DEVICE");
    bool chosen[MAX_PLATFORM_DEVICES] = {0};
    if (err->code || !anycl_selector_apply(selector, list, chosen, err)) {
        anycl_device_list_free(list);
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (chosen[i])
            list->devices[kept++] = list->devices[i];
        else
            anycl_device_free(list->devices[i]);
    }
    list->count = kept;
    return list;
}

anycl_device *anycl_device_choose(const char *selector, const anycl_options *options, anycl_error *err) {
    anycl_device_list *list = anycl_devices(selector, options, err);
    if (!list) return NULL;
    size_t best = 0;
    for (size_t i = 1; i < list->count; i++)
        if (list->devices[i]->info.rank < list->devices[best]->info.rank) best = i;
    anycl_device *device = list->devices[best];
    list->devices[best] = NULL;
    anycl_device_list_free(list);
    return device;
}

size_t anycl_device_count(const anycl_device_list *list) { return list ? list->count : 0; }

const anycl_device_info *anycl_device_at(const anycl_device_list *list, size_t position) {
    return position < anycl_device_count(list) ? &list->devices[position]->info : NULL;
}

void anycl_device_list_free(anycl_device_list *list) {
    if (!list) return;
    for (size_t i = 0; i < list->count; i++) anycl_device_free(list->devices[i]);
    free(list->devices);
    free(list);
}
