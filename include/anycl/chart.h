/* Unit charts: one mark for each row of a table, laid out and drawn on the table's device. Places are in the unit
 * square, with y upwards. The same table and options give the same marks and pixels on every device, as long as the
 * expressions give the same values. docs/charts.md describes the kinds and the roles. */
#ifndef ANYCL_CHART_H
#define ANYCL_CHART_H

#include <anycl/table.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_chart anycl_chart;

typedef enum anycl_chart_kind {
    ANYCL_CHART_AUTO,    /* a scatter if there are x and y, bars if there is only x, and otherwise a grid */
    ANYCL_CHART_GRID,    /* squares in reading order */
    ANYCL_CHART_BAR,     /* a pile of squares for each bin of x */
    ANYCL_CHART_DENSITY, /* a block of squares for each pair of bins of x and y */
    ANYCL_CHART_SCATTER, /* a square at each x and y; only these marks can overlap */
    ANYCL_CHART_STRIPS,  /* a stack of strips, each as thick as its size, for each bin of x */
    ANYCL_CHART_TREEMAP  /* rectangles with the area of their size, grouped by the bins of x */
} anycl_chart_kind;

#define ANYCL_CHART_MAX_BINS 100

/* Each role is NULL, a column's name as it stands, or an expression of anycl's SQL, perhaps with AS and a title. A kind
 * ignores an x or a y that it has no use for. */
typedef struct anycl_chart_options {
    size_t struct_size;
    anycl_chart_kind kind;
    uint32_t bins; /* the most bins of x and of y, apart from that of NULL; 0 for the default */
    const char *x, *y, *color, *size, *facet;
    const char *sort;  /* the order of the marks in a bin, as after ORDER BY; by default that of the colours */
    const char *where; /* only the rows for which this is true get a mark */
    double aspect;     /* the width over the height at which the unit square will be shown, from 0.1 to 10 */
} anycl_chart_options;

#define ANYCL_CHART_OPTIONS_INIT                                                                                       \
    { sizeof(anycl_chart_options), ANYCL_CHART_AUTO, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.0 }

/* Checks the options, and gives a query that uses every column that such a chart may read. It is not for running, but
 * for anycl_query_uses, anycl_query_reads and anycl_table_from_arrow, so that the other columns need not be uploaded.
 */
ANYCL_API anycl_query *anycl_chart_query(const anycl_chart_options *options, anycl_error *err);

/* Evaluates the roles, chooses the bins, and finds each row's place. The chart is a handle of the table's context, and
 * needs neither the table nor the options afterwards. */
ANYCL_API anycl_chart *anycl_chart_new(const anycl_table *table, const anycl_chart_options *options, anycl_error *err);
ANYCL_API void anycl_chart_free(anycl_chart *chart);

/* Fills `marks` (f32) with four numbers for each row of the table, in its order: the mark's least x and y, its width
 * and its height. A row that was filtered out gets NaNs. `colors` (u32) may be NULL, or gets each mark's 0xRRGGBB. */
ANYCL_API anycl_code anycl_chart_marks(const anycl_chart *chart, anycl_buffer *marks, anycl_buffer *colors,
                                       anycl_error *err);

#define ANYCL_CHART_MAX_PIXELS 16384 /* along each side */

/* Draws the unit square into `pixels` (u8): whole rows of `columns` pixels, the top one first, each with red, green,
 * blue and an opacity by which those are not multiplied. Marks that share a pixel blend by how much of it they cover.
 */
ANYCL_API anycl_code anycl_chart_draw(const anycl_chart *chart, anycl_buffer *pixels, uint32_t columns,
                                      anycl_error *err);

/* What a label names, and so what its rectangle is. */
typedef enum anycl_chart_part {
    ANYCL_CHART_PANEL,  /* a facet, or the whole chart. The labels up to the next panel are within this one. */
    ANYCL_CHART_X_TICK, /* a value on an axis: a line across the panel */
    ANYCL_CHART_Y_TICK,
    ANYCL_CHART_X_BAND, /* a category on an axis, or NULL: a band across the panel */
    ANYCL_CHART_Y_BAND,
    ANYCL_CHART_GROUP, /* a group of a treemap */
    ANYCL_CHART_KEY    /* an entry of the legend, which has a colour and no rectangle */
} anycl_chart_part;

typedef struct anycl_chart_label {
    anycl_chart_part part;
    uint32_t color;   /* of a key, as 0xRRGGBB */
    const char *text; /* as the data has it, so escape it; "" where a neighbouring panel shows it */
    double x, y, width, height;
    /* Of a tick. Where ticks are too close, keep those whose `ordinal` is a multiple of some stride. They are at round
     * values if the stride divides `period`, or is a multiple of it. */
    uint32_t ordinal, period;
} anycl_chart_label;

/* What axes and a legend need. All of it belongs to the chart. */
typedef struct anycl_chart_info {
    anycl_context *context;
    anycl_chart_kind kind;
    double aspect;
    uint64_t rows, marks;                     /* of the table, and those of them that passed the filter */
    const char *x, *y, *color, *size, *facet; /* the title of each role; NULL if it is not in use */
} anycl_chart_info;

ANYCL_API const anycl_chart_info *anycl_chart_describe(const anycl_chart *chart);

/* NULL past the end. */
ANYCL_API const anycl_chart_label *anycl_chart_label_at(const anycl_chart *chart, size_t position);

#ifdef __cplusplus
}
#endif
#endif
