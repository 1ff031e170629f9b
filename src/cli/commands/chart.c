/* anycl chart */
#include "io/chart.h"
#include "cli/csv_options.h"
#include "cli/session.h"
#include "io/output.h"
#include "io/table_file.h"
#include <anycl/chart.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In the order of anycl_chart_kind, from ANYCL_CHART_GRID. */
static const char *const kinds[] = {"grid", "bar", "density", "scatter", "strips", "treemap", NULL};

static anycl_chart_options chart_options(cli_call *call) {
    anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
    options.kind = (anycl_chart_kind)(ANYCL_CHART_GRID + cli_choice(call, "kind", kinds, -1));
    options.bins = (uint32_t)cli_count(call, "bins", 0, 1, ANYCL_CHART_MAX_BINS);
    options.x = cli_value(call, "x");
    options.y = cli_value(call, "y");
    options.color = cli_value(call, "color");
    options.size = cli_value(call, "size");
    options.facet = cli_value(call, "facet");
    options.sort = cli_value(call, "sort");
    options.where = cli_value(call, "where");
    options.aspect = cli_real(call, "aspect", options.aspect);
    return options;
}

static anycl_table *read_table(const char *path, const anycl_query *query, const io_csv_options *options,
                               anycl_context **ctx, cli_call *call) {
    anycl_error *err = call->err;
    io_table_file file = {0};
    anycl_table *table = NULL;
    io_table_file_open(&file, path, query, options, err);
    do {
        anycl_table_free(table);
        /* A device takes long to start, so that is done while the file is being read. */
        struct ArrowArrayStream *input = io_table_file_start(&file, false, err);
        if (!*ctx) *ctx = cli_open(call);
        table = anycl_table_from_arrow_stream(*ctx, input, query, err);
    } while (io_table_file_must_repeat(&file, err));
    io_table_file_close(&file);
    return table;
}

static void mention_unused(const anycl_chart_options *options, const anycl_chart_info *info) {
    const char *kind = kinds[info->kind - ANYCL_CHART_GRID];
    if (options->x && !info->x) io_warn(&cli_warnings, "a %s chart has no use for --x", kind);
    if (options->y && !info->y) io_warn(&cli_warnings, "a %s chart has no use for --y", kind);
    if (options->sort && info->kind == ANYCL_CHART_SCATTER)
        io_warn(&cli_warnings, "a %s chart has no use for --sort", kind);
    if (!info->marks)
        io_warn(&cli_warnings, "the chart is empty: %s",
                info->rows ? "no row passes --where" : "the table has no rows");
}

static void write_marks(const anycl_chart *chart, const char *path, anycl_error *err) {
    const anycl_chart_info *info = anycl_chart_describe(chart);
    io_array shape = {ANYCL_F32, .count = 4 * info->rows, .dimensions = 2, .shape = {info->rows, 4}};
    anycl_buffer_options uninitialized = ANYCL_BUFFER_OPTIONS_INIT;
    uninitialized.uninitialized = true;
    anycl_buffer *marks = anycl_buffer_create(info->context, ANYCL_F32, shape.count, &uninitialized, err);
    anycl_chart_marks(chart, marks, NULL, err);
    shape.data = anycl_map(marks, ANYCL_READ, err);
    if (!err->code) io_array_write(&shape, path, err);
    anycl_buffer_free(marks);
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    anycl_chart_options options = chart_options(call);
    io_chart_style style = {(uint32_t)cli_count(call, "width", 0, IO_CHART_LEAST_WIDTH, IO_CHART_MOST_WIDTH),
                            cli_value(call, "title"), cli_value(call, "font"), &cli_warnings};
    const char *output = cli_value(call, "output");
    bool as_array = io_has_extension(output, ".npy"), as_png = io_has_extension(output, ".png");
    if (call->operand_count != 1)
        cli_misuse(call, "name one CSV file or folder of .npy columns, or - for standard input");
    if (output && !as_array && !as_png && !io_has_extension(output, ".svg") && strcmp(output, "-") != 0)
        cli_misuse(call, "--output must end in .png, .svg or .npy");
    if (!output && isatty(STDOUT_FILENO)) cli_misuse(call, "name the picture, as in --output chart.png");
    if (err->code) return;
    anycl_query *query = anycl_chart_query(&options, err);
    call->misused = err->code == ANYCL_ERROR_ARGUMENT;
    io_csv_options csv_options = cli_csv_options(call);
    FILE *picture = as_array ? NULL : io_output(output, err);

    anycl_context *ctx = NULL;
    anycl_table *table = err->code ? NULL : read_table(call->operands[0], query, &csv_options, &ctx, call);
    anycl_chart *chart = anycl_chart_new(table, &options, err);
    anycl_table_free(table);
    if (chart) mention_unused(&options, anycl_chart_describe(chart));
    if (chart && as_array) write_marks(chart, output, err);
    if (chart && picture) io_chart_write(chart, as_png ? IO_CHART_PNG : IO_CHART_SVG, &style, picture, err);
    cli_close(call, ctx);
    anycl_query_free(query);
    free(csv_options.nulls);
}

static const cli_option options[] = {
    {"output", "FILE", "a picture (.png, .svg) or rectangles (.npy); default: SVG on standard output", 'o'},
    {"kind", "KIND", "grid, bar, density, scatter, strips or treemap; default: by --x and --y", 0},
    {"x", "EXPRESSION", "the place along x; the groups of a treemap", 0},
    {"y", "EXPRESSION", "the place along y, in a density chart or a scatter", 0},
    {"color", "EXPRESSION", "the colour of each mark", 0},
    {"size", "EXPRESSION", "the area of each mark: a number that is not negative", 0},
    {"sort", "EXPRESSION", "the order of the marks, perhaps with DESC; default: by colour", 0},
    {"facet", "EXPRESSION", "a panel for each category or bin", 0},
    {"where", "CONDITION", "only these rows get a mark", 0},
    {"bins", "N", "the most bins or categories of x and of y, up to 100", 0},
    {"title", "TEXT", "a title above the picture", 0},
    {"width", "PIXELS", "of the picture; the text grows with it, and the height follows", 0},
    {"aspect", "RATIO", "the plot's width over its height (default 1)", 0},
    {"font", "FILE", "a .ttf or .otf file for the labels, in place of the system's", 0},
    CLI_CSV_OPTIONS,
    {0}};

const cli_command cli_command_chart = {
    .name = "chart",
    .summary = "draw a table with one mark for each row",
    .operands = "TABLE",
    .details =
        "TABLE is a CSV file, - for CSV on standard input, or a folder of .npy columns. An EXPRESSION is a column's\n"
        "name or an expression of the SQL of anycl query. docs/charts.md shows each kind.",
    .example =
        "anycl chart penguins.csv --kind bar --x species --color island --where \"year > 2007\" --output chart.png",
    .options = options,
    .computes = true,
    .run = run,
};
