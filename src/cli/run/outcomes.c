/* Collecting outcomes, for standard error and for JUnit. */
#include "cli/run/outcomes.h"
#include "io/junit.h"
#include "io/output.h"
#include <stdlib.h>

void run_outcomes_add(run_outcomes *outcomes, const run_outcome *outcome, anycl_error *err) {
    if (ANYCL_APPEND(&outcomes->list, *outcome, err)) outcomes->failures += outcome->error.code != ANYCL_OK;
}

static void write_junit(const run_outcomes *outcomes, const cli_call *call, anycl_error *err) {
    io_junit_case *cases = anycl_allocate(outcomes->list.count, sizeof *cases, err);
    for (size_t i = 0; cases && i < outcomes->list.count; i++) {
        const run_outcome *outcome = &outcomes->list.items[i];
        cases[i] = (io_junit_case){outcome->device, outcome->name, outcome->seconds,
                                   outcome->error.code ? outcome->error.message : NULL, outcome->skipped};
    }
    if (cases && io_junit_write(cli_value(call, "junit"), call->operands[call->operand_count - 1], cases,
                                outcomes->list.count, err))
        io_outputs_commit(err);
    free(cases);
}

void run_outcomes_conclude(const run_outcomes *outcomes, cli_call *call, bool name_devices) {
    if (outcomes->failures) io_outputs_discard();
    if (cli_value(call, "junit")) write_junit(outcomes, call, call->err);
    for (size_t i = 0, printed = 0; i < outcomes->list.count; i++) {
        const run_outcome *outcome = &outcomes->list.items[i];
        if (!outcome->error.code) continue;
        const char *device = name_devices ? outcome->device : "", *colon = name_devices ? ": " : "";
        if (++printed < outcomes->failures || call->err->code)
            cli_message("%s%s%s", device, colon, outcome->error.message);
        else
            anycl_fail(call->err, outcome->error.code, "%s%s%s", device, colon, outcome->error.message);
    }
}
