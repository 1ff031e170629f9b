/* Running and timing the launches of `anycl run`. */
#include "cli/run/pipeline.h"
#include "cli/child.h"
#include "cli/internal.h"
#include "io/number.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_LENGTH = 200, LEAST_SAMPLES = 3, MOST_SAMPLES = 25, TIMING_BUDGET_MS = 500 };

static const char *kernel_name(const run_pipeline *pipeline, size_t launch) {
    return anycl_kernel_signature(pipeline->kernels[launch])->name;
}

static bool needs_device_copy(const run_value *value) { return value->name && value->kind <= RUN_IMAGE; }

/* Under --check poison is left unwritten, so that Oclgrind reports a read of it. A buffer that holds an image is
 * always written, since Oclgrind does not notice what a kernel writes through the image. */
static void upload(const run_pipeline *pipeline, bool only_writable, anycl_error *err) {
    const run_request *request = pipeline->bindings->request;
    for (size_t i = 0; i < request->arguments.count; i++) {
        const run_value *value = &pipeline->bindings->values[i];
        /* A kernel can reach shared memory through stored pointers, whatever its parameters say. */
        if (only_writable && !value->writable && !value->shared) continue;
        if (needs_device_copy(value) && !(request->check && value->poisoned && !value->image.width))
            run_device_copy_write(&pipeline->copies[i], value->array.data, err);
    }
}

static bool is_constant(const run_pipeline *pipeline, size_t value) {
    for (size_t i = 0; i < pipeline->bindings->count; i++) {
        const run_binding *binding = &pipeline->bindings->items[i];
        const anycl_signature *signature = anycl_kernel_signature(pipeline->kernels[binding->launch]);
        if (binding->value == value &&
            anycl_signature_parameter(signature, binding->position)->kind == ANYCL_PARAMETER_CONSTANT)
            return true;
    }
    return false;
}

bool run_pipeline_create(run_pipeline *pipeline, run_bindings *bindings, anycl_context *ctx, anycl_program *program,
                         anycl_error *err) {
    const run_request *request = bindings->request;
    *pipeline = (run_pipeline){.bindings = bindings, .ctx = ctx};
    pipeline->kernels = (anycl_kernel **)anycl_allocate(request->launch_count, sizeof(anycl_kernel *), err);
    pipeline->copies = anycl_allocate(request->arguments.count, sizeof *pipeline->copies, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        pipeline->kernels[i] = anycl_kernel_new(program, request->launches[i].kernel, err);
        anycl_set_independent(pipeline->kernels[i], request->launches[i].independent, err);
    }
    for (size_t i = 0; i < request->arguments.count && !err->code; i++) {
        const run_value *value = &bindings->values[i];
        if (!needs_device_copy(value)) continue;
        /* Oclgrind would take a guard for part of the buffer, a buffer image starts where its memory does, and constant
         * memory has no room to spare. */
        bool guarded = !request->check && !value->image_kind && (value->writable || !is_constant(pipeline, i));
        anycl_error cause = {0};
        if (!run_device_copy_create(&pipeline->copies[i], ctx, value, guarded, i, &cause))
            anycl_fail(err, cause.code, "--arg %s: %s", value->name, cause.message);
    }
    for (size_t i = 0; i < request->arguments.count && !err->code; i++)
        run_device_copy_link(&pipeline->copies[i], &bindings->values[i], pipeline->copies, err);
    if (!err->code) upload(pipeline, false, err);
    return !err->code;
}

void run_pipeline_unload(run_pipeline *pipeline) {
    for (size_t i = 0; pipeline->kernels && i < pipeline->bindings->request->launch_count; i++)
        anycl_kernel_free(pipeline->kernels[i]);
    for (size_t i = 0; pipeline->copies && i < pipeline->bindings->request->arguments.count; i++)
        run_device_copy_free(&pipeline->copies[i]);
}

void run_pipeline_free(run_pipeline *pipeline) {
    for (size_t i = 0; pipeline->copies && i < pipeline->bindings->request->arguments.count; i++)
        free(pipeline->copies[i].links.items);
    free((void *)pipeline->kernels);
    free(pipeline->copies);
}

static void set_round(run_value *value, uint64_t round, anycl_error *err) {
    char number[IO_NUMBER_LENGTH];
    io_format_number(number, ANYCL_U64, &round);
    if (io_parse_number(number, value->array.type, value->array.data) != IO_PARSED)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "round %s does not fit in '%s'", number, value->name);
}

static void bind_buffer(anycl_kernel *kernel, const run_binding *binding, anycl_buffer *buffer, anycl_error *err) {
    if (!binding->to) {
        anycl_bind_buffer(kernel, binding->position_text, buffer, err);
        return;
    }
    anycl_buffer *part = anycl_buffer_view(buffer, binding->from, binding->to - binding->from, err);
    internal_bind_bytes(kernel, binding->position_text, part, err);
    anycl_buffer_free(part);
}

static void apply_binding(const run_pipeline *pipeline, const run_binding *binding, uint64_t round, anycl_error *err) {
    anycl_kernel *kernel = pipeline->kernels[binding->launch];
    const char *name = binding->position_text;
    bool takes_image = anycl_signature_parameter(anycl_kernel_signature(kernel), binding->position)->image;
    run_value *value = &pipeline->bindings->values[binding->value];
    const run_device_copy *copy = &pipeline->copies[binding->value];
    if (value->kind == RUN_ROUND) set_round(value, round, err);
    switch (takes_image && copy->image ? RUN_IMAGE : value->kind) {
    case RUN_NULL: anycl_bind_null(kernel, name, err); break;
    case RUN_BUFFER: bind_buffer(kernel, binding, copy->buffer, err); break;
    case RUN_IMAGE: anycl_bind_image(kernel, name, copy->image, err); break;
    case RUN_LOCAL: anycl_bind_local(kernel, name, value->local_count, err); break;
    case RUN_SAMPLER: anycl_bind_sampler(kernel, name, value->filter, value->edge, value->normalized, err); break;
    default:
        anycl_bind_value(kernel, name, run_element_type(value), value->array.data, run_array_bytes(&value->array), err);
    }
}

static bool changes_each_round(const run_bindings *bindings, size_t value) {
    for (size_t i = 0; i < bindings->request->swaps.count; i++)
        if (bindings->swaps[i][0] == value || bindings->swaps[i][1] == value) return true;
    return bindings->values[value].kind == RUN_ROUND;
}

/* Swaps, binds, and clears the flag of --while, whose host array is free to hold zeros. */
static void start_round(const run_pipeline *pipeline, uint64_t round, anycl_error *err) {
    const run_bindings *bindings = pipeline->bindings;
    for (size_t i = 0; round && i < bindings->request->swaps.count; i++) {
        run_device_copy *a = &pipeline->copies[bindings->swaps[i][0]], *b = &pipeline->copies[bindings->swaps[i][1]];
        run_device_copy held = *a;
        *a = *b;
        *b = held;
    }
    for (size_t i = 0; i < bindings->count; i++)
        if (!round || changes_each_round(bindings, bindings->items[i].value))
            apply_binding(pipeline, &bindings->items[i], round, err);
    if (bindings->flag == RUN_NONE) return;
    const io_array *flag = &bindings->values[bindings->flag].array;
    run_device_copy_write(&pipeline->copies[bindings->flag], memset(flag->data, 0, run_array_bytes(flag)), err);
}

static bool flag_is_set(const run_pipeline *pipeline, anycl_error *err) {
    const io_array *flag = &pipeline->bindings->values[pipeline->bindings->flag].array;
    if (!run_device_copy_read(&pipeline->copies[pipeline->bindings->flag], flag->data, err)) return false;
    for (size_t i = 0; i < run_array_bytes(flag); i++)
        if (((const unsigned char *)flag->data)[i]) return true;
    return false;
}

static void wait_and_check_guards(const run_pipeline *pipeline, const char *running, anycl_error *err) {
    anycl_finish(pipeline->ctx, err);
    for (size_t i = 0; i < pipeline->bindings->request->arguments.count; i++)
        run_device_copy_check_guards(&pipeline->copies[i], &pipeline->bindings->values[i], running, err);
}

static void launch(const run_pipeline *pipeline, size_t position, anycl_error *err) {
    anycl_launch_range(pipeline->kernels[position], &pipeline->bindings->request->launches[position].range, err);
}

/* The first round waits for each launch, so that a fault is blamed on one kernel. Later ones run at full speed. */
bool run_pipeline_run(run_pipeline *pipeline, anycl_error *err) {
    const run_request *request = pipeline->bindings->request;
    char running[DESCRIPTION_LENGTH];
    start_round(pipeline, 0, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        snprintf(running, sizeof running, "kernel %s", kernel_name(pipeline, i));
        cli_child_doing("%s", running);
        launch(pipeline, i, err);
        wait_and_check_guards(pipeline, running, err);
    }
    if (err->code || request->rounds == 1) return !err->code;
    snprintf(running, sizeof running, "a later round of %s%s", kernel_name(pipeline, 0),
             request->launch_count > 1 ? " and the kernels after it" : "");
    cli_child_doing("%s", running);
    for (uint64_t round = 1; !err->code && (!request->flag || flag_is_set(pipeline, err)); round++) {
        if (round == request->rounds) {
            if (request->flag) cli_message("'%s' was still set after %" PRIu64 " rounds", request->flag, round);
            break;
        }
        start_round(pipeline, round, err);
        for (size_t i = 0; i < request->launch_count; i++) launch(pipeline, i, err);
    }
    wait_and_check_guards(pipeline, running, err);
    return !err->code;
}

/* Waits for what was queued since the last call, and gives its kernels' time. */
static double take_compute_ms(anycl_context *ctx, anycl_error *err) {
    anycl_profile *profile = anycl_profile_take(ctx, err);
    double elapsed_ms = profile ? anycl_profile_phase(profile, ANYCL_PHASE_COMPUTE)->elapsed_ms : 0;
    anycl_profile_free(profile);
    return elapsed_ms;
}

bool run_pipeline_sample(run_pipeline *pipeline, double *launch_ms, anycl_error *err) {
    /* Impossible timestamps give no time, and Mesa 22 says that everything takes a nanosecond. */
    const double least_credible_ms = 1e-5;
    upload(pipeline, true, err);
    start_round(pipeline, 0, err);
    take_compute_ms(pipeline->ctx, err);
    for (size_t i = 0; i < pipeline->bindings->request->launch_count; i++) {
        double start_ms = anycl_now_ms();
        launch(pipeline, i, err);
        launch_ms[i] = take_compute_ms(pipeline->ctx, err);
        if (launch_ms[i] < least_credible_ms) launch_ms[i] = anycl_now_ms() - start_ms;
    }
    return !err->code;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool run_pipeline_time(run_pipeline *pipeline, anycl_error *err) {
    const run_request *request = pipeline->bindings->request;
    double(*samples)[1 + MOST_SAMPLES] = anycl_allocate(request->launch_count, sizeof *samples, err);
    double *launch_ms = anycl_allocate(request->launch_count, sizeof *launch_ms, err);
    size_t taken = 0; /* the first only warms up */
    for (double end_ms = 0; !err->code && taken <= MOST_SAMPLES && (taken <= LEAST_SAMPLES || anycl_now_ms() < end_ms);
         taken++) {
        cli_child_limit(request->timeout_seconds);
        run_pipeline_sample(pipeline, launch_ms, err);
        for (size_t i = 0; i < request->launch_count; i++) samples[i][taken] = launch_ms[i];
        if (!taken) end_ms = anycl_now_ms() + TIMING_BUDGET_MS;
    }
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        qsort(samples[i] + 1, taken - 1, sizeof(double), ascending);
        cli_print(stderr, "%s: %.4g ms, median of %zu on %s\n", kernel_name(pipeline, i),
                  samples[i][1 + (taken - 1) / 2], taken - 1, anycl_context_device(pipeline->ctx)->name);
    }
    free(launch_ms);
    free(samples);
    return !err->code;
}
