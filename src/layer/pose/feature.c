/* --pose: taking the pose from the tool, and fitting it to each real device. */
#include "layer/pose/feature.h"
#include "base/hash.h"
#include "base/system.h"
#include "runtime/devices/status.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONTEXT_DEVICES = 64 };

pose pose_wanted;
static cl_icd_dispatch next;
static _Atomic(posed_device *) devices;

static cl_int ask_driver(const void *device, bool of_platform, cl_uint query, size_t room, void *answer,
                         size_t *size_out) {
    cl_device_id id = (cl_device_id)device;
    if (!of_platform) return next.clGetDeviceInfo(id, query, room, answer, size_out);
    cl_platform_id platform = NULL;
    cl_int status = next.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    return status ? status : next.clGetPlatformInfo(platform, query, room, answer, size_out);
}

/* Programs keep binaries under the device's name and the driver's version. A mark in the version keeps those of this
 * pose on this device apart from any other's, and from those of the GPU that is being imitated. */
static void mark_driver_version(posed_device *device) {
    anycl_hash hash = anycl_hash_bytes(anycl_hash_string((anycl_hash){0}, ANYCL_VERSION), &pose_wanted, sizeof(pose));
    hash = anycl_hash_string(hash, pose_text(&device->real, POSE_DEVICE_NAME));
    hash = anycl_hash_string(hash, pose_text(&device->real, POSE_PLATFORM_VERSION));
    hash = anycl_hash_string(hash, pose_text(&device->real, POSE_DRIVER_VERSION));
    const pose *source = pose_wanted.has[POSE_DRIVER_VERSION] ? &pose_wanted : &device->real;
    char version[256];
    snprintf(version, sizeof version, "%.200s (pose %08" PRIx32 ")", pose_text(source, POSE_DRIVER_VERSION),
             (uint32_t)hash.low);
    pose_set_text(&device->shown, POSE_DRIVER_VERSION, version);
}

static posed_device *find(posed_device *list, cl_device_id id) {
    while (list && list->id != id) list = list->next;
    return list;
}

posed_device *pose_device(cl_device_id id) {
    posed_device *first = devices, *device = find(first, id);
    if (device || !id || !(device = calloc(1, sizeof *device))) return device;
    device->id = id;
    pose_measure(&device->real, ask_driver, id);
    if (!device->real.has[POSE_DEVICE_NAME]) return free(device), NULL;
    device->shown = pose_wanted;
    pose_narrow(&device->shown, &device->real);
    mark_driver_version(device);
    /* Another thread may have met the device meanwhile. */
    for (device->next = first; !atomic_compare_exchange_strong(&devices, &device->next, device);) {
        posed_device *rival = find(device->next, id);
        if (rival) return free(device), rival;
    }
    return device;
}

posed_device *pose_device_of(cl_context context) {
    cl_device_id ids[MAX_CONTEXT_DEVICES] = {0};
    if (context) next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof ids, (void *)ids, NULL);
    return pose_device(ids[0]);
}

cl_int pose_report(cl_int status, const char *what, const char *name, const pose_reason *why) {
    if (status)
        layer_note(JOURNAL_REASON, why->text, "the pose refused %s%s with %s (%d)", what, name,
                   anycl_status_name(status), status);
    return status;
}

/* src/cli/exec/pose.c has written the struct to a file. */
static bool load_pose(const char *path) {
    anycl_error error = {0};
    size_t size = 0;
    char *bytes = anycl_read_file(path, sizeof pose_wanted, &size, &error);
    if (size == sizeof pose_wanted)
        memcpy(&pose_wanted, bytes, size);
    else
        layer_note(JOURNAL_FINDING, error.message, "a process ran without the pose, which it could not read");
    free(bytes);
    return size == sizeof pose_wanted;
}

void layer_install_pose(cl_icd_dispatch *table) {
    const char *path = layer_setting("compiled pose");
    if (!path || !load_pose(path)) return;
    next = *table;
    layer_need_objects();
    pose_install_queries(table);
    pose_install_contexts(table);
    pose_install_memory(table);
    pose_install_programs(table);
    pose_install_kernels(table);
}
