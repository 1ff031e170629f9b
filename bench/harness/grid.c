/* Reading a grid's arguments, and writing its table. */
#include "harness/grid.h"
#include <inttypes.h>
#include <string.h>

static void add_context(bench_grid *grid, const char *traits) {
    bench_require(grid->context_count < BENCH_MAX_CONTEXTS, "there are at most three strings of traits");
    anycl_error err = {0};
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = grid->names[grid->context_count] = traits;
    grid->contexts[grid->context_count++] = anycl_open(NULL, &options, &err);
    bench_check(&err);
}

/* It is written line by line, so a run that is cut short leaves its rows so far. */
static FILE *create_table(const char *path) {
    FILE *table = fopen(path, "w");
    bench_require(table != NULL, "creating the table");
    setvbuf(table, NULL, _IOLBF, 0);
    fputs("operation,type,input,count,entrant,ms\n", table);
    return table;
}

bench_grid bench_grid_open(char **argv) {
    bench_grid grid = {.words = argv + 1, .contexts = {bench_open()}, .names = {"anycl"}, .context_count = 1};
    for (char **word = grid.words; *word; word++) {
        if (strchr(*word, '='))
            add_context(&grid, *word);
        else if (strstr(*word, ".csv") && !grid.table)
            grid.table = create_table(*word);
    }
    return grid;
}

void bench_grid_close(bench_grid *grid) {
    bench_require(!grid->table || (!ferror(grid->table) && fclose(grid->table) == 0), "writing the table");
    for (size_t i = 0; i < grid->context_count; i++) anycl_close(grid->contexts[i]);
}

bool bench_is_given(const bench_grid *grid, const char *word) {
    char **words = grid->words;
    while (*words && strcmp(*words, word) != 0) words++;
    return *words != NULL;
}

bool bench_is_chosen(const bench_grid *grid, const char *const *choices, size_t which) {
    bool any_named = false;
    for (const char *const *choice = choices; *choice; choice++) any_named |= bench_is_given(grid, *choice);
    return !any_named || bench_is_given(grid, choices[which]);
}

void bench_record_cell(const bench_grid *grid, bench_cell cell, const bench_entrant *entrants, size_t count) {
    for (size_t i = 0; grid->table && i < count; i++)
        fprintf(grid->table, "%s,%s,%s,%" PRIu64 ",\"%s\",%.5g\n", cell.operation, cell.type, cell.input, cell.count,
                entrants[i].name, entrants[i].ms);
}

void bench_report_cell(const bench_grid *grid, bench_cell cell, const bench_entrant *entrants, size_t count) {
    char title[64];
    snprintf(title, sizeof title, "%s %s %s %" PRIu64, cell.operation, cell.type, cell.input, cell.count);
    bench_report(title, entrants, count);
    bench_record_cell(grid, cell, entrants, count);
}
