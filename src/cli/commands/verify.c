/* anycl verify: the property checks of check/properties/, each case in a child process that may crash or hang. */
#include "base/arena.h"
#include "base/array.h"
#include "base/text.h"
#include "check/properties/checks.h"
#include "cli/child.h"
#include "io/junit.h"
#include "io/output.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_DURATION_S = 60, DEFAULT_TIMEOUT_S = 120, MAX_SECONDS = 1000000 };

typedef struct attempt {
    const cli_child_device *device;
    check_case which;
    uint64_t seed;
} attempt;

typedef struct outcome {
    char name[CHECK_NAME_LENGTH];
    const char *problem; /* NULL if it passed */
    bool skipped;
    const char *device;
    double seconds;
} outcome;

typedef struct campaign {
    cli_call *call;
    double timeout_s;
    ANYCL_ARRAY(outcome) outcomes;
    anycl_arena problems;
    size_t failed, skipped;
} campaign;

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
static const char *describe_problem(campaign *run, const attempt *wanted, const outcome *result, const char *message) {
    const char *traits = getenv("ANYCL_TRAITS");
    anycl_text text = {0};
    anycl_text_print(&text, "%s", message);
    if (!result->skipped) {
        anycl_text_print(&text, "\n  to reproduce: ");
        /* Opening the device has vetted the traits, so they hold no quote. */
        if (traits) anycl_text_print(&text, "ANYCL_TRAITS='%s' ", traits);
        anycl_text_print(&text, "anycl verify --device %s --seed %" PRIu64 " --timeout %g --case '%s'",
                         wanted->device->selector, wanted->seed, run->timeout_s, result->name);
    }
    const char *whole = anycl_text_get(&text, run->call->err);
    const char *kept = anycl_arena_copy(&run->problems, whole, text.length, run->call->err);
    anycl_text_free(&text);
    return kept;
}

static void try_case(campaign *run, attempt *wanted) {
    anycl_error *err = run->call->err;
    cli_child child = {0};
    if (cli_child_run(&child, run_attempt, wanted, run->timeout_s, err) &&
        ANYCL_RESERVE(&run->outcomes, run->outcomes.count + 1, err)) {
        outcome *result = &run->outcomes.items[run->outcomes.count++];
        *result = (outcome){.skipped = child.error.code == ANYCL_ERROR_UNSUPPORTED,
                            .device = wanted->device->name,
                            .seconds = child.seconds};
        check_case_name(&wanted->which, result->name);
        if (child.error.code) result->problem = describe_problem(run, wanted, result, child.error.message);
        run->skipped += result->skipped;
        run->failed += child.error.code && !result->skipped;
        const char *verdict = result->skipped ? "skipped" : "FAILED";
        cli_print(stdout, "%-8s%s%s%s\n", child.error.code ? verdict : "ok", result->name, result->problem ? ": " : "",
                  result->problem ? result->problem : "");
        fflush(stdout);
    }
    cli_child_free(&child);
}

static bool is_wanted(const cli_call *call, const check_case *which) {
    char name[CHECK_NAME_LENGTH];
    check_case_name(which, name);
    const char *exact = cli_value(call, "case"), *part = cli_value(call, "filter");
    return (!exact || strcmp(name, exact) == 0) && (!part || strstr(name, part));
}

/* With time to spare after the last case, it starts again with the next seed. */
static void verify_device(campaign *run, const cli_child_device *device, uint64_t seed, double duration_s) {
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
            if (is_wanted(call, &cases[i])) try_case(run, &(attempt){device, cases[i], seed});
        free(cases);
        seed++;
        if (run->outcomes.count == before) cli_misuse(call, "no case has such a name; --list prints them");
    } while (!once && !call->err->code && anycl_now_ms() < end_ms);
}

static void list_cases(cli_call *call, uint64_t seed) {
    size_t count = 0;
    check_case *cases = check_cases(seed, &count, call->err);
    for (size_t i = 0; i < count; i++) {
        char name[CHECK_NAME_LENGTH];
        check_case_name(&cases[i], name);
        if (is_wanted(call, &cases[i])) puts(name);
    }
    free(cases);
}

static void write_junit(const campaign *run, const char *path, anycl_error *err) {
    io_junit_case *cases = anycl_allocate(run->outcomes.count, sizeof *cases, err);
    for (size_t i = 0; cases && i < run->outcomes.count; i++) {
        const outcome *result = &run->outcomes.items[i];
        cases[i] = (io_junit_case){result->device, result->name, result->seconds,
                                   result->skipped ? NULL : result->problem, result->skipped ? result->problem : NULL};
    }
    if (cases && io_junit_write(path, "anycl verify", cases, run->outcomes.count, err)) io_outputs_commit(err);
    free(cases);
}

static void run(cli_call *call) {
    uint64_t seed = cli_count(call, "seed", 1, 0, UINT64_MAX);
    double duration_s = cli_real(call, "duration", DEFAULT_DURATION_S);
    campaign all = {.call = call, .timeout_s = cli_real(call, "timeout", DEFAULT_TIMEOUT_S)};
    if (duration_s < 0 || duration_s > MAX_SECONDS || all.timeout_s < 0 || all.timeout_s > MAX_SECONDS)
        cli_misuse(call, "--duration and --timeout take 0 to %d seconds", MAX_SECONDS);
    if (cli_flag(call, "list")) {
        list_cases(call, seed);
        return;
    }
    size_t device_count = 0;
    cli_child_device *devices = cli_child_devices(call, cli_value(call, "device"), &device_count);
    for (size_t i = 0; devices && i < device_count && !call->err->code; i++)
        verify_device(&all, &devices[i], seed, duration_s / (double)device_count);
    if (!call->err->code)
        printf("%zu passed, %zu failed, %zu skipped\n", all.outcomes.count - all.failed - all.skipped, all.failed,
               all.skipped);
    if (cli_flag(call, "junit")) write_junit(&all, cli_value(call, "junit"), call->err);
    if (all.failed)
        anycl_fail(call->err, ANYCL_ERROR_DEVICE, "%zu of %zu cases failed", all.failed, all.outcomes.count);
    anycl_arena_free(&all.problems);
    free(all.outcomes.items);
    free(devices);
}

const cli_command cli_command_verify = {
    .name = "verify",
    .summary = "check every built-in against its C reference, to qualify a driver",
    .details = "A case is one built-in, type and set of traits, tried on random data at many sizes. Each runs in a "
               "process of\n"
               "its own, so a crash or a hang is one failure, and each failure comes with a command that repeats it.",
    .example = "anycl verify --duration 600 --junit results.xml",
    .options = (const cli_option[]){{"duration", "S", "start no case after this many seconds (default: 60)", 0},
                                    {"all", NULL, "run every case once, however long that takes", 0},
                                    {"seed", "N", "chooses the data and the order of the cases (default: 1)", 0},
                                    {"filter", "TEXT", "only the cases with this in their name", 0},
                                    {"case", "NAME", "only this case, once", 0},
                                    {"list", NULL, "print the names of the cases instead", 0},
                                    {"timeout", "S", "call a case hung after this long (default: 120; 0 for never)", 0},
                                    {"junit", "FILE", "also write the results for a CI system", 0},
                                    {"device", "SELECTOR", "what to verify; all for every device", 'd'},
                                    {0}},
    .run = run,
};
