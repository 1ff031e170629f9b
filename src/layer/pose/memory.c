/* --pose: buffers, images and shared virtual memory, within the pose's limits. */
#include "layer/pose/feature.h"
#include <stdlib.h>

static cl_icd_dispatch next;

/* What one memory object has taken from its device. */
typedef struct charge {
    posed_device *device;
    uint64_t bytes;
} charge;

static void refund(void *data) {
    charge *taken = data;
    if (taken) taken->device->bytes_in_use -= taken->bytes;
    free(taken);
}

/* NULL if nothing was taken. `*status` then says whether that is because it does not fit. */
static charge *take(cl_context context, const char *what, uint64_t bytes, cl_int *status) {
    posed_device *device = bytes ? pose_device_of(context) : NULL;
    charge *taken = device ? malloc(sizeof *taken) : NULL;
    if (!taken) return NULL;
    pose_reason why;
    *taken = (charge){device, bytes};
    *status = pose_report(pose_take_memory(&pose_wanted, &device->bytes_in_use, bytes, &why), what, "", &why);
    if (*status) return free(taken), NULL;
    return taken;
}

/* The charge lasts as long as the object's record, which its sub-buffers keep alive. `memory` may be NULL. */
static cl_mem attach(cl_mem memory, charge *taken) {
    layer_object *object = layer_record(memory, LAYER_MEMORY);
    if (object)
        object->attached[LAYER_SLOT_POSE] = (layer_attachment){taken, refund};
    else
        refund(taken);
    return memory;
}

/* Buffers */

static charge *admit_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    pose_reason why;
    *status = pose_report(pose_check_buffer(&pose_wanted, flags, size, host_pointer, &why), "a buffer", "", &why);
    if (*status) return NULL;
    return take(context, "a buffer", pose_device_bytes(&pose_wanted, flags, size, host_pointer), status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    charge *taken = admit_buffer(context, flags, size, host_pointer, status);
    return *status ? NULL : attach(next.clCreateBuffer(context, flags, size, host_pointer, status), taken);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *host_pointer, cl_int *status) {
    charge *taken = admit_buffer(context, flags, size, host_pointer, status);
    if (*status) return NULL;
    return attach(next.clCreateBufferWithProperties(context, properties, flags, size, host_pointer, status), taken);
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *status) {
    pose_reason why;
    size_t origin = info && type == CL_BUFFER_CREATE_TYPE_REGION ? ((const cl_buffer_region *)info)->origin : 0;
    *status = pose_report(pose_check_sub_buffer(&pose_wanted, origin, &why), "a sub-buffer", "", &why);
    return *status ? NULL : next.clCreateSubBuffer(whole, flags, type, info, status);
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    cl_bitfield needed =
        flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (flags & CL_MEM_SVM_ATOMICS) needed |= CL_DEVICE_SVM_ATOMICS;
    pose_reason why = {"it asks for more than CL_DEVICE_SVM_CAPABILITIES has"};
    bool offered = pose_version(&pose_wanted, POSE_DEVICE_VERSION) >= 200 &&
                   !(needed & ~pose_limit(&pose_wanted, POSE_DEVICE_SVM_CAPABILITIES));
    if (offered && !pose_check_buffer(&pose_wanted, 0, size, NULL, &why))
        return next.clSVMAlloc(context, flags, size, alignment);
    layer_note(JOURNAL_REASON, why.text, "the pose refused shared virtual memory");
    return NULL;
}

/* Images */

static cl_int admit_image(const cl_image_desc *shape) {
    pose_reason why;
    return shape ? pose_report(pose_check_image(&pose_wanted, shape, &why), "an image", "", &why) : CL_SUCCESS;
}

/* Only the driver knows how large an image is, so it is made first. One that lies over a buffer takes nothing. */
static cl_mem charge_image(cl_mem image, cl_context context, cl_mem_flags flags, const cl_image_desc *shape,
                           cl_int *status) {
    if (!image || shape->buffer) return image;
    size_t size = 0;
    pose_reason why;
    next.clGetMemObjectInfo(image, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (pose_check_buffer(&pose_wanted, 0, size, NULL, &why))
        *status = pose_report(CL_MEM_OBJECT_ALLOCATION_FAILURE, "an image", "", &why);
    charge *taken = *status ? NULL : take(context, "an image", flags & CL_MEM_ALLOC_HOST_PTR ? 0 : size, status);
    if (!*status) return attach(image, taken);
    next.clReleaseMemObject(image);
    return NULL;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host_pointer, cl_int *status) {
    if ((*status = admit_image(shape))) return NULL;
    cl_mem image = next.clCreateImage(context, flags, format, shape, host_pointer, status);
    return charge_image(image, context, flags, shape, status);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape,
                                           void *host_pointer, cl_int *status) {
    if ((*status = admit_image(shape))) return NULL;
    cl_mem image = next.clCreateImageWithProperties(context, properties, flags, format, shape, host_pointer, status);
    return charge_image(image, context, flags, shape, status);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *host_pointer, cl_int *status) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    if ((*status = admit_image(&shape))) return NULL;
    cl_mem image = next.clCreateImage2D(context, flags, format, width, height, row_pitch, host_pointer, status);
    return charge_image(image, context, flags, &shape, status);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_pointer,
                              cl_int *status) {
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = width, .image_height = height, .image_depth = depth};
    if ((*status = admit_image(&shape))) return NULL;
    cl_mem image = next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch,
                                        host_pointer, status);
    return charge_image(image, context, flags, &shape, status);
}

static cl_int get_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                cl_image_format *formats, cl_uint *count_out) {
    if (pose_allows(&pose_wanted, POSE_DEVICE_IMAGE_SUPPORT))
        return next.clGetSupportedImageFormats(context, flags, type, room, formats, count_out);
    if (count_out) *count_out = 0;
    return CL_SUCCESS;
}

static cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int *status) {
    if (pose_allows(&pose_wanted, POSE_DEVICE_IMAGE_SUPPORT))
        return next.clCreateSampler(context, normalized, addressing, filter, status);
    *status = pose_report(CL_INVALID_OPERATION, "a sampler", "", &(pose_reason){"the device has no images"});
    return NULL;
}

void pose_install_memory(cl_icd_dispatch *table) {
    next = *table;
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clSVMAlloc = allocate_shared;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clGetSupportedImageFormats = get_image_formats;
    table->clCreateSampler = create_sampler;
}
