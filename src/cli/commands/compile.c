/* anycl compile: a program as a bundle of its source, its signatures and a binary for each chosen device. */
#include "cli/run/program.h"
#include "cli/session.h"
#include "io/output.h"
#include <stdlib.h>

static void write_bundle(anycl_program *const *programs, size_t count, FILE *stream, anycl_error *err) {
    size_t size = 0;
    void *bundle = anycl_bundle_programs(programs, count, &size, err);
    if (bundle) fwrite(bundle, 1, size, stream);
    free(bundle);
}

static void compile_for(cli_call *call, const anycl_device_list *devices, FILE *stream) {
    anycl_error *err = call->err;
    size_t count = anycl_device_count(devices);
    anycl_options options = cli_context_options(call);
    anycl_context **contexts = (anycl_context **)anycl_allocate(count, sizeof(anycl_context *), err);
    anycl_program **programs = (anycl_program **)anycl_allocate(count, sizeof(anycl_program *), err);
    for (size_t i = 0; i < count && !err->code; i++) {
        const anycl_device_info *device = anycl_device_at(devices, i);
        char selector[24];
        snprintf(selector, sizeof selector, "%zu", device->index);
        contexts[i] = anycl_open(selector, &options, err);
        programs[i] = run_build_program(call, contexts[i], err);
        run_print_warning(programs[i]);
        if (err->code && count > 1) cli_print(stderr, "on device %s (%s):\n", selector, device->name);
    }
    write_bundle(programs, count, stream, err);
    for (size_t i = 0; contexts && i < count; i++) cli_close(call, contexts[i]);
    free((void *)programs);
    free((void *)contexts);
}

static void run(cli_call *call) {
    if (!call->operand_count) cli_misuse(call, "name the .cl files to compile");
    if (!cli_value(call, "output")) cli_misuse(call, "--output must name the bundle, such as kernels.anycl");
    if (call->err->code) return;
    anycl_device_list *devices = cli_devices(call, cli_value(call, "device"));
    if (devices && anycl_device_count(devices) > 1 && (cli_value(call, "profile-json") || cli_value(call, "trace")))
        cli_misuse(call, "--profile-json and --trace describe one device, and several are chosen");
    FILE *stream = io_output(cli_value(call, "output"), call->err);
    if (!call->err->code) compile_for(call, devices, stream);
    anycl_device_list_free(devices);
}

static const cli_option options[] = {{"output", "FILE", "the bundle", 'o'}, RUN_PROGRAM_OPTIONS, {0}};

const cli_command cli_command_compile = {
    .name = "compile",
    .summary = "precompile your kernels into a bundle",
    .operands = "FILE.cl...",
    .details =
        "A bundle holds the source with its includes, and a binary for each device that --device chooses. On one\n"
        "of those it loads without compiling; elsewhere it is built from the source.",
    .example = "anycl compile k.cl -D N=4 --device all --output k.anycl",
    .options = options,
    .computes = true,
    .run = run,
};
