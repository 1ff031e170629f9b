/* The workloads suite: each workload of the catalog at each size, as a C loop and in three ways on the device.
 *
 *     fresh     allocate, upload, compute, download
 *     reused    upload, compute, download, with the memory of an earlier call
 *     resident  compute, on data that is already there and stays there
 *
 * A row named "startup" has what a cold start costs on top of "fresh": a new context, and loading the kernels.
 * Two hidden rows are the CPU paths that the device is set against: "c_threads", which is the C loop on all cores, and
 * "cpu_device", which is "resident" on the best CPU device. */
#include "cli/bench/catalog.h"
#include "cli/bench/runner.h"
#include "cli/internal.h"
#include <inttypes.h>

enum { SMALLEST_SIZE = 1024, SIZE_STEP = 4, QUICK_SIZE_STEP = 16 };

/* From this size, a C loop gains nothing from warming up. */
enum { LONG_LOOP = 1 << 18 };

/* Up to two inputs, the output, and scratch memory or the expected output. */
enum { ARRAYS_AT_ONCE = 4 };

typedef struct workload_test {
    bench_runner *runner;
    bench_job job;
    bench_row *row;
    uint64_t generated; /* elements of each input that are ready */
    bool hidden;        /* the next rows are beyond what --quick lists */
} workload_test;

static uint64_t power_of_two(uint8_t exponent) { return UINT64_C(1) << exponent; }

static bench_job job_of(const bench_workload *workload, uint64_t size) {
    bench_job job = {.workload = workload, .items = size, .input_count = size, .output_count = size};
    if (workload->shape) workload->shape(&job);
    job.result_count = job.expected_count = job.output_count;
    return job;
}

static uint64_t input_bytes(const bench_job *job, size_t input) {
    return job->input_count * anycl_type_size(job->workload->inputs[input].type);
}

static uint64_t output_words(const bench_job *job, uint64_t count) {
    return count * anycl_type_size(job->workload->output_type) / sizeof(uint32_t);
}

static bool fits(const bench_runner *runner, const bench_workload *workload, uint64_t size) {
    bench_job job = job_of(workload, size);
    uint64_t bytes = anycl_max(input_bytes(&job, 0), 4 * output_words(&job, job.output_count));
    return bytes <= bench_room(runner, ARRAYS_AT_ONCE);
}

/* ---- The steps of a call ---- */

static void create_buffers(bench_job *job, anycl_error *err) {
    const bench_workload *workload = job->workload;
    for (size_t i = 0; i < BENCH_MAX_INPUTS && workload->inputs[i].rule && !err->code; i++) {
        anycl_type type = workload->inputs[i].type;
        job->input_buffers[i] = anycl_context_device(job->ctx)->traits->unified
                                    ? anycl_buffer_wrap(job->ctx, type, job->inputs[i], job->input_count, err)
                                    : bench_buffer(job->ctx, type, job->input_count, err);
    }
    if (!workload->makes_output)
        job->result = job->output_buffer = bench_buffer(job->ctx, workload->output_type, job->output_count, err);
    if (workload->counts_output) job->count_buffer = bench_buffer(job->ctx, ANYCL_U64, 1, err);
}

static void free_buffers(bench_job *job) {
    anycl_table_free(job->table);
    job->table = NULL;
    anycl_buffer **buffers[] = {&job->input_buffers[0], &job->input_buffers[1], &job->output_buffer,
                                &job->count_buffer};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) {
        anycl_buffer_free(*buffers[i]);
        *buffers[i] = NULL;
    }
    job->result = NULL;
}

/* Where memory is unified, a transfer is only a change of hands. */
static void change_hands(anycl_buffer *buffer, anycl_access access, anycl_error *err) {
    anycl_map(buffer, access, err);
    anycl_unmap(buffer, err);
}

static void upload(bench_job *job, anycl_error *err) {
    for (size_t i = 0; i < BENCH_MAX_INPUTS && job->input_buffers[i]; i++) {
        if (anycl_context_device(job->ctx)->traits->unified)
            change_hands(job->input_buffers[i], ANYCL_READ_WRITE, err);
        else
            anycl_write(job->input_buffers[i], job->inputs[i], job->input_count, err);
    }
}

static void download(bench_job *job, bool copy, anycl_error *err) {
    if (job->count_buffer && copy) {
        anycl_read(job->count_buffer, &job->result_count, 1, err);
        job->result_count = anycl_min(job->result_count, job->output_count);
    }
    if (copy) {
        anycl_read(job->result, job->output, job->result_count, err);
        return;
    }
    if (job->count_buffer) change_hands(job->count_buffer, ANYCL_READ, err);
    change_hands(job->result, ANYCL_READ, err);
}

static void run_loop(void *state, anycl_error *err) {
    bench_job *job = &((workload_test *)state)->job;
    job->workload->loop(job, err);
    job->has_expected = !err->code;
}

static void run_threaded(void *state, anycl_error *err) {
    bench_job *job = &((workload_test *)state)->job;
    job->workload->threaded(job, err);
}

static void run_resident(void *state, anycl_error *err) {
    bench_job *job = &((workload_test *)state)->job;
    job->workload->compute(job, err);
}

static void run_reused(void *state, anycl_error *err) {
    bench_job *job = &((workload_test *)state)->job;
    upload(job, err);
    job->workload->compute(job, err);
    download(job, !anycl_context_device(job->ctx)->traits->unified, err);
}

static void run_fresh(void *state, anycl_error *err) {
    create_buffers(&((workload_test *)state)->job, err);
    run_reused(state, err);
}

/* The context's scratch and staging memory go too, as a first call would not have them. */
static void forget_memory(void *state, anycl_error *err) {
    bench_job *job = &((workload_test *)state)->job;
    free_buffers(job);
    internal_forget_memory(job->ctx, err);
}

static void close_context(void *state, anycl_error *err) {
    (void)err;
    bench_job *job = &((workload_test *)state)->job;
    free_buffers(job);
    anycl_query_free(job->query);
    anycl_close(job->ctx);
    job->query = NULL;
    job->ctx = NULL;
}

static void run_startup(void *state, anycl_error *err) {
    workload_test *test = state;
    test->job.ctx = bench_open(test->runner, NULL, err);
    if (test->job.ctx) run_fresh(state, err);
}

/* ---- Checking ---- */

static void note_demand(const bench_job *job, bench_row *row) {
    double uploaded = (double)(input_bytes(job, 0) + input_bytes(job, 1));
    double downloaded = 4 * (double)output_words(job, job->result_count);
    row->demand = (bench_demand){uploaded, downloaded, uploaded + downloaded, job->workload->operations(job),
                                 job->workload->floating};
}

static bool has_loop(const bench_job *job) {
    return !job->workload->largest_loop || job->items <= power_of_two(job->workload->largest_loop);
}

static void compare_output(void *state, anycl_error *err) {
    workload_test *test = state;
    bench_job *job = &test->job;
    if (!job->has_expected && has_loop(job)) run_loop(test, err);
    if (err->code) return;
    if (!job->has_expected) {
        job->workload->check_alone(job, err);
    } else if (job->workload->check_close) {
        job->workload->check_close(job, err);
    } else {
        bench_expect_value("the number of results", job->result_count, job->expected_count, err);
        bench_expect_words(job->output, job->expected, output_words(job, job->expected_count), err);
    }
}

static void check_output(workload_test *test, anycl_error *err) {
    bench_job *job = &test->job;
    compare_output(test, err);
    if (test->row->demand.memory_bytes == 0) note_demand(job, test->row);
    bench_poison(job->result, err);
    if (job->count_buffer) bench_poison(job->count_buffer, err);
}

static void check_resident(void *state, anycl_error *err) {
    download(&((workload_test *)state)->job, true, err);
    check_output(state, err);
}

static void check_downloaded(void *state, anycl_error *err) {
    workload_test *test = state;
    if (anycl_context_device(test->job.ctx)->traits->unified) download(&test->job, true, err);
    check_output(test, err);
}

/* ---- Rows ---- */

static void prepare_arrays(workload_test *test, anycl_error *err) {
    bench_job *job = &test->job;
    bench_host *host = &test->runner->host;
    for (size_t i = 0; i < BENCH_MAX_INPUTS && job->workload->inputs[i].rule; i++) {
        job->inputs[i] = bench_host_array(host, i ? BENCH_SECOND_INPUT : BENCH_INPUT, input_bytes(job, i), err);
        if (job->input_count > test->generated)
            bench_fill(job->inputs[i], anycl_divide_up(input_bytes(job, i), 4), job->workload->inputs[i].rule, NULL);
    }
    test->generated = err->code ? 0 : anycl_max(test->generated, job->input_count);
    uint64_t words = output_words(job, job->output_count);
    job->output = bench_host_array(host, BENCH_OUTPUT, 4 * words, err);
    job->expected = bench_host_array(host, BENCH_EXPECTED, 4 * words, err);
    bench_spoil(job->output, words);
}

/* True, with the host's arrays prepared or an error to measure, if there is such a row to run. */
static bool claim(workload_test *test, const char *variant, uint64_t size, anycl_error *err) {
    const bench_workload *workload = test->job.workload;
    bench_key key = {BENCH_WORKLOADS, workload->name, variant, size};
    test->row = test->hidden ? bench_claim_hidden(test->runner, key) : bench_claim(test->runner, key);
    if (!test->row) return false;
    if (!fits(test->runner, workload, size ? size : SMALLEST_SIZE)) {
        bench_skip(test->row, "it does not fit: there is room for arrays of %" PRIu64 " bytes",
                   bench_room(test->runner, ARRAYS_AT_ONCE));
        return false;
    }
    if (workload->largest_run && size > power_of_two(workload->largest_run)) {
        bench_skip(test->row, "past 2^%d %s, checking it would take too long", workload->largest_run, workload->items);
        return false;
    }
    test->row->unit = size ? BENCH_ITEMS : BENCH_NO_RATE;
    test->row->amount = (double)test->job.items;
    test->runner->wants_yardsticks = true;
    prepare_arrays(test, err);
    return true;
}

static void measure_on_buffers(workload_test *test, bench_step *run, bench_step *check, anycl_error *err) {
    bench_job *job = &test->job;
    if (!job->input_buffers[0] && !job->output_buffer) create_buffers(job, err);
    if (run == run_resident)
        upload(job, err);
    else
        bench_grow_ring(test->runner, input_bytes(job, 0) + 4 * output_words(job, job->output_count), err);
    bench_measure(test->runner, test->row, &(bench_task){job->ctx, test, .run = run, .check = check}, err);
    if (test->row->status != BENCH_MEASURED) free_buffers(job);
}

/* The context's full-grown ring is set aside meanwhile, for the rows that reuse it. */
static void measure_fresh(workload_test *test, anycl_error *err) {
    anycl_context *ctx = test->job.ctx;
    struct anycl_ring *grown = internal_take_ring(ctx);
    /* The rows before have built the kernels, unless the filter left them out. */
    bench_task task = {ctx, test, forget_memory, run_fresh, check_downloaded, .no_warm_up = test->job.result};
    bench_measure(test->runner, test->row, &task, err);
    internal_restore_ring(ctx, grown);
}

static bool claim_cpu_path(workload_test *test, const char *variant, uint64_t size, anycl_error *err) {
    test->row =
        bench_claim_cpu_path(test->runner, (bench_key){BENCH_WORKLOADS, test->job.workload->name, variant, size});
    if (test->row) prepare_arrays(test, err);
    return test->row;
}

/* A fault of the CPU's driver is not the measured device's, so it only takes that path out of the comparison. */
static void measure_cpu_device(workload_test *test, uint64_t size) {
    bench_runner *runner = test->runner;
    anycl_error err = {0};
    test->job.ctx = bench_cpu_context(runner);
    if (!test->job.ctx || !claim_cpu_path(test, "cpu_device", size, &err)) return;
    double idle_since_ms = runner->idle_since_ms;
    measure_on_buffers(test, run_resident, check_resident, &err);
    runner->idle_since_ms = idle_since_ms;
    if (test->row->status == BENCH_FAILED) test->row->status = BENCH_SKIPPED;
    test->row->hidden = true;
    free_buffers(&test->job);
}

static void measure_cpu_paths(workload_test *test, uint64_t size) {
    anycl_error err = {0};
    if (has_loop(&test->job) && claim_cpu_path(test, "c_threads", size, &err)) {
        bench_task task = {NULL, test, .run = run_threaded, .check = compare_output, .no_warm_up = size >= LONG_LOOP};
        bench_measure(test->runner, test->row, &task, &err);
    }
    if (size <= power_of_two(test->job.workload->elsewhere.largest)) measure_cpu_device(test, size);
}

static bool has_listed_figure(const workload_test *test) {
    return test->row && test->row->status == BENCH_MEASURED && !test->row->hidden;
}

static void run_size(workload_test *test, const bench_workload *workload, uint64_t size) {
    bench_runner *runner = test->runner;
    bench_job *job = &test->job;
    *job = job_of(workload, size);
    job->ctx = runner->ctx;
    anycl_error err = {0};
    if (has_loop(job) && claim(test, "c_loop", size, &err))
        bench_measure(runner, test->row, &(bench_task){NULL, test, .run = run_loop, .no_warm_up = size >= LONG_LOOP},
                      &err);
    if (claim(test, "resident", size, &err)) measure_on_buffers(test, run_resident, check_resident, &err);
    bool listed = has_listed_figure(test);
    if (claim(test, "reused", size, &err)) measure_on_buffers(test, run_reused, check_downloaded, &err);
    listed |= has_listed_figure(test);
    test->hidden = runner->plan->quick;
    if (claim(test, "fresh", size, &err)) measure_fresh(test, &err);
    free_buffers(job);
    if (listed) measure_cpu_paths(test, size);
    anycl_query_free(job->query);
}

static void run_startup_row(workload_test *test, const bench_workload *workload, bool built) {
    test->job = job_of(workload, SMALLEST_SIZE);
    anycl_error err = {0};
    if (!claim(test, "startup", 0, &err)) return;
    bench_task task = {NULL, test, close_context, run_startup, check_downloaded, .no_warm_up = built};
    bench_measure(test->runner, test->row, &task, &err);
    close_context(test, &err);
}

/* Ascending; returns how many. Sizes that were asked for are kept even if they do not fit, to be shown as skipped. */
static size_t choose_sizes(const bench_runner *runner, const bench_workload *workload, uint64_t *sizes) {
    const bench_plan *plan = runner->plan;
    bool discrete = runner->device->info->device_class == ANYCL_DISCRETE;
    const bench_sizes *own = discrete ? &workload->discrete : &workload->elsewhere;
    if (plan->quick && !own->quick) return 0;
    memcpy(sizes, plan->sizes, sizeof plan->sizes);
    if (plan->size_count) return plan->size_count;
    uint64_t largest = power_of_two(plan->quick ? own->quick : own->largest);
    while (largest > SMALLEST_SIZE && !fits(runner, workload, largest)) largest /= 2;
    size_t count = 0;
    uint64_t step = plan->quick ? QUICK_SIZE_STEP : SIZE_STEP;
    for (uint64_t size = SMALLEST_SIZE; size < largest; size *= step) sizes[count++] = size;
    sizes[count++] = largest;
    return count;
}

void bench_run_workloads(bench_runner *runner) {
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        uint64_t sizes[BENCH_MAX_SIZES];
        size_t count = choose_sizes(runner, workload, sizes);
        workload_test test = {.runner = runner};
        /* The largest goes first, so that the others can use its data. */
        for (size_t i = count; i-- > 0;) {
            test.hidden = runner->plan->quick && !runner->plan->size_count && i + 1 < count;
            run_size(&test, workload, sizes[i]);
        }
        if (count) run_startup_row(&test, workload, runner->device->passes || test.row);
    }
}
