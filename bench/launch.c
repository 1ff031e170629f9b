/* What a launch through anycl costs, against a bare clEnqueueNDRangeKernel loop with the same kernel on the same queue.
 */
#include "harness/harness.h"
#include <anycl/opencl.h>
#include <stdlib.h>

enum { LAUNCHES = 8000, ITEMS = 256, GROUP = 64 };

static const char *source = "kernel void advance(global const uint *in, global uint *out) {\n"
                            "    out[get_global_id(0)] = in[get_global_id(0)] + 1;\n"
                            "}\n";

typedef struct race {
    anycl_context *ctx;
    anycl_step step;
    anycl_buffer *in, *out;
    cl_kernel raw;
    anycl_error err;
} race;

static void launch_anycl(void *state) {
    race *work = state;
    for (int i = 0; i < LAUNCHES; i++) anycl_launch_range(work->step.kernel, &work->step.range, &work->err);
    anycl_finish(work->ctx, &work->err);
}

static void iterate_anycl(void *state) {
    race *work = state;
    anycl_iterate(&work->step, 1, &(anycl_swap){&work->in, &work->out}, 1, LAUNCHES, &work->err);
    anycl_finish(work->ctx, &work->err);
}

static void run_raw(const race *work, bool swap) {
    const size_t global = ITEMS, local = GROUP;
    cl_command_queue queue = anycl_native_queue(work->ctx);
    cl_mem memories[] = {anycl_native_memory(work->in, NULL), anycl_native_memory(work->out, NULL)};
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < LAUNCHES; i++) {
        for (cl_uint argument = 0; argument < 2 && (swap || i == 0); argument++)
            status |= clSetKernelArg(work->raw, argument, sizeof(cl_mem), (void *)&memories[(argument + i) % 2]);
        status |= clEnqueueNDRangeKernel(queue, work->raw, 1, NULL, &global, &local, 0, NULL, NULL);
    }
    bench_require((status | clFinish(queue)) == CL_SUCCESS, "the raw loop");
}

static void launch_raw(void *state) { run_raw(state, false); }
static void iterate_raw(void *state) { run_raw(state, true); }

static cl_kernel build_raw(anycl_context *ctx) {
    cl_context context = NULL;
    clGetCommandQueueInfo(anycl_native_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "advance", NULL);
    bench_require(kernel != NULL, "building the raw kernel");
    clReleaseProgram(program);
    return kernel;
}

static void compare(const char *title, race *work, void (*ours)(void *), void (*raw)(void *)) {
    bench_entrant entrants[] = {{"anycl", ours, work, 0}, {"raw OpenCL", raw, work, 0}};
    bench_race(entrants, 2);
    bench_check(&work->err);
    bench_report(title, entrants, 2);
}

int main(void) {
    race work = {.ctx = bench_open(), .step.range = {.dimensions = 1, .global = {ITEMS}, .local = {GROUP}}};
    anycl_error *err = &work.err;
    work.in = anycl_buffer_new(work.ctx, ANYCL_U32, ITEMS, err);
    work.out = anycl_buffer_new(work.ctx, ANYCL_U32, ITEMS, err);
    work.step.kernel = anycl_kernel_new(anycl_program_from_text(work.ctx, source, NULL, err), NULL, err);
    work.raw = build_raw(work.ctx);
    anycl_bind_buffer(work.step.kernel, "in", work.in, err);
    anycl_bind_buffer(work.step.kernel, "out", work.out, err);

    uint32_t counts[ITEMS] = {0};
    iterate_anycl(&work);
    anycl_read(work.out, counts, ITEMS, err);
    bench_check(err);
    for (int i = 0; i < ITEMS; i++) bench_require(counts[i] == LAUNCHES, "every launch ran");

    compare("8000 launches", &work, launch_anycl, launch_raw);
    compare("8000 launches with swaps", &work, iterate_anycl, iterate_raw);
    clReleaseKernel(work.raw);
    anycl_close(work.ctx);
    return 0;
}
