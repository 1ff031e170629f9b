/* Results as text for a terminal. */
#include "cli/bench/labels.h"
#include "cli/bench/writers.h"
#include "cli/message.h"

static bool shows_suite(const bench_device *device, bench_suite suite) {
    for (const bench_row *row = device->rows; row; row = row->next)
        if (row->key.suite == suite && !row->hidden && row->status == BENCH_MEASURED) return true;
    return false;
}

static void print_device(FILE *stream, const anycl_device_info *info) {
    cli_print(stream, "Device %zu: %s (%s, %u units; %s %s)\n", info->index, info->name,
              anycl_device_class_name(info->device_class), info->compute_units, info->platform, info->driver_version);
}

static void print_timings(FILE *stream, const bench_device *device, bench_suite suite) {
    fprintf(stream, "\n  %-36s %14s %9s %7s %11s\n", bench_suite_names[suite], "rate", "time", "spread", "host clock");
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (row->key.suite != suite || row->hidden || row->status != BENCH_MEASURED) continue;
        bench_label name = bench_format("%s %s %s", row->key.family, row->key.variant,
                                        row->key.size ? bench_say_bytes(row->key.size).text : "");
        cli_print(stream, "  %-36s %14s %9s %6.1f%% %11s\n", name.text, bench_say_row_rate(row).text,
                  bench_say_time(row->time.real_ms).text, 100 * row->spread, bench_say_time(row->time.wall_ms).text);
    }
}

/* A time, and unless the table is brief, its share of the limit. */
static bench_label part(double ms, double share, bool brief) {
    if (brief) return bench_say_time(ms);
    return bench_format("%s %4s", bench_say_time(ms).text, share > 0 ? bench_say_share(share).text : "");
}

static bench_label transfer(const bench_sample *time, double bytes, double ms, double share, bool brief) {
    return time->zero_copy && bytes > 0 ? bench_format(brief ? "zero-copy" : "zero-copy     ") : part(ms, share, brief);
}

/* A brief table leaves out the host's overhead. */
static void print_workload_line(FILE *stream, bool brief, const char *const cells[13]) {
    int wide = brief ? 9 : 14;
    fprintf(stream, "  %-10s %5s  %-15s %8s %9s  %-13s", cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]);
    fprintf(stream, " %*s %8s %*s", wide, cells[6], cells[7], wide, cells[8]);
    if (!brief) fprintf(stream, " %13s", cells[9]);
    fprintf(stream, " %10s %10s %6s\n", cells[10], cells[11], cells[12]);
}

static void print_workload_heading(FILE *stream, bool brief) {
    fprintf(stream, "%20s%-16s%-33s%*s\n", "", "share of the", "speed-up over the best CPU path", brief ? 51 : 75,
            "C loop on");
    print_workload_line(stream, brief,
                        (const char *[]){"workload", "size", "device's limit", "resident", "+transfer", "which is",
                                         "upload", "compute", "download", "overhead", "throughput", "one thread",
                                         "spread"});
}

static void print_workload(FILE *stream, const bench_device *device, const char *name, uint64_t size, bool brief) {
    const bench_row *loop = bench_workload_figure(device, name, "c_loop", size);
    const bench_row *resident = bench_workload_figure(device, name, "resident", size);
    const bench_row *reused = bench_workload_figure(device, name, "reused", size);
    const bench_row *whole = reused ? reused : resident ? resident : bench_workload_figure(device, name, "fresh", size);
    if ((!whole && !loop) || (whole ? whole : loop)->hidden) return;
    const bench_row *shown = whole ? whole : &(bench_row){.spread = loop->spread};
    const bench_sample *time = &shown->time;
    bench_shares shares = bench_shares_of(device, whole);
    print_workload_line(
        stream, brief,
        (const char *[]){
            name, bench_say_size(size).text, bench_say_bound(&shares).text, bench_say_speedup(device, resident).text,
            bench_say_speedup(device, reused).text, bench_say_cpu_path(device, whole).text,
            transfer(time, shown->demand.upload_bytes, time->upload_ms, shares.upload, brief).text,
            bench_say_time(time->compute_ms).text,
            transfer(time, shown->demand.download_bytes, time->download_ms, shares.download, brief).text,
            part(bench_overhead_ms(time), shares.overhead, brief).text,
            bench_say_rate(bench_rate(resident), BENCH_ITEMS).text, bench_say_time(loop ? loop->time.real_ms : 0).text,
            bench_format("%.1f%%", 100 * shown->spread).text});
}

static void print_workloads(FILE *stream, const bench_device *device, bool brief) {
    print_workload_heading(stream, brief);
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        uint64_t sizes[BENCH_MAX_SIZES];
        size_t count = bench_sizes_of(device, workload->name, sizes);
        for (size_t i = 0; i < count; i++) print_workload(stream, device, workload->name, sizes[i], brief);
    }
    if (*device->cpu_device) cli_print(stream, "\n  The CPU device is %s.\n", device->cpu_device);
    const bench_row *streamed = bench_largest_figure(device, "scan", "streamed");
    if (streamed && !brief)
        fprintf(stream, "\n  A scan of %s elements, streamed in chunks, takes %s.\n",
                bench_say_size(streamed->key.size).text, bench_say_time(streamed->time.real_ms).text);
}

static void print_crossovers(FILE *stream, const bench_device *device) {
    bool headed = false;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        const bench_row *startup = bench_workload_figure(device, workload->name, "startup", 0);
        bench_label sizes[BENCH_C_LOOP];
        bool known = startup;
        for (bench_mode mode = 0; mode < BENCH_C_LOOP; mode++) {
            bench_crossover crossover = bench_crossover_of(device, workload->name, mode);
            sizes[mode] = bench_say_crossover(&crossover);
            known |= crossover.outcome != BENCH_UNKNOWN;
        }
        if (!known) continue;
        if (!headed)
            fprintf(stream, "\n  %-30s %14s %14s %14s %10s\n", "beats the C loop on one thread", "cold", "reused",
                    "resident", "startup");
        headed = true;
        cli_print(stream, "  %-30s %14s %14s %14s %10s\n",
                  bench_format("%s, in %s", workload->name, workload->items).text, sizes[BENCH_COLD].text,
                  sizes[BENCH_REUSED].text, sizes[BENCH_RESIDENT].text,
                  bench_say_time(startup ? startup->time.real_ms : 0).text);
    }
}

static void print_findings(FILE *stream, const bench_device *device) {
    fputc('\n', stream);
    for (const bench_experiment *experiment = bench_experiments; experiment->name; experiment++) {
        for (const bench_variant *variant = experiment->variants + 1; variant->name; variant++) {
            bench_finding finding;
            if (bench_finding_of(device, experiment, variant, &finding))
                fprintf(stream, "  %6sx  %s\n", bench_say_number(finding.ratio).text, finding.sentence);
        }
    }
}

/* Returns how many failed. */
static size_t print_absences(FILE *stream, const bench_device *device) {
    size_t failures = 0;
    const char *gap = "\n";
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (row->hidden || row->status == BENCH_MEASURED) continue;
        cli_print(stream, "%s  %s %s: %s\n", gap, row->status == BENCH_FAILED ? "FAILED" : "skipped", row->name,
                  row->reason);
        failures += row->status == BENCH_FAILED;
        gap = "";
    }
    return failures;
}

static void print_doubt(FILE *stream, const bench_device *device) {
    size_t count = bench_doubted_rows(device);
    if (count) fprintf(stream, "\n  " BENCH_DOUBT_FORMAT "\n", count);
}

void bench_write_table(FILE *stream, const bench_results *results, anycl_error *err) {
    (void)err;
    size_t failures = 0;
    bool workloads = false;
    for (const bench_device *device = results->devices; device < results->devices + results->device_count; device++) {
        print_device(stream, device->info);
        if (shows_suite(device, BENCH_LIMITS)) print_timings(stream, device, BENCH_LIMITS);
        if (shows_suite(device, BENCH_WORKLOADS)) {
            print_workloads(stream, device, results->quick);
            if (!results->quick) print_crossovers(stream, device);
            workloads = true;
        }
        if (shows_suite(device, BENCH_EXPERIMENTS)) {
            print_timings(stream, device, BENCH_EXPERIMENTS);
            print_findings(stream, device);
        }
        print_doubt(stream, device);
        failures += print_absences(stream, device);
        fputc('\n', stream);
    }
    if (workloads)
        fputs("Percentages are of the device's measured limit. Throughput and \"resident\" are with the data already "
              "on it.\n"
              "The best CPU path is the fastest of plain C on all cores, on one, and anycl on another CPU device, if "
              "any.\n"
              "A ~ marks a CPU time that was too long to run, and is scaled from a smaller size.\n",
              stream);
    fprintf(stream, "%s Times are medians. The run took %s.\n",
            failures ? "Rows that FAILED have no figure." : "Every result was verified.",
            bench_say_time(results->elapsed_ms).text);
}
