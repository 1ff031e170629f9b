/* `anycl run --vary`: trying the variants of a space, and reporting the best. */
#ifndef ANYCL_CLI_VARY_TUNE_H
#define ANYCL_CLI_VARY_TUNE_H

#include "cli/command.h"

/* clang-format off */
#define VARY_OPTIONS                                                                                                   \
    {"vary", "NAME=A,B,...", "tune: try each value of this define, and print the fastest right variants", 0},          \
    {"restrict", "CONDITION", "try only the variants that meet it, such as 'W*L<=256'", 0},                            \
    {"budget", "SECONDS", "search for this long (default: try all, or 600 for over 2000 variants)", 0},                \
    {"tries", "N", "search this many variants", 0},                                                                    \
    {"jobs", "N", "variants to build at once (default: one for each core, up to 16)", 0},                              \
    {"tuning-json", "FILE", "write every variant's result, in the T4 format", 0}
/* clang-format on */

/* Gives `run_plain` a command line that has no --vary to heed, and numbers in place of expressions. With --vary that is
 * the best variant's, after tuning, and only if an option such as --save asks for more than tuning gives. */
void vary_run(cli_call *call, void (*run_plain)(cli_call *call));

#endif
