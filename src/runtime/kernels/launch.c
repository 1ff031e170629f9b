/* Launching users' kernels: whole, as a body and a remainder, in slices, or round after round. */
#include "runtime/contexts/slice.h"
#include "runtime/kernels/kernel.h"
#include "runtime/memory/shared.h"
#include <inttypes.h>
#include <stdio.h>

enum { GPU_GROUPS_PER_UNIT = 8, CPU_GROUPS_PER_UNIT = 2 };

typedef struct launch {
    anycl_kernel *kernel;
    anycl_plan plan;
    uint64_t bytes; /* of its buffers and images */
    cl_uint sliced_axis;
} launch;

static void refuse_unbound(const anycl_kernel *kernel, anycl_error *err) {
    anycl_text names = {0};
    for (size_t i = 0; i < kernel->entry->signature.parameter_count; i++)
        if (!kernel->bindings[i].bound)
            anycl_text_print(&names, "%s'%s'", names.length ? ", " : "", kernel->entry->parameters[i].declaration);
    if (anycl_text_get(&names, err))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: nothing is bound to %s", kernel->entry->signature.name, names.data);
    anycl_text_free(&names);
}

static bool check_bindings(const anycl_kernel *kernel, uint64_t *bytes, anycl_error *err) {
    const char *name = kernel->entry->signature.name;
    uint64_t local_bytes = kernel->own_local_bytes;
    for (size_t i = 0; i < kernel->entry->signature.parameter_count; i++) {
        const anycl_binding *binding = &kernel->bindings[i];
        const anycl_parameter *parameter = &kernel->entry->parameters[i];
        if (!binding->bound) {
            refuse_unbound(kernel, err);
            return false;
        }
        const anycl_buffer *buffer = binding->buffer ? binding->buffer : binding->pixels;
        const anycl_storage *storage = buffer ? buffer->storage : NULL;
        if (storage && anycl_storage_is_returned(storage))
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                              "%s: the wrapped buffer bound to '%s' was freed, which gave its memory back", name,
                              parameter->name);
        if (storage && storage->mapping.by)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: the buffer bound to '%s' is mapped; unmap it first", name,
                              parameter->name);
        if (parameter->kind == ANYCL_PARAMETER_LOCAL)
            local_bytes += binding->bytes;
        else
            *bytes += binding->bytes;
    }
    return local_bytes <= kernel->ctx->traits->local_mem ||
           anycl_fail(err, ANYCL_ERROR_LIMIT, "%s needs %" PRIu64 " bytes of local memory, and a group has %" PRIu64,
                      name, local_bytes, kernel->ctx->traits->local_mem);
}

static bool prepare(launch *work, anycl_kernel *kernel, const anycl_range *range, anycl_error *err) {
    *work = (launch){.kernel = kernel};
    const anycl_plan *plan = check_bindings(kernel, &work->bytes, err) ? anycl_plan_range(kernel, range, err) : NULL;
    if (plan) work->plan = *plan;
    return plan != NULL;
}

/* `box` is whole groups. */
static bool enqueue(const launch *work, const anycl_plan *box, anycl_error *err) {
    anycl_context *ctx = work->kernel->ctx;
    anycl_operation operation = {work->kernel->entry->signature.name, ANYCL_PHASE_COMPUTE, work->bytes, false};
    /* The parts of one launch share its bytes. */
    uint64_t items = (uint64_t)box->global[0] * box->global[1] * box->global[2];
    if (items != work->plan.items)
        operation.bytes = (uint64_t)((double)work->bytes * (double)items / (double)work->plan.items);
    bool shifted = box->offset[0] || box->offset[1] || box->offset[2];
    cl_event *event = anycl_queue_begin(ctx->queue, &operation);
    return anycl_queue_end(ctx->queue,
                           clEnqueueNDRangeKernel(ctx->queue->cl, work->kernel->cl, box->dimensions,
                                                  shifted ? box->offset : NULL, box->global, box->local, 0, NULL,
                                                  event),
                           err);
}

/* Each axis may have a body and a remainder, so there are up to eight boxes; a bit of `corner` picks a remainder. */
static bool enqueue_boxes(const launch *work, const anycl_plan *whole, anycl_error *err) {
    /* A CPU's driver compiles for each local size. One short remainder costs less in groups of 1, which all share. */
    bool singly = whole->dimensions == 1 && work->kernel->ctx->traits->shape == ANYCL_SHAPE_CPU;
    for (unsigned corner = 0; corner < 1U << whole->dimensions; corner++) {
        anycl_plan box = *whole;
        for (cl_uint axis = 0; axis < whole->dimensions; axis++) {
            size_t remainder = whole->global[axis] % whole->local[axis];
            box.global[axis] -= remainder;
            if (!(corner >> axis & 1)) continue;
            box.offset[axis] += box.global[axis];
            box.global[axis] = remainder;
            box.local[axis] = singly ? 1 : remainder;
        }
        if (box.global[0] && box.global[1] && box.global[2] && !enqueue(work, &box, err)) return false;
    }
    return true;
}

static bool enqueue_slice(void *state, uint64_t first, uint64_t count, anycl_error *err) {
    const launch *work = state;
    size_t local = work->plan.local[work->sliced_axis];
    size_t longest = work->kernel->ctx->device->max_global_size / local * local;
    for (uint64_t done = 0; done < count && !err->code; done += anycl_min(longest, count - done)) {
        anycl_plan slice = work->plan;
        slice.offset[work->sliced_axis] += (size_t)(first + done);
        slice.global[work->sliced_axis] = (size_t)anycl_min(longest, count - done);
        enqueue_boxes(work, &slice, err);
    }
    return !err->code;
}

static bool run(launch *work, anycl_error *err) {
    const anycl_plan *plan = &work->plan;
    anycl_context *ctx = work->kernel->ctx;
    if (!plan->items) return true;
    if (!anycl_shared_declare(ctx, work->kernel->cl, err)) return false;
    if (!work->kernel->independent) return enqueue(work, plan, err);
    /* Cutting across the axis with the most groups gives the finest slices. */
    uint64_t all_groups = 1, most_groups = 0;
    for (cl_uint axis = 0; axis < plan->dimensions; axis++) {
        uint64_t groups = anycl_divide_up(plan->global[axis], plan->local[axis]);
        all_groups *= groups;
        if (groups < most_groups) continue;
        most_groups = groups;
        work->sliced_axis = axis;
    }
    uint64_t filling =
        ctx->device->units * (ctx->traits->shape == ANYCL_SHAPE_CPU ? CPU_GROUPS_PER_UNIT : GPU_GROUPS_PER_UNIT);
    uint64_t granule = anycl_divide_up(filling * most_groups, all_groups) * plan->local[work->sliced_axis];
    return anycl_run_sliced(ctx, plan->global[work->sliced_axis], granule, enqueue_slice, work, err);
}

anycl_code anycl_launch_range(anycl_kernel *kernel, const anycl_range *range, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    launch work;
    if (!range)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the range is NULL");
    else if (prepare(&work, kernel, range, err))
        run(&work, err);
    return anycl_leave(kernel->ctx, err);
}

anycl_code anycl_launch(anycl_kernel *kernel, uint64_t count, anycl_error *err) {
    return anycl_launch_range(kernel, &(anycl_range){.dimensions = 1, .global = {count}}, err);
}

static bool is_bound(const anycl_step *steps, size_t step_count, const anycl_buffer *buffer) {
    for (size_t step = 0; step < step_count; step++)
        for (size_t i = 0; i < steps[step].kernel->entry->signature.parameter_count; i++)
            if (steps[step].kernel->bindings[i].buffer == buffer) return true;
    return false;
}

static bool check_swap(const anycl_step *steps, size_t step_count, const anycl_swap *swap, anycl_error *err) {
    const anycl_context *ctx = steps[0].kernel->ctx;
    if (!swap->a || !swap->b) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a swap holds a NULL pointer");
    const anycl_buffer *a = *swap->a, *b = *swap->b;
    if (!anycl_buffer_check(ctx, a, "a buffer to swap", err) ||
        !anycl_buffer_expect(ctx, b, "the second buffer of a swap", a->type, a->count, err))
        return false;
    if (a == b || a->element_size != b->element_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a swap needs two different buffers with elements of one size");
    return is_bound(steps, step_count, a) || is_bound(steps, step_count, b) ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "neither buffer of a swap is bound to a step's kernel");
}

/* Before anything runs. */
static bool check_iteration(const anycl_step *steps, size_t step_count, const anycl_swap *swaps, size_t swap_count,
                            anycl_error *err) {
    for (size_t step = 0; step < step_count; step++) {
        launch work;
        if (!steps[step].kernel || steps[step].kernel->ctx != steps[0].kernel->ctx)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the kernel of step %zu is NULL, or of another context", step);
        if (!prepare(&work, steps[step].kernel, &steps[step].range, err)) return false;
    }
    if (swap_count && !swaps) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the swaps are NULL");
    for (size_t i = 0; i < swap_count; i++)
        if (!check_swap(steps, step_count, &swaps[i], err)) return false;
    return true;
}

/* A swap that was half made could leave one buffer as both the input and the output. */
static void unbind_swap(const anycl_step *steps, size_t step_count, const anycl_swap *swap) {
    for (const anycl_step *step = steps; step < steps + step_count; step++) {
        for (size_t i = 0; i < step->kernel->entry->signature.parameter_count; i++) {
            anycl_binding *binding = &step->kernel->bindings[i];
            if (binding->buffer == *swap->a || binding->buffer == *swap->b) binding->bound = false;
        }
    }
}

static void exchange(const anycl_step *steps, size_t step_count, const anycl_swap *swap, anycl_error *err) {
    anycl_buffer *a = *swap->a, *b = *swap->b;
    for (size_t step = 0; step < step_count; step++) {
        anycl_kernel *kernel = steps[step].kernel;
        size_t first_use = 0;
        while (steps[first_use].kernel != kernel) first_use++;
        for (size_t i = 0; first_use == step && i < kernel->entry->signature.parameter_count; i++) {
            const anycl_buffer *bound = kernel->bindings[i].buffer;
            if (bound != a && bound != b) continue;
            char position[24]; /* a parameter may have no name */
            snprintf(position, sizeof position, "%zu", i);
            anycl_bind_buffer(kernel, position, bound == a ? b : a, err);
        }
    }
    if (err->code) {
        unbind_swap(steps, step_count, swap);
        return;
    }
    *swap->a = b;
    *swap->b = a;
}

anycl_code anycl_iterate(const anycl_step *steps, size_t step_count, const anycl_swap *swaps, size_t swap_count,
                         uint64_t rounds, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!steps || !step_count) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "there is no step to iterate");
    if (!steps || !step_count || !anycl_enter_kernel(steps[0].kernel, err)) return err->code;
    check_iteration(steps, step_count, swaps, swap_count, err);
    for (uint64_t round = 0; round < rounds && !err->code; round++) {
        for (size_t i = 0; round && i < swap_count && !err->code; i++) exchange(steps, step_count, &swaps[i], err);
        for (size_t step = 0; step < step_count; step++)
            anycl_launch_range(steps[step].kernel, &steps[step].range, err);
    }
    return anycl_leave(steps[0].kernel->ctx, err);
}
