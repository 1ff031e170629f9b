/* An RGB picture written as PNG, row by row from the top. */
#ifndef ANYCL_CLI_PNG_H
#define ANYCL_CLI_PNG_H

#include "cli/error.h"

typedef struct cli_png cli_png;

/* The file is an output: see output.h. */
cli_png *cli_png_open(const char *path, uint32_t columns, uint32_t rows, anycl_error *err);

/* Three bytes for each column. The last row completes the file. */
bool cli_png_add_row(cli_png *png, const uint8_t *pixels, anycl_error *err);

/* Accepts NULL. */
void cli_png_free(cli_png *png);

#endif
