/* anycl survey: a device's pose, `verify` and a quick benchmark, in one file that is fit to send to a stranger. All
 * that touches the driver runs in a child process, so a driver that crashes or hangs still leaves a file that says so.
 */
#include "cli/bench/runner.h"
#include "cli/bench/stored.h"
#include "cli/bench/writers.h"
#include "cli/pose_file.h"
#include "cli/redact.h"
#include "cli/verification.h"
#include "io/json.h"
#include "io/output.h"
#include <stdlib.h>

enum { SEED = 1, DEFAULT_DURATION_S = 120, MAX_DURATION_S = 1000000, CASE_TIMEOUT_S = 120, BENCH_TIMEOUT_S = 1200 };

/* The same for every class of device, so that any two files can be set side by side. */
static const uint64_t default_sizes[] = {1 << 14, 1 << 18, 1 << 22, 1 << 26};

typedef struct request {
    const char *selector;
    const bench_plan *plan; /* NULL to describe the device, and measure nothing */
} request;

static void reply_with_results(void *input, FILE *reply, anycl_error *err) {
    const request *wanted = input;
    cli_child_doing("the driver");
    double start_ms = anycl_now_ms();
    anycl_device_list *devices = anycl_devices(wanted->selector, NULL, err);
    if (!devices) return;
    bench_device device = {.info = anycl_device_at(devices, 0)};
    bench_results results = {.devices = &device, .device_count = 1, .quick = true};
    bench_results_set_date(&results);
    if (wanted->plan) bench_run_device(wanted->plan, &device, err);
    results.elapsed_ms = anycl_now_ms() - start_ms;
    if (wanted->plan && !err->code) bench_write_table(stdout, &results, err);
    if (!err->code) bench_write_json(reply, &results, err);
}

static void reply_with_pose(void *input, FILE *reply, anycl_error *err) {
    cli_child_doing("the driver");
    anycl_device_list *devices = anycl_devices(((const request *)input)->selector, NULL, err);
    char *text = devices ? cJSON_Print(cli_pose_describe(anycl_device_at(devices, 0), err)) : NULL;
    if (text) fputs(text, reply);
    cJSON_free(text);
}

/* The JSON that the work replies with, or NULL with an error. */
static cJSON *ask_child(cli_child_work work, request *wanted, anycl_error *err) {
    cli_child child = {0};
    if (cli_child_run(&child, work, wanted, BENCH_TIMEOUT_S, err)) *err = child.error;
    cJSON *reply = err->code ? NULL : cJSON_ParseWithLength(child.reply, child.reply_size);
    if (!reply) anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory for the results");
    cli_child_free(&child);
    return reply;
}

static void add_redacted(cJSON *object, const char *key, const char *message, anycl_error *err) {
    anycl_text text = {0};
    cli_redact(&text, message);
    cJSON_DeleteItemFromObject(object, key);
    if (anycl_text_get(&text, err)) cJSON_AddStringToObject(object, key, text.data);
    anycl_text_free(&text);
}

static void describe_verification(cJSON *object, const cli_verification *run, anycl_error *err) {
    cJSON_AddNumberToObject(object, "seed", SEED);
    cJSON_AddNumberToObject(object, "passed", (double)(run->outcomes.count - run->failed - run->skipped));
    cJSON_AddNumberToObject(object, "failed", (double)run->failed);
    cJSON_AddNumberToObject(object, "skipped", (double)run->skipped);
    cJSON *cases = cJSON_AddArrayToObject(object, "cases");
    for (size_t i = 0; i < run->outcomes.count; i++) {
        const cli_outcome *outcome = &run->outcomes.items[i];
        cJSON *entry = io_json_append(cases);
        cJSON_AddStringToObject(entry, "name", outcome->name);
        cJSON_AddStringToObject(entry, "status", outcome->skipped ? "skipped" : outcome->message ? "failed" : "passed");
        if (outcome->message) add_redacted(entry, "message", outcome->message, err);
    }
}

/* Returns how many rows failed. */
static size_t redact_results(cJSON *document, anycl_error *err) {
    cJSON *facts = cJSON_GetArrayItem(cJSON_GetObjectItem(cJSON_GetObjectItem(document, "context"), "devices"), 0);
    cJSON_DeleteItemFromObject(facts, "uuid");
    cJSON_DeleteItemFromObject(facts, "pci");
    size_t failed = 0;
    const cJSON *rows = cJSON_GetObjectItem(document, "benchmarks");
    for (cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        bool has_failed = cJSON_HasObjectItem(row, "error_message");
        const char *key = has_failed ? "error_message" : "skip_message", *message = bench_stored_text(row, key, NULL);
        if (message) add_redacted(row, key, message, err);
        failed += has_failed;
    }
    return failed;
}

/* The benchmark's document, with `survey` in it. Sets `failed` if anything that it tells of went wrong. */
static cJSON *survey_device(cli_call *call, const cli_child_device *device, const bench_plan *plan, double duration_s,
                            bool *failed) {
    anycl_error *err = call->err, bench_error = {0};
    cJSON *survey = cJSON_CreateObject();
    cJSON_AddNumberToObject(survey, "format_version", BENCH_SURVEY_VERSION);
    cJSON_AddItemToObject(survey, "pose", ask_child(reply_with_pose, &(request){device->selector, NULL}, err));

    cli_verification verification = {.call = call, .timeout_s = CASE_TIMEOUT_S};
    if (!err->code) cli_verify_device(&verification, device, SEED, duration_s);
    describe_verification(cJSON_AddObjectToObject(survey, "verify"), &verification, err);
    if (!err->code) cli_print_verification(&verification);

    cJSON *document =
        err->code ? NULL : ask_child(reply_with_results, &(request){device->selector, plan}, &bench_error);
    if (bench_error.code) {
        cli_message("the benchmark did not finish: %s", bench_error.message);
        add_redacted(survey, "bench_error", bench_error.message, err);
        document = ask_child(reply_with_results, &(request){device->selector, NULL}, err);
    }
    *failed = redact_results(document, err) || verification.failed || bench_error.code;
    cli_verification_free(&verification);
    if (!cJSON_AddItemToObject(document, "survey", survey)) cJSON_Delete(survey);
    return document;
}

static void read_plan(bench_plan *plan, cli_call *call) {
    bench_plan_read(plan, call);
    plan->quick = true;
    plan->suites[BENCH_LIMITS] = plan->suites[BENCH_EXPERIMENTS] = false;
    if (plan->size_count) return;
    memcpy(plan->sizes, default_sizes, sizeof default_sizes);
    plan->size_count = ANYCL_COUNT_OF(default_sizes);
}

static void write_survey(FILE *stream, const char *path, const cJSON *document, bool failed, anycl_error *err) {
    char *text = cJSON_Print(document);
    if (!text) anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write JSON");
    if (text) fprintf(stream, "%s\n", text);
    cJSON_free(text);
    if (err->code || !io_outputs_commit(err)) return;
    cli_print(stdout, "\nWrote %s, which is the file to send. It is plain JSON, and nothing has left this machine.\n",
              path);
    if (failed) anycl_fail(err, ANYCL_ERROR_DEVICE, "some checks failed; %s says which, so it is worth sending", path);
}

static void run(cli_call *call) {
    bench_plan plan;
    read_plan(&plan, call);
    double duration_s = (double)cli_count(call, "duration", DEFAULT_DURATION_S, 0, MAX_DURATION_S);
    const char *path = cli_flag(call, "output") ? cli_value(call, "output") : "anycl-survey.json";
    FILE *stream = io_output(path, call->err);
    if (stream == stdout) cli_misuse(call, "--output needs a file, since progress goes to standard output");
    size_t count = 0;
    cli_child_device *devices = call->err->code ? NULL : cli_child_devices(call, cli_value(call, "device"), &count);
    if (count > 1) cli_misuse(call, "a survey is of one device; choose it with --device, as 'anycl devices' lists it");
    bool failed = false;
    cJSON *document = devices && !call->err->code ? survey_device(call, devices, &plan, duration_s, &failed) : NULL;
    if (!call->err->code) write_survey(stream, path, document, failed, call->err);
    cJSON_Delete(document);
    free(devices);
    bench_plan_free(&plan);
}

const cli_command cli_command_survey = {
    .name = "survey",
    .summary = "verify and benchmark one device, and write a file to send to someone who lacks it",
    .details =
        "The file has the device's pose, the outcome of each case and the timings. It has no host name, user name,\n"
        "path, serial number or address, and nothing is sent anywhere. 'anycl compare' reads it.\n"
        "If a check fails, the file is still written, and the exit status is 1.",
    .example = "anycl survey --device gpu",
    .options = (const cli_option[]){{"output", "FILE", "the file to write (default: anycl-survey.json)", 'o'},
                                    {"device", "SELECTOR", "which to survey (default: ANYCL_DEVICE, or the best)", 'd'},
                                    {"duration", "S", "verify for this many seconds (default: 120)", 0},
                                    {"sizes", "SIZES",
                                     "of the workloads, as for 'anycl bench' (default: 2^14,2^18,2^22,2^26)", 0},
                                    {"passes", "N", "times to go through the workloads (default: as time allows)", 0},
                                    {0}},
    .run = run,
};
