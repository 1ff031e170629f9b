/* A posed device's limits on memory and on launches. */
#include "layer/pose/limits.h"
#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

cl_int pose_refuse(pose_reason *why, cl_int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return status;
}

static cl_int check_against(uint64_t asked, uint64_t limit, const char *what, const char *limit_name, cl_int status,
                            pose_reason *why) {
    if (asked <= limit) return CL_SUCCESS;
    return pose_refuse(why, status, "%s is %" PRIu64 ", and %s is %" PRIu64, what, asked, limit_name, limit);
}

static cl_int check(const pose *self, pose_key key, uint64_t asked, const char *what, cl_int status, pose_reason *why) {
    return check_against(asked, pose_limit(self, key), what, pose_properties[key].name, status, why);
}

/* Memory */

static bool works_in_place(const pose *self, cl_mem_flags flags, size_t size, const void *host_pointer) {
    uint64_t alignment = self->has[POSE_ZERO_COPY_ALIGNMENT] ? self->values[POSE_ZERO_COPY_ALIGNMENT] : 1;
    return flags & CL_MEM_USE_HOST_PTR && pose_allows(self, POSE_DEVICE_HOST_UNIFIED_MEMORY) &&
           (uintptr_t)host_pointer % alignment == 0 && size % alignment == 0;
}

/* Linux is asked to OR the word with 0, atomically. That changes nothing, and fails where a write would fault. */
static bool is_read_only(const char *byte) {
    uint32_t unused = 0;
    uintptr_t word = (uintptr_t)byte & ~(uintptr_t)3;
    int operation = FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0);
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word, operation) < 0 && errno == EFAULT;
}

cl_int pose_check_buffer(const pose *self, cl_mem_flags flags, size_t size, void *host_pointer, pose_reason *why) {
    cl_int status = check(self, POSE_DEVICE_MAX_MEM_ALLOC_SIZE, size, "the size", CL_INVALID_BUFFER_SIZE, why);
    bool never_written = flags & CL_MEM_READ_ONLY && flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
    if (status || pose_allows(self, POSE_WRAPS_READ_ONLY_PAGES) || never_written || !host_pointer || !size ||
        !works_in_place(self, flags, size, host_pointer))
        return status;
    if (!is_read_only(host_pointer) && !is_read_only((char *)host_pointer + size - 1)) return CL_SUCCESS;
    return pose_refuse(why, CL_OUT_OF_HOST_MEMORY,
                       "the host memory is read-only, which takes CL_MEM_READ_ONLY together with CL_MEM_HOST_READ_ONLY "
                       "or CL_MEM_HOST_NO_ACCESS");
}

cl_int pose_check_sub_buffer(const pose *self, size_t origin, pose_reason *why) {
    uint64_t alignment = self->values[POSE_DEVICE_MEM_BASE_ADDR_ALIGN] / 8;
    if (!alignment || origin % alignment == 0) return CL_SUCCESS;
    return pose_refuse(why, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin is %zu, which is no multiple of %" PRIu64,
                       origin, alignment);
}

cl_int pose_check_image(const pose *self, const cl_image_desc *shape, pose_reason *why) {
    if (!pose_allows(self, POSE_DEVICE_IMAGE_SUPPORT))
        return pose_refuse(why, CL_INVALID_OPERATION, "the device has no images");
    cl_mem_object_type type = shape->image_type;
    if (type == CL_MEM_OBJECT_IMAGE2D && shape->buffer && !pose_offers(self, "cl_khr_image2d_from_buffer"))
        return pose_refuse(why, CL_INVALID_IMAGE_DESCRIPTOR, "the device lacks cl_khr_image2d_from_buffer");
    bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    bool is_2d = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    pose_key width = is_3d ? POSE_DEVICE_IMAGE3D_MAX_WIDTH : POSE_DEVICE_IMAGE2D_MAX_WIDTH;
    pose_key height = is_3d ? POSE_DEVICE_IMAGE3D_MAX_HEIGHT : POSE_DEVICE_IMAGE2D_MAX_HEIGHT;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) width = POSE_DEVICE_IMAGE_MAX_BUFFER_SIZE;
    const cl_int too_large = CL_INVALID_IMAGE_SIZE;
    bool refused =
        check(self, width, shape->image_width, "the width", too_large, why) ||
        ((is_2d || is_3d) && check(self, height, shape->image_height, "the height", too_large, why)) ||
        (is_3d && check(self, POSE_DEVICE_IMAGE3D_MAX_DEPTH, shape->image_depth, "the depth", too_large, why)) ||
        (is_array && check(self, POSE_DEVICE_IMAGE_MAX_ARRAY_SIZE, shape->image_array_size, "the number of layers",
                           too_large, why));
    return refused ? too_large : CL_SUCCESS;
}

uint64_t pose_device_bytes(const pose *self, cl_mem_flags flags, size_t size, const void *host_pointer) {
    return flags & CL_MEM_ALLOC_HOST_PTR || works_in_place(self, flags, size, host_pointer) ? 0 : size;
}

cl_int pose_take_memory(const pose *self, _Atomic uint64_t *in_use, uint64_t bytes, pose_reason *why) {
    const cl_int full = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    uint64_t before = *in_use;
    do {
        if (check(self, POSE_DEVICE_GLOBAL_MEM_SIZE, before + bytes, "the total with it", full, why) ||
            check(self, POSE_FREE_MEMORY, before + bytes, "the total with it", full, why))
            return full;
    } while (!atomic_compare_exchange_weak(in_use, &before, before + bytes));
    return CL_SUCCESS;
}

/* Launches */

/* UINT64_MAX if the product is any larger. */
static uint64_t product(const size_t *sizes, cl_uint dimensions) {
    uint64_t result = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++)
        if (__builtin_mul_overflow(result, sizes[axis], &result)) return UINT64_MAX;
    return result;
}

uint64_t pose_group_limit(const pose *self, const pose_demands *kernel) {
    uint64_t required = product(kernel->required_group, 3);
    uint64_t usual =
        anycl_min(pose_limit(self, POSE_DEVICE_MAX_WORK_GROUP_SIZE), pose_limit(self, POSE_MAX_KERNEL_GROUP));
    return required <= self->values[POSE_MAX_REQUIRED_GROUP] ? anycl_max(usual, required) : usual;
}

cl_int pose_check_local_memory(const pose *self, uint64_t bytes, pose_reason *why) {
    return check(self, POSE_DEVICE_LOCAL_MEM_SIZE, bytes, "the size of its local memory", CL_OUT_OF_RESOURCES, why);
}

static cl_int check_group(const pose *self, const pose_demands *kernel, cl_uint dimensions, const size_t *global,
                          const size_t *local, pose_reason *why) {
    cl_int status = check_against(product(local, dimensions), pose_group_limit(self, kernel), "the size of a group",
                                  "CL_KERNEL_WORK_GROUP_SIZE", CL_INVALID_WORK_GROUP_SIZE, why);
    for (cl_uint axis = 0; axis < dimensions && !status; axis++) {
        status = check_against(local[axis], pose_axis_limit(self, axis), "a side of a group",
                               "CL_DEVICE_MAX_WORK_ITEM_SIZES for that side", CL_INVALID_WORK_ITEM_SIZE, why);
        if (!status && !pose_allows(self, POSE_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) && local[axis] &&
            global[axis] % local[axis])
            status = pose_refuse(why, CL_INVALID_WORK_GROUP_SIZE,
                                 "the local size %zu does not divide the global size %zu", local[axis], global[axis]);
    }
    return status;
}

static cl_int check_resources(const pose *self, const pose_demands *kernel, pose_reason *why) {
    const struct {
        pose_key key;
        uint64_t asked;
        const char *what;
    } demands[] = {
        {POSE_DEVICE_MAX_PARAMETER_SIZE, kernel->parameter_bytes, "the size of its arguments"},
        {POSE_DEVICE_MAX_CONSTANT_BUFFER_SIZE, kernel->largest_constant_bytes, "the size of a constant buffer"},
        {POSE_DEVICE_MAX_CONSTANT_ARGS, kernel->constant_buffers, "the number of constant buffers"},
        {POSE_DEVICE_MAX_READ_IMAGE_ARGS, kernel->read_images, "the number of images that it reads"},
        {POSE_DEVICE_MAX_WRITE_IMAGE_ARGS, kernel->written_images, "the number of images that it writes"},
        {POSE_DEVICE_MAX_SAMPLERS, kernel->samplers, "the number of samplers"},
    };
    cl_int status = pose_check_local_memory(self, kernel->local_bytes, why);
    for (size_t i = 0; i < ANYCL_COUNT_OF(demands) && !status; i++)
        status = check(self, demands[i].key, demands[i].asked, demands[i].what, CL_OUT_OF_RESOURCES, why);
    return status;
}

cl_int pose_check_launch(const pose *self, const pose_demands *kernel, cl_uint dimensions, const size_t *global,
                         const size_t *local, pose_reason *why) {
    cl_int status = CL_SUCCESS;
    for (cl_uint axis = 0; axis < dimensions && !status; axis++)
        status = check(self, POSE_MAX_GLOBAL_SIZE, global[axis], "a global size", CL_INVALID_GLOBAL_WORK_SIZE, why);
    if (!local && *kernel->required_group) local = kernel->required_group;
    if (!status && local) status = check_group(self, kernel, dimensions, global, local, why);
    return status ? status : check_resources(self, kernel, why);
}

bool pose_choose_group(const pose *self, uint64_t limit, cl_uint dimensions, const size_t *global, size_t local[3]) {
    bool differs = false;
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        if (!global[axis]) return false; /* the launch is empty */
        size_t side = anycl_min(global[axis], anycl_min(limit, pose_axis_limit(self, axis)));
        while (side > 1 && global[axis] % side) side--;
        local[axis] = side;
        if (side > 1) limit /= side;
        differs |= local[axis] != global[axis];
    }
    return differs;
}
