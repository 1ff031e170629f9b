/* Charts on two logarithmic axes: time against size, the roofline, and transfer rate against size. */
#include "cli/bench/charts.h"
#include <math.h>

#define THICK "stroke-width='2' stroke-linecap='round'"
#define DASHED "stroke-width='2' stroke-dasharray='3 4'"

enum { HEIGHT = 390, PLOT_LEFT = 66, PLOT_BOTTOM = HEIGHT - 50 };

static void draw_x_title(FILE *stream, const svg_axis *x, const char *title) {
    svg_text(stream, (x->start + x->end) / 2, HEIGHT - 17, SVG_NOTE_MIDDLE, title);
}

/* ---- Time against size ---- */

static const char *const mode_colours[] = {
    [BENCH_COLD] = SVG_PURPLE, [BENCH_REUSED] = SVG_ORANGE, [BENCH_RESIDENT] = SVG_BLUE, [BENCH_C_LOOP] = SVG_GREY};

static const char *mode_label(bench_mode mode) {
    return mode == BENCH_C_LOOP ? "C loop on one thread" : bench_mode_name(mode);
}

static void draw_curve(FILE *stream, const svg_axis *x, const svg_axis *y, const bench_curve *curve, bench_mode mode) {
    for (size_t i = 0; i < curve->count; i++) {
        double size = (double)curve->sizes[i], at_x = svg_place(x, size), at_y = svg_place(y, curve->ms[i]);
        if (i)
            svg_line(stream, svg_place(x, (double)curve->sizes[i - 1]), svg_place(y, curve->ms[i - 1]), at_x, at_y,
                     mode_colours[mode], i < curve->measured ? THICK : DASHED);
        if (i >= curve->measured) continue;
        bench_label tip =
            bench_format("%s, %s: %s", mode_label(mode), svg_say_size(size).text, svg_say_time(curve->ms[i]).text);
        svg_dot(stream, at_x, at_y, mode_colours[mode], tip.text);
    }
}

enum { LEGEND_LINE = 18 };

/* The curve's entry in the legend says where it crosses the C loop's, and a ring shows it. */
static void draw_crossover(FILE *stream, const svg_axis *x, const svg_axis *y, bench_mode mode,
                           const bench_crossover *crossover) {
    const char *colour = mode_colours[mode];
    int place = BENCH_C_LOOP - (int)mode, column = place / 2, line = place % 2;
    bench_label label = bench_format(crossover->outcome ? "%s: %s" : "%s", mode_label(mode),
                                     svg_raise(bench_say_crossover(crossover)).text);
    svg_key(stream, SVG_MARGIN + column * (CHART_HALF / 2.0 - SVG_MARGIN), SVG_LEGEND_Y + line * LEGEND_LINE, colour,
            label.text);
    if (crossover->outcome != BENCH_CROSSES) return;
    double at_x = svg_place(x, crossover->size), at_y = svg_place(y, crossover->ms);
    svg_line(stream, at_x, at_y + 6, at_x, y->start, colour, "stroke-dasharray='2 3'");
    fprintf(stream, "<circle class='crossover' cx='%.1f' cy='%.1f' r='6' fill='none' stroke='%s' %s/>\n", at_x, at_y,
            colour, THICK);
}

void bench_draw_scaling(FILE *stream, const bench_device *device, const bench_workload *workload) {
    svg_axis x = {.start = PLOT_LEFT, .end = CHART_HALF - 26};
    svg_axis y = {.start = PLOT_BOTTOM, .end = SVG_PLOT_TOP + LEGEND_LINE};
    bench_curve curves[BENCH_C_LOOP + 1];
    for (bench_mode mode = 0; mode <= BENCH_C_LOOP; mode++) {
        curves[mode] = bench_curve_of(device, workload->name, mode);
        for (size_t i = 0; i < curves[mode].count; i++) {
            svg_axis_include(&x, (double)curves[mode].sizes[i]);
            svg_axis_include(&y, curves[mode].ms[i]);
        }
    }
    if (x.high == 0) return;
    svg_axis_round(&x, 4);
    svg_axis_round(&y, 10);
    svg_begin(stream, device,
              &(svg_heading){workload->name, workload->name,
                             "time against size; rings mark where it overtakes one thread", false},
              CHART_HALF, HEIGHT);
    svg_grid_x(stream, &x, &y, 4, svg_say_size);
    svg_grid_y(stream, &x, &y, svg_say_round_time);
    draw_x_title(stream, &x, workload->items);
    for (bench_mode mode = BENCH_C_LOOP + 1; mode-- > 0;) {
        bench_crossover crossover = {0};
        if (mode != BENCH_C_LOOP) crossover = bench_crossover_of(device, workload->name, mode);
        draw_curve(stream, &x, &y, &curves[mode], mode);
        if (curves[mode].count) draw_crossover(stream, &x, &y, mode, &crossover);
    }
    svg_end(stream);
}

/* ---- The roofline ---- */

static bench_label say_plainly(double value) { return value < 999 ? bench_format("%g", value) : svg_say_round(value); }
static bench_label say_operations(double rate) { return bench_format("%sop/s", svg_say_round(rate).text); }

typedef struct roofline_point {
    const bench_row *row;
    double intensity, rate;
} roofline_point;

static bool find_point(const bench_device *device, const char *workload, roofline_point *point) {
    const bench_row *row = bench_largest_figure(device, workload, "resident");
    if (!row || row->time.compute_ms <= 0 || row->demand.operations <= 0) return false;
    *point = (roofline_point){row, row->demand.operations / row->demand.memory_bytes,
                              row->demand.operations / row->time.compute_ms * 1e3};
    return true;
}

static void draw_roofs(FILE *stream, const svg_axis *x, const svg_axis *y, const bench_limits *limits) {
    double highest = fmax(limits->f32, limits->integer), lowest = fmax(x->low, y->low / limits->memory);
    svg_line(stream, svg_place(x, lowest), svg_place(y, lowest * limits->memory),
             svg_place(x, highest / limits->memory), svg_place(y, highest), SVG_GREY, THICK);
    double legend_x = svg_legend(stream, SVG_MARGIN, SVG_GREY,
                                 bench_format("memory, %s", bench_say_rate(limits->memory, BENCH_BYTES).text).text);
    for (int floating = 1; floating >= 0; floating--) {
        double rate = floating ? limits->f32 : limits->integer;
        const char *colour = floating ? SVG_BLUE : SVG_GREEN;
        svg_line(stream, svg_place(x, rate / limits->memory), svg_place(y, rate), x->end, svg_place(y, rate), colour,
                 THICK);
        bench_label label = bench_say_rate(rate, floating ? BENCH_FLOPS : BENCH_OPERATIONS);
        legend_x =
            svg_legend(stream, legend_x, colour, bench_format("%s, %s", floating ? "f32" : "integer", label.text).text);
    }
}

enum { MAX_POINTS = 16, LETTER_WIDTH = 7, LABEL_HEIGHT = 14, DOT_ROOM = 10, LABEL_TRIES = 48 };

/* By its centre. */
typedef struct box {
    double x, y, width, height;
} box;

static bool is_clear(box wanted, const box *taken, size_t count) {
    for (const box *other = taken; other < taken + count; other++)
        if (2 * fabs(other->x - wanted.x) < other->width + wanted.width &&
            2 * fabs(other->y - wanted.y) < other->height + wanted.height)
            return false;
    return true;
}

/* The roofs are above the dots, so this tries the right, the left and then underneath, ever lower. */
static box place_label(box dot, const char *text, const box *taken, size_t count) {
    box label = {.width = LETTER_WIDTH * (double)strlen(text), .height = LABEL_HEIGHT};
    for (int attempt = 0; attempt < LABEL_TRIES; attempt++) {
        int side = (int[]){1, -1, 0}[attempt % 3], drop = 8 + 7 * (attempt / 3);
        label.x = dot.x + side * (label.width / 2 + 7);
        label.y = dot.y + drop;
        if (is_clear(label, taken, count)) break;
    }
    return label;
}

static void draw_points(FILE *stream, const svg_axis *x, const svg_axis *y, const bench_device *device,
                        const roofline_point *points, size_t count) {
    box taken[1 + 2 * MAX_POINTS] = {{0, 0, 2 * x->start, 2 * HEIGHT}}; /* the axis, the dots, their labels */
    box *dots = taken + 1, *labels = dots + count;
    for (size_t i = 0; i < count; i++)
        dots[i] = (box){svg_place(x, points[i].intensity), svg_place(y, points[i].rate), DOT_ROOM, DOT_ROOM};
    for (size_t i = 0; i < count; i++) {
        const bench_row *row = points[i].row;
        box label = labels[i] = place_label(dots[i], row->key.family, taken, 1 + count + i);
        double edge_x = fmax(label.x - label.width / 2, fmin(dots[i].x, label.x + label.width / 2));
        svg_line(stream, dots[i].x, dots[i].y, edge_x, label.y - LABEL_HEIGHT / 3.0, SVG_PALE, "");
        bench_shares shares = bench_shares_of(device, row);
        svg_dot(stream, dots[i].x, dots[i].y, row->demand.floating ? SVG_BLUE : SVG_GREEN,
                bench_say_bound(&shares).text);
        svg_text(stream, label.x, label.y, SVG_START " text-anchor='middle'", row->key.family);
    }
}

void bench_draw_roofline(FILE *stream, const bench_device *device) {
    bench_limits limits = bench_limits_of(device);
    if (limits.memory == 0 || limits.f32 == 0 || limits.integer == 0) return;
    svg_axis x = {.start = PLOT_LEFT + 24, .end = CHART_WIDE - 90}, y = {.start = PLOT_BOTTOM, .end = SVG_PLOT_TOP};
    svg_axis_include(&x, fmin(limits.f32, limits.integer) / limits.memory / 10);
    svg_axis_include(&x, fmax(limits.f32, limits.integer) / limits.memory * 2);
    svg_axis_include(&y, fmin(limits.f32, limits.integer) / 10);
    svg_axis_include(&y, fmax(limits.f32, limits.integer));
    roofline_point points[MAX_POINTS];
    size_t count = 0;
    for (const bench_workload *workload = bench_workloads; workload->name && count < MAX_POINTS; workload++) {
        if (!find_point(device, workload->name, &points[count])) continue;
        svg_axis_include(&x, points[count].intensity);
        svg_axis_include(&y, points[count].rate);
        svg_axis_include(&y, points[count++].rate / 3); /* room for its label */
    }
    svg_axis_round(&x, 10);
    svg_axis_round(&y, 10);
    svg_begin(
        stream, device,
        &(svg_heading){"roofline", "Roofline", "each workload's kernels at its largest size, under the limits", true},
        CHART_WIDE, HEIGHT);
    svg_grid_x(stream, &x, &y, 10, say_plainly);
    svg_grid_y(stream, &x, &y, say_operations);
    draw_x_title(stream, &x, "operations for each byte of memory");
    draw_roofs(stream, &x, &y, &limits);
    draw_points(stream, &x, &y, device, points, count);
    svg_end(stream);
}

/* ---- Transfer rate against size ---- */

static bench_label say_bytes(double bytes) { return bench_say_bytes((uint64_t)llround(bytes)); }
static bench_label say_byte_rate(double rate) { return bench_format("%sB/s", svg_say_round(rate).text); }

static bool is_transfer(const bench_row *row) {
    return row->status == BENCH_MEASURED && !row->hidden && row->key.size && strcmp(row->key.family, "transfer") == 0;
}

/* Rows of one variant follow each other, by size. */
void bench_draw_transfers(FILE *stream, const bench_device *device) {
    static const char *const colours[] = {SVG_ORANGE, SVG_GREEN, SVG_RED, SVG_BLUE, SVG_PURPLE};
    svg_axis x = {.start = PLOT_LEFT + 24, .end = CHART_WIDE - 50}, y = {.start = PLOT_BOTTOM, .end = SVG_PLOT_TOP};
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (!is_transfer(row)) continue;
        svg_axis_include(&x, (double)row->key.size);
        svg_axis_include(&y, bench_rate(row));
    }
    if (x.high == 0) return;
    svg_axis_round(&x, 4);
    svg_axis_round(&y, 10);
    svg_begin(stream, device, &(svg_heading){"transfers", "Transfers by size", "copies, as their caller waits", true},
              CHART_WIDE, HEIGHT);
    svg_grid_x(stream, &x, &y, 4, say_bytes);
    svg_grid_y(stream, &x, &y, say_byte_rate);
    draw_x_title(stream, &x, "bytes in one transfer");
    const bench_row *previous = NULL;
    const char *colour = NULL;
    double legend_x = SVG_MARGIN;
    size_t series = 0;
    for (const bench_row *row = device->rows; row; row = row->next) {
        if (!is_transfer(row)) continue;
        double at_x = svg_place(&x, (double)row->key.size), at_y = svg_place(&y, bench_rate(row));
        if (previous && strcmp(previous->key.variant, row->key.variant) == 0) {
            svg_line(stream, svg_place(&x, (double)previous->key.size), svg_place(&y, bench_rate(previous)), at_x, at_y,
                     colour, THICK);
        } else {
            colour = colours[series++ % (sizeof colours / sizeof *colours)];
            bench_label label = bench_format("%s", row->key.variant);
            *strchr(label.text, '_') = ' ';
            legend_x = svg_legend(stream, legend_x, colour, label.text);
        }
        svg_dot(stream, at_x, at_y, colour, bench_say_rate(bench_rate(row), BENCH_BYTES).text);
        previous = row;
    }
    svg_end(stream);
}
