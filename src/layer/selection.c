/* --device: the program sees only the chosen devices, and only their platforms. */
#include "layer/selection.h"
#include "layer/layer.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, MAX_DEVICES = 256, TEXT_LENGTH = 1024 };

static cl_icd_dispatch next;

static struct choice {
    cl_platform_id platform;
    cl_device_id device;
    cl_device_type type;
} chosen[MAX_DEVICES];
static size_t chosen_count;

static const char *trimmed(char *text) {
    for (size_t end = strlen(text); end && text[end - 1] == ' ';) text[--end] = '\0';
    return text + strspn(text, " ");
}

static bool has_name(cl_platform_id platform, cl_device_id device, size_t twins, const char *wanted) {
    char platform_name[TEXT_LENGTH] = "", name[TEXT_LENGTH] = "", version[TEXT_LENGTH] = "", whole[TEXT_LENGTH];
    next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_LENGTH - 1, platform_name, NULL);
    next.clGetDeviceInfo(device, CL_DEVICE_NAME, TEXT_LENGTH - 1, name, NULL);
    next.clGetDeviceInfo(device, CL_DRIVER_VERSION, TEXT_LENGTH - 1, version, NULL);
    snprintf(whole, sizeof whole, SELECTION_FORMAT, twins, trimmed(platform_name), trimmed(name), trimmed(version));
    return strcmp(whole, wanted) == 0;
}

static void find_device(const cl_platform_id *platforms, cl_uint platform_count, const char *wanted) {
    size_t twins = strtoul(wanted, NULL, 10), passed = 0;
    for (const cl_platform_id *platform = platforms; platform < platforms + platform_count; platform++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        if (next.clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count)) continue;
        for (cl_uint i = 0; i < count && i < MAX_DEVICES; i++) {
            if (!has_name(*platform, devices[i], twins, wanted) || passed++ != twins) continue;
            struct choice *found = &chosen[chosen_count++];
            *found = (struct choice){*platform, devices[i], 0};
            next.clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof found->type, &found->type, NULL);
        }
    }
}

static void find_devices(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (next.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count)) count = 0;
    size_t position = 0;
    for (const char *wanted; position < MAX_DEVICES && (wanted = layer_setting_at(SELECTION_SETTING, position));
         position++)
        find_device(platforms, (cl_uint)anycl_min(count, MAX_PLATFORMS), wanted);
    if (chosen_count < position) ++*layer_counter("processes without the chosen device");
}

static void find_devices_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count_out) {
    if (platforms ? !room : !count_out) return CL_INVALID_VALUE;
    find_devices_once();
    cl_uint count = 0;
    for (size_t i = 0; i < chosen_count; i++) {
        if (i && chosen[i].platform == chosen[i - 1].platform) continue; /* a platform's devices come together */
        if (platforms && count < room) platforms[count] = chosen[i].platform;
        count++;
    }
    if (count_out) *count_out = count;
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

/* The first chosen device is the default, and its platform stands in for a null one. */
static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count_out) {
    if (devices ? !room : !count_out) return CL_INVALID_VALUE;
    if (!type) return CL_INVALID_DEVICE_TYPE;
    find_devices_once();
    if (!platform) platform = chosen[0].platform;
    cl_uint count = 0, passed = 0;
    for (size_t i = 0; i < chosen_count; i++) {
        if (chosen[i].platform != platform) continue;
        cl_device_type own = chosen[i].type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
        if (!(type & (passed++ ? own : own | CL_DEVICE_TYPE_DEFAULT))) continue;
        if (devices && count < room) devices[count] = chosen[i].device;
        count++;
    }
    if (count_out) *count_out = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void *answer,
                                size_t *size_out) {
    find_devices_once();
    return next.clGetPlatformInfo(platform ? platform : chosen[0].platform, query, room, answer, size_out);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    cl_platform_id platform = NULL;
    for (const cl_context_properties *pair = properties; pair && pair[0]; pair += 2)
        if (pair[0] == CL_CONTEXT_PLATFORM) platform = (cl_platform_id)pair[1];
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    *status = get_devices(platform, type, MAX_DEVICES, devices, &count);
    return *status ? NULL : next.clCreateContext(properties, count, devices, callback, data, status);
}

void layer_install_selection(cl_icd_dispatch *table) {
    if (!layer_setting(SELECTION_SETTING)) return;
    next = *table;
    table->clGetPlatformIDs = get_platforms;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetDeviceIDs = get_devices;
    table->clCreateContextFromType = create_context_from_type;
}
