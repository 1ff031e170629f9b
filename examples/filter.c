/* An image filter. Four linear samples, each between four pixels, make a 3x3 Gaussian blur. */
#include <anycl/anycl.h>
#include <stdio.h>

static const char source[] =
    "kernel void blur(read_only image2d_t in, sampler_t linear, write_only image2d_t out) {\n"
    "    int2 pixel = (int2)(get_global_id(0), get_global_id(1));\n"
    "    float4 sum = 0.0f;\n"
    "    for (int corner = 0; corner < 4; corner++)\n"
    "        sum += read_imagef(in, linear, convert_float2(pixel + (int2)(corner % 2, corner / 2)));\n"
    "    write_imagef(out, pixel, sum / 4);\n"
    "}\n";

enum { SIDE = 5, CHANNELS = 4 };

int main(void) {
    float pixels[SIDE][SIDE][CHANNELS] = {0};
    pixels[2][2][0] = 16;
    const anycl_image_shape shape = {.width = SIDE, .height = SIDE, .channels = CHANNELS, .type = ANYCL_F32};
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    anycl_kernel *blur = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), "blur", &err);
    anycl_image *out = anycl_image_new(ctx, &shape, NULL, &err);
    anycl_bind_image(blur, "in", anycl_image_new(ctx, &shape, pixels, &err), &err);
    anycl_bind_sampler(blur, "linear", ANYCL_FILTER_LINEAR, ANYCL_EDGE_CLAMP, false, &err);
    anycl_bind_image(blur, "out", out, &err);
    anycl_launch_range(blur, &(anycl_range){.dimensions = 2, .global = {SIDE, SIDE}}, &err);
    anycl_image_read(out, pixels, &err);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    for (int y = 0; y < SIDE && !err.code; y++)
        for (int x = 0; x < SIDE; x++) printf("%.0f%c", pixels[y][x][0], x + 1 < SIDE ? ' ' : '\n');
    anycl_close(ctx);
    return err.code != ANYCL_OK;
}
