/* Poses as JSON: those that are built in, those that users write, and those taken from real devices. */
#ifndef ANYCL_CLI_POSE_FILE_H
#define ANYCL_CLI_POSE_FILE_H

#include "layer/pose/description.h"
#include <anycl/device.h>
#include <cjson/cJSON.h>

/* `name` is a built-in pose's, or else a path. If it is neither, the error is ANYCL_ERROR_ARGUMENT. */
bool cli_pose_read(pose *self, const char *name, anycl_error *err);

/* The pose of a real device, with no serial number or address in it. Where a built-in pose is of the same platform,
 * its rules are taken too. */
cJSON *cli_pose_describe(const anycl_device_info *device, anycl_error *err);

#endif
