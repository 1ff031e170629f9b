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

static anycl_image *new_of_kind(anycl_context *ctx, anycl_image_kind kind, anycl_image_shape shape, const void *pixels,
                                anycl_buffer *buffer) {
    anycl_image_options options = ANYCL_IMAGE_OPTIONS_INIT;
    options.kind = kind;
    options.buffer = buffer;
    return anycl_image_create(ctx, &shape, pixels, &options, &err);
}

Test(image, lines_arrays_and_buffer_images_are_read_and_written) {
    anycl_context *ctx = open_with_images();
    const char *text = "kernel void k(read_only image1d_t line, read_only image1d_array_t lines,\n"
                       "              read_only image2d_array_t sheets, write_only image1d_buffer_t out) {\n"
                       "    write_imagef(out, 0, read_imagef(line, 1));\n"
                       "    write_imagef(out, 1, read_imagef(lines, (int2)(1, 2)));\n"
                       "    write_imagef(out, 2, read_imagef(sheets, (int4)(0, 1, 1, 0)));\n"
                       "}\n";
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, text, NULL, &err), NULL, &err);
    float numbers[32];
    for (size_t i = 0; i < 32; i++) numbers[i] = (float)i;
    const uint16_t halves[8] = {0, 0, 0, 0, 0x3C00, 0x4000, 0xC100, 0x3800};
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_F32, numbers, 16, &err);
    anycl_image *line =
        new_of_kind(ctx, ANYCL_IMAGE_1D, (anycl_image_shape){2, 0, 0, 4, ANYCL_F16, false}, halves, NULL);
    anycl_image *lines =
        new_of_kind(ctx, ANYCL_IMAGE_1D_ARRAY, (anycl_image_shape){2, 3, 0, 4, ANYCL_F32, false}, numbers, NULL);
    anycl_image *sheets =
        new_of_kind(ctx, ANYCL_IMAGE_2D_ARRAY, (anycl_image_shape){2, 2, 2, 4, ANYCL_F32, false}, numbers, NULL);
    anycl_image *out =
        new_of_kind(ctx, ANYCL_IMAGE_1D_BUFFER, (anycl_image_shape){4, 0, 0, 4, ANYCL_F32, false}, NULL, buffer);
    ASSERT_OK(err);
    anycl_bind_image(kernel, "line", lines, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes a 1-D image, not an array of 1-D images");
    anycl_bind_image(kernel, "line", line, &err);
    anycl_bind_image(kernel, "lines", lines, &err);
    anycl_bind_image(kernel, "sheets", sheets, &err);
    anycl_bind_image(kernel, "out", out, &err);
    anycl_launch(kernel, 1, &err);
    const float expected[16] = {1, 2, -2.5f, 0.5f, 20, 21, 22, 23, 24, 25, 26, 27, 12, 13, 14, 15};
    float pixels[16];
    anycl_image_read(out, pixels, &err);
    ASSERT_OK(err);
    cr_assert_arr_eq(pixels, expected, sizeof expected);
    ASSERT_HOLDS(buffer, expected);

    anycl_map(buffer, ANYCL_READ, &err);
    anycl_launch(kernel, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "bound to 'out' is mapped");
    anycl_unmap(buffer, &err);
    new_of_kind(ctx, ANYCL_IMAGE_1D_BUFFER, (anycl_image_shape){5, 0, 0, 4, ANYCL_F32, false}, NULL, buffer);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "has 80 bytes, and its buffer only 64");
    new_of_kind(ctx, ANYCL_IMAGE_1D, (anycl_image_shape){2, 2, 0, 4, ANYCL_F32, false}, NULL, NULL);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "a 1-D image has no height");
    anycl_close(ctx);
}
