/* Baselines in plain OpenCL. */
#include "harness/plain.h"
#include "base/system.h"
#include "runtime/memory/buffer.h"
#include <math.h>
#include <stdio.h>

bench_kernel bench_kernel_new(anycl_context *ctx, const char *source, anycl_buffer *input, anycl_buffer *output,
                              size_t columns, size_t rows) {
    bench_kernel plain = {.queue = ctx->queue->cl, .global = {columns, rows}};
    cl_program program = clCreateProgramWithSource(ctx->cl, 1, &source, NULL, NULL);
    bench_require(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS &&
                      clCreateKernelsInProgram(program, 1, &plain.kernel, NULL) == CL_SUCCESS,
                  "building a plain kernel");
    clReleaseProgram(program);
    clSetKernelArg(plain.kernel, 0, sizeof(cl_mem), &input->storage->memory);
    clSetKernelArg(plain.kernel, 1, sizeof(cl_mem), &output->storage->memory);
    return plain;
}

void bench_kernel_free(bench_kernel *plain) {
    if (plain->kernel) clReleaseKernel(plain->kernel);
}

static bool launch(const bench_kernel *plain) {
    return clEnqueueNDRangeKernel(plain->queue, plain->kernel, 2, NULL, plain->global,
                                  plain->local[0] ? plain->local : NULL, 0, NULL, NULL) == CL_SUCCESS &&
           clFinish(plain->queue) == CL_SUCCESS;
}

void bench_kernel_run(void *plain) { bench_require(launch(plain), "running a plain kernel"); }

/* Infinite if it cannot run. The first run includes the driver's compiling. */
static double best_ms(const bench_kernel *plain) {
    double best = INFINITY;
    for (int run = 0; run < 3; run++) {
        double start_ms = anycl_now_ms();
        if (launch(plain)) best = fmin(best, anycl_now_ms() - start_ms);
    }
    return best;
}

void bench_kernel_tune(bench_kernel *plain) {
    static const size_t locals[][2] = {{0, 0}, {1, 1}, {64, 1}, {256, 1}, {16, 16}, {8, 16}};
    bench_kernel trial = *plain;
    double best = INFINITY;
    for (size_t i = 0; i < ANYCL_COUNT_OF(locals); i++) {
        /* Groups of one suit only a few long-running work-items. */
        if (locals[i][0] == 1 && plain->global[0] * plain->global[1] > 1 << 16) continue;
        trial.local[0] = locals[i][0];
        trial.local[1] = locals[i][1];
        double ms = best_ms(&trial);
        if (ms < best) *plain = trial;
        best = fmin(best, ms);
    }
}

/* A work-item takes PER vectors, STEP apart. A read is kept alive by a store that almost never happens. */
static const char bandwidth_source[] =
    "kernel void move(global const VECTOR *in, global VECTOR *out) {\n"
    "    size_t first = get_global_id(0) / STEP * STEP * PER + get_global_id(0) %% STEP;\n"
    "    VECTOR all = 0;\n"
    "    _Pragma(\"unroll 4\") for (size_t i = 0; i < PER; i++) { size_t at = first + i * STEP; %s; }\n"
    "    for (int lane = 1; lane < vec_step(all); lane++) all.s0 ^= ((uint *)&all)[lane];\n"
    "    if (all.s0 == 0x12345678) out[first] = in[first];\n"
    "}\n";

bench_kernel bench_bandwidth_kernel(anycl_context *ctx, anycl_buffer *input, anycl_buffer *output, bool copies) {
    bool on_cpu = ctx->device->info.device_class == ANYCL_CPU;
    const struct way {
        size_t per;
        const char *read, *copy;
    } cpu_ways[] = {{1024, "all ^= in[at]", "out[at] = in[at]"},
                    {1024, "all ^= in[first + i / 4 + i % 4 * (PER / 4)]",
                     "__builtin_nontemporal_store(in[at], out + at)"}},
      gpu_ways[] = {{1, "all ^= in[at]", "out[at] = in[at]"}, {8, "all ^= in[at]", "out[at] = in[at]"}};
    bench_kernel fastest = {0};
    double best = INFINITY;
    for (const struct way *way = on_cpu ? cpu_ways : gpu_ways, *end = way + 2; way < end; way++) {
        char source[1024];
        int length = snprintf(source, sizeof source, "#define VECTOR %s\n#define PER %zu\n#define STEP %d\n",
                              on_cpu ? "uint16" : "uint4", way->per, on_cpu ? 1 : 256);
        snprintf(source + length, sizeof source - (size_t)length, bandwidth_source, copies ? way->copy : way->read);
        bench_kernel plain =
            bench_kernel_new(ctx, source, input, output, anycl_buffer_bytes(input) / (on_cpu ? 64 : 16) / way->per, 1);
        plain.local[0] = on_cpu ? 1 : 256;
        plain.local[1] = 1;
        double ms = best_ms(&plain);
        bench_kernel_free(ms < best ? &fastest : &plain);
        if (ms < best) fastest = plain;
        best = fmin(best, ms);
    }
    return fastest;
}
