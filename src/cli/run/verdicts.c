/* Collecting verdicts, for standard error and for JUnit. */
#include "cli/run/verdicts.h"
#include "cli/formats/junit.h"
#include "cli/formats/output.h"
#include <stdlib.h>

void run_verdicts_add(run_verdicts *verdicts, const run_verdict *verdict, anycl_error *err) {
    run_verdict *items = realloc(verdicts->items, (verdicts->count + 1) * sizeof *items);
    if (!items) {
        cli_fail(err, ANYCL_ERROR_MEMORY, "the host is out of memory");
        return;
    }
    verdicts->items = items;
    items[verdicts->count++] = *verdict;
    verdicts->failures += verdict->error.code != ANYCL_OK;
}

static void write_junit(const run_verdicts *verdicts, const cli_call *call, anycl_error *err) {
    cli_junit_case *cases = cli_allocate(verdicts->count, sizeof *cases, err);
    for (size_t i = 0; cases && i < verdicts->count; i++) {
        const run_verdict *verdict = &verdicts->items[i];
        cases[i] = (cli_junit_case){verdict->device, verdict->name, verdict->seconds,
                                    verdict->error.code ? verdict->error.message : NULL, NULL};
    }
    if (cases &&
        cli_junit_write(cli_value(call, "junit"), call->operands[call->operand_count - 1], cases, verdicts->count, err))
        cli_outputs_commit(err);
    free(cases);
}

void run_verdicts_conclude(const run_verdicts *verdicts, cli_call *call, bool name_devices) {
    if (verdicts->failures) cli_outputs_discard();
    if (cli_value(call, "junit")) write_junit(verdicts, call, call->err);
    for (size_t i = 0, told = 0; i < verdicts->count; i++) {
        const run_verdict *verdict = &verdicts->items[i];
        if (!verdict->error.code) continue;
        const char *device = name_devices ? verdict->device : "", *colon = name_devices ? ": " : "";
        if (++told < verdicts->failures || call->err->code)
            fprintf(stderr, "anycl: %s%s%s\n", device, colon, verdict->error.message);
        else
            cli_fail(call->err, verdict->error.code, "%s%s%s", device, colon, verdict->error.message);
    }
}
