/* Running and timing the launches of `anycl run`. */
#include "cli/run/pipeline.h"
#include "cli/child.h"
#include "cli/formats/number.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CULPRIT_LENGTH = 200, LEAST_SAMPLES = 3, MOST_SAMPLES = 25, TIMING_BUDGET_MS = 500 };

static const char *kernel_name(const run_pipeline *pipeline, size_t launch) {
    return anycl_kernel_signature(pipeline->kernels[launch])->name;
}

static bool is_resident(const run_value *value) { return value->name && value->kind <= RUN_IMAGE; }

/* Under --check poison is left unwritten, so that Oclgrind reports a read of it. */
static void upload(const run_pipeline *pipeline, anycl_error *err) {
    const run_request *request = pipeline->wiring->request;
    for (size_t i = 0; i < request->arguments.count; i++) {
        const run_value *value = &pipeline->wiring->values[i];
        if (is_resident(value) && !(request->check && value->poisoned))
            run_resident_write(&pipeline->residents[i], value->array.data, err);
    }
}

static bool is_constant(const run_pipeline *pipeline, size_t value) {
    for (size_t i = 0; i < pipeline->wiring->wire_count; i++) {
        const run_wire *wire = &pipeline->wiring->wires[i];
        const anycl_signature *signature = anycl_kernel_signature(pipeline->kernels[wire->launch]);
        if (wire->value == value &&
            anycl_signature_parameter(signature, wire->position)->kind == ANYCL_PARAMETER_CONSTANT)
            return true;
    }
    return false;
}

bool run_pipeline_create(run_pipeline *pipeline, run_wiring *wiring, anycl_context *ctx, anycl_program *program,
                         anycl_error *err) {
    const run_request *request = wiring->request;
    *pipeline = (run_pipeline){.wiring = wiring, .ctx = ctx};
    pipeline->kernels = (anycl_kernel **)cli_allocate(request->launch_count, sizeof(anycl_kernel *), err);
    pipeline->residents = cli_allocate(request->arguments.count, sizeof *pipeline->residents, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        pipeline->kernels[i] = anycl_kernel_new(program, request->launches[i].kernel, err);
        anycl_set_independent(pipeline->kernels[i], request->launches[i].independent, err);
    }
    for (size_t i = 0; i < request->arguments.count && !err->code; i++) {
        const run_value *value = &wiring->values[i];
        if (!is_resident(value)) continue;
        /* Oclgrind would take a guard for part of the buffer, and constant memory has no room to spare. */
        bool guarded = !request->check && (value->writable || !is_constant(pipeline, i));
        anycl_error cause = {0};
        if (!run_resident_create(&pipeline->residents[i], ctx, value, guarded, i, &cause))
            cli_fail(err, cause.code, "--arg %s: %s", value->name, cause.message);
    }
    if (!err->code) upload(pipeline, err);
    return !err->code;
}

void run_pipeline_free(run_pipeline *pipeline) {
    free((void *)pipeline->kernels);
    free(pipeline->residents);
}

static void set_round(run_value *value, uint64_t round, anycl_error *err) {
    char number[CLI_NUMBER_LENGTH];
    cli_format_number(number, ANYCL_U64, &round);
    if (cli_parse_number(number, value->array.type, value->array.data) != CLI_PARSED)
        cli_fail(err, ANYCL_ERROR_LIMIT, "round %s does not fit in '%s'", number, value->name);
}

static void bind_wire(const run_pipeline *pipeline, const run_wire *wire, uint64_t round, anycl_error *err) {
    anycl_kernel *kernel = pipeline->kernels[wire->launch];
    const char *name = anycl_signature_parameter(anycl_kernel_signature(kernel), wire->position)->name;
    run_value *value = &pipeline->wiring->values[wire->value];
    const run_resident *resident = &pipeline->residents[wire->value];
    if (value->kind == RUN_ROUND) set_round(value, round, err);
    switch (value->kind) {
    case RUN_BUFFER: anycl_bind_buffer(kernel, name, resident->buffer, err); break;
    case RUN_IMAGE: anycl_bind_image(kernel, name, resident->image, err); break;
    case RUN_LOCAL: anycl_bind_local(kernel, name, value->local_count, err); break;
    case RUN_SAMPLER: anycl_bind_sampler(kernel, name, value->filter, value->edge, value->normalized, err); break;
    default:
        anycl_bind_value(kernel, name, run_element_type(value), value->array.data, run_array_bytes(&value->array), err);
    }
}

static bool changes_each_round(const run_wiring *wiring, size_t value) {
    for (size_t i = 0; i < wiring->request->swaps.count; i++)
        if (wiring->swaps[i][0] == value || wiring->swaps[i][1] == value) return true;
    return wiring->values[value].kind == RUN_ROUND;
}

/* Swaps, binds, and clears the flag of --while, whose host array is free to hold zeros. */
static void start_round(const run_pipeline *pipeline, uint64_t round, anycl_error *err) {
    const run_wiring *wiring = pipeline->wiring;
    for (size_t i = 0; round && i < wiring->request->swaps.count; i++) {
        run_resident *a = &pipeline->residents[wiring->swaps[i][0]], *b = &pipeline->residents[wiring->swaps[i][1]];
        run_resident held = *a;
        *a = *b;
        *b = held;
    }
    for (size_t i = 0; i < wiring->wire_count; i++)
        if (!round || changes_each_round(wiring, wiring->wires[i].value))
            bind_wire(pipeline, &wiring->wires[i], round, err);
    if (wiring->flag == RUN_NONE) return;
    const cli_array *flag = &wiring->values[wiring->flag].array;
    run_resident_write(&pipeline->residents[wiring->flag], memset(flag->data, 0, run_array_bytes(flag)), err);
}

static bool flag_is_set(const run_pipeline *pipeline, anycl_error *err) {
    const cli_array *flag = &pipeline->wiring->values[pipeline->wiring->flag].array;
    if (!run_resident_read(&pipeline->residents[pipeline->wiring->flag], flag->data, err)) return false;
    for (size_t i = 0; i < run_array_bytes(flag); i++)
        if (((const unsigned char *)flag->data)[i]) return true;
    return false;
}

static void settle(const run_pipeline *pipeline, const char *culprit, anycl_error *err) {
    anycl_finish(pipeline->ctx, err);
    for (size_t i = 0; i < pipeline->wiring->request->arguments.count; i++)
        run_resident_check_guards(&pipeline->residents[i], &pipeline->wiring->values[i], culprit, err);
}

static void launch(const run_pipeline *pipeline, size_t position, anycl_error *err) {
    anycl_launch_range(pipeline->kernels[position], &pipeline->wiring->request->launches[position].range, err);
}

/* The first round waits for each launch, so that a fault has one culprit. Later ones run at full speed. */
bool run_pipeline_run(run_pipeline *pipeline, anycl_error *err) {
    const run_request *request = pipeline->wiring->request;
    char culprit[CULPRIT_LENGTH];
    start_round(pipeline, 0, err);
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        snprintf(culprit, sizeof culprit, "kernel %s", kernel_name(pipeline, i));
        cli_child_doing("%s", culprit);
        launch(pipeline, i, err);
        settle(pipeline, culprit, err);
    }
    if (err->code || request->rounds == 1) return !err->code;
    snprintf(culprit, sizeof culprit, "a later round of %s%s", kernel_name(pipeline, 0),
             request->launch_count > 1 ? " and the kernels after it" : "");
    cli_child_doing("%s", culprit);
    for (uint64_t round = 1; !err->code && (!request->flag || flag_is_set(pipeline, err)); round++) {
        if (round == request->rounds) {
            if (request->flag)
                fprintf(stderr, "anycl: '%s' was still set after %" PRIu64 " rounds\n", request->flag, round);
            break;
        }
        start_round(pipeline, round, err);
        for (size_t i = 0; i < request->launch_count; i++) launch(pipeline, i, err);
    }
    settle(pipeline, culprit, err);
    return !err->code;
}

/* Waits for what was queued since the last call, and gives its kernels' time. */
static double take_compute_ms(anycl_context *ctx, anycl_error *err) {
    anycl_profile *profile = anycl_profile_take(ctx, err);
    double elapsed_ms = profile ? anycl_profile_phase(profile, ANYCL_PHASE_COMPUTE)->elapsed_ms : 0;
    anycl_profile_free(profile);
    return elapsed_ms;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool run_pipeline_time(run_pipeline *pipeline, anycl_error *err) {
    const run_request *request = pipeline->wiring->request;
    double(*samples)[1 + MOST_SAMPLES] = cli_allocate(request->launch_count, sizeof *samples, err);
    size_t taken = 0; /* the first only warms up */
    for (double end_ms = 0; !err->code && taken <= MOST_SAMPLES && (taken <= LEAST_SAMPLES || cli_now_ms() < end_ms);
         taken++) {
        cli_child_limit(request->timeout_seconds);
        upload(pipeline, err);
        start_round(pipeline, 0, err);
        take_compute_ms(pipeline->ctx, err);
        for (size_t i = 0; i < request->launch_count; i++) {
            launch(pipeline, i, err);
            samples[i][taken] = take_compute_ms(pipeline->ctx, err);
        }
        if (!taken) end_ms = cli_now_ms() + TIMING_BUDGET_MS;
    }
    for (size_t i = 0; i < request->launch_count && !err->code; i++) {
        qsort(samples[i] + 1, taken - 1, sizeof(double), ascending);
        fprintf(stderr, "%s: %.4g ms, median of %zu on %s\n", kernel_name(pipeline, i), samples[i][1 + (taken - 1) / 2],
                taken - 1, anycl_context_device(pipeline->ctx)->name);
    }
    free(samples);
    return !err->code;
}
