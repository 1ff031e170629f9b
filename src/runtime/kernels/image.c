/* Images, and the samplers that read them. */
#include "runtime/kernels/kernel.h"
#include <anycl/image.h>
#include <inttypes.h>
#include <stdlib.h>

struct anycl_image {
    anycl_owned owned;
    anycl_context *ctx;
    cl_mem memory;
    size_t region[3];
    bool has_depth;
    uint64_t bytes;
};

/* The context keeps each sampler until it closes: pocl reads one when a kernel runs, without having retained it. */
typedef struct kept_sampler {
    anycl_owned owned;
    cl_sampler cl;
    anycl_filter filter;
    anycl_edge edge;
    bool normalized;
} kept_sampler;

static const size_t origin[3] = {0};

static bool require_images(const anycl_context *ctx, anycl_error *err) {
    return ctx->traits->images || anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                                             "%s has no images; choose a device with "
                                             "the selector has=images",
                                             ctx->device->info.name);
}

/* 0 where there is none. */
static cl_channel_type channel_type(anycl_type type, bool normalized) {
    switch (type) {
    case ANYCL_I8: return normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case ANYCL_I16: return normalized ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case ANYCL_I32: return normalized ? 0 : CL_SIGNED_INT32;
    case ANYCL_U8: return normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case ANYCL_U16: return normalized ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case ANYCL_U32: return normalized ? 0 : CL_UNSIGNED_INT32;
    case ANYCL_F32: return normalized ? 0 : CL_FLOAT;
    default: return 0;
    }
}

static bool take_format(cl_image_format *format, const anycl_image_shape *shape, anycl_error *err) {
    static const cl_channel_order orders[] = {0, CL_R, CL_RG, 0, CL_RGBA};
    format->image_channel_order = shape->channels < ANYCL_COUNT_OF(orders) ? orders[shape->channels] : 0;
    format->image_channel_data_type = channel_type(shape->type, shape->normalized);
    if (!format->image_channel_order)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an image has 1, 2 or 4 channels, not %" PRIu32, shape->channels);
    return format->image_channel_data_type ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an image cannot have %s%s channels",
                      shape->normalized ? "normalized " : "", anycl_type_name(shape->type));
}

static bool take_size(anycl_image *image, const anycl_image_shape *shape, anycl_error *err) {
    static const cl_device_info limits[2][3] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, 0},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}};
    static const char *const names[] = {"width", "height", "depth"};
    const uint64_t sizes[] = {shape->width, shape->height, shape->depth}, most_bytes = image->ctx->traits->max_alloc;
    image->has_depth = shape->depth != 0;
    image->bytes = shape->channels * anycl_type_size(shape->type);
    image->region[2] = 1;
    for (size_t axis = 0; axis < (image->has_depth ? 3U : 2U); axis++) {
        size_t limit = 0;
        cl_int status =
            clGetDeviceInfo(image->ctx->device->id, limits[image->has_depth][axis], sizeof limit, &limit, NULL);
        if (!anycl_check_status(status, "reading the limits of images", err)) return false;
        if (!sizes[axis] || sizes[axis] > limit)
            return anycl_fail(err, sizes[axis] ? ANYCL_ERROR_LIMIT : ANYCL_ERROR_ARGUMENT,
                              "an image's %s is 1 to %zu on this device, not %" PRIu64, names[axis], limit,
                              sizes[axis]);
        if (sizes[axis] > most_bytes / image->bytes)
            return anycl_fail(err, ANYCL_ERROR_LIMIT, "the image is over this device's limit of %" PRIu64 " bytes",
                              most_bytes);
        image->region[axis] = (size_t)sizes[axis];
        image->bytes *= sizes[axis];
    }
    return true;
}

static bool allocate(anycl_image *image, const anycl_image_shape *shape, anycl_error *err) {
    cl_image_format format;
    if (!take_format(&format, shape, err) || !take_size(image, shape, err)) return false;
    cl_image_desc description = {.image_type = image->has_depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = image->region[0],
                                 .image_height = image->region[1],
                                 .image_depth = (size_t)shape->depth};
    cl_int status = CL_SUCCESS;
    image->memory = clCreateImage(image->ctx->cl, CL_MEM_READ_WRITE, &format, &description, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "%s has no images with %" PRIu32 " channels of %s; use 4",
                          image->ctx->device->info.name, shape->channels, anycl_type_name(shape->type));
    return anycl_check_status(status, "creating an image", err);
}

static void destroy_image(anycl_owned *owned) {
    anycl_image *image = (anycl_image *)owned;
    anycl_disown(owned);
    if (image->memory) clReleaseMemObject(image->memory);
    free(image);
}

static anycl_image *create_image(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels,
                                 anycl_error *err) {
    anycl_image *image = anycl_allocate(1, sizeof *image, err);
    if (!image) return NULL;
    image->ctx = ctx;
    anycl_own(ctx, &image->owned, destroy_image);
    if (allocate(image, shape, err)) {
        void *zeros = pixels ? NULL : anycl_allocate((size_t)image->bytes, 1, err);
        anycl_image_write(image, pixels ? pixels : zeros, err);
        free(zeros);
    }
    if (!err->code) return image;
    destroy_image(&image->owned);
    return NULL;
}

anycl_image *anycl_image_new(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_image *image = NULL;
    if (!shape)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image's shape is NULL");
    else if (require_images(ctx, err))
        image = create_image(ctx, shape, pixels, err);
    anycl_leave(ctx, err);
    return image;
}

void anycl_image_free(anycl_image *image) {
    if (image) anycl_destroy(image->ctx, &image->owned);
}

static bool enter_transfer(const anycl_image *image, const void *pixels, anycl_error *err) {
    if (image && pixels) return anycl_enter(image->ctx, err);
    anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s NULL", image ? "the pixels are" : "the image is");
    return false;
}

static anycl_code end_transfer(anycl_context *ctx, cl_int status, anycl_error *err) {
    anycl_queue_end(ctx->queue, status, err);
    anycl_queue_wait(ctx->queue, err);
    return anycl_leave(ctx, err);
}

anycl_code anycl_image_write(anycl_image *image, const void *pixels, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!enter_transfer(image, pixels, err)) return err->code;
    anycl_context *ctx = image->ctx;
    cl_event *event =
        anycl_queue_begin(ctx->queue, &(anycl_operation){"write image", ANYCL_PHASE_UPLOAD, image->bytes, false});
    return end_transfer(ctx,
                        clEnqueueWriteImage(ctx->queue->cl, image->memory, CL_FALSE, origin, image->region, 0, 0,
                                            pixels, 0, NULL, event),
                        err);
}

anycl_code anycl_image_read(anycl_image *image, void *pixels, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!enter_transfer(image, pixels, err)) return err->code;
    anycl_context *ctx = image->ctx;
    cl_event *event =
        anycl_queue_begin(ctx->queue, &(anycl_operation){"read image", ANYCL_PHASE_DOWNLOAD, image->bytes, false});
    return end_transfer(ctx,
                        clEnqueueReadImage(ctx->queue->cl, image->memory, CL_FALSE, origin, image->region, 0, 0, pixels,
                                           0, NULL, event),
                        err);
}

anycl_code anycl_bind_image(anycl_kernel *kernel, const char *name, anycl_image *image, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    if (!image || image->ctx != kernel->ctx) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image to bind is NULL, or of another context");
        return anycl_leave(kernel->ctx, err);
    }
    const anycl_parameter *parameter =
        image->has_depth ? anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_IMAGE_3D, "a 3-D image", err)
                         : anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_IMAGE_2D, "a 2-D image", err);
    if (parameter && anycl_check_status(clRetainMemObject(image->memory), "binding an image", err))
        anycl_set_binding(kernel, parameter, (anycl_binding){.memory = image->memory, .bytes = image->bytes},
                          sizeof(cl_mem), (const void *)&image->memory, err);
    return anycl_leave(kernel->ctx, err);
}

static void destroy_sampler(anycl_owned *owned) {
    anycl_disown(owned);
    clReleaseSampler(((kept_sampler *)owned)->cl);
    free(owned);
}

static const kept_sampler *get_sampler(anycl_context *ctx, kept_sampler wanted, anycl_error *err) {
    static const cl_addressing_mode edges[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                               CL_ADDRESS_MIRRORED_REPEAT};
    for (anycl_owned *owned = ctx->parts.next; owned != &ctx->parts; owned = owned->next) {
        const kept_sampler *kept = (const kept_sampler *)owned;
        if (owned->destroy == destroy_sampler && kept->filter == wanted.filter && kept->edge == wanted.edge &&
            kept->normalized == wanted.normalized)
            return kept;
    }
    kept_sampler *sampler = anycl_allocate(1, sizeof *sampler, err);
    if (!sampler) return NULL;
    *sampler = wanted;
    cl_int status = CL_SUCCESS;
    sampler->cl = clCreateSampler(ctx->cl, wanted.normalized, edges[wanted.edge],
                                  wanted.filter == ANYCL_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (!anycl_check_status(status, "creating a sampler", err)) {
        free(sampler);
        return NULL;
    }
    anycl_own(ctx, &sampler->owned, destroy_sampler);
    anycl_keep(ctx, &sampler->owned);
    return sampler;
}

static bool check_sampler(anycl_filter filter, anycl_edge edge, bool normalized, anycl_error *err) {
    if ((unsigned)filter > ANYCL_FILTER_LINEAR || (unsigned)edge > ANYCL_EDGE_MIRROR)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sampler's filter or edge is none of those in <anycl/image.h>");
    return edge < ANYCL_EDGE_REPEAT || normalized ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sampler that repeats or mirrors needs normalized coordinates");
}

anycl_code anycl_bind_sampler(anycl_kernel *kernel, const char *name, anycl_filter filter, anycl_edge edge,
                              bool normalized, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    anycl_context *ctx = kernel->ctx;
    const anycl_parameter *parameter =
        anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_SAMPLER, "a sampler", err);
    const kept_sampler *sampler = NULL;
    if (parameter && require_images(ctx, err) && check_sampler(filter, edge, normalized, err))
        sampler = get_sampler(ctx, (kept_sampler){.filter = filter, .edge = edge, .normalized = normalized}, err);
    if (sampler)
        anycl_set_binding(kernel, parameter, (anycl_binding){0}, sizeof(cl_sampler), (const void *)&sampler->cl, err);
    return anycl_leave(ctx, err);
}
