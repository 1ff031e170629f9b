/* Unit charts through the library's calls. primitives/properties.c holds their geometry to the reference. */
#include "check/properties/chart.h"
#include "io/chart.h"
#include "io/csv.h"
#include "support/support.h"
#include <anycl/chart.h>
#include <math.h>
#include <stdlib.h>

TestSuite(chart, .timeout = 300);
TestSuite(chart_large, .timeout = 600);

static anycl_table *table_of(anycl_context *ctx, anycl_column_kind kind, anycl_type type, const void *values,
                             uint64_t rows) {
    anycl_error err = {0};
    anycl_table *table = anycl_table_new(ctx, rows, &err);
    anycl_table_add(table, "v", kind, anycl_buffer_from(ctx, type, values, rows, &err), NULL, &err);
    ASSERT_OK(err);
    return table;
}

/* The texts of one part of a chart's labels, with a bar after each. */
static const char *texts_of(const anycl_chart *chart, anycl_chart_part part) {
    static char texts[2000];
    *texts = '\0';
    const anycl_chart_label *label = NULL;
    for (size_t i = 0; (label = anycl_chart_label_at(chart, i)); i++)
        if (label->part == part) snprintf(texts + strlen(texts), sizeof texts - strlen(texts), "%s|", label->text);
    return texts;
}

static void assert_ticks(anycl_table *table, uint32_t bins, const char *expected) {
    anycl_error err = {0};
    anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
    options.x = "v";
    options.bins = bins;
    anycl_chart *chart = anycl_chart_new(table, &options, &err);
    ASSERT_OK(err);
    cr_assert_str_eq(texts_of(chart, ANYCL_CHART_X_TICK), expected);
}

#define ENDS(ctx, kind, type, name, ...) table_of(ctx, ANYCL_COLUMN_##kind, name, (type[]){__VA_ARGS__}, 2)

Test(chart, numbers_are_binned_at_round_values) {
    anycl_context *ctx = test_open(NULL);
    assert_ticks(ENDS(ctx, NUMBER, int32_t, ANYCL_I32, 2007, 2009), 0, "2007|2008|2009|");
    assert_ticks(ENDS(ctx, NUMBER, int32_t, ANYCL_I32, -3, 20000), 4, "−10,000|0|10,000|20,000|30,000|");
    assert_ticks(ENDS(ctx, NUMBER, int8_t, ANYCL_I8, -128, 127), 1, "−200|0|200|");
    assert_ticks(ENDS(ctx, NUMBER, float, ANYCL_F32, 0.3F, 0.7F), 4, "0.3|0.4|0.5|0.6|0.7|");
    assert_ticks(ENDS(ctx, NUMBER, double, ANYCL_F64, -0.011, 0.06), 3, "−0.05|0.00|0.05|0.10|");
    assert_ticks(ENDS(ctx, NUMBER, double, ANYCL_F64, -1, 2), 0, "−1|0|1|2|");
    assert_ticks(table_of(ctx, ANYCL_COLUMN_NUMBER, ANYCL_F32, (float[]){2007, NAN, 2009}, 3), 0, "2007|2008|2009|");
    assert_ticks(table_of(ctx, ANYCL_COLUMN_NUMBER, ANYCL_F32, (float[]){1, 1.5F, 2}, 3), 2, "1.0|1.5|2.0|");
    assert_ticks(table_of(ctx, ANYCL_COLUMN_NUMBER, ANYCL_F64, (double[]){0, 1e-300, 1}, 3), 2, "0.0|0.5|1.0|");
    assert_ticks(ENDS(ctx, NUMBER, double, ANYCL_F64, 2.5, 2.5), 0, "2.5|2.6|");
    assert_ticks(ENDS(ctx, NUMBER, double, ANYCL_F64, 1e-9, 2.2e-9), 3, "1e-9|1.5e-9|2e-9|2.5e-9|");
    assert_ticks(ENDS(ctx, NUMBER, double, ANYCL_F64, -1.7e308, 1.7e308), 4, "−2e308|−1e308|0|1e308|2e308|");
    assert_ticks(ENDS(ctx, NUMBER, uint64_t, ANYCL_U64, UINT64_MAX - 1, UINT64_MAX), 0,
                 "18,446,744,073,709,551,614|18,446,744,073,709,551,615|");
    anycl_close(ctx);
}

Test(chart, times_are_binned_by_the_calendar_and_the_clock) {
    enum { NEW_YEAR_2024 = 19723 }; /* a Monday */
    const int64_t minute = 60000000, midnight = NEW_YEAR_2024 * 1440 * minute;
    anycl_context *ctx = test_open(NULL);
    assert_ticks(ENDS(ctx, DATE, int32_t, ANYCL_I32, NEW_YEAR_2024 + 2, NEW_YEAR_2024 + 13), 3,
                 "2024-01-01|2024-01-08|2024-01-15|");
    assert_ticks(ENDS(ctx, DATE, int32_t, ANYCL_I32, NEW_YEAR_2024 - 1, NEW_YEAR_2024 + 59), 4,
                 "2023-12|2024-01|2024-02|");
    assert_ticks(ENDS(ctx, DATE, int32_t, ANYCL_I32, -1, NEW_YEAR_2024), 4, "1960|1980|2000|2020|2040|");
    assert_ticks(ENDS(ctx, TIMESTAMP, int64_t, ANYCL_I64, midnight - minute, midnight + 20 * minute), 3,
                 "2023-12-31 23:45|2024-01-01 00:00|2024-01-01 00:15|2024-01-01 00:30|");
    assert_ticks(ENDS(ctx, TIMESTAMP_NS, int64_t, ANYCL_I64, INT64_MIN, INT64_MAX), 2, "1500|2000|2500|");
    assert_ticks(ENDS(ctx, TIMESTAMP_NS, int64_t, ANYCL_I64, INT64_MIN, INT64_MAX), 1, "0000|5000|");
    assert_ticks(ENDS(ctx, INTERVAL, int64_t, ANYCL_I64, minute, 100 * minute), 2, "00:00:00|01:00:00|02:00:00|");
    anycl_close(ctx);
}

Test(chart, a_legend_names_the_last_whole_value_of_each_bin) {
    anycl_context *ctx = test_open(NULL);
    anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
    options.color = "v";
    anycl_chart *wholes = anycl_chart_new(ENDS(ctx, NUMBER, int32_t, ANYCL_I32, 1, 11), &options, NULL);
    cr_assert_str_eq(texts_of(wholes, ANYCL_CHART_KEY), "0 to 1|2 to 3|4 to 5|6 to 7|8 to 9|10 to 11|");
    anycl_chart *dates = anycl_chart_new(ENDS(ctx, DATE, int32_t, ANYCL_I32, 0, 364), &options, NULL);
    cr_assert_str_eq(texts_of(dates, ANYCL_CHART_KEY),
                     "1970-01 to 1970-03|1970-04 to 1970-06|1970-07 to 1970-09|1970-10 to 1970-12|");
    anycl_close(ctx);
}

Test(chart, a_grid_fills_in_reading_order_and_outlives_its_table) {
    anycl_error err = {0};
    anycl_context *ctx = test_open(NULL);
    anycl_table *table = table_of(ctx, ANYCL_COLUMN_NUMBER, ANYCL_U8, (uint8_t[256]){0}, 256);
    anycl_chart *chart = anycl_chart_new(table, NULL, &err);
    anycl_table_free(table);
    anycl_buffer *marks = anycl_buffer_new(ctx, ANYCL_F32, 4 * 256, &err);
    anycl_chart_marks(chart, marks, NULL, &err);
    ASSERT_OK(err);
    float expected[256][4];
    for (int row = 0; row < 256; row++) {
        int column = row % 16, line = 15 - row / 16;
        memcpy(expected[row], (float[]){(float)column / 16, (float)line / 16, 1 / 16.0F, 1 / 16.0F}, sizeof *expected);
    }
    ASSERT_HOLDS(marks, expected);
    anycl_close(ctx);
}

/* The first quarter of 16 by 16 marks is blue, 0x0072B2, and the rest is orange, 0xE69F00. */
Test(chart, marks_that_share_a_pixel_blend_by_their_coverage) {
    anycl_error err = {0};
    anycl_context *ctx = test_open(NULL);
    uint8_t flags[256] = {0};
    memset(flags + 64, 1, 192);
    anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
    options.color = "v";
    anycl_chart *chart = anycl_chart_new(table_of(ctx, ANYCL_COLUMN_BOOLEAN, ANYCL_U8, flags, 256), &options, &err);
    anycl_buffer *pixels = anycl_buffer_new(ctx, ANYCL_U8, 2 * 4, &err);
    anycl_chart_draw(chart, pixels, 1, &err);
    ASSERT_OK(err);
    uint8_t expected[] = {0xE6 / 2, (0x72 + 0x9F) / 2, 0xB2 / 2, 255, 0xE6, 0x9F, 0, 255};
    ASSERT_HOLDS(pixels, expected);
    cr_assert_str_eq(texts_of(chart, ANYCL_CHART_KEY), "false|true|");
    anycl_close(ctx);
}

Test(chart, wrong_arguments_are_named_and_leave_the_context_usable) {
    anycl_error err = {0};
    anycl_context *ctx = test_open(NULL);
    anycl_table *table = ENDS(ctx, NUMBER, int32_t, ANYCL_I32, -1, 5);
    const struct {
        anycl_chart_options options;
        anycl_code code;
        const char *message;
    } cases[] = {
        {{.kind = ANYCL_CHART_DENSITY, .x = "v", .aspect = 1}, ANYCL_ERROR_ARGUMENT, "needs both x and y"},
        {{.kind = (anycl_chart_kind)99, .aspect = 1}, ANYCL_ERROR_ARGUMENT, "99 is not a kind"},
        {{.bins = 101, .aspect = 1}, ANYCL_ERROR_LIMIT, "at most 100 bins"},
        {{.aspect = NAN}, ANYCL_ERROR_ARGUMENT, "aspect"},
        {{.x = "w", .aspect = 1}, ANYCL_ERROR_QUERY, "in x: there is no column \"w\"; the table has \"v\"\n  w\n  ^"},
        {{.x = "1), (v", .aspect = 1}, ANYCL_ERROR_QUERY, "one expression, but found )"},
        {{.x = "v w (g)", .aspect = 1}, ANYCL_ERROR_QUERY, "no column \"v w (g)\""},
        {{.color = "max(v)", .aspect = 1}, ANYCL_ERROR_QUERY, "in color: a chart has a mark for each row"},
        {{.sort = "v DESC LIMIT 1", .aspect = 1}, ANYCL_ERROR_QUERY, "in sort: expected"},
        {{.where = "", .aspect = 1}, ANYCL_ERROR_QUERY, "in where: expected"},
        {{.size = "v", .aspect = 1}, ANYCL_ERROR_ARITHMETIC, "the least of v is -1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        anycl_chart_options options = cases[i].options;
        options.struct_size = sizeof options;
        cr_assert_null(anycl_chart_new(table, &options, &err));
        ASSERT_FAILED(err, cases[i].code, cases[i].message);
    }
    anycl_chart *chart = anycl_chart_new(table, NULL, &err);
    anycl_buffer *bytes = anycl_buffer_new(ctx, ANYCL_U8, 4 * 16385, &err);
    ASSERT_OK(err);
    anycl_chart_marks(chart, anycl_buffer_new(ctx, ANYCL_F32, 7, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of marks");
    anycl_chart_draw(chart, bytes, 2, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not whole rows");
    anycl_chart_draw(chart, bytes, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "16384 pixels");
    anycl_chart_draw(NULL, bytes, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the chart is NULL");
    anycl_close(ctx);
}

Test(chart, its_query_uses_each_role_as_a_name_and_as_an_expression) {
    anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
    options.x = "Mass (g)", options.color = "a + \"b c\"", options.sort = "wing span DESC", options.where = "d > 0";
    anycl_query *query = anycl_chart_query(&options, NULL);
    const char *used[] = {"mass (G)", "a", "b c", "wing span", "d"};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++) cr_assert(anycl_query_uses(query, used[i]), "%s", used[i]);
    cr_assert_not(anycl_query_uses(query, "g"));
    anycl_query_free(query);
}

Test(chart, the_text_of_times_is_uploaded_only_for_a_role_that_reads_it) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/t.csv", test_folder());
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs("seen\n2024-01-31 08:30\n", file) >= 0 && fclose(file) == 0);
    anycl_context *ctx = test_open(NULL);
    anycl_query *shown = anycl_query_new("SELECT seen FROM t", NULL);
    for (int reads_text = 0; reads_text < 2; reads_text++) {
        anycl_error err = {0};
        anycl_chart_options options = ANYCL_CHART_OPTIONS_INIT;
        options.x = "seen", options.where = reads_text ? "seen LIKE '2024%'" : "seen > '2024-01-01'";
        anycl_query *query = anycl_chart_query(&options, &err);
        io_csv *csv = io_csv_open(path, query, &(io_csv_options){0}, &err);
        anycl_table *table = anycl_table_from_arrow_stream(ctx, io_csv_start(csv, false, &err), query, &err);
        cr_assert_not(io_csv_must_repeat(csv, &err));
        ASSERT_OK(err);
        cr_assert_eq(anycl_table_column(table, 1)->kind, ANYCL_COLUMN_TIMESTAMP);
        anycl_query_run(shown, table, &err);
        if (reads_text)
            ASSERT_OK(err);
        else
            ASSERT_FAILED(err, ANYCL_ERROR_QUERY, "was left out");
        io_csv_close(csv);
        anycl_query_free(query);
    }
    anycl_query_free(shown);
    anycl_close(ctx);
}

Test(chart_large, pictures_go_into_memory) {
    anycl_error err = {0};
    anycl_context *ctx = test_open(NULL);
    anycl_chart *chart = anycl_chart_new(ENDS(ctx, NUMBER, int32_t, ANYCL_I32, 1, 2), NULL, &err);
    io_chart_style style = {400, .title = "a < b"};
    size_t size = 0;
    char *svg = io_chart_to_memory(chart, IO_CHART_SVG, &style, &size, &err);
    ASSERT_OK(err);
    cr_assert(strstr(svg, ">a &#60; b</text>") && strcmp(svg + size - 7, "</svg>\n") == 0);
    char *png = io_chart_to_memory(chart, IO_CHART_PNG, &style, &size, &err);
    ASSERT_OK(err);
    cr_assert(memcmp(png, "\x89PNG", 4) == 0 && memcmp(png + 16, "\0\0\x01\x90", 4) == 0, "a PNG that is 400 wide");
    style.font = "no-such.ttf";
    cr_assert_null(io_chart_to_memory(chart, IO_CHART_PNG, &style, &size, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_IO, "no-such.ttf: there is no such file");
    free(png);
    free(svg);
    anycl_close(ctx);
}

static void check_many(const check_family *family, const char *traits, uint64_t most) {
    anycl_error err = {0};
    anycl_context *ctx = test_open(traits);
    uint64_t seed = test_setting("ANYCL_TEST_SEED", 1) * 1000;
    for (uint64_t round = 0; round < test_setting("ANYCL_TEST_ROUNDS", 4); round++)
        cr_assert(check_variant(ctx, family, 0, seed + round, most, &err), "round %d: %s", (int)round, err.message);
    anycl_close(ctx);
}

Test(chart_large, sorted_charts_match_the_reference) { check_many(&check_sorted_chart, NULL, 1 << 18); }

Test(chart_large, a_small_device_draws_in_bands) { check_many(&check_chart, "max_alloc=64K", 40000); }
