/* A result as text: CSV, or aligned columns for a terminal. */
#include "io/number.h"
#include "io/table.h"
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static size_t format_date(char text[IO_NUMBER_LENGTH], int32_t days) {
    struct tm date = {0};
    gmtime_r(&(time_t){(time_t)days * 86400}, &date);
    return (size_t)snprintf(text, IO_NUMBER_LENGTH, "%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1,
                            date.tm_mday);
}

/* A whole float keeps its ".0", so that the column reads back as floats. */
static size_t format_number(char text[IO_NUMBER_LENGTH], anycl_type type, const void *value) {
    size_t length = io_format_number(text, type, value);
    if (type < ANYCL_F32 || strspn(text, "-0123456789") < length) return length;
    memcpy(text + length, ".0", 3);
    return length + 2;
}

/* A value as text; NULL stays NULL. */
static io_cell text_at(const io_result *result, size_t position, uint64_t row, char room[IO_NUMBER_LENGTH]) {
    const io_result_column *column = &result->columns[position];
    io_cell value = io_result_cell(result, position, row);
    if (!value.bytes || column->kind == ANYCL_COLUMN_STRING) return value;
    if (column->kind == ANYCL_COLUMN_BOOLEAN) return *value.bytes ? (io_cell){"true", 4} : (io_cell){"false", 5};
    if (column->kind == ANYCL_COLUMN_DATE) return (io_cell){room, format_date(room, *(const int32_t *)value.bytes)};
    return (io_cell){room, format_number(room, column->type, value.bytes)};
}

static bool is_one_of(char byte, const char *set) { return byte && strchr(set, byte); }

static void write_text(FILE *stream, io_cell text, char delimiter, bool for_spreadsheets) {
    size_t first = 0;
    while (first < text.length && text.bytes[first] == ' ') first++;
    bool formula = for_spreadsheets && first < text.length && is_one_of(text.bytes[first], "=+-@\t\r\n");
    bool quoted = text.length == 0 || is_one_of(text.bytes[0], " \t") || is_one_of(text.bytes[text.length - 1], " \t");
    /* Spreadsheets in some countries split at semicolons whatever the file's separator is. */
    for (size_t i = 0; i < text.length; i++)
        quoted |= text.bytes[i] == delimiter || is_one_of(text.bytes[i], for_spreadsheets ? "\"\r\n;\t" : "\"\r\n");
    if (quoted) putc_unlocked('"', stream);
    if (formula) putc_unlocked('\'', stream);
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"') putc_unlocked('"', stream);
        putc_unlocked(text.bytes[i], stream);
    }
    if (quoted) putc_unlocked('"', stream);
}

void io_csv_write(const io_result *result, FILE *stream, char delimiter, bool for_spreadsheets) {
    for (size_t i = 0; i < result->count; i++) {
        write_text(stream, (io_cell){result->columns[i].name, strlen(result->columns[i].name)}, delimiter,
                   for_spreadsheets);
        putc_unlocked(i + 1 < result->count ? delimiter : '\n', stream);
    }
    for (uint64_t row = 0; row < result->rows && !ferror(stream); row++) {
        for (size_t i = 0; i < result->count; i++) {
            char room[IO_NUMBER_LENGTH];
            io_cell text = text_at(result, i, row, room);
            if (text.bytes && result->columns[i].kind == ANYCL_COLUMN_STRING)
                write_text(stream, text, delimiter, for_spreadsheets);
            else if (text.bytes)
                fwrite(text.bytes, 1, text.length, stream);
            else if (result->count == 1)
                fputs("\"\"", stream); /* readers skip a blank line */
            putc_unlocked(i + 1 < result->count ? delimiter : '\n', stream);
        }
    }
}

/* Writes text unless `stream` is NULL, and returns its width. Control characters, which could drive the terminal, and
 * whatever the locale cannot show become question marks. */
static int show(FILE *stream, io_cell text) {
    int width = 0;
    for (size_t at = 0; at < text.length;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text.bytes + at, text.length - at, &(mbstate_t){0});
        bool decoded = length >= 1 && length <= text.length - at;
        int columns = decoded ? wcwidth(character) : -1;
        if (stream) fwrite(columns < 0 ? "?" : text.bytes + at, 1, columns < 0 ? 1 : length, stream);
        width += columns < 0 ? 1 : columns;
        at += decoded ? length : 1;
    }
    return width;
}

/* Line 0 is the header. */
static io_cell shown_at(const io_result *result, size_t column, uint64_t line, char room[IO_NUMBER_LENGTH]) {
    if (line == 0) return (io_cell){result->columns[column].name, strlen(result->columns[column].name)};
    io_cell text = text_at(result, column, line - 1, room);
    return text.bytes ? text : (io_cell){"NULL", 4};
}

static void show_line(const io_result *result, uint64_t line, const int *widths, FILE *stream) {
    for (size_t i = 0; i < result->count; i++) {
        char room[IO_NUMBER_LENGTH];
        io_cell text = shown_at(result, i, line, room);
        int padding = widths[i] - show(NULL, text);
        bool right = result->columns[i].kind == ANYCL_COLUMN_NUMBER, last = i + 1 == result->count;
        fprintf(stream, "%*s", right ? padding : 0, "");
        show(stream, text);
        fprintf(stream, "%*s%s", right || last ? 0 : padding, "", last ? "\n" : "  ");
    }
}

void io_aligned_write(const io_result *result, FILE *stream, anycl_error *err) {
    int *widths = anycl_allocate(result->count, sizeof *widths, err);
    if (!widths) return;
    setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; i < result->count; i++) {
        for (uint64_t line = 0; line <= result->rows; line++) {
            char room[IO_NUMBER_LENGTH];
            int width = show(NULL, shown_at(result, i, line, room));
            if (width > widths[i]) widths[i] = width;
        }
    }
    show_line(result, 0, widths, stream);
    for (size_t i = 0; i < result->count; i++) {
        for (int dash = 0; dash < widths[i]; dash++) putc('-', stream);
        fputs(i + 1 < result->count ? "  " : "\n", stream);
    }
    for (uint64_t line = 1; line <= result->rows && !ferror(stream); line++) show_line(result, line, widths, stream);
    free(widths);
}
