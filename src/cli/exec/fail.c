/* --fail: refusing a mistake in it before the program starts, and saying afterwards what it did. */
#include "cli/exec/exec.h"
#include "layer/fail/fault.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void prepare(exec_run *run) {
    const char *text = NULL;
    fault parsed;
    for (size_t i = 0; (text = journal_setting(run->journal, "fail", i)) && !run->call->err->code; i++) {
        if (i == FAULT_MAX_COUNT) cli_misuse(run->call, "--fail can be given at most %d times", FAULT_MAX_COUNT);
        if (!fault_parse(&parsed, text, run->call->err)) run->call->misused = true;
    }
}

/* A fault that never struck has tested nothing, and is how a loop over N knows that it is done. */
static void conclude(exec_run *run) {
    const char *text = NULL;
    fault parsed;
    for (size_t i = 0; (text = journal_setting(run->journal, "fail", i)); i++) {
        char counter[32];
        snprintf(counter, sizeof counter, FAULT_COUNTER, i);
        uint64_t calls = exec_counter(run, counter);
        if (fault_parse(&parsed, text, &(anycl_error){0}) && calls < parsed.nth)
            exec_note(run, JOURNAL_WARNING, NULL,
                      "--fail %s made nothing fail: the program made %" PRIu64 " such call%s", text, calls,
                      calls == 1 ? "" : "s");
    }
}

const exec_feature exec_fail = {.prepare = prepare, .conclude = conclude};
