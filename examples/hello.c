/* A kernel of your own, from source to result. One check at the end serves every call before it. */
#include <anycl/anycl.h>
#include <stdio.h>

static const char source[] = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";

int main(void) {
    float numbers[] = {1, 2, 3, 4};
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    anycl_kernel *scale = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), "scale", &err);
    anycl_buffer *x = anycl_buffer_from(ctx, ANYCL_F32, numbers, 4, &err);
    anycl_bind_buffer(scale, "x", x, &err);
    anycl_bind_f32(scale, "by", 2.5F, &err);
    anycl_launch(scale, 4, &err);
    anycl_read(x, numbers, 4, &err);
    if (err.code)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%g %g %g %g\n", numbers[0], numbers[1], numbers[2], numbers[3]);
    anycl_close(ctx);
    return err.code != ANYCL_OK;
}
