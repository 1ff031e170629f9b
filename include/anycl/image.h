/* Images and samplers for your own kernels, on devices with the `images` trait. */
#ifndef ANYCL_IMAGE_H
#define ANYCL_IMAGE_H

#include <anycl/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_image anycl_image;

/* On the host, pixels lie row after row and slice after slice, with no padding. The layers of an array count as one
 * more dimension: the height of a 1-D array, or the depth of a 2-D array. A dimension that the image lacks is 0. */
typedef struct anycl_image_shape {
    uint64_t width, height;
    uint64_t depth;
    uint32_t channels; /* 1, 2 or 4; every device has 4 */
    anycl_type type;   /* of one channel: ANYCL_F32, ANYCL_F16, or an integer of up to 32 bits */
    bool normalized;   /* 8- and 16-bit integers are read and written as floats from 0, or -1, to 1 */
} anycl_image_shape;

/* A 2-D or 3-D image that holds a copy of `pixels`, or zeros given NULL. */
ANYCL_API anycl_image *anycl_image_new(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels,
                                       anycl_error *err);

/* What the channels of a pixel mean, in the order in which they lie in memory. */
typedef enum anycl_channel_order {
    ANYCL_ORDER_DEFAULT, /* R, RG or RGBA by the number of channels; the depth, in a depth image */
    ANYCL_ORDER_A,
    ANYCL_ORDER_INTENSITY,
    ANYCL_ORDER_LUMINANCE,
    ANYCL_ORDER_RA,
    ANYCL_ORDER_BGRA,
    ANYCL_ORDER_ARGB,
    ANYCL_ORDER_SRGBA,
    ANYCL_ORDER_SBGRA
} anycl_channel_order;

typedef struct anycl_image_options {
    size_t struct_size;
    anycl_image_kind kind; /* ANYCL_IMAGE_NONE chooses 2-D or 3-D by the shape's depth */
    anycl_channel_order order;
    /* For ANYCL_IMAGE_1D_BUFFER: the buffer, of any type, whose first bytes are the pixels. It cannot be a view that
     * starts later than its parent. The image keeps it alive. If this is NULL, the image has a buffer of its own. */
    anycl_buffer *buffer;
} anycl_image_options;

#define ANYCL_IMAGE_OPTIONS_INIT                                                                                       \
    { sizeof(anycl_image_options), ANYCL_IMAGE_NONE, ANYCL_ORDER_DEFAULT, NULL }

/* The general form of anycl_image_new, for every kind of image. Given no pixels, a buffer keeps its contents. */
ANYCL_API anycl_image *anycl_image_create(anycl_context *ctx, const anycl_image_shape *shape, const void *pixels,
                                          const anycl_image_options *options, anycl_error *err);

/* Safe while queued work or a binding still uses the image. */
ANYCL_API void anycl_image_free(anycl_image *image);

/* The whole image. Both wait for queued work. */
ANYCL_API anycl_code anycl_image_write(anycl_image *image, const void *pixels, anycl_error *err);
ANYCL_API anycl_code anycl_image_read(anycl_image *image, void *pixels, anycl_error *err);

ANYCL_API anycl_code anycl_bind_image(anycl_kernel *kernel, const char *name, anycl_image *image, anycl_error *err);

typedef enum anycl_filter { ANYCL_FILTER_NEAREST, ANYCL_FILTER_LINEAR } anycl_filter;

/* What a read outside the image gives. The last two need normalized coordinates. */
typedef enum anycl_edge { ANYCL_EDGE_CLAMP, ANYCL_EDGE_BORDER, ANYCL_EDGE_REPEAT, ANYCL_EDGE_MIRROR } anycl_edge;

/* Coordinates count pixels, or with `normalized` run from 0 to 1. */
ANYCL_API anycl_code anycl_bind_sampler(anycl_kernel *kernel, const char *name, anycl_filter filter, anycl_edge edge,
                                        bool normalized, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
