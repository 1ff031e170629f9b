/* Bars and curves that set devices side by side. */
#include "cli/bench/comparison_charts.h"
#include "cli/bench/charts.h"
#include <math.h>

const char *bench_contender_colour(const bench_contender *contender) {
    static const char *const colours[] = {SVG_BLUE, SVG_ORANGE, SVG_GREEN, SVG_PURPLE, SVG_RED, SVG_INK, SVG_GREY};
    return colours[(contender->number - 1) % ANYCL_COUNT_OF(colours)];
}

/* The largest of the sizes that most devices have; 0 if none has any. */
static uint64_t commonest_size(const bench_series *series, size_t count) {
    uint64_t best = 0;
    size_t most = 0;
    for (const bench_series *own = series; own < series + count; own++) {
        for (const uint64_t *size = own->sizes; size < own->sizes + own->count; size++) {
            size_t having = 0;
            for (size_t other = 0; other < count; other++) having += bench_series_at(&series[other], *size) != NULL;
            if (having < most || (having == most && *size < best)) continue;
            best = *size;
            most = having;
        }
    }
    return best;
}

/* The position of the first size that is at least this one, or else of the largest. */
static size_t position_near(const bench_series *series, uint64_t size) {
    size_t position = 0;
    while (position + 1 < series->count && series->sizes[position] < size) position++;
    return position;
}

static bench_sample sample_of(const bench_stored_row *row) {
    bench_sample sample = {.real_ms = row->ms, .wall_ms = row->ms};
    sample.upload_ms = fmin(row->ms, 1e-6 * bench_stored_number(row->entry, "upload_time"));
    sample.compute_ms = fmin(row->ms, 1e-6 * bench_stored_number(row->entry, "compute_time"));
    sample.download_ms = fmin(row->ms, 1e-6 * bench_stored_number(row->entry, "download_time"));
    sample.zero_copy = cJSON_IsTrue(cJSON_GetObjectItem(row->entry, "zero_copy"));
    return sample;
}

enum { BAR_LEFT = 300, BAR_WIDTH = 480, BAR_ROW = 30 };

static void draw_call(FILE *stream, const bench_stored_row *row, double width, double middle) {
    bench_sample sample = sample_of(row);
    const char *note = sample.compute_ms == 0 ? ", not split" : sample.zero_copy ? ", zero-copy" : "";
    if (sample.compute_ms > 0)
        bench_draw_parts(stream, &sample, BAR_LEFT, width, middle);
    else
        svg_bar(stream, BAR_LEFT, middle - 11, width, 22, SVG_GREY, "the file has only the time of the whole call");
    svg_text(stream, BAR_LEFT + width + 6, middle, SVG_START,
             bench_format("%s%s", svg_say_time(row->ms).text, note).text);
}

void bench_draw_calls(FILE *stream, const bench_contenders *all, const bench_workload *workload,
                      const bench_series *series) {
    uint64_t size = commonest_size(series, all->count);
    if (!size) return;
    double slowest = 0; /* for one item, since a device may lack that size */
    for (const bench_series *own = series; own < series + all->count; own++) {
        size_t at = position_near(own, size);
        if (own->count) slowest = fmax(slowest, own->rows[at]->ms / (double)own->sizes[at]);
    }
    bench_label name = bench_format("%s-calls", workload->name);
    bench_label subtitle = bench_format("one call on host data; bars of other sizes are scaled to %s %s",
                                        svg_say_size((double)size).text, workload->items);
    svg_begin(stream, NULL, &(svg_heading){name.text, "Transfer and compute", subtitle.text, false}, CHART_WIDE,
              SVG_PLOT_TOP + (double)all->count * BAR_ROW + SVG_MARGIN);
    bench_draw_phase_legend(stream, 4);
    for (size_t i = 0; i < all->count; i++) {
        double middle = SVG_PLOT_TOP + ((double)i + 0.5) * BAR_ROW;
        svg_text(stream, SVG_MARGIN, middle, SVG_START, bench_say_contender(&all->items[i]).text);
        if (!series[i].count) {
            svg_text(stream, BAR_LEFT, middle, SVG_NOTE, "no figure");
            continue;
        }
        size_t at = position_near(&series[i], size);
        double items = (double)series[i].sizes[at];
        svg_text(stream, BAR_LEFT - 8, middle, SVG_NOTE_END, svg_say_size(items).text);
        draw_call(stream, series[i].rows[at], BAR_WIDTH * series[i].rows[at]->ms / items / slowest, middle);
    }
    svg_end(stream);
}

static void draw_curve(FILE *stream, const svg_axis *x, const svg_axis *y, const bench_contender *contender,
                       const bench_series *series) {
    const char *colour = bench_contender_colour(contender);
    double last_x = 0, last_y = 0;
    for (size_t i = 0; i < series->count; i++) {
        double size = (double)series->sizes[i], ms = series->rows[i]->ms;
        double at_x = svg_place(x, size), at_y = svg_place(y, ms);
        if (i) svg_line(stream, last_x, last_y, at_x, at_y, colour, "stroke-width='2'");
        bench_label tip = bench_format("%s, %s: %s", bench_say_contender(contender).text, svg_say_size(size).text,
                                       svg_say_time(ms).text);
        svg_dot(stream, at_x, at_y, colour, tip.text);
        last_x = at_x;
        last_y = at_y;
    }
}

void bench_draw_race(FILE *stream, const bench_contenders *all, const bench_workload *workload, const char *variant,
                     const char *title, const bench_series *series) {
    enum { PLOT_LEFT = 66, PLOT_HEIGHT = 200, KEYS_IN_LINE = 9, KEY_WIDTH = 46, KEY_HEIGHT = 18 };
    size_t more_lines = (all->count - 1) / KEYS_IN_LINE;
    double top = SVG_PLOT_TOP + (double)more_lines * KEY_HEIGHT;
    svg_axis x = {.start = PLOT_LEFT, .end = CHART_HALF - 26}, y = {.start = top + PLOT_HEIGHT, .end = top};
    for (const bench_series *own = series; own < series + all->count; own++) {
        for (size_t i = 0; i < own->count; i++) {
            svg_axis_include(&x, (double)own->sizes[i]);
            svg_axis_include(&y, own->rows[i]->ms);
        }
    }
    if (x.high == 0) return;
    svg_axis_round(&x, 4);
    svg_axis_round(&y, 10);
    bench_label name = bench_format("%s-%s", workload->name, variant);
    bench_label subtitle = bench_format("time against size in %s; lower is faster", workload->items);
    svg_begin(stream, NULL, &(svg_heading){name.text, title, subtitle.text, false}, CHART_HALF, y.start + 34);
    svg_grid_x(stream, &x, &y, 4, svg_say_size);
    svg_grid_y(stream, &x, &y, svg_say_round_time);
    for (size_t i = 0; i < all->count; i++) {
        size_t line = i / KEYS_IN_LINE, column = i % KEYS_IN_LINE;
        svg_key(stream, SVG_MARGIN + (double)column * KEY_WIDTH, SVG_LEGEND_Y + (double)line * KEY_HEIGHT,
                bench_contender_colour(&all->items[i]), bench_format("%zu", i + 1).text);
        draw_curve(stream, &x, &y, &all->items[i], &series[i]);
    }
    svg_end(stream);
}
