/* Charts made of bars: speed-ups, where the time goes, the timeline, and the experiments. */
#include "cli/bench/charts.h"
#include <math.h>

enum { PLOT_LEFT = 190, BOTTOM_MARGIN = 40 };

static const struct phase_style {
    const char *name, *colour;
} phases[] = {{"upload", SVG_ORANGE}, {"compute", SVG_BLUE}, {"download", SVG_GREEN}, {"host overhead", SVG_PALE}};

void bench_draw_phase_legend(FILE *stream, size_t count) {
    double x = SVG_MARGIN;
    for (size_t i = 0; i < count; i++) x = svg_legend(stream, x, phases[i].colour, phases[i].name);
}

static void draw_workload_label(FILE *stream, double y, const bench_row *row) {
    svg_text(stream, SVG_MARGIN, y, SVG_START " font-size='13' font-weight='600'", row->key.family);
    svg_text(stream, PLOT_LEFT - 50, y, SVG_NOTE_END, svg_say_size((double)row->key.size).text);
}

static bench_label say_factor(double factor) {
    return factor < 0.999 ? bench_format("1/%.0f", 1 / factor) : bench_format("%.0f×", factor);
}

/* Both variants at the largest size that has the first. Returns false if neither has a speed-up. */
static bool find_speedups(const bench_device *device, const char *workload, const bench_row *rows[2],
                          double speedups[2], bool *estimated) {
    rows[0] = bench_largest_figure(device, workload, "resident");
    if (!rows[0]) return false;
    rows[1] = bench_workload_figure(device, workload, "reused", rows[0]->key.size);
    bench_cpu_path path = bench_best_cpu_path(device, rows[0]);
    speedups[0] = path.speedup;
    speedups[1] = bench_best_cpu_path(device, rows[1]).speedup;
    *estimated = path.estimated;
    return speedups[0] > 0;
}

static void draw_factor_bar(FILE *stream, const svg_axis *x, double y, double factor, const char *colour,
                            const char *label) {
    double one = svg_place(x, 1), end = svg_place(x, factor);
    svg_bar(stream, one, y - 6.5, end - one, 13, colour, NULL);
    svg_text(stream, fmax(one, end) + 6, y, SVG_START, label);
}

void bench_draw_speedups(FILE *stream, const bench_device *device) {
    enum { ROW = 42 };
    svg_axis x = {PLOT_LEFT - 20, CHART_WIDE - 80, 1, 1};
    const bench_row *rows[2];
    double speedups[2], count = 0;
    bool estimated = false, any_estimated = false;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        if (!find_speedups(device, workload->name, rows, speedups, &estimated)) continue;
        svg_axis_include(&x, speedups[0]);
        svg_axis_include(&x, speedups[1]);
        any_estimated |= estimated;
        count++;
    }
    if (count == 0) return;
    svg_axis_round(&x, 10);
    svg_axis y = {.start = SVG_PLOT_TOP + count * ROW, .end = SVG_PLOT_TOP};
    const char *subtitle =
        any_estimated ? "log scale; ~ marks a CPU time that was scaled from a smaller size" : "log scale";
    svg_begin(stream, device, &(svg_heading){"speedup", "Speed-up over the best CPU path", subtitle, true}, CHART_WIDE,
              y.start + BOTTOM_MARGIN);
    svg_legend(stream, svg_legend(stream, SVG_MARGIN, SVG_BLUE, "data resident on the device"), SVG_ORANGE,
               "with upload and download");
    svg_grid_x(stream, &x, &y, 10, say_factor);
    double middle = SVG_PLOT_TOP + ROW / 2.0;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        if (!find_speedups(device, workload->name, rows, speedups, &estimated)) continue;
        draw_workload_label(stream, middle, rows[0]);
        for (int i = 0; i < 2 && speedups[i] > 0; i++)
            draw_factor_bar(stream, &x, middle - 7.5 + 15 * i, speedups[i], i ? SVG_ORANGE : SVG_BLUE,
                            bench_format("%s%s×", estimated ? "~" : "", bench_say_number(speedups[i]).text).text);
        middle += ROW;
    }
    svg_line(stream, svg_place(&x, 1), y.start, svg_place(&x, 1), y.end, SVG_INK, "");
    svg_end(stream);
}

void bench_draw_parts(FILE *stream, const bench_sample *time, double x, double whole_width, double middle) {
    enum { LEAST_LABELLED = 62 };
    double parts[] = {time->upload_ms, time->compute_ms, time->download_ms, bench_overhead_ms(time)};
    double total = parts[0] + parts[1] + parts[2] + parts[3];
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (parts[i] <= 0) continue;
        double width = whole_width * parts[i] / total;
        bench_label took = svg_say_time(parts[i]);
        svg_bar(stream, x, middle - 11, width, 22, phases[i].colour,
                bench_format("%s: %s", phases[i].name, took.text).text);
        if (width > LEAST_LABELLED)
            svg_text(stream, x + width / 2, middle,
                     i == 3 ? "text-anchor='middle'" : "text-anchor='middle' fill='#fff'", took.text);
        x += width;
    }
}

void bench_draw_breakdown(FILE *stream, const bench_device *device) {
    enum { ROW = 30 };
    double count = 0, middle = SVG_PLOT_TOP + ROW / 2.0;
    for (const bench_workload *workload = bench_workloads; workload->name; workload++)
        count += bench_largest_figure(device, workload->name, "reused") != NULL;
    if (count == 0) return;
    const char *subtitle = device->info->traits->unified
                               ? "one call on host data; memory is unified, so transfers are zero-copy"
                               : "one call on ordinary host memory, with its buffers reused";
    svg_begin(stream, device, &(svg_heading){"breakdown", "Where the time goes", subtitle, true}, CHART_WIDE,
              SVG_PLOT_TOP + count * ROW + SVG_MARGIN);
    bench_draw_phase_legend(stream, 4);
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        const bench_row *row = bench_largest_figure(device, workload->name, "reused");
        if (!row) continue;
        draw_workload_label(stream, middle, row);
        bench_draw_parts(stream, &row->time, PLOT_LEFT - 20, CHART_WIDE - PLOT_LEFT - 70, middle);
        svg_text(stream, CHART_WIDE - SVG_MARGIN, middle, SVG_END " font-weight='600'",
                 svg_say_time(row->time.real_ms).text);
        middle += ROW;
    }
    svg_end(stream);
}

/* About eight ticks, at 1, 2 or 5 times a power of ten. */
static void draw_time_ticks(FILE *stream, double total_ms, double left, double scale, double bottom) {
    double step = pow(10, floor(log10(total_ms / 8)));
    step *= total_ms / step > 40 ? 10 : total_ms / step > 16 ? 5 : 2;
    for (int i = 0; i * step <= total_ms; i++) {
        svg_line(stream, left + i * step * scale, SVG_PLOT_TOP, left + i * step * scale, bottom, SVG_GRID, "");
        svg_text(stream, left + i * step * scale, bottom + 14, SVG_NOTE_MIDDLE, bench_format("%g ms", i * step).text);
    }
}

void bench_draw_timeline(FILE *stream, const bench_device *device) {
    enum { ROW = 28, LEFT = 90 };
    const bench_row *row = bench_largest_figure(device, "scan", "streamed");
    const bench_span *end = device->timeline + device->span_count;
    double total_ms = 0, first_queue = INFINITY, last_queue = 0;
    for (const bench_span *span = device->timeline; span < end; span++) {
        total_ms = fmax(total_ms, span->start_ms + span->elapsed_ms);
        first_queue = fmin(first_queue, span->queue);
        last_queue = fmax(last_queue, span->queue);
    }
    if (!row || total_ms <= 0) return;
    double queues = last_queue - first_queue + 1, bottom = SVG_PLOT_TOP + queues * ROW;
    double scale = (CHART_WIDE - LEFT - 2 * SVG_MARGIN) / total_ms;
    bench_label subtitle = bench_format(
        "a scan of %s elements from pinned host memory, in chunks%s", svg_say_size((double)row->key.size).text,
        device->info->traits->unified ? "; zero-copy, so there is nothing to overlap" : "");
    svg_begin(stream, device, &(svg_heading){"timeline", "Timeline of a streamed run", subtitle.text, true}, CHART_WIDE,
              bottom + BOTTOM_MARGIN);
    bench_draw_phase_legend(stream, 3);
    draw_time_ticks(stream, total_ms, LEFT, scale, bottom);
    for (int queue = 0; queue < queues; queue++)
        svg_text(stream, SVG_MARGIN, SVG_PLOT_TOP + (queue + 0.5) * ROW, SVG_START,
                 bench_format("queue %d", queue + 1).text);
    for (const bench_span *span = device->timeline; span < end; span++) {
        const struct phase_style *style = &phases[span->phase - ANYCL_PHASE_UPLOAD];
        svg_bar(stream, LEFT + span->start_ms * scale, SVG_PLOT_TOP + (span->queue - first_queue) * ROW + 4,
                fmax(1, span->elapsed_ms * scale - 0.5), ROW - 8, style->colour,
                bench_format("%s: %s", style->name, svg_say_time(span->elapsed_ms).text).text);
    }
    svg_end(stream);
}

/* Draws each finding if given a stream, and otherwise fits the axis to them. Returns the bottom of the last. */
static double visit_findings(FILE *stream, const bench_device *device, svg_axis *x) {
    enum { ROW = 40 };
    double top = SVG_LEGEND_Y;
    for (const bench_experiment *experiment = bench_experiments; experiment->name; experiment++) {
        for (const bench_variant *variant = experiment->variants + 1; variant->name; variant++) {
            bench_finding finding;
            if (!bench_finding_of(device, experiment, variant, &finding)) continue;
            svg_axis_include(x, finding.ratio);
            top += ROW;
            if (!stream) continue;
            svg_text(stream, SVG_MARGIN, top - 28, SVG_START " font-size='13' font-weight='600'", experiment->title);
            svg_text(stream, SVG_MARGIN, top - 12, SVG_NOTE " font-size='11.5'", finding.sentence);
            const char *colour = finding.ratio > 1 ? SVG_RED : SVG_GREEN;
            draw_factor_bar(stream, x, top - 28, finding.ratio, finding.alike ? SVG_PALE : colour,
                            bench_format("%s×", bench_say_number(finding.ratio).text).text);
        }
    }
    return top;
}

void bench_draw_findings(FILE *stream, const bench_device *device) {
    svg_axis x = {CHART_WIDE - 260, CHART_WIDE - 60, 1, 1};
    svg_axis y = {.start = visit_findings(NULL, device, &x), .end = SVG_LEGEND_Y};
    if (y.start == y.end) return;
    svg_axis_round(&x, 2);
    svg_begin(stream, device, &(svg_heading){"experiments", "Rules of thumb, measured", "ratios of time", true},
              CHART_WIDE, y.start + BOTTOM_MARGIN);
    svg_grid_x(stream, &x, &y, 2, say_factor);
    visit_findings(stream, device, &x);
    svg_line(stream, svg_place(&x, 1), y.start, svg_place(&x, 1), y.end, SVG_INK, "");
    svg_end(stream);
}
