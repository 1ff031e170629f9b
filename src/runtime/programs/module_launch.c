/* Launching the kernels of built-in programs, whole or in slices. cl/grid.cl is the kernels' side. */
#include "runtime/contexts/slice.h"
#include "runtime/programs/module.h"
#include <inttypes.h>
#include <string.h>

enum {
    GRANULE_GROUPS_PER_UNIT = 32, /* the least slice; kernels that only fill the device launch no more than this */
    WATCHDOG_ITERATIONS = 4096    /* for one work-item, which keeps such a slice far shorter than a watchdog allows */
};

typedef struct launch {
    const anycl_module *module;
    cl_kernel kernel;
    const char *name;
    uint64_t groups, bytes;
} launch;

/* Half the limit, since callers only estimate. */
bool anycl_loops_fit(const anycl_context *ctx, uint64_t iterations) {
    return !ctx->device->loop_limit || iterations <= ctx->device->loop_limit / 2;
}

uint64_t anycl_fewest_groups(const anycl_context *ctx, uint64_t iterations) {
    if (ctx->traits->watchdog && ctx->traits->shape == ANYCL_SHAPE_GPU)
        return anycl_divide_up(iterations, WATCHDOG_ITERATIONS);
    return ctx->device->loop_limit ? anycl_divide_up(iterations, ctx->device->loop_limit / 2) : 1;
}

bool anycl_check_loops(const anycl_context *ctx, uint64_t iterations, const char *what, anycl_error *err) {
    if (anycl_loops_fit(ctx, iterations)) return !err->code;
    return anycl_fail(err, ANYCL_ERROR_LIMIT,
                      "%s is too long for %s, which ends a work-item's loops after %u iterations; use another device",
                      what, ctx->device->info.name, ctx->device->loop_limit);
}

/* What is passed for a NULL buffer: nothing, or a small block that no kernel touches. */
static cl_mem stand_in(anycl_context *ctx, anycl_error *err) {
    if (!ctx->device->refuses_null_buffers) return NULL;
    if (!ctx->stand_in) {
        ctx->stand_in = anycl_buffer_new(ctx, ANYCL_U64, 2, err);
        if (ctx->stand_in) anycl_keep(ctx, &ctx->stand_in->owned);
    }
    return ctx->stand_in ? ctx->stand_in->storage->memory : NULL;
}

static bool set_arguments(launch *work, const anycl_argument *arguments, size_t count, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    cl_uint parameter = 0;
    for (const anycl_argument *argument = arguments; argument < arguments + count && status == CL_SUCCESS; argument++) {
        if (argument->value) {
            status = clSetKernelArg(work->kernel, parameter++, argument->size, argument->value);
            continue;
        }
        const anycl_buffer *buffer = argument->buffer;
        cl_mem memory = buffer ? buffer->storage->memory : stand_in(work->module->ctx, err);
        cl_ulong first = buffer ? buffer->first : UINT64_MAX;
        if (buffer) work->bytes += anycl_buffer_bytes(buffer);
        status = clSetKernelArg(work->kernel, parameter++, sizeof(cl_mem), &memory);
        if (status == CL_SUCCESS) status = clSetKernelArg(work->kernel, parameter++, sizeof first, &first);
    }
    return anycl_check_status(status, "setting a kernel's arguments", err) && !err->code;
}

static bool enqueue(const launch *work, uint64_t first, uint64_t count, anycl_error *err) {
    anycl_context *ctx = work->module->ctx;
    /* The slices of one launch share its bytes. */
    uint64_t bytes =
        count == work->groups ? work->bytes : (uint64_t)((double)work->bytes * (double)count / (double)work->groups);
    anycl_operation operation = {work->name, ANYCL_PHASE_COMPUTE, bytes, false};
    size_t group = work->module->group;
    size_t offset[] = {first * group, work->groups}, global[] = {count * group, 1}, local[] = {group, 1};
    bool sliced = anycl_slices_launches(ctx);
    cl_event *event = anycl_queue_begin(ctx->queue, &operation);
    cl_int status = clEnqueueNDRangeKernel(ctx->queue->cl, work->kernel, sliced ? 2 : 1, sliced ? offset : NULL, global,
                                           local, 0, NULL, event);
    return anycl_queue_end(ctx->queue, status, err);
}

static bool enqueue_slice(void *state, uint64_t first, uint64_t count, anycl_error *err) {
    const launch *work = state;
    uint64_t most = work->module->ctx->device->max_global_size / work->module->group;
    for (uint64_t done = 0; done < count && !err->code; done += anycl_min(most, count - done))
        enqueue(work, first + done, anycl_min(most, count - done), err);
    return !err->code;
}

bool anycl_module_launch(anycl_module *module, const char *kernel, uint64_t groups, const anycl_argument *arguments,
                         size_t argument_count, anycl_error *err) {
    if (err->code || !groups) return !err->code;
    cl_uint index = 0;
    while (index < module->kernel_count && strcmp(module->names[index], kernel) != 0) index++;
    if (index == module->kernel_count)
        return anycl_fail(err, ANYCL_ERROR_BUILD, "the built program has no kernel %s", kernel);
    if (groups > INT32_MAX)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s would need %" PRIu64 " work-groups, and the limit is 2^31 - 1",
                          kernel, groups);
    launch work = {module, module->kernels[index], kernel, groups, 0};
    uint64_t granule = (uint64_t)module->ctx->device->units * GRANULE_GROUPS_PER_UNIT;
    return set_arguments(&work, arguments, argument_count, err) &&
           anycl_run_within_watchdog(module->ctx, groups, granule, &module->safe_granules[index], enqueue_slice, &work,
                                     err);
}
