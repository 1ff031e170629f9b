/* The report: one page with no script, which loads nothing. */
#include "cli/bench/charts.h"
#include "cli/bench/page.h"
#include "cli/bench/writers.h"
#include "io/xml.h"

static void write_heading(FILE *stream, const anycl_device_info *info) {
    page_element(stream, "h2", info->name);
    fprintf(stream, "\n<p>Device %zu · %s · %u compute units · %.1f GiB · ", info->index,
            anycl_device_class_name(info->device_class), info->compute_units,
            (double)info->traits->global_mem / (1 << 30));
    io_xml_write_text(stream, info->platform);
    fputs(" · driver ", stream);
    io_xml_write_text(stream, info->driver_version);
    fputs("</p>\n", stream);
}

static void write_tile(FILE *stream, const char *label, double figure, bench_label shown) {
    if (figure <= 0) return;
    int number = (int)strcspn(shown.text, " ");
    fprintf(stream, "<div><b>%.*s<small>%s</small></b>%s</div>\n", number, shown.text, shown.text + number, label);
}

static void write_tiles(FILE *stream, const bench_device *device) {
    bench_limits limits = bench_limits_of(device);
    double f64 = bench_rate(bench_figure(device, (bench_key){BENCH_LIMITS, "arithmetic", "f64", 0}));
    fputs("<div class='tiles'>\n", stream);
    write_tile(stream, "memory", limits.memory, bench_say_rate(limits.memory, BENCH_BYTES));
    write_tile(stream, "f32", limits.f32, bench_say_rate(limits.f32, BENCH_FLOPS));
    write_tile(stream, "f64", f64, bench_say_rate(f64, BENCH_FLOPS));
    write_tile(stream, "integer", limits.integer, bench_say_rate(limits.integer, BENCH_OPERATIONS));
    if (device->info->traits->unified)
        write_tile(stream, "transfers", 1, bench_format("zero-copy"));
    else
        write_tile(stream, "pinned upload", limits.upload, bench_say_rate(limits.upload, BENCH_BYTES));
    write_tile(stream, "launch and wait", limits.launch_ms, svg_say_time(limits.launch_ms));
    fputs("</div>\n", stream);
}

static void write_absence(FILE *stream, const bench_row *row) {
    fprintf(stream, "<tr class='%s'><td>%s</td><td colspan='4'>%s: ", bench_status_name(row->status), row->name,
            bench_status_name(row->status));
    io_xml_write_text(stream, row->reason);
    fputs("</td></tr>\n", stream);
}

static void write_absences(FILE *stream, const bench_device *device, bench_status status) {
    bool any = false;
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (row->hidden || row->status != status) continue;
        if (!any) fputs("<div class='sheet'><table>\n", stream);
        write_absence(stream, row);
        any = true;
    }
    if (any) fputs("</table></div>\n", stream);
}

static bench_label say_part(const bench_row *row, double bytes, double ms, double share) {
    if (row->time.zero_copy && bytes > 0) return bench_format("zero-copy");
    return share > 0 ? bench_format("%s (%s)", svg_say_time(ms).text, bench_say_share(share).text) : svg_say_time(ms);
}

static bench_label say_one_thread(const bench_device *device, const bench_row *row) {
    bool estimated = false;
    double ms = bench_speedup(device, row, &estimated) * row->time.real_ms;
    return bench_format("%s%s", estimated ? "~" : "", svg_say_time(ms).text);
}

/* What the page leads with: each workload at its largest size, against the device's own limit and against the host. */
static void write_summary(FILE *stream, const bench_device *device) {
    bool any = false;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        const bench_row *row = bench_largest_figure(device, workload->name, "resident");
        if (!row) continue;
        if (!any) {
            fputs("<div class='sheet'><table>\n", stream);
            page_cells(stream, "th",
                       (const char *[]){"Data on the device", "size", "share of its limit", "over the best CPU path",
                                        "which is", "time", "C loop on one thread", NULL});
        }
        any = true;
        bench_shares shares = bench_shares_of(device, row);
        page_cells(stream, "td",
                   (const char *[]){workload->name, svg_say_size((double)row->key.size).text,
                                    bench_say_bound(&shares).text, bench_say_speedup(device, row).text,
                                    bench_say_cpu_path(device, row).text, svg_say_time(row->time.real_ms).text,
                                    say_one_thread(device, row).text, NULL});
    }
    if (!any) return;
    fputs(
        "</table></div>\n<p>The best CPU path is the fastest of plain C on all cores, on one, and anycl on another CPU "
        "device: ",
        stream);
    io_xml_write_text(stream, *device->cpu_device ? device->cpu_device : "there is none here");
    fputs(". A ~ marks a CPU time that is scaled from a smaller size.</p>\n", stream);
}

static void write_shares(FILE *stream, const bench_device *device) {
    bool any = false;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        const bench_row *row = bench_largest_figure(device, workload->name, "reused");
        if (!row) continue;
        if (!any) {
            fputs("<div class='sheet'><table>\n", stream);
            page_cells(stream, "th",
                       (const char *[]){"Share of the limit", "size", "upload", "compute", "bound by", "download",
                                        "host overhead", NULL});
        }
        any = true;
        bench_shares shares = bench_shares_of(device, row);
        const bench_sample *time = &row->time;
        page_cells(stream, "td",
                   (const char *[]){workload->name, svg_say_size((double)row->key.size).text,
                                    say_part(row, row->demand.upload_bytes, time->upload_ms, shares.upload).text,
                                    say_part(row, 0, time->compute_ms, shares.compute).text, shares.bound,
                                    say_part(row, row->demand.download_bytes, time->download_ms, shares.download).text,
                                    say_part(row, 0, bench_overhead_ms(time), shares.overhead).text, NULL});
    }
    if (any) fputs("</table></div>\n", stream);
}

static void write_scaling(FILE *stream, const bench_device *device) {
    bool any = false;
    uint64_t sizes[BENCH_MAX_SIZES];
    for (const bench_workload *workload = bench_workloads; workload->name; workload++)
        any |= bench_sizes_of(device, workload->name, sizes) > 1;
    if (!any) return;
    fputs("<h3>From what size does it beat one thread?</h3>\n<p><b>Resident</b> data is already on the device. "
          "<b>Reused</b> adds "
          "upload and download. <b>Cold</b> adds opening the device, loading kernels and allocating. Where the C loop "
          "is dashed it was too long to run, and keeps its last rate.</p>\n<div class='pairs'>\n",
          stream);
    for (const bench_workload *workload = bench_workloads; workload->name; workload++)
        bench_draw_scaling(stream, device, workload);
    fputs("</div>\n", stream);
}

static void write_rows(FILE *stream, const bench_device *device, bench_suite suite) {
    bool any = false;
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (row->key.suite != suite || row->hidden || row->status != BENCH_MEASURED) continue;
        if (!any) {
            fprintf(stream, "<details><summary>All rows: %s</summary><table>\n", bench_suite_names[suite]);
            page_cells(stream, "th", (const char *[]){"name", "rate", "time", "spread", "clock", NULL});
        }
        any = true;
        page_cells(stream, "td",
                   (const char *[]){row->name, bench_say_row_rate(row).text, svg_say_time(row->time.real_ms).text,
                                    bench_format("±%.1f%%", 100 * row->spread).text,
                                    row->time.device_clock ? "device" : "host", NULL});
    }
    if (any) fputs("</table></details>\n", stream);
}

static void write_device(FILE *stream, const bench_device *device) {
    write_heading(stream, device->info);
    write_absences(stream, device, BENCH_FAILED);
    size_t doubted = bench_doubted_rows(device);
    if (doubted) fprintf(stream, "<p class='failed'>" BENCH_DOUBT_FORMAT "</p>\n", doubted);
    write_tiles(stream, device);
    write_summary(stream, device);
    bench_draw_speedups(stream, device);
    bench_draw_breakdown(stream, device);
    write_shares(stream, device);
    write_scaling(stream, device);
    bench_draw_roofline(stream, device);
    bench_draw_timeline(stream, device);
    bench_draw_transfers(stream, device);
    bench_draw_findings(stream, device);
    write_absences(stream, device, BENCH_SKIPPED);
    for (bench_suite suite = 0; suite < BENCH_SUITE_COUNT; suite++) write_rows(stream, device, suite);
}

void bench_write_html(FILE *stream, const bench_results *results, anycl_error *err) {
    (void)err;
    page_begin(stream, "anycl bench", results->devices[0].info->name);
    fprintf(stream, "<p>anycl %s · %.10s %.5s UTC · %s · each figure is a median, of a result that was verified</p>\n",
            anycl_version(), results->date, results->date + 11, bench_say_time(results->elapsed_ms).text);
    for (size_t i = 0; i < results->device_count; i++) write_device(stream, &results->devices[i]);
    page_end(stream);
}
