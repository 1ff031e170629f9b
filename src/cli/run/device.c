/* The child's side of `anycl run`: build, load, launch, and reply with the buffers that the parent needs. */
#include "cli/run/device.h"
#include "base/system.h"
#include "cli/run/oclgrind.h"
#include "cli/run/pipeline.h"
#include "cli/run/program.h"
#include "cli/run/results.h"
#include "cli/session.h"
#include "io/output.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct device_job {
    const run_request *request;
    const char *selector;
} device_job;

static anycl_context *open_device(const device_job *job, bool profile, anycl_error *err) {
    anycl_options options = cli_context_options(job->request->call);
    options.profile |= profile;
    if (job->request->check) options.cache_dir = ""; /* a binary has no source lines */
    cli_child_doing("the driver, while it built the program,");
    return anycl_open(job->selector, &options, err);
}

/* On a context of its own, so that it changes neither the results nor the profile. */
static void time_launches(const device_job *job, run_bindings *bindings, anycl_error *err) {
    run_pipeline pipeline = {0};
    anycl_context *ctx = open_device(job, true, err);
    anycl_program *program = run_build_program(job->request->call, ctx, err);
    cli_child_doing("a launch that was being timed");
    if (program && run_pipeline_create(&pipeline, bindings, ctx, program, err)) run_pipeline_time(&pipeline, err);
    run_pipeline_free(&pipeline);
    anycl_close(ctx);
}

static void run_launches(run_bindings *bindings, anycl_context *ctx, anycl_program *program, FILE *reply,
                         anycl_error *err) {
    const run_request *request = bindings->request;
    run_pipeline pipeline = {0};
    if (isatty(STDERR_FILENO)) anycl_set_slicing(ctx, 0, cli_draw_progress, NULL, err);
    if (run_pipeline_create(&pipeline, bindings, ctx, program, err)) {
        cli_child_limit(request->timeout_seconds);
        run_pipeline_run(&pipeline, err);
        cli_child_limit(0);
    }
    run_write_results(&pipeline, reply, err);
    run_pipeline_free(&pipeline);
}

static void work(void *input, FILE *reply, anycl_error *err) {
    const device_job *job = input;
    const run_request *request = job->request;
    request->call->err = err;
    run_bindings bindings = {0};
    anycl_context *ctx = open_device(job, false, err);
    anycl_program *program = run_build_program(request->call, ctx, err);
    run_print_warning(program);
    cli_child_doing("loading the arguments");
    if (program && request->list) {
        if (request->several_devices) cli_print(stdout, "# %s\n", anycl_context_device(ctx)->name);
        run_list_kernels(program);
    } else if (program && run_bindings_build(&bindings, request, program, anycl_context_device(ctx)->traits, err)) {
        run_launches(&bindings, ctx, program, reply, err);
    }
    /* After a stray write, the driver's own memory cannot be trusted, and it may never finish. */
    if (!err->code) cli_close(request->call, ctx);
    if (request->time && !request->list && !err->code) time_launches(job, &bindings, err);
    if (!err->code) io_outputs_commit(err);
    io_outputs_discard();
    if (!err->code) run_bindings_free(&bindings);
}

/* A kernel that overflows its thread's stack dies just as one that follows a bad pointer does. */
static void explain_crash(cli_child *child) {
    anycl_error crash = child->error;
    if (child->signal != SIGSEGV || strncmp(crash.message, "kernel ", strlen("kernel ")) != 0) return;
    child->error = (anycl_error){0};
    anycl_fail(
        &child->error, crash.code,
        "%s: it used a bad address, which --check can find, or a work-group's private arrays went over the stack "
        "limit of %zu MiB, for which lower --local or raise ulimit -s",
        crash.message, anycl_driver_stack_bytes() >> 20);
}

bool run_on_device(cli_child *child, const run_request *request, const char *selector, anycl_error *err) {
    device_job job = {request, selector};
    if (request->check) return run_oclgrind_child(child, work, &job, request->call, err);
    cli_child_run(child, work, &job, 0, err);
    explain_crash(child);
    return !err->code;
}
