/* The steps of a trial, in a worker's process. */
#include "cli/vary/worker.h"
#include "cli/internal.h"
#include "cli/run/program.h"
#include "cli/run/results.h"
#include "cli/vary/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* A compiler can hang too. */
enum { BUILD_LIMIT_SECONDS = 300 };

/* A variant is timed USUAL_SAMPLES times, or a finalist VARY_MOST_SAMPLES times, unless that takes over SAMPLING_MS. */
enum { USUAL_SAMPLES = 7, LEAST_SAMPLES = 3, LEAST_FINAL_SAMPLES = 5, SAMPLING_MS = 400 };

/* A finalist gives way to the next after this many samples. */
enum { SAMPLES_IN_TURN = 5 };

/* A variant is clearly slow once its first 1, 2 or 3 samples have all taken this many times the best variant's time. */
static const double clearly_slow[] = {2.5, 1.5, 1.2};

/* All that one trial holds. */
typedef struct candidate {
    vary_settings settings;
    run_request request;
    anycl_program *program;
    run_bindings bindings;
    run_pipeline pipeline;
    char *results; /* as run_write_results writes them */
    size_t results_size;
    double timing_ms; /* spent so far */
} candidate;

typedef struct worker {
    const vary_worker_input *input;
    anycl_context *ctx;
    int messages, nowhere; /* descriptors of the parent's standard error, and of /dev/null */
    vary_order order;
    vary_answer answer;
    candidate held;
} worker;

static void release(candidate *held) {
    free(held->results);
    run_pipeline_unload(&held->pipeline);
    run_pipeline_free(&held->pipeline);
    run_bindings_free(&held->bindings);
    anycl_program_free(held->program);
    run_request_free(&held->request);
    vary_settings_free(&held->settings);
    *held = (candidate){0};
}

static anycl_hash hash_program(const cli_call *call, const anycl_context *ctx) {
    anycl_error err = {0};
    anycl_hash hash = {0};
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = cli_values(call, "define", &err);
    options.include_dirs = cli_values(call, "include", &err);
    anycl_text flags = {0}; /* these can add folders and defines too */
    for (size_t i = 0; i < call->setting_count; i++)
        if (strcmp(call->settings[i].name, "build-options") == 0)
            anycl_text_print(&flags, " %s", call->settings[i].value);
    options.build_options = anycl_text_get(&flags, &err);
    anycl_source *sources = anycl_allocate(call->operand_count, sizeof *sources, &err);
    for (size_t i = 0; sources && i < call->operand_count; i++) sources[i].name = call->operands[i];
    bool is_hidden = sources && strstr(options.build_options, "-include"); /* only the compiler reads that file */
    if (sources && !is_hidden) hash = internal_hash_sources(ctx, sources, call->operand_count, &options);
    free(sources);
    anycl_text_free(&flags);
    free((void *)options.defines);
    free((void *)options.include_dirs);
    return hash;
}

static vary_verdict identify(worker *self, anycl_error *err) {
    candidate *held = &self->held;
    vary_trial *trial = &self->answer.trial;
    release(held);
    if (!vary_settings_create(&held->settings, self->input->space, trial->variant, err)) return VARY_BAD_SIZE;
    if (!run_request_parse(&held->request, &held->settings.call)) return VARY_FAILED;
    held->request.several_devices = true; /* so that the results hold every buffer that a kernel may write */
    trial->program = hash_program(&held->settings.call, self->ctx);
    return VARY_RIGHT;
}

static vary_verdict build(worker *self, anycl_error *err) {
    candidate *held = &self->held;
    cli_child_doing("the driver, while it built the program,");
    cli_child_limit(BUILD_LIMIT_SECONDS);
    double start_ms = anycl_now_ms();
    held->program = run_build_program(&held->settings.call, self->ctx, err);
    self->answer.trial.build_ms = anycl_now_ms() - start_ms;
    return err->code ? VARY_NOT_BUILT : VARY_RIGHT;
}

static vary_verdict load(worker *self, anycl_error *err) {
    candidate *held = &self->held;
    cli_child_doing("loading the arguments");
    if (self->order.is_first) dup2(self->messages, STDERR_FILENO); /* warnings about the files are shown once */
    run_bindings_build(&held->bindings, &held->request, held->program, anycl_context_device(self->ctx)->traits, err);
    dup2(self->nowhere, STDERR_FILENO);
    if (err->code) return err->code == ANYCL_ERROR_BUILD ? VARY_NOT_BUILT : VARY_FAILED;
    for (size_t i = 0; i < held->request.arguments.count; i++) {
        const io_array *array = &held->bindings.values[i].array;
        if (!array->count || held->bindings.values[i].kind == RUN_ROUND) continue;
        self->answer.trial.inputs = anycl_hash_bytes(self->answer.trial.inputs, array->data, run_array_bytes(array));
        self->answer.bytes += run_array_bytes(array);
    }
    return VARY_RIGHT;
}

static vary_verdict run(worker *self, anycl_error *err) {
    candidate *held = &self->held;
    double start_ms = anycl_now_ms();
    if (run_pipeline_create(&held->pipeline, &held->bindings, self->ctx, held->program, err)) {
        cli_child_limit(self->order.limit_seconds);
        run_pipeline_run(&held->pipeline, err);
        cli_child_limit(0);
    }
    self->answer.trial.run_ms = anycl_now_ms() - start_ms;
    if (err->code) return err->code == ANYCL_ERROR_BUILD ? VARY_NOT_BUILT : VARY_FAILED;
    FILE *stream = open_memstream(&held->results, &held->results_size);
    if (stream) run_write_results(&held->pipeline, stream, err);
    if (!stream || (ferror(stream) | fclose(stream)))
        anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory for the results");
    return err->code ? VARY_FAILED : VARY_RIGHT;
}

static void store_reference(int file, const cli_child *results, anycl_error *err) {
    bool stored = ftruncate(file, 0) == 0;
    for (size_t done = 0; stored && done < results->reply_size;) {
        ssize_t written = pwrite(file, (char *)results->reply + done, results->reply_size - done, (off_t)done);
        stored = written > 0;
        done += (size_t)written;
    }
    if (!stored) anycl_fail(err, ANYCL_ERROR_MEMORY, "cannot keep the first variant's results: %s", strerror(errno));
}

static void compare_with_reference(const run_request *request, const cli_child *results, int file, anycl_error *err) {
    cli_child reference = {0};
    cli_child_map_reply(&reference, file, err);
    for (const run_result *result = NULL; !err->code && (result = run_next_result(results, result));)
        if (result->compared) run_compare_results(request, result, &reference, "the first variant", err);
    cli_child_free(&reference);
}

static vary_verdict compare(worker *self, anycl_error *err) {
    const run_request *request = &self->held.request;
    const cli_child results = {.reply = self->held.results, .reply_size = self->held.results_size};
    cli_child_doing("comparing the results");
    double start_ms = anycl_now_ms();
    for (size_t i = 0; i < request->expects.count && !err->code; i++)
        run_check_expectation(request, &results, &request->expects.items[i], err);
    if (!request->expects.count && self->order.is_first) store_reference(self->input->reference_file, &results, err);
    if (!request->expects.count && !self->order.is_first)
        compare_with_reference(request, &results, self->input->reference_file, err);
    self->answer.trial.compare_ms = anycl_now_ms() - start_ms;
    return !err->code ? VARY_RIGHT : err->code == ANYCL_ERROR_DEVICE ? VARY_WRONG : VARY_FAILED;
}

static bool has_enough_samples(const vary_trial *trial, const vary_order *order, double spent_ms) {
    size_t count = trial->sample_count;
    if (order->is_finalist)
        return count == VARY_MOST_SAMPLES || (count >= LEAST_FINAL_SAMPLES && spent_ms > SAMPLING_MS);
    double slow_ms = order->best_ms * clearly_slow[anycl_min(count, ANYCL_COUNT_OF(clearly_slow)) - 1];
    return count == USUAL_SAMPLES || (count >= LEAST_SAMPLES && spent_ms > SAMPLING_MS) ||
           (slow_ms > 0 && vary_quantile_ms(trial, 0) > slow_ms);
}

/* The run that was checked has warmed it up. */
static vary_verdict time_launches(worker *self, anycl_error *err) {
    vary_trial *trial = &self->answer.trial;
    size_t launch_count = self->held.request.launch_count;
    double *launch_ms = anycl_allocate(launch_count, sizeof *launch_ms, err);
    cli_child_doing("a launch that was being timed");
    while (!self->answer.is_timed && !err->code) {
        double start_ms = anycl_now_ms();
        cli_child_limit(self->order.limit_seconds);
        run_pipeline_sample(&self->held.pipeline, launch_ms, err);
        for (size_t i = 0; i < launch_count; i++) trial->samples_ms[trial->sample_count] += launch_ms[i];
        trial->sample_count++;
        self->held.timing_ms += anycl_now_ms() - start_ms;
        self->answer.is_timed = has_enough_samples(trial, &self->order, self->held.timing_ms);
        if (self->order.is_finalist && trial->sample_count % SAMPLES_IN_TURN == 0) break;
    }
    free(launch_ms);
    trial->is_finalist = self->order.is_finalist;
    return err->code ? VARY_FAILED : VARY_RIGHT;
}

static void obey(worker *self) {
    static vary_verdict (*const steps[])(worker *, anycl_error *) = {identify, build,   load,
                                                                     run,      compare, time_launches};
    vary_answer *answer = &self->answer;
    if (self->order.first == VARY_IDENTIFY) *answer = (vary_answer){.trial.variant = self->order.variant};
    for (vary_step step = self->order.first; step <= self->order.last && !answer->error.code; step++) {
        answer->step = step;
        answer->trial.verdict = steps[step](self, &answer->error);
        cli_child_limit(0);
    }
    answer->misused = self->held.settings.call.misused;
    /* Otherwise that waits for the next trial, when all the workers do it at once. After a failure of the device the
     * driver cannot be trusted, and the parent ends this process instead. */
    if (answer->error.code && !vary_spoils_worker(answer)) release(&self->held);
}

void vary_work(void *input, FILE *unused, anycl_error *err) {
    (void)unused;
    worker self = {.input = input, .messages = dup(STDERR_FILENO), .nowhere = open("/dev/null", O_WRONLY)};
    /* What compilers and kernels print would be repeated for every variant. */
    dup2(self.nowhere, STDOUT_FILENO);
    dup2(self.nowhere, STDERR_FILENO);
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.profile = true;
    options.cache_dir = ""; /* few variants will be used again, and some drivers compile anew to give a binary */
    cli_child_doing("opening the device");
    self.ctx = anycl_open(self.input->selector, &options, err);
    while (self.ctx && recv(self.input->socket, &self.order, sizeof self.order, 0) == sizeof self.order) {
        obey(&self);
        send(self.input->socket, &self.answer, sizeof self.answer, MSG_NOSIGNAL);
    }
}
