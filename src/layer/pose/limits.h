/* Whether a posed device would accept a request. Each check gives CL_SUCCESS, or the status that its driver would give
 * and the reason in `why`. A request that is invalid on any device passes, so that the real driver refuses it. */
#ifndef ANYCL_LAYER_POSE_LIMITS_H
#define ANYCL_LAYER_POSE_LIMITS_H

#include "layer/pose/description.h"

typedef struct pose_reason {
    char text[200];
} pose_reason;

/* Returns `status`. */
cl_int pose_refuse(pose_reason *why, cl_int status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Memory */

cl_int pose_check_buffer(const pose *self, cl_mem_flags flags, size_t size, void *host_pointer, pose_reason *why);
cl_int pose_check_sub_buffer(const pose *self, size_t origin, pose_reason *why);
cl_int pose_check_image(const pose *self, const cl_image_desc *shape, pose_reason *why);

/* How much of the device's memory a buffer or an image takes, which is none if it lies in the host's. */
uint64_t pose_device_bytes(const pose *self, cl_mem_flags flags, size_t size, const void *host_pointer);

/* Adds `bytes` to the total in use, if they fit. */
cl_int pose_take_memory(const pose *self, _Atomic uint64_t *in_use, uint64_t bytes, pose_reason *why);

/* Launches */

/* What a kernel asks of the device, with the arguments that it has now. */
typedef struct pose_demands {
    size_t required_group[3]; /* zeros if it has no reqd_work_group_size */
    uint64_t local_bytes, parameter_bytes, largest_constant_bytes;
    uint32_t constant_buffers, read_images, written_images, samplers;
} pose_demands;

/* The most work-items in one of the kernel's groups. */
uint64_t pose_group_limit(const pose *self, const pose_demands *kernel);

cl_int pose_check_local_memory(const pose *self, uint64_t bytes, pose_reason *why);

/* `dimensions` is from 1 to 3. `local` may be NULL. */
cl_int pose_check_launch(const pose *self, const pose_demands *kernel, cl_uint dimensions, const size_t *global,
                         const size_t *local, pose_reason *why);

/* For a launch that leaves the group's size to the driver: the largest that divides `global`, axis by axis, within
 * `limit`. False if the real driver can be left to choose, because no choice would be too large. */
bool pose_choose_group(const pose *self, uint64_t limit, cl_uint dimensions, const size_t *global, size_t local[3]);

#endif
