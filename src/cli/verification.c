/* Choosing the cases, running each, and keeping the outcomes. */
#include "cli/verification.h"
#include "base/text.h"
#include "cli/restart.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct attempt {
    const cli_child_device *device;
    check_case which;
    uint64_t seed;
} attempt;

static void run_attempt(void *input, FILE *reply, anycl_error *err) {
    (void)reply;
    const attempt *wanted = input;
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = wanted->which.traits;
    options.cache_dir = ""; /* the driver's compiler is under test too */
    cli_child_doing("the driver");
    anycl_context *ctx = anycl_open(wanted->device->selector, &options, err);
    if (ctx)
        check_variant(ctx, wanted->which.family, wanted->which.variant, wanted->seed, check_default_size(ctx), err);
    anycl_close(ctx);
}

/* The message and, unless the case was skipped, a command that repeats it. */
static const char *describe_problem(cli_verification *run, const attempt *wanted, const cli_outcome *result,
                                    const char *message) {
    const char *traits = getenv("ANYCL_TRAITS");
    anycl_text text = {0};
    anycl_text_print(&text, "%s", message);
    if (!result->skipped) {
        anycl_text_print(&text, "\n  to reproduce: ");
        /* Opening the device has vetted the traits, so they hold no quote. */
        if (traits) anycl_text_print(&text, "ANYCL_TRAITS='%s' ", traits);
        anycl_text_print(&text, "anycl verify --device %s",
                         run->posed_device ? run->posed_device : wanted->device->selector);
        if (run->posed_device) {
            anycl_text_print(&text, " --pose");
            cli_append_shell_word(&text, cli_value(run->call, "pose"));
        }
        anycl_text_print(&text, " --seed %" PRIu64 " --timeout %g --case '%s'", wanted->seed, run->timeout_s,
                         result->name);
    }
    const char *whole = anycl_text_get(&text, run->call->err);
    const char *kept = anycl_arena_copy(&run->problems, whole, text.length, run->call->err);
    anycl_text_free(&text);
    return kept;
}

static void try_case(cli_verification *run, attempt *wanted) {
    anycl_error *err = run->call->err;
    cli_child child = {0};
    if (cli_child_run(&child, run_attempt, wanted, run->timeout_s, err) &&
        ANYCL_RESERVE(&run->outcomes, run->outcomes.count + 1, err)) {
        cli_outcome *result = &run->outcomes.items[run->outcomes.count++];
        *result = (cli_outcome){.skipped = child.error.code == ANYCL_ERROR_UNSUPPORTED,
                                .device = wanted->device->name,
                                .seconds = child.seconds};
        check_case_name(&wanted->which, result->name);
        if (child.error.code) {
            result->problem = describe_problem(run, wanted, result, child.error.message);
            result->message = anycl_arena_copy(&run->problems, child.error.message, strlen(child.error.message), err);
        }
        run->skipped += result->skipped;
        run->failed += child.error.code && !result->skipped;
        const char *verdict = result->skipped ? "skipped" : "FAILED";
        cli_print(stdout, "%-8s%s%s%s\n", child.error.code ? verdict : "ok", result->name, result->problem ? ": " : "",
                  result->problem ? result->problem : "");
        fflush(stdout);
    }
    cli_child_free(&child);
}

bool cli_wants_case(const cli_call *call, const check_case *which) {
    char name[CHECK_NAME_LENGTH];
    check_case_name(which, name);
    const char *exact = cli_value(call, "case"), *part = cli_value(call, "filter");
    return (!exact || strcmp(name, exact) == 0) && (!part || strstr(name, part));
}

void cli_verify_device(cli_verification *run, const cli_child_device *device, uint64_t seed, double duration_s) {
    cli_call *call = run->call;
    bool once = cli_flag(call, "all") || cli_flag(call, "case");
    double end_ms = anycl_now_ms() + 1e3 * duration_s;
    size_t before = run->outcomes.count;
    do {
        size_t count = 0;
        check_case *cases = check_cases(seed, &count, call->err);
        cli_print(stdout, "%s, seed %" PRIu64 "\n", device->name, seed);
        for (size_t i = 0;
             i < count && !call->err->code && (once || run->outcomes.count == before || anycl_now_ms() < end_ms); i++)
            if (cli_wants_case(call, &cases[i])) try_case(run, &(attempt){device, cases[i], seed});
        free(cases);
        seed++;
        if (run->outcomes.count == before) cli_misuse(call, "no case has such a name; --list prints them");
    } while (!once && !call->err->code && anycl_now_ms() < end_ms);
}

void cli_print_verification(const cli_verification *run) {
    printf("%zu passed, %zu failed, %zu skipped\n", run->outcomes.count - run->failed - run->skipped, run->failed,
           run->skipped);
}

void cli_verification_free(cli_verification *run) {
    anycl_arena_free(&run->problems);
    free(run->outcomes.items);
}
