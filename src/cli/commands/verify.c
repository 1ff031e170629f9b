/* anycl verify */
#include "cli/restart.h"
#include "cli/verification.h"
#include "io/junit.h"
#include "io/output.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Set in the run under `anycl exec`, to the selector of the real device. */
#define POSED_DEVICE "ANYCL_VERIFY_POSED_DEVICE"

enum { DEFAULT_DURATION_S = 60, DEFAULT_TIMEOUT_S = 120, MAX_SECONDS = 1000000 };

static void list_cases(cli_call *call, uint64_t seed) {
    size_t count = 0;
    check_case *cases = check_cases(seed, &count, call->err);
    for (size_t i = 0; i < count; i++) {
        char name[CHECK_NAME_LENGTH];
        check_case_name(&cases[i], name);
        if (cli_wants_case(call, &cases[i])) puts(name);
    }
    free(cases);
}

static void write_junit(const cli_verification *run, const char *path, anycl_error *err) {
    io_junit_case *cases = anycl_allocate(run->outcomes.count, sizeof *cases, err);
    for (size_t i = 0; cases && i < run->outcomes.count; i++) {
        const cli_outcome *result = &run->outcomes.items[i];
        cases[i] = (io_junit_case){result->device, result->name, result->seconds,
                                   result->skipped ? NULL : result->problem, result->skipped ? result->problem : NULL};
    }
    if (cases && io_junit_write(path, "anycl verify", cases, run->outcomes.count, err)) io_outputs_commit(err);
    free(cases);
}

/* A pose is the work of exec's layer, so the command starts again under that. */
static void restart_posed(cli_call *call, const cli_child_device *devices, size_t device_count) {
    if (device_count > 1) cli_misuse(call, "--pose needs one device, and --device chooses %zu", device_count);
    if (call->err->code) return;
    setenv(POSED_DEVICE, devices->selector, 1);
    const char *const wrapper[] = {cli_this_tool,     "exec", "--pose", cli_value(call, "pose"), "--device",
                                   devices->selector, "--",   NULL};
    cli_restart_under(call, wrapper, call->err);
    anycl_fail(call->err, ANYCL_ERROR_IO, "cannot start anycl exec: %s", strerror(errno));
}

static void run(cli_call *call) {
    uint64_t seed = cli_count(call, "seed", 1, 0, UINT64_MAX);
    double duration_s = cli_real(call, "duration", DEFAULT_DURATION_S);
    cli_verification all = {.call = call, .timeout_s = cli_real(call, "timeout", DEFAULT_TIMEOUT_S)};
    if (duration_s < 0 || duration_s > MAX_SECONDS || all.timeout_s < 0 || all.timeout_s > MAX_SECONDS)
        cli_misuse(call, "--duration and --timeout take 0 to %d seconds", MAX_SECONDS);
    if (cli_flag(call, "list")) {
        list_cases(call, seed);
        return;
    }
    if (cli_flag(call, "pose")) all.posed_device = getenv(POSED_DEVICE);
    size_t device_count = 0;
    cli_child_device *devices =
        cli_child_devices(call, all.posed_device ? "0" : cli_value(call, "device"), &device_count);
    if (devices && cli_flag(call, "pose") && !all.posed_device) restart_posed(call, devices, device_count);
    for (size_t i = 0; devices && i < device_count && !call->err->code; i++)
        cli_verify_device(&all, &devices[i], seed, duration_s / (double)device_count);
    if (!call->err->code) cli_print_verification(&all);
    if (cli_flag(call, "junit")) write_junit(&all, cli_value(call, "junit"), call->err);
    if (all.failed)
        anycl_fail(call->err, ANYCL_ERROR_DEVICE, "%zu of %zu cases failed", all.failed, all.outcomes.count);
    cli_verification_free(&all);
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
                                    {"pose", "NAME", "present the device as a GPU, as anycl exec --pose does", 0},
                                    {"device", "SELECTOR", "what to verify; all for every device", 'd'},
                                    {0}},
    .run = run,
};
