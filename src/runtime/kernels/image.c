/* Images of every kind: their formats and limits, moving their pixels, and binding them. */
#include "runtime/kernels/kernel.h"
#include <anycl/image.h>
#include <inttypes.h>
#include <stdlib.h>

struct anycl_image {
    anycl_owned owned;
    anycl_context *ctx;
    cl_mem memory;
    anycl_image_kind kind;
    anycl_buffer *buffer; /* a reference to the one behind a buffer image; otherwise NULL */
    size_t region[3];
    uint64_t bytes;
};

/* From OpenCL 2.0, which the headers for 1.2 lack. */
enum { ORDER_DEPTH = 0x10BD, ORDER_SRGBA = 0x10C1, ORDER_SBGRA = 0x10C2 };

/* A kind has as many dimensions as it has limits. */
static const struct kind_facts {
    cl_mem_object_type type;
    cl_device_info limits[3];
    bool holds_depths;
} kinds[] = {
    [ANYCL_IMAGE_1D] = {CL_MEM_OBJECT_IMAGE1D, {CL_DEVICE_IMAGE2D_MAX_WIDTH}, false},
    [ANYCL_IMAGE_1D_BUFFER] = {CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}, false},
    [ANYCL_IMAGE_1D_ARRAY] = {CL_MEM_OBJECT_IMAGE1D_ARRAY,
                              {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
                              false},
    [ANYCL_IMAGE_2D] = {CL_MEM_OBJECT_IMAGE2D, {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}, false},
    [ANYCL_IMAGE_2D_ARRAY] = {CL_MEM_OBJECT_IMAGE2D_ARRAY,
                              {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                               CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
                              false},
    [ANYCL_IMAGE_3D] = {CL_MEM_OBJECT_IMAGE3D,
                        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH},
                        false},
    [ANYCL_IMAGE_2D_DEPTH] = {CL_MEM_OBJECT_IMAGE2D, {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}, true},
    [ANYCL_IMAGE_2D_ARRAY_DEPTH] = {CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                    {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                                     CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
                                    true},
};

static const struct {
    cl_channel_order order;
    uint32_t channels;
} orders[] = {[ANYCL_ORDER_A] = {CL_A, 1},
              [ANYCL_ORDER_INTENSITY] = {CL_INTENSITY, 1},
              [ANYCL_ORDER_LUMINANCE] = {CL_LUMINANCE, 1},
              [ANYCL_ORDER_RA] = {CL_RA, 2},
              [ANYCL_ORDER_BGRA] = {CL_BGRA, 4},
              [ANYCL_ORDER_ARGB] = {CL_ARGB, 4},
              [ANYCL_ORDER_SRGBA] = {ORDER_SRGBA, 4},
              [ANYCL_ORDER_SBGRA] = {ORDER_SBGRA, 4}};

static const size_t origin[3] = {0};

bool anycl_require_images(const anycl_context *ctx, anycl_error *err) {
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
    case ANYCL_F16: return normalized ? 0 : CL_HALF_FLOAT;
    default: return 0;
    }
}

static bool take_format(cl_image_format *format, const anycl_image_shape *shape, const anycl_image_options *options,
                        anycl_error *err) {
    static const cl_channel_order usual_orders[] = {0, CL_R, CL_RG, 0, CL_RGBA};
    bool holds_depths = kinds[options->kind].holds_depths;
    if (shape->channels >= ANYCL_COUNT_OF(usual_orders) || !usual_orders[shape->channels])
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an image has 1, 2 or 4 channels, not %" PRIu32, shape->channels);
    if (holds_depths && (shape->channels != 1 || options->order))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a depth image has one channel, in the default order");
    if (options->order && orders[options->order].channels != shape->channels)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "that order of channels needs %" PRIu32 " of them, not %" PRIu32,
                          orders[options->order].channels, shape->channels);
    format->image_channel_order = options->order ? orders[options->order].order : usual_orders[shape->channels];
    if (holds_depths) format->image_channel_order = ORDER_DEPTH;
    format->image_channel_data_type = channel_type(shape->type, shape->normalized);
    return format->image_channel_data_type ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an image cannot have %s%s channels",
                      shape->normalized ? "normalized " : "", anycl_type_name(shape->type));
}

static bool refuse_format(const anycl_image *image, const cl_image_format *format, const anycl_image_shape *shape,
                          anycl_error *err) {
    return anycl_fail(
        err, ANYCL_ERROR_UNSUPPORTED, "%s cannot make %s with %" PRIu32 " channel%s of %s%s%s",
        image->ctx->device->info.name, anycl_image_kind_phrase(image->kind), shape->channels,
        shape->channels == 1 ? "" : "s", shape->normalized ? "normalized " : "", anycl_type_name(shape->type),
        kinds[image->kind].holds_depths || format->image_channel_order == CL_RGBA ? ""
                                                                                  : " in that order; use 4, as RGBA");
}

static bool take_size(anycl_image *image, const anycl_image_shape *shape, anycl_error *err) {
    static const char *const names[] = {"width", "height", "depth"};
    const uint64_t sizes[] = {shape->width, shape->height, shape->depth}, most_bytes = image->ctx->traits->max_alloc;
    image->bytes = shape->channels * anycl_type_size(shape->type);
    for (size_t axis = 0; axis < 3; axis++) {
        cl_device_info query = kinds[image->kind].limits[axis];
        image->region[axis] = query ? (size_t)sizes[axis] : 1;
        if (!query && sizes[axis] > 1)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no %s", anycl_image_kind_phrase(image->kind),
                              names[axis]);
        if (!query) continue;
        size_t limit = 0;
        cl_int status = clGetDeviceInfo(image->ctx->device->id, query, sizeof limit, &limit, NULL);
        if (!anycl_check_status(status, "reading the limits of images", err)) return false;
        if (!sizes[axis] || sizes[axis] > limit)
            return anycl_fail(err, sizes[axis] ? ANYCL_ERROR_LIMIT : ANYCL_ERROR_ARGUMENT,
                              "an image's %s is 1 to %zu on this device, not %" PRIu64,
                              query == CL_DEVICE_IMAGE_MAX_ARRAY_SIZE ? "number of layers" : names[axis], limit,
                              sizes[axis]);
        if (sizes[axis] > most_bytes / image->bytes)
            return anycl_fail(err, ANYCL_ERROR_LIMIT, "the image is over this device's limit of %" PRIu64 " bytes",
                              most_bytes);
        image->bytes *= sizes[axis];
    }
    return true;
}

/* Gives a buffer image its buffer: the caller's, or else a new one. */
static bool take_buffer(anycl_image *image, anycl_buffer *given, anycl_error *err) {
    if (image->kind != ANYCL_IMAGE_1D_BUFFER)
        return !given || anycl_fail(err, ANYCL_ERROR_ARGUMENT, "only an ANYCL_IMAGE_1D_BUFFER lies in a buffer");
    if (!given) {
        anycl_buffer *own = anycl_buffer_new(image->ctx, ANYCL_U8, image->bytes, err);
        image->buffer = anycl_buffer_retain(own);
        anycl_buffer_free(own);
        return image->buffer != NULL;
    }
    if (!anycl_buffer_check(image->ctx, given, "the image's buffer", err)) return false;
    if (given->first)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image's buffer is a view that starts later than its parent");
    if (anycl_buffer_bytes(given) < image->bytes)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image has %" PRIu64 " bytes, and its buffer only %" PRIu64,
                          image->bytes, anycl_buffer_bytes(given));
    image->buffer = anycl_buffer_retain(given);
    return true;
}

static bool allocate(anycl_image *image, const anycl_image_shape *shape, const anycl_image_options *options,
                     anycl_error *err) {
    cl_image_format format = {0};
    if (!take_format(&format, shape, options, err) || !take_size(image, shape, err) ||
        !take_buffer(image, options->buffer, err))
        return false;
    if (shape->type == ANYCL_F16 && shape->channels == 1 && image->ctx->device->garbles_lone_halves)
        return refuse_format(image, &format, shape, err);
    cl_mem_object_type type = kinds[image->kind].type;
    cl_image_desc description = {.image_type = type, .image_width = image->region[0]};
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        description.image_array_size = image->region[1];
    else if (kinds[image->kind].limits[1])
        description.image_height = image->region[1];
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) description.image_array_size = image->region[2];
    if (type == CL_MEM_OBJECT_IMAGE3D) description.image_depth = image->region[2];
    if (image->buffer) description.buffer = image->buffer->storage->memory;
    cl_int status = CL_SUCCESS;
    image->memory =
        clCreateImage(image->ctx->cl, image->buffer ? 0 : CL_MEM_READ_WRITE, &format, &description, NULL, &status);
    /* For a format that they lack, pocl and Oclgrind give the last two of these. */
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
        status == CL_INVALID_OPERATION || status == CL_INVALID_VALUE)
        return refuse_format(image, &format, shape, err);
    return anycl_check_status(status, "creating an image", err);
}

static void destroy_image(anycl_owned *owned) {
    anycl_image *image = (anycl_image *)owned;
    anycl_disown(owned);
    if (image->memory) clReleaseMemObject(image->memory);
    anycl_buffer_release(image->buffer);
    free(image);
}

static anycl_image *create_image(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels,
                                 const anycl_image_options *options, anycl_error *err) {
    anycl_image *image = anycl_allocate(1, sizeof *image, err);
    if (!image) return NULL;
    *image = (anycl_image){.ctx = ctx, .kind = options->kind};
    anycl_own(ctx, &image->owned, destroy_image);
    if (allocate(image, shape, options, err) && (pixels || !image->buffer)) {
        void *zeros = pixels ? NULL : anycl_allocate((size_t)image->bytes, 1, err);
        anycl_image_write(image, pixels ? pixels : zeros, err);
        free(zeros);
    }
    if (!err->code) return image;
    destroy_image(&image->owned);
    return NULL;
}

anycl_image *anycl_image_create(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels,
                                const anycl_image_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_image_options options = ANYCL_IMAGE_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err) || !anycl_enter(ctx, err)) return NULL;
    anycl_image *image = NULL;
    if (shape && !options.kind) options.kind = shape->depth ? ANYCL_IMAGE_3D : ANYCL_IMAGE_2D;
    if (!shape)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image's shape is NULL");
    else if ((size_t)options.kind >= ANYCL_COUNT_OF(kinds) || (size_t)options.order >= ANYCL_COUNT_OF(orders))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image's kind or order is none of those that anycl defines");
    else if (anycl_require_images(ctx, err))
        image = create_image(ctx, shape, pixels, &options, err);
    anycl_leave(ctx, err);
    return image;
}

anycl_image *anycl_image_new(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels, anycl_error *err) {
    return anycl_image_create(ctx, shape, pixels, NULL, err);
}

void anycl_image_free(anycl_image *image) {
    if (image) anycl_destroy(image->ctx, &image->owned);
}

/* The pixels of a buffer image move as its buffer's bytes do, through pinned memory where that is faster. */
static void move_buffer_pixels(const anycl_image *image, void *pixels, bool upload, anycl_error *err) {
    anycl_buffer bytes = *image->buffer;
    bytes.element_size = 1;
    bytes.count = image->bytes;
    if (anycl_storage_is_returned(bytes.storage))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image's wrapped buffer was freed, which gave its memory back");
    else if (upload)
        anycl_write(&bytes, pixels, bytes.count, err);
    else
        anycl_read(&bytes, pixels, bytes.count, err);
}

static void move_image_pixels(const anycl_image *image, void *pixels, bool upload, anycl_error *err) {
    anycl_queue *queue = image->ctx->queue;
    anycl_operation operation = {upload ? "write image" : "read image",
                                 upload ? ANYCL_PHASE_UPLOAD : ANYCL_PHASE_DOWNLOAD, image->bytes, false};
    cl_event *event = anycl_queue_begin(queue, &operation);
    cl_mem memory = image->memory;
    cl_int status =
        upload ? clEnqueueWriteImage(queue->cl, memory, CL_FALSE, origin, image->region, 0, 0, pixels, 0, NULL, event)
               : clEnqueueReadImage(queue->cl, memory, CL_FALSE, origin, image->region, 0, 0, pixels, 0, NULL, event);
    anycl_queue_end(queue, status, err);
    anycl_queue_wait(queue, err);
}

static anycl_code move_pixels(const anycl_image *image, void *pixels, bool upload, anycl_error *err) {
    if (!image || !pixels) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s NULL", image ? "the pixels are" : "the image is");
        return err->code;
    }
    if (!anycl_enter(image->ctx, err)) return err->code;
    (image->buffer ? move_buffer_pixels : move_image_pixels)(image, pixels, upload, err);
    return anycl_leave(image->ctx, err);
}

anycl_code anycl_image_write(anycl_image *image, const void *pixels, anycl_error *err) {
    return move_pixels(image, (void *)pixels, true, ANYCL_ERROR_OR_SPARE(err));
}

anycl_code anycl_image_read(anycl_image *image, void *pixels, anycl_error *err) {
    return move_pixels(image, pixels, false, ANYCL_ERROR_OR_SPARE(err));
}

anycl_code anycl_bind_image(anycl_kernel *kernel, const char *name, anycl_image *image, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    if (!image || image->ctx != kernel->ctx) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the image to bind is NULL, or of another context");
        return anycl_leave(kernel->ctx, err);
    }
    const anycl_parameter *parameter = anycl_parameter_named(kernel, name, err);
    if (parameter && parameter->image != image->kind)
        anycl_refuse_offer(kernel, parameter, anycl_image_kind_phrase(image->kind), err);
    if (!err->code && anycl_check_status(clRetainMemObject(image->memory), "binding an image", err)) {
        anycl_binding binding = {
            .pixels = anycl_buffer_retain(image->buffer), .memory = image->memory, .bytes = image->bytes};
        anycl_set_binding(kernel, parameter, binding, sizeof(cl_mem), (const void *)&image->memory, err);
    }
    return anycl_leave(kernel->ctx, err);
}
