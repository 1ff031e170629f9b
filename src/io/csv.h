/* The parts of the CSV reader: text into rows (csv_rows.c), and a column's cells into values (csv_column.c). */
#ifndef ANYCL_IO_CSV_H
#define ANYCL_IO_CSV_H

#include "io/table.h"

typedef struct csv_text {
    const char *path; /* for messages */
    const char *bytes;
    size_t length;
    char delimiter;
} csv_text;

typedef struct csv_row {
    const char *cells; /* one after another, each ending in a NUL */
    size_t count;
    size_t filled; /* cells that are not empty */
    uint64_t line; /* on which it starts */
} csv_row;

static inline const char *csv_next_cell(const char *cell) {
    while (*cell) cell++;
    return cell + 1;
}

/* Gives `take` each row but blank lines, until it returns false or sets an error. */
bool io_csv_scan(const csv_text *text, bool (*take)(const csv_row *row, void *state), void *state, anycl_error *err);

/* Sets the text's delimiter if it has none, and returns the line of the header. */
uint64_t io_csv_find_header(csv_text *text, const io_warnings *warnings);

/* A cell that shows something about its column. */
typedef struct csv_witness {
    uint64_t line; /* 0 for none */
    char text[44];
} csv_witness;

/* Start as {0}, with a name. */
typedef struct csv_column {
    char *name;
    bool unnamed; /* it has no name and, so far, no cell: it is only a margin or a trailing separator */
    FILE *stream; /* collects `cells`; NULL if the column is not read */
    char *cells;  /* as in csv_row, and empty where NULL */
    size_t cells_length;
    unsigned refuted;       /* the readings that some cell does not have */
    uint64_t filled, typed; /* cells that are not NULL, and those of them that are not just text */
    csv_witness first, marked,
        misfit; /* the first cell; the first with '.' or ','; the one that refuted the last reading */
} csv_column;

/* What all the columns of a file share. */
typedef struct csv_conventions {
    const char *path;
    io_csv_options options; /* with the delimiter that was found */
    bool has_decimal_comma; /* in some cell that can be read in no other way */
} csv_conventions;

/* Whether a cell is a number or a date, and so no column's name. */
bool io_csv_is_value(const char *cell);

/* Call for every cell of every column, read or not. */
void io_csv_column_add(csv_column *column, const char *cell, uint64_t line, csv_conventions *conventions);

/* Decides the type and converts the cells. The result takes over their memory and the name. */
io_column io_csv_column_finish(csv_column *column, uint64_t rows, const csv_conventions *conventions, anycl_error *err);
void io_csv_column_free(csv_column *column);

#endif
