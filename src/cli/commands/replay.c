/* anycl replay: runs the launches that `anycl exec --capture` saved, each as one `anycl run`. */
#include "cli/child.h"
#include "cli/replay/plan.h"
#include "cli/run/oclgrind.h"
#include "cli/run/outcomes.h"
#include "io/output.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct replay_state {
    cli_call *call;
    cli_child_device *devices;
    size_t device_count;
    run_outcomes outcomes;
} replay_state;

static const char *last_name(const char *folder) { return strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder; }

/* A launch's folder is named NUMBER-KERNEL. */
static bool is_chosen(const cli_call *call, const char *folder) {
    char *kernel = NULL, *end = NULL;
    const char *name = last_name(folder);
    uint64_t number = strtoull(name, &kernel, 10);
    for (const cli_setting *setting = call->settings; setting < call->settings + call->setting_count; setting++) {
        if (strcmp(setting->name, "launch") != 0) continue;
        if ((strtoull(setting->value, &end, 10) == number && !*end) || strcmp(setting->value, name) == 0 ||
            fnmatch(setting->value, kernel + (*kernel == '-'), 0) == 0)
            return true;
    }
    return !cli_flag(call, "launch");
}

static const char *verdict(const replay_launch *launch, const cli_call *run) {
    if (run->err->code) return "FAILED";
    if (!launch->has_results) return "ran; the capture has no results to compare";
    bool tolerant = cli_flag(run, "rtol") || cli_flag(run, "atol") || cli_flag(run, "ulp");
    return tolerant ? "matches, with a tolerance for floats" : "matches exactly";
}

static void replay(replay_state *state, const char *folder) {
    run_outcome outcome = {.device = folder};
    replay_launch launch = {0};
    replay_line line = {.err = &outcome.error};
    cli_call run = {.err = &outcome.error};
    double start_ms = anycl_now_ms();
    bool prints = cli_flag(state->call, "print-command");
    if (replay_read_launch(&launch, folder, &outcome.error) &&
        replay_plan(&line, state->call, &launch, state->devices[0].selector, state->device_count == 1)) {
        if (prints)
            replay_print_line(&line);
        else if (replay_parse_line(&line, &run))
            run.command->run(&run);
    }
    if (!prints) cli_print(stdout, "%s: %s\n", last_name(folder), verdict(&launch, &run));
    fflush(stdout);
    outcome.seconds = (anycl_now_ms() - start_ms) / 1e3;
    snprintf(outcome.name, sizeof outcome.name, "%s", last_name(folder));
    run_outcomes_add(&state->outcomes, &outcome, state->call->err);
    free(run.settings);
    replay_free_line(&line);
    replay_free_launch(&launch);
}

static bool check_usage(cli_call *call) {
    static const char *const reals[] = {"rtol", "atol", "timeout"};
    if (call->operand_count != 1) cli_misuse(call, "name one folder that anycl exec --capture wrote");
    for (size_t i = 0; i < ANYCL_COUNT_OF(reals); i++)
        if (!(cli_real(call, reals[i], 0) >= 0)) cli_misuse(call, "--%s cannot be negative", reals[i]);
    cli_count(call, "ulp", 0, 0, UINT64_MAX);
    cli_type(call, "bytes-as", ANYCL_U8);
    run_skipped_checks(call);
    if (cli_flag(call, "check") && cli_flag(call, "device"))
        cli_misuse(call, "--check runs on Oclgrind's own device, so it takes no --device");
    return !call->err->code;
}

static void run_replay(cli_call *call) {
    replay_state state = {.call = call};
    replay_words folders = {0};
    anycl_arena strings = {0};
    const char *selector = cli_flag(call, "check") ? "platform=oclgrind" : cli_value(call, "device");
    if (check_usage(call) && replay_list(&folders, call->operands[0], &strings, call->err) &&
        (!cli_flag(call, "check") || run_oclgrind_enter(call, call->err)))
        state.devices = cli_child_devices(call, selector, &state.device_count);
    for (size_t i = 0; i < folders.count && !call->err->code; i++)
        if (is_chosen(call, folders.items[i])) replay(&state, folders.items[i]);
    if (!call->err->code && !state.outcomes.list.count)
        anycl_fail(call->err, ANYCL_ERROR_ARGUMENT, "%s has no launch '%s'", call->operands[0],
                   cli_value(call, "launch"));
    if (!call->err->code) run_outcomes_conclude(&state.outcomes, call, true);
    free(state.outcomes.list.items);
    free(state.devices);
    free((void *)folders.items);
    anycl_arena_free(&strings);
}

static const cli_option options[] = {
    {"device", "SELECTOR", "where to run (default: ANYCL_DEVICE, or the best)", 'd'},
    {"launch", "WHICH", "only the launch with this number, or those of this kernel; may be repeated", 0},
    {"print-command", NULL, "print each launch as an anycl run line, and run nothing", 0},
    {"check", NULL, "look for races, divergence and bad accesses, with Oclgrind", 0},
    RUN_SKIP_CHECK_OPTION,
    {"rtol", "R", "floats may differ by this fraction of the captured value", 0},
    {"atol", "A", "floats may differ by this much more", 0},
    {"ulp", "N", "floats may be this many representable values apart", 0},
    {"bytes-as", "TYPE", "compare buffers of uchar or void as this type, such as f32", 0},
    {"timeout", "SECONDS", "fail a launch that takes longer", 0},
    {"junit", "FILE", "write the result for a CI system", 0},
    {0}};

const cli_command cli_command_replay = {
    .name = "replay",
    .summary = "run the launches that anycl exec captured, and compare the results",
    .operands = "FOLDER",
    .details = "FOLDER is a capture, or one launch's folder in it. Results must be the same to the bit on the device\n"
               "that made the capture. On another, floats have a tolerance, which --rtol, --atol and --ulp replace.",
    .example = "anycl replay launches --device gpu",
    .options = options,
    .run = run_replay,
};
