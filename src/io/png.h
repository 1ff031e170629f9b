/* An RGB picture written as PNG, row by row from the top. */
#ifndef ANYCL_IO_PNG_H
#define ANYCL_IO_PNG_H

#include "base/error.h"

typedef struct io_png io_png;

/* The file is an output: see output.h. */
io_png *io_png_open(const char *path, uint32_t columns, uint32_t rows, anycl_error *err);

/* Three bytes for each column. The last row completes the file. */
bool io_png_add_row(io_png *png, const uint8_t *pixels, anycl_error *err);

/* Accepts NULL. */
void io_png_free(io_png *png);

#endif
