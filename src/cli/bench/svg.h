/* Drawing charts. Each is a whole SVG document with its own background and no style sheet, so that it can be cut out of
 * the page and used alone. */
#ifndef ANYCL_BENCH_SVG_H
#define ANYCL_BENCH_SVG_H

#include "cli/bench/labels.h"
#include <stdio.h>

/* Told apart with any kind of colour vision, and dark enough for white. */
#define SVG_BLUE "#2563b8"
#define SVG_ORANGE "#e08214"
#define SVG_GREEN "#11937a"
#define SVG_PURPLE "#9a5bb5"
#define SVG_RED "#c8442f"
#define SVG_INK "#1f2733"
#define SVG_GREY "#66707f"
#define SVG_PALE "#b4bcc8"
#define SVG_GRID "#e7eaef"

/* Attributes for svg_text. */
#define SVG_START "fill='" SVG_INK "'"
#define SVG_END "text-anchor='end' fill='" SVG_INK "'"
#define SVG_NOTE "fill='" SVG_GREY "'"
#define SVG_NOTE_MIDDLE "text-anchor='middle' fill='" SVG_GREY "'"
#define SVG_NOTE_END "text-anchor='end' fill='" SVG_GREY "'"

enum { SVG_MARGIN = 20, SVG_LEGEND_Y = 72, SVG_PLOT_TOP = 92 };

typedef struct svg_heading {
    const char *name; /* the chart's id is NAME-INDEX, with the device's index */
    const char *title, *subtitle;
    bool names_device; /* in front of the subtitle */
} svg_heading;

/* `device` is NULL for a chart of several, whose id is then its name alone. */
void svg_begin(FILE *stream, const bench_device *device, const svg_heading *heading, double width, double height);
void svg_end(FILE *stream);

/* `y` is the middle of the line of text. */
void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text);
void svg_line(FILE *stream, double x1, double y1, double x2, double y2, const char *colour, const char *attributes);

/* These show `tip` under the pointer, unless it is NULL. */
void svg_bar(FILE *stream, double x, double y, double width, double height, const char *colour, const char *tip);
void svg_dot(FILE *stream, double x, double y, const char *colour, const char *tip);

/* A colour, and what it stands for. */
void svg_key(FILE *stream, double x, double y, const char *colour, const char *label);

/* The same in the legend's line. Returns where the next one goes. */
double svg_legend(FILE *stream, double x, const char *colour, const char *label);

/* A logarithmic axis: values from `low` to `high` lie from `start` to `end` on the page. */
typedef struct svg_axis {
    double start, end;
    double low, high; /* 0 until a value is included */
} svg_axis;

void svg_axis_include(svg_axis *axis, double value);

/* Widens the axis to whole powers of `base`, and to at least one of them. */
void svg_axis_round(svg_axis *axis, double base);

double svg_place(const svg_axis *axis, double value);

typedef bench_label svg_label(double value);

/* Lines across the plot at powers of `base`, labelled below it or to its left. */
void svg_grid_x(FILE *stream, const svg_axis *x, const svg_axis *y, double base, svg_label *label);
void svg_grid_y(FILE *stream, const svg_axis *x, const svg_axis *y, svg_label *label);

/* A round number with no trailing zeros, and its prefix: "10 G". */
bench_label svg_say_round(double value);
bench_label svg_say_round_time(double ms);

/* As in labels.h, but with the signs that a terminal may lack: µs, and a raised exponent. */
bench_label svg_say_time(double ms);
bench_label svg_say_size(double size);

/* For a label that may end in an exponent of two digits, as in "under 2^10". */
bench_label svg_raise(bench_label label);

#endif
