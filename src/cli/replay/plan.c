/* The child that builds a captured program, and the tolerance for floats on another device. */
#include "cli/replay/plan.h"
#include "cli/child.h"
#include "cli/run/program.h"
#include "cli/run/value.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Devices may differ in contraction, in the order of sums and in their built-in functions. The absolute part is a
 * fraction of the largest result, for results in which large terms cancel. Units in the last place serve half floats.
 */
#define RELATIVE_TOLERANCE "1e-4"
#define ABSOLUTE_FRACTION 1e-5
#define ULP_TOLERANCE "2"

typedef struct planning {
    cli_call *call;
    const replay_launch *launch;
    const char *selector;
    bool one_device;
    anycl_type byte_type;
} planning;

static double real_at(const io_array *array, uint64_t index) {
    return array->type == ANYCL_F32 ? ((const float *)array->data)[index] : ((const double *)array->data)[index];
}

/* Only what the launch wrote counts, since the rest of a buffer may never have been set. */
static double largest_result(const replay_argument *argument, anycl_type type, anycl_error *err) {
    io_array before = {0}, after = {0};
    double largest = 0;
    if (run_read_raw(&before, argument->before, type, err)) run_read_raw(&after, argument->after, type, err);
    for (uint64_t i = 0; !err->code && i < anycl_min(before.count, after.count); i++)
        if (isfinite(real_at(&after, i)) && real_at(&after, i) != real_at(&before, i))
            largest = fmax(largest, fabs(real_at(&after, i)));
    io_array_free(&before);
    io_array_free(&after);
    return largest;
}

/* One tolerance serves all of a launch's results, so the smallest in scale decides it. */
static void add_tolerance(replay_line *line, const planning *job, const anycl_signature *signature) {
    double scale = 0;
    for (size_t i = 0; i < job->launch->argument_count && !line->err->code; i++) {
        const replay_argument *argument = &job->launch->arguments[i];
        if (!argument->after || argument->after == argument->before) continue;
        anycl_type type = replay_compared_type(job->launch, signature, i, job->byte_type);
        double largest = type == ANYCL_F32 || type == ANYCL_F64 ? largest_result(argument, type, line->err) : 0;
        if (largest > 0 && (scale == 0 || largest < scale)) scale = largest;
    }
    replay_add(line, "--rtol=" RELATIVE_TOLERANCE);
    replay_add(line, "--atol=%.2g", scale * ABSOLUTE_FRACTION);
    replay_add(line, "--ulp=" ULP_TOLERANCE);
}

static bool needs_tolerance(const planning *job, const anycl_device_info *device) {
    if (cli_flag(job->call, "rtol") || cli_flag(job->call, "atol") || cli_flag(job->call, "ulp")) return false;
    return job->launch->has_results && (!job->one_device || strcmp(device->name, job->launch->device) != 0 ||
                                        strcmp(device->driver_version, job->launch->driver) != 0);
}

/* The reply is the words that follow the program's, each ending in a NUL. */
static void work(void *input, FILE *reply, anycl_error *err) {
    const planning *job = input;
    replay_line build = {.err = err}, line = {.err = err};
    cli_call call;
    replay_add_program(&build, job->launch);
    replay_parse_line(&build, &call);
    cli_child_doing("the driver, while it built the program,");
    anycl_context *ctx = anycl_open(job->selector, NULL, err);
    anycl_kernel *kernel = anycl_kernel_new(run_build_program(&call, ctx, err), job->launch->kernel, err);
    if (kernel) replay_add_launch(&line, job->launch, anycl_kernel_signature(kernel), job->byte_type);
    if (!err->code && needs_tolerance(job, anycl_context_device(ctx)))
        add_tolerance(&line, job, anycl_kernel_signature(kernel));
    for (size_t i = 0; i < line.words.count && !err->code; i++)
        fwrite(line.words.items[i], 1, strlen(line.words.items[i]) + 1, reply);
    anycl_close(ctx);
    free(call.settings);
    replay_free_line(&build);
    replay_free_line(&line);
}

static void pass_options(replay_line *line, const cli_call *call) {
    static const char *const passed[] = {"device", "rtol", "atol", "ulp", "timeout", "skip-check"};
    for (const cli_setting *setting = call->settings; setting < call->settings + call->setting_count; setting++)
        for (size_t i = 0; i < ANYCL_COUNT_OF(passed); i++)
            if (strcmp(setting->name, passed[i]) == 0) replay_add(line, "--%s=%s", setting->name, setting->value);
    if (cli_flag(call, "check")) replay_add(line, "--check");
}

bool replay_plan(replay_line *line, cli_call *call, const replay_launch *launch, const char *selector,
                 bool one_device) {
    planning job = {call, launch, selector, one_device, cli_type(call, "bytes-as", ANYCL_U8)};
    cli_child child = {0};
    if (cli_child_run(&child, work, &job, 0, line->err) && child.error.code) *line->err = child.error;
    replay_add_program(line, launch);
    const char *words = child.reply;
    for (size_t at = 0; at < child.reply_size && !line->err->code; at += strlen(words + at) + 1)
        replay_add(line, "%s", words + at);
    pass_options(line, call);
    cli_child_free(&child);
    return !line->err->code;
}
