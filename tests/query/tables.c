/* Building the tables that the query suites use, and printing and comparing their results. */
#include "query/tables.h"
#include "table/datum.h"
#include <stdio.h>
#include <stdlib.h>

void table_add_array(anycl_context *ctx, anycl_table *table, const char *name, anycl_type type, const void *values,
                     const uint8_t *valid) {
    anycl_error err = {0};
    uint64_t rows = anycl_table_rows(table);
    anycl_buffer *value_buffer = anycl_buffer_from(ctx, type, values, rows, &err);
    anycl_buffer *valid_buffer = valid ? anycl_buffer_from(ctx, ANYCL_U8, valid, rows, &err) : NULL;
    anycl_table_add(table, name, ANYCL_COLUMN_NUMBER, value_buffer, valid_buffer, &err);
    anycl_buffer_free(value_buffer);
    anycl_buffer_free(valid_buffer);
    ASSERT_OK(err);
}

static uint64_t scrambled(uint64_t row, uint64_t salt) {
    uint64_t bits = (row + 1) * UINT64_C(0x9E3779B97F4A7C15) + salt;
    bits = (bits ^ bits >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return bits ^ bits >> 29;
}

anycl_table *table_sample(anycl_context *ctx, uint64_t rows) {
    anycl_error err = {0};
    anycl_table *numbers = anycl_table_new(ctx, rows, &err);
    int32_t *id = calloc(rows + 1, 4), *a = calloc(rows + 1, 4), *n = calloc(rows + 1, 4);
    int64_t *wide = calloc(rows + 1, 8);
    float *x = calloc(rows + 1, 4);
    uint8_t *valid = calloc(rows + 1, 1), *tiny = calloc(rows + 1, 1);
    for (uint64_t row = 0; row < rows; row++) {
        id[row] = (int32_t)row;
        a[row] = (int32_t)(scrambled(row, 1) % 1000);
        valid[row] = scrambled(row, 2) % 5 != 0;
        n[row] = valid[row] ? (int32_t)(scrambled(row, 3) % 100) - 50 : INT32_MAX;
        wide[row] = (int64_t)scrambled(row, 4);
        tiny[row] = (uint8_t)scrambled(row, 5);
        x[row] = (float)(scrambled(row, 6) % 400) / 4 - 50;
    }
    const char *names[] = {"id", "a", "n", "wide", "tiny", "x"};
    anycl_type types[] = {ANYCL_I32, ANYCL_I32, ANYCL_I32, ANYCL_I64, ANYCL_I8, ANYCL_F32};
    void *columns[] = {id, a, n, wide, tiny, x};
    for (size_t i = 0; i < 6; i++) {
        table_add_array(ctx, numbers, names[i], types[i], columns[i], i == 2 ? valid : NULL);
        free(columns[i]);
    }
    free(valid);

    anycl_query *query = anycl_query_new(
        "SELECT CASE a % 4 WHEN 0 THEN 'cat' WHEN 1 THEN 'ant' WHEN 2 THEN 'bee' END AS s FROM t", &err);
    anycl_table *table = anycl_query_interpret(query, numbers, &err);
    const anycl_column *column = NULL;
    for (size_t i = 0; (column = anycl_table_column(numbers, i)); i++)
        anycl_table_add(table, column->name, column->kind, column->values, column->valid, &err);
    anycl_query_free(query);
    anycl_table_free(numbers);
    ASSERT_OK(err);
    return table;
}

static void print_cell(FILE *stream, const anycl_table *table, size_t position, const void *values, uint64_t row) {
    const anycl_column *column = anycl_table_column(table, position);
    anycl_data_type type = (anycl_data_type)anycl_buffer_type(column->values);
    anycl_datum value = anycl_datum_load(type, values, row);
    size_t length = 0;
    const char *string = column->kind == ANYCL_COLUMN_STRING
                             ? anycl_table_string(table, position, (int32_t)value.integer, &length)
                             : NULL;
    if (string)
        fwrite(string, 1, length, stream);
    else if (column->kind == ANYCL_COLUMN_BOOLEAN)
        fputs(value.integer ? "true" : "false", stream);
    else if (type_is_float(type))
        fprintf(stream, "%.17g", value.real == value.real ? value.real : __builtin_nan(""));
    else
        fputs(anycl_datum_format(column->kind == ANYCL_COLUMN_DATE ? TYPE_DATE : type, value,
                                 (char[ANYCL_DATUM_TEXT_SIZE]){0}),
              stream);
}

char *table_text(anycl_table *result, const anycl_error *err) {
    enum { MOST_COLUMNS = 256 };
    char *text = NULL;
    size_t length = 0, count = 0;
    FILE *stream = open_memstream(&text, &length);
    if (err->code) fprintf(stream, "%s: %s", anycl_code_name(err->code), err->message);
    uint8_t *values[MOST_COLUMNS], *valid[MOST_COLUMNS];
    for (const anycl_column *column; count < MOST_COLUMNS && (column = anycl_table_column(result, count)); count++) {
        values[count] = test_read(column->values);
        valid[count] = column->valid ? test_read(column->valid) : NULL;
    }
    for (uint64_t row = 0; row < anycl_table_rows(result); row++) {
        for (size_t i = 0; i < count; i++) {
            if (i || row) fputc(i ? ',' : ';', stream);
            if (valid[i] && !valid[i][row])
                fputs("NULL", stream);
            else
                print_cell(stream, result, i, values[i], row);
        }
    }
    for (size_t i = 0; i < count; i++) {
        free(values[i]);
        free(valid[i]);
    }
    fclose(stream);
    anycl_table_free(result);
    return text;
}

char *table_answer(table_runner runner, const char *sql, const anycl_table *table) {
    anycl_error err = {0};
    anycl_query *query = anycl_query_new(sql, &err);
    anycl_table *result = runner(query, table, &err);
    anycl_query_free(query);
    return table_text(result, &err);
}

void assert_answer(table_runner runner, const char *sql, const anycl_table *table, const char *expected) {
    char *answer = table_answer(runner, sql, table);
    bool right = *expected == '~' ? strstr(answer, expected + 1) != NULL : strcmp(answer, expected) == 0;
    cr_expect(right, "%.300s\n  gave     %.600s\n  expected %.600s", sql, answer, expected);
    free(answer);
}

bool assert_device_agrees(const char *sql, const anycl_table *table) {
    char *got = table_answer(anycl_query_run, sql, table), *expected = table_answer(anycl_query_interpret, sql, table);
    size_t same = 0;
    while (got[same] && got[same] == expected[same]) same++;
    size_t from = same > 40 ? same - 40 : 0;
    cr_expect(got[same] == expected[same], "%.300s on %llu rows, at byte %zu\n  gave     %.400s\n  expected %.400s",
              sql, (unsigned long long)anycl_table_rows(table), same, got + from, expected + from);
    bool rows = !strstr(expected, ": ");
    free(got);
    free(expected);
    return rows;
}
