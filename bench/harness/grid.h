/* What the benchmarks that cover a grid of operations, types, inputs and sizes share: their command line, and the table
 * that grid_picture.py draws. */
#ifndef ANYCL_BENCH_GRID_H
#define ANYCL_BENCH_GRID_H

#include "harness/harness.h"
#include <stdio.h>

enum { BENCH_MAX_CONTEXTS = 4 };

typedef struct bench_grid {
    char **words; /* the arguments, ending in NULL */
    anycl_context *contexts[BENCH_MAX_CONTEXTS];
    const char *names[BENCH_MAX_CONTEXTS];
    size_t context_count;
    FILE *table; /* NULL if no file was named */
} bench_grid;

typedef struct bench_cell {
    const char *operation, *type, *input;
    uint64_t count;
} bench_cell;

/* Opens the device as it is, and again for each argument that is a string of traits, such as vendor=0. The first
 * argument with .csv in it names the table's file. */
bench_grid bench_grid_open(char **argv);
void bench_grid_close(bench_grid *grid);

bool bench_is_given(const bench_grid *grid, const char *word);

/* Whether the arguments name this one of the choices, which end in NULL, or name none of them. */
bool bench_is_chosen(const bench_grid *grid, const char *const *choices, size_t which);

/* Adds a row to the table for each entrant. The second also prints the times, under the cell's name. */
void bench_record_cell(const bench_grid *grid, bench_cell cell, const bench_entrant *entrants, size_t count);
void bench_report_cell(const bench_grid *grid, bench_cell cell, const bench_entrant *entrants, size_t count);

#endif
