/* Finds the command, runs it, and turns its outcome into a message and an exit status. */
#include "cli/command.h"
#include "cli/signals.h"
#include "io/input.h"
#include "io/output.h"
#include <stdlib.h>
#include <string.h>

enum { STATUS_FAILED = 1, STATUS_MISUSED = 2, STATUS_NO_DEVICE = 3 };

#define COMMAND(name) extern const cli_command cli_command_##name;
#include "commands.inc"
#undef COMMAND

static const cli_command *const commands[] = {
#define COMMAND(name) &cli_command_##name,
#include "commands.inc"
#undef COMMAND
    NULL};

static void print_overview(FILE *stream) {
    fputs("anycl runs the same OpenCL kernels on every device, and shows where the time went.\n\n"
          "Usage: anycl COMMAND [options]\n\nCommands:\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'anycl COMMAND --help' gives a command's options, and 'anycl --version' the version.\n\n"
          "Example:\n  anycl bench --quick\n",
          stream);
}

static const cli_command *command_named(cli_call *call, const char *name) {
    for (const cli_command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0) return *command;
    cli_misuse(call, "there is no command '%s'", name);
    return NULL;
}

static void dispatch(cli_call *call, int argc, char **argv) {
    bool wants_help = strcmp(argv[0], "help") == 0 || strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0;
    if (strcmp(argv[0], "--version") == 0) {
        printf("anycl %s\n", anycl_version());
    } else if (wants_help && argc == 1) {
        print_overview(stdout);
    } else {
        call->command = command_named(call, argv[wants_help]);
        if (call->command && wants_help)
            cli_print_help(call->command);
        else if (call->command && cli_parse(call, argc, argv))
            call->command->run(call);
    }
}

int main(int argc, char **argv) {
    if (argc < 2) return print_overview(stderr), STATUS_MISUSED;
    cli_watch_signals();
    anycl_error err = {0};
    cli_call call = {.err = &err, .start_ms = anycl_now_ms()};
    dispatch(&call, argc - 1, argv + 1);
    free(call.settings);
    if (!err.code && io_outputs_commit(&err)) return 0;
    io_outputs_discard();
    fflush(stdout);
    if (!call.misused) io_inputs_check(&err);
    char hint[64] = "";
    if (call.misused)
        snprintf(hint, sizeof hint, " (see 'anycl %s%s--help')", call.command ? call.command->name : "",
                 call.command ? " " : "");
    cli_print_error(&err, hint);
    if (call.misused) return STATUS_MISUSED;
    return err.code == ANYCL_ERROR_NO_DEVICE ? STATUS_NO_DEVICE : STATUS_FAILED;
}
