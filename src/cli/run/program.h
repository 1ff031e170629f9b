/* The program that a command line names, for `anycl run` and `anycl compile`. */
#ifndef ANYCL_CLI_RUN_PROGRAM_H
#define ANYCL_CLI_RUN_PROGRAM_H

#include "cli/command.h"
#include <anycl/kernel.h>

/* clang-format off */
#define RUN_PROGRAM_OPTIONS                                                                                            \
    {"define", "NAME[=VALUE]", "define a macro", 'D'},                                                                 \
    {"include", "DIR", "look for #include files here too", 'I'},                                                       \
    {"build-options", "TEXT", "options for the driver's compiler", 0}
/* clang-format on */

/* Builds the operands. If the compiler found several errors, its whole output goes to standard error. */
anycl_program *run_build_program(const cli_call *call, anycl_context *ctx, anycl_error *err);

/* Says on standard error what would keep the program, which may be NULL, from building on other drivers. */
void run_print_warning(anycl_program *program);

/* One line for each kernel, on standard output. */
void run_list_kernels(const anycl_program *program);

#endif
