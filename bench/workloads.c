/* Collatz and mandelbrot against the kernels that anyone would write first, each at its best local size. */
#include "harness/plain.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char plain_collatz[] = "kernel void plain(global const uint *numbers, global uint *steps) {\n"
                                    "    uint n = numbers[get_global_id(0)], count = 0;\n"
                                    "    for (; n > 1; count++) {\n"
                                    "        if (n % 2 == 0) n /= 2;\n"
                                    "        else if (n < 0x55555555u) n = 3 * n + 1;\n"
                                    "        else { count = 0xFFFFFFFFu; break; }\n"
                                    "    }\n"
                                    "    steps[get_global_id(0)] = count;\n"
                                    "}\n";

static const char plain_mandelbrot[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void plain(global const uint *unused, global uint *counts, float real, float imaginary, float half_step, "
    "uint limit) {\n"
    "    int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);\n"
    "    float cx = real + (2 * column + 1 - side) * half_step, cy = imaginary - (2 * row + 1 - side) * half_step;\n"
    "    float x = 0, y = 0;\n"
    "    uint count = 0;\n"
    "    for (; count < limit && x * x + y * y <= 4; count++) {\n"
    "        float product = x * y;\n"
    "        x = x * x - y * y + cx;\n"
    "        y = 2 * product + cy;\n"
    "    }\n"
    "    counts[row * side + column] = count;\n"
    "}\n";

typedef struct work {
    anycl_context *ctx;
    anycl_buffer *numbers, *output; /* without numbers, it is mandelbrot */
    anycl_mandelbrot_options view;
} work;

static void run_anycl(void *state) {
    work *job = state;
    anycl_error err = {0};
    if (job->numbers)
        anycl_collatz(job->numbers, job->output, &err);
    else
        anycl_mandelbrot(job->output, &job->view, &err);
    anycl_finish(job->ctx, &err);
    bench_check(&err);
}

static void race(const char *title, work *job, bench_kernel *plain, anycl_buffer *plain_output) {
    bench_kernel_tune(plain);
    bench_entrant entrants[] = {{"anycl", run_anycl, job, 0}, {"plain kernel", bench_kernel_run, plain, 0}};
    bench_race(entrants, 2);
    anycl_error err = {0};
    const void *ours = anycl_map(job->output, ANYCL_READ, &err), *theirs = anycl_map(plain_output, ANYCL_READ, &err);
    bench_check(&err);
    bench_require(memcmp(ours, theirs, anycl_buffer_count(plain_output) * sizeof(uint32_t)) == 0,
                  "both give the same counts");
    bench_report(title, entrants, 2);
    bench_kernel_free(plain);
    anycl_buffer_free(plain_output);
    anycl_buffer_free(job->output);
    anycl_buffer_free(job->numbers);
}

static void race_collatz(anycl_context *ctx, unsigned exponent, bool random) {
    size_t count = (size_t)1 << exponent;
    uint32_t *numbers = bench_random_bytes(count * sizeof *numbers, 1);
    for (size_t i = 0; i < count; i++) numbers[i] = random ? numbers[i] >> 4 : (uint32_t)i + 1;
    anycl_error err = {0};
    work job = {.ctx = ctx,
                .numbers = anycl_buffer_from(ctx, ANYCL_U32, numbers, count, &err),
                .output = anycl_buffer_new(ctx, ANYCL_U32, count, &err)};
    anycl_buffer *plain_output = anycl_buffer_new(ctx, ANYCL_U32, count, &err);
    bench_check(&err);
    free(numbers);
    bench_kernel plain = bench_kernel_new(ctx, plain_collatz, job.numbers, plain_output, count, 1);
    char title[64];
    snprintf(title, sizeof title, random ? "collatz 2^%u random < 2^28" : "collatz 1..2^%u", exponent);
    race(title, &job, &plain, plain_output);
}

static void race_mandelbrot(anycl_context *ctx, uint32_t side, bool boundary) {
    anycl_error err = {0};
    work job = {ctx, NULL, anycl_buffer_new(ctx, ANYCL_U32, (uint64_t)side * side, &err),
                ANYCL_MANDELBROT_OPTIONS_INIT};
    job.view.columns = job.view.rows = side;
    if (boundary) {
        job.view.center_real = -0.7436;
        job.view.center_imaginary = 0.1318;
        job.view.width = 0.005;
    }
    anycl_buffer *plain_output = anycl_buffer_new(ctx, ANYCL_U32, (uint64_t)side * side, &err);
    bench_check(&err);
    bench_kernel plain = bench_kernel_new(ctx, plain_mandelbrot, plain_output, plain_output, side, side);
    float reals[] = {(float)job.view.center_real, (float)job.view.center_imaginary, (float)(job.view.width / side / 2)};
    for (cl_uint i = 0; i < 3; i++) clSetKernelArg(plain.kernel, 2 + i, sizeof(float), &reals[i]);
    clSetKernelArg(plain.kernel, 5, sizeof(uint32_t), &job.view.iterations);
    char title[64];
    snprintf(title, sizeof title, "mandelbrot %u^2%s", side, boundary ? " boundary" : "");
    race(title, &job, &plain, plain_output);
}

int main(void) {
    anycl_context *ctx = bench_open();
    bool on_cpu = anycl_context_device(ctx)->device_class == ANYCL_CPU;
    race_collatz(ctx, on_cpu ? 20 : 24, false);
    race_collatz(ctx, on_cpu ? 20 : 24, true);
    race_mandelbrot(ctx, on_cpu ? 1024 : 4096, false);
    race_mandelbrot(ctx, on_cpu ? 1024 : 4096, true);
    anycl_close(ctx);
    return 0;
}
