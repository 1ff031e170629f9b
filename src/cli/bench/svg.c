/* Shapes, text and axes. */
#include "cli/bench/svg.h"
#include "io/xml.h"
#include <math.h>

enum { LEAST_TICK_GAP_X = 44, LEAST_TICK_GAP_Y = 24 };

void svg_begin(FILE *stream, const bench_device *device, const svg_heading *heading, double width, double height) {
    bench_label id =
        device ? bench_format("%s-%zu", heading->name, device->info->index) : bench_format("%s", heading->name);
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' id='%s' width='%.0f' height='%.0f' viewBox='0 0 %.0f %.0f' "
            "role='img' font-family='system-ui,Segoe UI,Helvetica,Arial,sans-serif' font-size='12' aria-label='",
            id.text, width, height, width, height);
    io_xml_write_text(stream, heading->title);
    fprintf(stream, "'>\n<rect x='.5' y='.5' width='%.0f' height='%.0f' rx='10' fill='#fff' stroke='#d9dee6'/>\n",
            width - 1, height - 1);
    svg_text(stream, SVG_MARGIN, 26, SVG_START " font-size='16' font-weight='600'", heading->title);
    fprintf(stream, "<text x='%d' y='51' %s>", SVG_MARGIN, SVG_NOTE);
    if (device && heading->names_device) {
        io_xml_write_text(stream, device->info->name);
        fputs(" · ", stream);
    }
    io_xml_write_text(stream, heading->subtitle);
    fputs("</text>\n", stream);
}

void svg_end(FILE *stream) { fputs("</svg>\n", stream); }

void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text) {
    fprintf(stream, "<text x='%.1f' y='%.1f' %s>", x, y + 4, attributes);
    io_xml_write_text(stream, text);
    fputs("</text>\n", stream);
}

void svg_line(FILE *stream, double x1, double y1, double x2, double y2, const char *colour, const char *attributes) {
    fprintf(stream, "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s' %s/>\n", x1, y1, x2, y2, colour,
            attributes);
}

static void end_shape(FILE *stream, const char *element, const char *tip) {
    if (tip) {
        fputs("<title>", stream);
        io_xml_write_text(stream, tip);
        fputs("</title>", stream);
    }
    fprintf(stream, "</%s>\n", element);
}

void svg_bar(FILE *stream, double x, double y, double width, double height, const char *colour, const char *tip) {
    fprintf(stream, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='1.5' fill='%s'>", fmin(x, x + width), y,
            fmax(fabs(width), 0.6), height, colour);
    end_shape(stream, "rect", tip);
}

void svg_dot(FILE *stream, double x, double y, const char *colour, const char *tip) {
    fprintf(stream, "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'>", x, y, colour);
    end_shape(stream, "circle", tip);
}

void svg_key(FILE *stream, double x, double y, const char *colour, const char *label) {
    svg_bar(stream, x, y - 5, 10, 10, colour, NULL);
    svg_text(stream, x + 15, y, SVG_START, label);
}

double svg_legend(FILE *stream, double x, const char *colour, const char *label) {
    svg_key(stream, x, SVG_LEGEND_Y, colour, label);
    return x + 32 + 6.8 * (double)strlen(label);
}

void svg_axis_include(svg_axis *axis, double value) {
    if (value <= 0) return;
    axis->low = axis->low > 0 ? fmin(axis->low, value) : value;
    axis->high = fmax(axis->high, value);
}

void svg_axis_round(svg_axis *axis, double base) {
    if (axis->high == 0) axis->low = axis->high = 1;
    double lowest = floor(log(axis->low) / log(base) + 1e-9), highest = ceil(log(axis->high) / log(base) - 1e-9);
    axis->low = pow(base, lowest);
    axis->high = pow(base, fmax(highest, lowest + 1));
}

double svg_place(const svg_axis *axis, double value) {
    return axis->start + (axis->end - axis->start) * log(value / axis->low) / log(axis->high / axis->low);
}

/* How many powers of `base` the axis spans, and how many apart its ticks must be. */
static int count_ticks(const svg_axis *axis, double base, double least_gap, int *stride) {
    int powers = (int)lround(log(axis->high / axis->low) / log(base));
    *stride = (int)ceil(least_gap * powers / fabs(axis->end - axis->start));
    return powers;
}

void svg_grid_x(FILE *stream, const svg_axis *x, const svg_axis *y, double base, svg_label *label) {
    for (int stride = 1, powers = count_ticks(x, base, LEAST_TICK_GAP_X, &stride), i = 0; i <= powers; i += stride) {
        double value = x->low * pow(base, i), place = svg_place(x, value);
        svg_line(stream, place, y->start, place, y->end, SVG_GRID, "");
        svg_text(stream, place, y->start + 14, SVG_NOTE_MIDDLE, label(value).text);
    }
}

void svg_grid_y(FILE *stream, const svg_axis *x, const svg_axis *y, svg_label *label) {
    for (int stride = 1, powers = count_ticks(y, 10, LEAST_TICK_GAP_Y, &stride), i = 0; i <= powers; i += stride) {
        double value = y->low * pow(10, i), place = svg_place(y, value);
        svg_line(stream, x->start, place, x->end, place, SVG_GRID, "");
        svg_text(stream, x->start - 7, place, SVG_NOTE_END, label(value).text);
    }
}

bench_label svg_say_round(double value) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; value >= 999.5 && prefix < 5; prefix++) value /= 1000;
    return bench_format("%g %s", value, prefixes[prefix]);
}

bench_label svg_say_round_time(double ms) {
    if (ms > 999) return bench_format("%g s", ms / 1e3);
    if (ms > 0.999) return bench_format("%g ms", ms);
    return ms > 0.999e-3 ? bench_format("%g µs", ms * 1e3) : bench_format("%g ns", ms * 1e6);
}

bench_label svg_say_time(double ms) {
    bench_label label = bench_say_time(ms);
    const char *micro = strstr(label.text, "us");
    return micro ? bench_format("%.*sµs", (int)(micro - label.text), label.text) : label;
}

bench_label svg_raise(bench_label label) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const char *caret = strchr(label.text, '^');
    if (!caret) return label;
    return bench_format("%.*s%s%s", (int)(caret - label.text), label.text, raised[caret[1] - '0'],
                        raised[caret[2] - '0']);
}

bench_label svg_say_size(double size) { return svg_raise(bench_say_size((uint64_t)llround(size))); }
