/* Writing through libpng, which reports errors by longjmp. */
#include "io/png.h"
#include "io/output.h"
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

/* Higher levels take several times as long as drawing the picture, and save little. */
enum { COMPRESSION_LEVEL = 2 };

struct io_png {
    png_structp writer;
    png_infop info;
    const char *path;
    FILE *stream;
    uint32_t rows_left;
    anycl_error *err; /* of the current call */
};

static void on_error(png_structp writer, png_const_charp message) {
    const io_png *png = png_get_error_ptr(writer);
    anycl_fail(png->err, ANYCL_ERROR_IO, "cannot write %s: %s", png->path,
               ferror(png->stream) ? strerror(errno) : message);
    png_longjmp(writer, 1);
}

static void write_header(io_png *png, uint32_t columns) {
    if (setjmp(png_jmpbuf(png->writer))) return;
    png_init_io(png->writer, png->stream);
    png_set_user_limits(png->writer, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png->writer, COMPRESSION_LEVEL);
    png_set_filter(png->writer, 0, PNG_FILTER_NONE);
    png_set_IHDR(png->writer, png->info, columns, png->rows_left, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png->writer, png->info);
}

io_png *io_png_open(const char *path, uint32_t columns, uint32_t rows, anycl_error *err) {
    if (columns > PNG_UINT_31_MAX || rows > PNG_UINT_31_MAX)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "cannot write %s: a PNG has at most 2^31 - 1 pixels on a side", path);
    FILE *stream = io_output(path, err);
    io_png *png = anycl_allocate(1, sizeof *png, err);
    if (!png) return NULL;
    *png = (io_png){.path = path, .stream = stream, .rows_left = rows, .err = err};
    png->writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, png, on_error, NULL);
    png->info = png_create_info_struct(png->writer);
    if (png->info)
        write_header(png, columns);
    else
        anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write %s", path);
    if (!err->code) return png;
    io_png_free(png);
    return NULL;
}

bool io_png_add_row(io_png *png, const uint8_t *pixels, anycl_error *err) {
    if (err->code) return false;
    png->err = err;
    if (setjmp(png_jmpbuf(png->writer))) return false;
    png_write_row(png->writer, pixels);
    if (--png->rows_left == 0) png_write_end(png->writer, NULL);
    return true;
}

void io_png_free(io_png *png) {
    if (png) png_destroy_write_struct(&png->writer, &png->info);
    free(png);
}
