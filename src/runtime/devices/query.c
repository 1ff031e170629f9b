/* Asking the driver about a device, or about the platform that it is on. */
#include "runtime/devices/query.h"

cl_int anycl_device_query(const anycl_device *device, bool of_platform, cl_uint name, size_t size, void *value,
                          size_t *needed) {
    return of_platform ? clGetPlatformInfo(device->platform, name, size, value, needed)
                       : clGetDeviceInfo(device->id, name, size, value, needed);
}
