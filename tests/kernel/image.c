/* Images and samplers. */
#include "support/support.h"

static const char source[] =
    "kernel void sample(read_only image2d_t flat, read_only image3d_t deep, sampler_t how, float4 at,\n"
    "                   write_only image2d_t out) {\n"
    "    write_imagef(out, (int2)(0, 0), read_imagef(flat, how, at.xy));\n"
    "    write_imagef(out, (int2)(1, 0), read_imagef(deep, how, at));\n"
    "}\n";

static anycl_error err;

static anycl_context *open_with_images(void) {
    anycl_context *ctx = test_open(NULL);
    if (anycl_context_device(ctx)->traits->images) return ctx;
    anycl_close(ctx);
    cr_skip_test("needs images");
    return NULL;
}

Test(image, two_and_three_dimensions_are_sampled_nearest_and_linear) {
    anycl_context *ctx = open_with_images();
    const uint8_t flat_pixels[2][4] = {{0, 0, 0, 255}, {255, 0, 0, 255}};
    float deep_pixels[2][2][2][4] = {0};
    for (int i = 0; i < 8; i++) deep_pixels[i / 4][i / 2 % 2][i % 2][0] = (float)i;
    anycl_image *flat = anycl_image_new(ctx, &(anycl_image_shape){2, 1, 0, 4, ANYCL_U8, true}, flat_pixels, &err);
    anycl_image *deep = anycl_image_new(ctx, &(anycl_image_shape){2, 2, 2, 4, ANYCL_F32, false}, deep_pixels, &err);
    anycl_image *out = anycl_image_new(ctx, &(anycl_image_shape){3, 1, 0, 4, ANYCL_F32, false}, NULL, &err);
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), NULL, &err);
    ASSERT_OK(err);
    anycl_bind_image(kernel, "deep", flat, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes a 3-D image, not a 2-D image");
    anycl_bind_sampler(kernel, "how", ANYCL_FILTER_NEAREST, ANYCL_EDGE_REPEAT, false, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "normalized");
    anycl_bind_image(kernel, "flat", flat, &err);
    anycl_bind_image(kernel, "deep", deep, &err);
    anycl_bind_image(kernel, "out", out, &err);
    anycl_image_free(flat);
    const struct {
        anycl_filter filter;
        anycl_edge edge;
        bool normalized;
        float at[4], flat, deep;
    } cases[] = {{ANYCL_FILTER_NEAREST, ANYCL_EDGE_CLAMP, false, {1.25F, 0.5F, 1.25F}, 1, 5},
                 {ANYCL_FILTER_LINEAR, ANYCL_EDGE_CLAMP, false, {1.25F, 0.5F, 1.25F}, 0.75F, 3.75F},
                 {ANYCL_FILTER_NEAREST, ANYCL_EDGE_BORDER, false, {5, 0.5F, 0.5F}, 0, 0},
                 {ANYCL_FILTER_NEAREST, ANYCL_EDGE_REPEAT, true, {1.25F, 0.75F, 0.25F}, 0, 2},
                 {ANYCL_FILTER_NEAREST, ANYCL_EDGE_MIRROR, true, {1.25F, 0.75F, 0.25F}, 1, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        float pixels[3][4];
        anycl_bind_sampler(kernel, "how", cases[i].filter, cases[i].edge, cases[i].normalized, &err);
        anycl_bind_value(kernel, "at", ANYCL_F32, cases[i].at, sizeof cases[i].at, &err);
        anycl_launch(kernel, 1, &err);
        anycl_image_read(out, pixels, &err);
        ASSERT_OK(err);
        cr_expect_float_eq(pixels[0][0], cases[i].flat, 0.01, "case %zu: %f", i, pixels[0][0]);
        cr_expect_float_eq(pixels[1][0], cases[i].deep, 0.01, "case %zu: %f", i, pixels[1][0]);
        cr_expect_eq(pixels[2][3], 0, "a new image is zeros");
    }
    anycl_close(ctx);
}

Test(image, impossible_images_are_refused) {
    anycl_context *ctx = open_with_images(), *without = test_open("images=0");
    anycl_image_new(ctx, &(anycl_image_shape){2, 2, 0, 3, ANYCL_F32, false}, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "1, 2 or 4 channels");
    anycl_image_new(ctx, &(anycl_image_shape){2, 2, 0, 4, ANYCL_F64, false}, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f64 channels");
    anycl_image_new(ctx, &(anycl_image_shape){2, UINT64_C(1) << 40, 0, 4, ANYCL_U8, false}, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "height is 1 to");
    anycl_image_new(without, &(anycl_image_shape){2, 2, 0, 4, ANYCL_F32, false}, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "has no images");
    anycl_close(without);
    anycl_close(ctx);
}
