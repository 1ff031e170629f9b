/* Checks of each kind of query kernel, against the plain C interpreter. */
#include "check/properties/data.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARMS "CASE WHEN a < 100 THEN b * 2 WHEN a < 500 THEN a + b WHEN a IS NULL THEN -b END"

static const struct statement {
    const char *name, *sql;
} statements[] = {
    {"case", "SELECT " ARMS " FROM t"},
    {"where", "SELECT " ARMS ", b FROM t WHERE b % 3 = 0 OR a > 900"},
    {"aggregate", "SELECT sum(" ARMS "), min(a), max(b), count(a) FROM t WHERE b > 7"},
    {"few-groups", "SELECT a // 200, count(*), sum(b), max(" ARMS ") FROM t GROUP BY 1 ORDER BY 1"},
    {"many-groups", "SELECT a, b % 5, sum(b), max(b * 5000000000), min(b) FROM t GROUP BY 1, 2 ORDER BY 1, 2"},
    {"hashed-groups", "SELECT a * 5000000000, count(DISTINCT b), sum(b) FROM t GROUP BY 1 ORDER BY 1"},
    {"order", "SELECT a, b FROM t ORDER BY a DESC, b LIMIT 300"},
};

static void describe(size_t variant, char *name) { snprintf(name, CHECK_NAME_LENGTH, "%s", statements[variant].name); }

/* The values with a byte after each that says whether it is NULL, in which case the value is cleared. */
static char *read_cells(const anycl_column *column, uint64_t rows, size_t size, anycl_error *err) {
    char *values = anycl_allocate(rows, size + 1, err), *cells = anycl_allocate(rows, size + 1, err);
    if (cells) anycl_read(column->values, values, rows, err);
    if (cells && column->valid) anycl_read(column->valid, values + rows * size, rows, err);
    for (uint64_t row = 0; cells && row < rows; row++) {
        if (column->valid && !values[rows * size + row])
            cells[row * (size + 1) + size] = 1;
        else
            memcpy(cells + row * (size + 1), values + row * size, size);
    }
    free(values);
    return cells;
}

static void compare_tables(check_run *run, const anycl_table *found, const anycl_table *expected) {
    anycl_error *err = run->err;
    uint64_t rows = anycl_table_rows(expected);
    if (anycl_table_rows(found) != rows)
        anycl_fail(err, ANYCL_ERROR_DEVICE, "with %" PRIu64 " rows, the result has %" PRIu64 ", not %" PRIu64,
                   run->count, anycl_table_rows(found), rows);
    for (size_t position = 0; !err->code && anycl_table_column(expected, position); position++) {
        size_t size = anycl_buffer_element_size(anycl_table_column(expected, position)->values);
        char *ours = read_cells(anycl_table_column(found, position), rows, size, err),
             *right = read_cells(anycl_table_column(expected, position), rows, size, err);
        for (uint64_t row = 0; ours && right && row < rows && !err->code; row++)
            if (memcmp(ours + row * (size + 1), right + row * (size + 1), size + 1) != 0)
                anycl_fail(err, ANYCL_ERROR_DEVICE, "with %" PRIu64 " rows, row %" PRIu64 " of column %zu is wrong",
                           run->count, row + 1, position + 1);
        free(right);
        free(ours);
    }
}

static void run(check_run *run) {
    anycl_error *err = run->err;
    check_array arrays[] = {check_array_new(run, ANYCL_I32, 0, run->count),
                            check_array_new(run, ANYCL_I32, 0, run->count),
                            check_array_new(run, ANYCL_U8, 0, run->count)};
    check_array *a = &arrays[0], *b = &arrays[1], *valid = &arrays[2];
    /* Under a NULL, `a` keeps its random bits, which would overflow if they were used. */
    for (uint64_t row = 0; row < run->count && !err->code; row++) {
        check_set(valid, row, check_below(run, 10) != 0);
        if (valid->host[row]) check_set(a, row, (double)check_below(run, 1000));
        check_set(b, row, (double)check_below(run, 2000) - 1000);
    }
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) check_upload(run, &arrays[i]);
    anycl_table *table = anycl_table_new(run->ctx, run->count, err);
    anycl_table_add(table, "a", ANYCL_COLUMN_NUMBER, a->view, valid->view, err);
    anycl_table_add(table, "b", ANYCL_COLUMN_NUMBER, b->view, NULL, err);
    anycl_query *query = anycl_query_new(statements[run->variant].sql, err);
    anycl_table *found = anycl_query_run(query, table, err), *expected = anycl_query_interpret(query, table, err);
    if (!err->code) compare_tables(run, found, expected);
    anycl_table_free(expected);
    anycl_table_free(found);
    anycl_query_free(query);
    anycl_table_free(table);
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) check_array_free(&arrays[i]);
}

const check_family check_query = {"query", ANYCL_COUNT_OF(statements), describe, run, 10};
