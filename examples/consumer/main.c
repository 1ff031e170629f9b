/* Runs a kernel that the build embedded, so the program needs no .cl file beside it. */
#include "saxpy.h"
#include <anycl/anycl.h>
#include <stdio.h>

int main(void) {
    float numbers[] = {1, 2};
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    anycl_kernel *saxpy = anycl_kernel_new(saxpy_program(ctx, NULL, &err), "saxpy", &err);
    anycl_buffer *y = anycl_buffer_from(ctx, ANYCL_F32, numbers, 2, &err);
    anycl_bind_f32(saxpy, "a", 10, &err);
    anycl_bind_buffer(saxpy, "x", anycl_buffer_from(ctx, ANYCL_F32, numbers, 2, &err), &err);
    anycl_bind_buffer(saxpy, "y", y, &err);
    anycl_launch(saxpy, 2, &err);
    anycl_read(y, numbers, 2, &err);
    if (err.code)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%g %g\n", numbers[0], numbers[1]);
    anycl_close(ctx);
    return err.code != ANYCL_OK;
}
