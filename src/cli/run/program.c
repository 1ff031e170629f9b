/* Building the program that a command line names, and listing its kernels. */
#include "cli/run/program.h"
#include "base/text.h"
#include "base/types.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *joined_values(const cli_call *call, const char *name, anycl_error *err) {
    const char **values = cli_values(call, name, err);
    anycl_text text = {0};
    for (size_t i = 0; values && values[i]; i++) anycl_text_print(&text, "%s%s", i ? " " : "", values[i]);
    const char *whole = anycl_text_get(&text, err);
    char *joined = whole ? anycl_duplicate(whole, err) : NULL;
    anycl_text_free(&text);
    free((void *)values);
    return joined;
}

static void print_further_errors(anycl_context *ctx) {
    const char *log = anycl_build_log(ctx), *first = strstr(log, "error:");
    if (first && strstr(first + 1, "error:")) cli_print(stderr, "%s\n", log);
}

/* Finding the warning may take a compilation that fails, whose count of errors pocl prints on standard error. */
void run_print_warning(anycl_program *program) {
    int saved = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool muted = saved >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    const char *warning = anycl_program_warning(program);
    if (muted) dup2(saved, STDERR_FILENO);
    if (saved >= 0) close(saved);
    if (nowhere >= 0) close(nowhere);
    if (*warning) cli_message("warning: %s", warning);
}

anycl_program *run_build_program(const cli_call *call, anycl_context *ctx, anycl_error *err) {
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = cli_values(call, "define", err);
    options.include_dirs = cli_values(call, "include", err);
    options.build_options = joined_values(call, "build-options", err);
    if (!cli_flag(call, "then") && !cli_flag(call, "list")) options.only_kernel = cli_value(call, "kernel");
    anycl_source *sources = anycl_allocate(call->operand_count, sizeof *sources, err);
    for (size_t i = 0; sources && i < call->operand_count; i++) sources[i].name = call->operands[i];
    anycl_program *program = anycl_program_new(ctx, sources, call->operand_count, &options, err);
    if (sources && err->code == ANYCL_ERROR_BUILD) print_further_errors(ctx);
    free(sources);
    free((void *)options.defines);
    free((void *)options.include_dirs);
    free((void *)options.build_options);
    return program;
}

/* What a typedef or a struct comes to; the declaration of a built-in type says it already. */
static void print_resolved_type(const anycl_parameter *parameter) {
    if (parameter->kind > ANYCL_PARAMETER_LOCAL || !parameter->size) return;
    if (parameter->type == ANYCL_RECORD) {
        printf(" /* %" PRIu32 " bytes */", parameter->size);
        return;
    }
    char name[24];
    int length = snprintf(name, sizeof name, " %s%.0" PRIu32 " ", anycl_type_cl_name(parameter->exact_type),
                          parameter->width == 1 ? 0 : parameter->width);
    if (!strstr(parameter->declaration, name) && strncmp(parameter->declaration, name + 1, (size_t)length - 1) != 0)
        printf(" /*%s*/", name);
}

void run_list_kernels(const anycl_program *program) {
    const anycl_signature *signature = NULL;
    for (size_t position = 0; (signature = anycl_program_signature(program, position)); position++) {
        cli_print(stdout, "%s(", signature->name);
        for (size_t i = 0; i < signature->parameter_count; i++) {
            const anycl_parameter *parameter = anycl_signature_parameter(signature, i);
            cli_print(stdout, "%s%s", i ? ", " : "", parameter->declaration);
            print_resolved_type(parameter);
        }
        const uint64_t *required = signature->required_local;
        if (required[0])
            printf(") local %" PRIu64 "x%" PRIu64 "x%" PRIu64 "\n", required[0], required[1], required[2]);
        else
            printf(")\n");
    }
}
