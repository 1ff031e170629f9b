/* anycl run: a user's kernels with no host code. Each device gets a child process; this side judges the results. */
#include "cli/run/device.h"
#include "cli/run/oclgrind.h"
#include "cli/run/outcomes.h"
#include "cli/run/program.h"
#include "cli/run/results.h"
#include "cli/vary/tune.h"
#include "io/output.h"
#include <stdlib.h>
#include <string.h>

typedef struct run_state {
    run_request request;
    run_outcomes outcomes;
    cli_child baseline; /* the first device on which the kernels ran to their end */
    const char *baseline_device;
} run_state;

static void check_expectation(run_state *state, const cli_child *child, const char *device, const run_pair *expect) {
    run_outcome outcome = {.device = device};
    snprintf(outcome.name, sizeof outcome.name, "%s matches %s", expect->name, expect->text);
    run_check_expectation(&state->request, child, expect, &outcome.error);
    run_outcomes_add(&state->outcomes, &outcome, state->request.call->err);
}

static void compare_with_baseline(run_state *state, const cli_child *child, const char *device) {
    for (const run_result *result = NULL; (result = run_next_result(child, result));) {
        if (!result->compared) continue;
        run_outcome outcome = {.device = device};
        snprintf(outcome.name, sizeof outcome.name, "%s matches %s",
                 state->request.arguments.items[result->argument].name, state->baseline_device);
        run_compare_results(&state->request, result, &state->baseline, state->baseline_device, &outcome.error);
        run_outcomes_add(&state->outcomes, &outcome, state->request.call->err);
    }
}

static void try_device(run_state *state, const cli_child_device *device) {
    const run_request *request = &state->request;
    anycl_error *err = request->call->err;
    cli_child child;
    run_on_device(&child, request, device->selector, err);
    run_outcome outcome = {.device = device->name, .seconds = child.seconds, .error = child.error};
    snprintf(outcome.name, sizeof outcome.name, "%s", request->list ? "builds" : "runs");
    run_outcomes_add(&state->outcomes, &outcome, err);
    run_report_skipped_checks(request->call, device->name, &state->outcomes);
    bool ran = !err->code && !child.error.code;
    for (size_t i = 0; ran && i < request->expects.count; i++)
        check_expectation(state, &child, device->name, &request->expects.items[i]);
    if (ran && !state->baseline_device) {
        state->baseline = child;
        state->baseline_device = device->name;
        return;
    }
    if (ran) compare_with_baseline(state, &child, device->name);
    cli_child_free(&child);
}

static void save(const run_state *state, const run_pair *pair, anycl_error *err) {
    const run_result *result = run_result_named(&state->request, &state->baseline, pair->name);
    run_save_result(result, pair, err);
}

/* The child writes the reports and the parent writes the rest, so neither would see that they name one file. */
static bool check_outputs(cli_call *call) {
    static const char *const reports[] = {"profile-json", "trace", "junit", "tuning-json"};
    ANYCL_ARRAY(const char *) paths = {0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(reports); i++)
        if (cli_flag(call, reports[i])) (void)ANYCL_APPEND(&paths, cli_value(call, reports[i]), call->err);
    for (size_t i = 0; i < call->setting_count; i++) {
        if (strcmp(call->settings[i].name, "save") != 0) continue;
        const char *equals = strchr(call->settings[i].value, '=');
        if (equals && equals[1]) (void)ANYCL_APPEND(&paths, run_saved_path(equals + 1), call->err);
    }
    io_outputs_check_distinct(paths.items, paths.count, call->err);
    free((void *)paths.items);
    return !call->err->code;
}

/* Being unable to try at all is a failure that --junit records too. */
static cli_child_device *choose_devices(run_state *state, size_t *count) {
    cli_call *call = state->request.call;
    const char *selector = cli_value(call, "device");
    run_skipped_checks(call); /* refuses a wrong one before anything is run */
    if (state->request.check && run_oclgrind_enter(call, call->err)) {
        if (selector) cli_message("--check runs on Oclgrind's own device, not on '%s'", selector);
        selector = "platform=oclgrind";
    }
    cli_child_device *devices = cli_child_devices(call, selector, count);
    state->request.several_devices = *count > 1;
    if (*count > 1 && (cli_value(call, "profile-json") || cli_value(call, "trace")))
        cli_misuse(call, "--profile-json and --trace describe one device, and several are chosen");
    if (call->err->code && !call->misused) {
        run_outcome outcome = {.device = "anycl", .name = "finds a device", .error = *call->err};
        *call->err = (anycl_error){0};
        run_outcomes_add(&state->outcomes, &outcome, call->err);
    }
    return devices;
}

static void run_plain(cli_call *call) {
    run_state state = {0};
    size_t count = 0;
    cli_child_device *devices = run_request_parse(&state.request, call) ? choose_devices(&state, &count) : NULL;
    for (size_t i = 0; i < count && !call->err->code; i++) try_device(&state, &devices[i]);
    for (size_t i = 0; i < state.request.saves.count && !call->err->code && !state.outcomes.failures; i++)
        save(&state, &state.request.saves.items[i], call->err);
    if (!call->err->code) run_outcomes_conclude(&state.outcomes, call, count > 1);
    if (!call->err->code && count > 1 && !state.request.list) fprintf(stderr, "%zu devices agree\n", count);
    cli_child_free(&state.baseline);
    free(state.outcomes.list.items);
    free(devices);
    run_request_free(&state.request);
}

static void run(cli_call *call) {
    if (check_outputs(call)) vary_run(call, run_plain);
}

static const cli_option options[] = {
    RUN_PROGRAM_OPTIONS,
    {"list", NULL, "only build the program, and print its kernels", 0},
    {"kernel", "NAME", "the kernel to launch, if there are several", 0},
    {"global", "N[xN[xN]]", "work-items", 0},
    {"local", "N[xN[xN]]", "work-items in a group (default: anycl's choice)", 0},
    {"offset", "N[xN[xN]]", "the first global id (default 0)", 0},
    {"independent", NULL, "the kernel uses get_global_id alone, so its launch may be cut up", 0},
    {"arg", "NAME=VALUE", "bind an argument; see above", 0},
    {"pointer", "A[.FIELD]=B", "A holds indices into B, which the kernel sees as pointers", 0},
    {"then", NULL, "start another launch, which shares earlier arguments by name", 0},
    {"repeat", "N", "run all the launches N times", 0},
    {"swap", "A,B", "exchange two buffers between rounds", 0},
    {"while", "FLAG", "clear this buffer before each round, and stop once it stays clear", 0},
    {"seed", "N", "for random:N, and for the search of --vary (default 0)", 0},
    {"save", "NAME[=FILE]", "write a buffer or an image: .npy, text, raw:FILE, struct:FILE, or standard output", 0},
    {"expect", "NAME=FILE", "compare a buffer or an image with a file", 0},
    {"rtol", "R", "floats may differ by this fraction of the expected value", 0},
    {"atol", "A", "floats may differ by this much more", 0},
    {"ulp", "N", "floats may be this many representable values apart", 0},
    {"check", NULL, "look for races, divergence and bad accesses, with Oclgrind", 0},
    RUN_SKIP_CHECK_OPTION,
    {"time", NULL, "print each launch's median time", 0},
    {"timeout", "SECONDS", "fail if the launches take longer", 0},
    {"junit", "FILE", "write the result for a CI system", 0},
    VARY_OPTIONS,
    {0}};

const cli_command cli_command_run = {
    .name = "run",
    .summary = "run and check your own kernels, with no host code",
    .operands = "FILE.cl... | BUNDLE",
    .details = "Types come from the kernel's signature, or are written (f32:2.5). Counts are in elements.\n"
               "  a value        2.5   1,2,3,4   raw:FILE   round\n"
               "  a buffer       FILE.npy   FILE.txt   1,2,3   zeros:N   iota:N   random:N   poison:N   raw:FILE\n"
               "                 null   svm:BUFFER\n"
               "  structs        a structured FILE.npy, their fields' numbers, or as for any buffer\n"
               "  local memory   local:N\n"
               "  an image       image:FILE.npy   image:WxH:rgba32f   @BUFFER:rgba16f\n"
               "  a sampler      sampler:nearest   sampler:linear\n"
               "  another --arg  @NAME   @NAME[FROM:TO]\n"
               "A parameter's position, from 0, can stand for its name.\n"
               "Sizes in --global, --local and local:N may be integer expressions of defines, such as 4096//W.\n"
               "With --device all, every buffer that a kernel may write is compared between the devices.",
    .example = "anycl run saxpy.cl --global 1000 --arg a=2.5 --arg x=iota:1000 --arg y=zeros:1000 --save y=y.npy",
    .options = options,
    .computes = true,
    .run = run,
};
