/* Running the property checks of check/properties/, each case in a child process that may crash or hang. */
#ifndef ANYCL_CLI_VERIFICATION_H
#define ANYCL_CLI_VERIFICATION_H

#include "base/arena.h"
#include "base/array.h"
#include "check/properties/checks.h"
#include "cli/child.h"

typedef struct cli_outcome {
    char name[CHECK_NAME_LENGTH];
    const char *problem; /* NULL if it passed */
    const char *message; /* the same, without the command that repeats it */
    bool skipped;
    const char *device;
    double seconds;
} cli_outcome;

/* Start with `call` and `timeout_s`, and zeros. */
typedef struct cli_verification {
    cli_call *call;
    double timeout_s;
    const char *posed_device; /* under --pose, the selector of the real device */
    ANYCL_ARRAY(cli_outcome) outcomes;
    anycl_arena problems;
    size_t failed, skipped;
} cli_verification;

/* Whether the call's --case and --filter, if it has them, let this case through. */
bool cli_wants_case(const cli_call *call, const check_case *which);

/* Runs cases for `duration_s`, or each once under --all or --case, and prints each outcome. With time to spare after
 * the last case, it starts again with the next seed. */
void cli_verify_device(cli_verification *run, const cli_child_device *device, uint64_t seed, double duration_s);

/* Prints how many passed, failed and were skipped. */
void cli_print_verification(const cli_verification *run);

void cli_verification_free(cli_verification *run);

#endif
