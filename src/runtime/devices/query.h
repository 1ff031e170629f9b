/* Asking the driver about a device, or about the platform that it is on. */
#ifndef ANYCL_RUNTIME_DEVICES_QUERY_H
#define ANYCL_RUNTIME_DEVICES_QUERY_H

#include "runtime/devices/device.h"

/* clGetDeviceInfo, or clGetPlatformInfo for the device's platform. */
cl_int anycl_device_query(const anycl_device *device, bool of_platform, cl_uint name, size_t size, void *value,
                          size_t *needed);

#endif
