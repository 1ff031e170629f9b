/* anycl mandelbrot */
#include "cli/schedule.h"
#include "io/array.h"
#include "io/output.h"
#include "io/png.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PIXELS_LOG2 = 36, TABLE_COUNTS = 65536, CHANNELS = 3 };

/* A colour depends on its count alone, so pictures can be drawn in bands and the frames of a zoom agree. The gradient
 * repeats ever more slowly: the logarithm spreads the first few counts, and the root keeps detail in deep zooms. */
static void colour_of(uint32_t count, uint8_t *colour) {
    static const uint8_t stops[][CHANNELS] = {{8, 12, 48},    {20, 62, 140}, {46, 150, 200}, {226, 244, 240},
                                              {255, 200, 70}, {226, 98, 30}, {128, 26, 66},  {44, 12, 62}};
    const size_t stop_count = sizeof stops / sizeof *stops;
    double place = 0.75 * log(fmax(count / 2.0, 1)) + 0.22 * (sqrt(count) - 1), blend = place - floor(place);
    const uint8_t *from = stops[(size_t)place % stop_count], *to = stops[((size_t)place + 1) % stop_count];
    for (size_t i = 0; i < CHANNELS; i++) colour[i] = (uint8_t)lround(from[i] + (to[i] - from[i]) * blend);
}

typedef struct painter {
    io_png *png;
    uint8_t *table; /* the colours of the lower counts */
    uint8_t *row;
} painter;

static painter start_painting(const anycl_mandelbrot_options *picture, const char *path, anycl_error *err) {
    painter started = {.png = io_png_open(path, picture->columns, picture->rows, err)};
    started.table = anycl_allocate(TABLE_COUNTS, CHANNELS, err);
    started.row = anycl_allocate(picture->columns, CHANNELS, err);
    for (uint32_t count = 1; started.table && count < TABLE_COUNTS && count < picture->iterations; count++)
        colour_of(count, started.table + CHANNELS * count);
    return started;
}

/* Points that never escape are black. */
static void paint(const painter *with, const anycl_mandelbrot_options *picture, const uint32_t *counts, uint64_t rows,
                  anycl_error *err) {
    for (uint64_t row = 0; row < rows && !err->code; row++) {
        for (uint8_t *pixel = with->row; pixel < with->row + (size_t)CHANNELS * picture->columns; pixel += CHANNELS) {
            uint32_t count = *counts++;
            if (count >= picture->iterations)
                memset(pixel, 0, CHANNELS);
            else if (count < TABLE_COUNTS)
                memcpy(pixel, with->table + CHANNELS * count, CHANNELS);
            else
                colour_of(count, pixel);
        }
        io_png_add_row(with->png, with->row, err);
    }
}

static anycl_mandelbrot_options read_picture(cli_call *call) {
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    uint32_t size[] = {picture.columns, picture.rows};
    double center[] = {picture.center_real, picture.center_imaginary};
    cli_pair(call, "size", 'x', ANYCL_U32, size);
    cli_pair(call, "center", ',', ANYCL_F64, center);
    picture.columns = size[0];
    picture.rows = size[1];
    picture.center_real = center[0];
    picture.center_imaginary = center[1];
    picture.width = cli_real(call, "width", picture.width);
    picture.iterations = (uint32_t)cli_count(call, "iterations", picture.iterations, 1, UINT32_MAX);
    picture.precision = cli_choice(call, "type", (const char *[]){"f32", "f64", NULL}, 0) ? ANYCL_F64 : ANYCL_F32;
    if (!size[0] || !size[1] || (uint64_t)size[0] * size[1] > UINT64_C(1) << MAX_PIXELS_LOG2)
        cli_misuse(call, "--size must give from 1 to 2^%d pixels, not %ux%u", MAX_PIXELS_LOG2, size[0], size[1]);
    if (!isfinite(center[0]) || !isfinite(center[1])) cli_misuse(call, "--center takes finite numbers");
    if (picture.width <= 0) cli_misuse(call, "--width must be above 0");
    return picture;
}

static void refuse_other_pictures(cli_call *call, const char *path) {
    static const char *const extensions[] = {".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (io_has_extension(path, extensions[i]))
            cli_misuse(call, "a picture is written as .png, not %s", extensions[i]);
}

static void warn_if_too_deep(const anycl_mandelbrot_options *picture) {
    double reach = fmax(fabs(picture->center_real), fabs(picture->center_imaginary));
    bool single = picture->precision == ANYCL_F32;
    if (picture->width / picture->columns < ldexp(reach, single ? -24 : -53))
        cli_message("neighbouring pixels are the same point in %s", single ? "f32; add --type f64" : "f64");
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    anycl_mandelbrot_options picture = read_picture(call);
    const char *path = cli_value(call, "output");
    refuse_other_pictures(call, path);
    if (err->code) return;
    io_array whole = {.type = ANYCL_U32, .count = (uint64_t)picture.rows * picture.columns, .dimensions = 2}, band;
    whole.shape[0] = picture.rows;
    whole.shape[1] = picture.columns;
    uint64_t rows = CLI_PART_BYTES / sizeof(uint32_t) / picture.columns;
    rows = rows < 1 ? 1 : rows;
    rows = rows > picture.rows ? picture.rows : rows;
    painter colours = {0};
    io_writer writer = {0};
    if (io_has_extension(path, ".png"))
        colours = start_painting(&picture, path, err);
    else
        io_writer_open(&writer, &whole, path, err);
    io_array_new(&band, ANYCL_U32, rows * picture.columns, err);
    anycl_scheduler *scheduler = cli_schedule_open(call, cli_flag(call, "explain"));
    for (; picture.first_row < picture.rows && !err->code; picture.first_row += rows) {
        if (rows > picture.rows - picture.first_row) rows = picture.rows - picture.first_row;
        cli_schedule_part(scheduler, picture.first_row, rows, picture.rows);
        anycl_host_mandelbrot(scheduler, band.data, rows, &picture, err);
        if (colours.png)
            paint(&colours, &picture, band.data, rows, err);
        else
            io_writer_add(&writer, band.data, rows * picture.columns, err);
    }
    cli_schedule_close(call, scheduler);
    if (!err->code) warn_if_too_deep(&picture);
    io_array_free(&band);
    io_png_free(colours.png);
    free(colours.table);
    free(colours.row);
}

const cli_command cli_command_mandelbrot = {
    .name = "mandelbrot",
    .summary = "draw the Mandelbrot set, as a picture or as counts",
    .details = "A pixel's count is the number of steps from z = 0 until |z|^2 > 4, at most --iterations. Pixels are\n"
               "square and sampled at their centres, top row first. Counts are identical on every device.",
    .example = "anycl mandelbrot --size 1920x1080 --center -0.5,0 --width 3 --iterations 1000 --output m.png",
    .options = (const cli_option[]){{"size", "WxH", "in pixels, up to 2^36 in all (default: 1920x1080)", 0},
                                    {"center", "RE,IM", "the point in the middle (default: -0.5,0)", 0},
                                    {"width", "NUMBER", "of the picture along the real axis (default: 3)", 0},
                                    {"iterations", "N", "the most steps for a pixel (default: 1000)", 0},
                                    {"type", "TYPE", "f32, or f64 for deep zooms (default: f32)", 0},
                                    {"output", "FILE", "a .png picture, or u32 counts as .npy or text", 'o'},
                                    CLI_EXPLAIN_OPTION,
                                    {0}},
    .computes = true,
    .run = run,
};
