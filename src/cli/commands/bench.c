/* anycl bench */
#include "cli/bench/runner.h"
#include "cli/bench/writers.h"
#include "cli/session.h"
#include "io/output.h"
#include <stdlib.h>

static const struct format {
    const char *option;
    bench_writer *write;
} formats[] = {{"json", bench_write_json}, {"csv", bench_write_csv}, {"html", bench_write_html}};

enum { FORMAT_COUNT = ANYCL_COUNT_OF(formats) };

/* Before measuring, so that a bad path costs no time. Returns whether standard output is still free for the table. */
static bool open_outputs(cli_call *call, FILE *streams[FORMAT_COUNT]) {
    bool free_for_table = true;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const char *path = cli_value(call, formats[i].option);
        streams[i] = path ? io_output(path, call->err) : NULL;
        if (streams[i] == stdout && !free_for_table) cli_misuse(call, "only one format can go to standard output");
        free_for_table &= streams[i] != stdout;
    }
    return free_for_table;
}

static anycl_device_list *choose_devices(cli_call *call) {
    const char *selector = cli_value(call, "device"), *variable = getenv("ANYCL_DEVICE");
    return cli_devices(call, selector || (variable && *variable) ? selector : "all");
}

static void measure(cli_call *call, const bench_plan *plan, const anycl_device_list *devices, bench_results *results) {
    bench_results_set_date(results);
    results->devices = anycl_allocate(anycl_device_count(devices), sizeof *results->devices, call->err);
    bool selected = false;
    while (!call->err->code && results->device_count < anycl_device_count(devices)) {
        bench_device *device = &results->devices[results->device_count];
        device->info = anycl_device_at(devices, results->device_count++);
        bench_run_device(plan, device, call->err);
        selected |= device->rows != NULL;
    }
    results->elapsed_ms = anycl_now_ms() - call->start_ms;
    if (!selected && plan->filtered)
        cli_misuse(call, "--filter '%s' matches no row of this run; names are like workloads/scan/resident/1024",
                   cli_value(call, "filter"));
}

/* The files are kept, since they say what failed. */
static void report_failures(const bench_results *results, anycl_error *err) {
    const bench_row *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < results->device_count; i++)
        for (const bench_row *row = results->devices[i].rows; row; row = row->next)
            if (row->status == BENCH_FAILED && !count++) first = row;
    if (first && !err->code && io_outputs_commit(err))
        anycl_fail(err, ANYCL_ERROR_DEVICE, "%zu failed, starting with %s: %s", count, first->name, first->reason);
}

static void run(cli_call *call) {
    bench_plan plan;
    bench_plan_read(&plan, call);
    FILE *streams[FORMAT_COUNT];
    bool prints_table = open_outputs(call, streams);
    anycl_device_list *devices = choose_devices(call);
    bench_results results = {.quick = plan.quick};
    if (devices) measure(call, &plan, devices, &results);
    if (prints_table && !call->err->code) bench_write_table(stdout, &results, call->err);
    for (size_t i = 0; i < FORMAT_COUNT && !call->err->code; i++)
        if (streams[i]) formats[i].write(streams[i], &results, call->err);
    report_failures(&results, call->err);
    bench_results_free(&results);
    anycl_device_list_free(devices);
    bench_plan_free(&plan);
}

const cli_command cli_command_bench = {
    .name = "bench",
    .summary = "measure each device: its limits, the workloads against them and the CPU, and rules of thumb",
    .details = "Every result is verified. A wrong one gets no figure, and the exit status is 1.\n"
               "Rows are named SUITE/FAMILY/VARIANT[/SIZE], as in workloads/scan/resident/1024.",
    .example = "anycl bench --quick --html report.html",
    .options =
        (const cli_option[]){
            {"quick", NULL, "only collatz, mandelbrot, scan and CASE WHEN, at one size each", 0},
            {"suite", "NAMES", "limits, workloads or experiments, with commas (default: all)", 0},
            {"filter", "REGEX", "only the rows whose names match", 0},
            {"sizes", "SIZES", "of workloads: 5000,64K,2^20, or a range 2^10:2^30 in steps of 4 times", 0},
            {"passes", "N", "times to go through all rows; more give a surer spread (default: as time allows)", 0},
            {"device", "SELECTOR", "which to measure (default: ANYCL_DEVICE, or every device)", 'd'},
            {"json", "FILE", "write the results in Google Benchmark's schema, for 'anycl compare'", 0},
            {"csv", "FILE", "write the rows as CSV", 0},
            {"html", "FILE", "write a report with charts, as one self-contained page", 0},
            {0}},
    .run = run,
};
