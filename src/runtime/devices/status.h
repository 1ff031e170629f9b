/* Turning the status of an OpenCL call into an error. */
#ifndef ANYCL_RUNTIME_DEVICES_STATUS_H
#define ANYCL_RUNTIME_DEVICES_STATUS_H

#include "base/error.h"

/* "CL_INVALID_VALUE" and so on, or "an OpenCL error" for a status that has no standard name. */
const char *anycl_status_name(int32_t status);

/* True for CL_SUCCESS. Otherwise records that `action` ("creating a buffer") failed, with the status by name. */
bool anycl_check_status(int32_t status, const char *action, anycl_error *err);

#endif
