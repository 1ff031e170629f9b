/* A result as text: CSV, or aligned columns for a terminal. */
#include "base/calendar.h"
#include "io/number.h"
#include "io/table.h"
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static size_t format_time(char text[ANYCL_TIME_TEXT_SIZE], anycl_column_kind kind, const void *value) {
    if (kind == ANYCL_COLUMN_DATE) return anycl_format_date(text, *(const int32_t *)value);
    if (kind == ANYCL_COLUMN_INTERVAL) return anycl_format_duration(text, *(const int64_t *)value);
    return anycl_format_timestamp(text, *(const int64_t *)value,
                                  kind == ANYCL_COLUMN_TIMESTAMP ? ANYCL_SECOND : 1000 * ANYCL_SECOND);
}

/* A whole float keeps its ".0", so that the column reads back as floats. */
static size_t format_number(char text[IO_NUMBER_LENGTH], anycl_type type, const void *value) {
    size_t length = io_format_number(text, type, value);
    if (type < ANYCL_F32 || strspn(text, "-0123456789") < length) return length;
    memcpy(text + length, ".0", 3);
    return length + 2;
}

/* A value as text; NULL stays NULL. */
static io_cell text_at(const io_result *result, size_t position, uint64_t row, char room[ANYCL_TIME_TEXT_SIZE]) {
    const io_result_column *column = &result->columns[position];
    io_cell value = io_result_cell(result, position, row);
    if (!value.bytes || column->kind == ANYCL_COLUMN_STRING) return value;
    if (column->kind == ANYCL_COLUMN_BOOLEAN) return *value.bytes ? (io_cell){"true", 4} : (io_cell){"false", 5};
    if (column->kind != ANYCL_COLUMN_NUMBER) return (io_cell){room, format_time(room, column->kind, value.bytes)};
    return (io_cell){room, format_number(room, column->type, value.bytes)};
}

static bool is_one_of(char byte, const char *set) { return byte && strchr(set, byte); }

static bool is_word(io_cell text, const char *word) {
    return text.length == strlen(word) && memcmp(text.bytes, word, text.length) == 0;
}

/* Spreadsheets in some countries split at semicolons whatever the file's separator is. In a single column, a reader
 * could take any separator for the file's. */
static const char *bytes_to_quote(const io_result *result, io_csv_style style) {
    if (result->count == 1) return "\"\r\n;\t,|";
    return style.for_spreadsheets ? "\"\r\n;\t" : "\"\r\n";
}

static void write_text(FILE *stream, io_cell text, io_csv_style style, const char *special) {
    size_t first = 0;
    while (first < text.length && text.bytes[first] == ' ') first++;
    bool formula = style.for_spreadsheets && first < text.length && is_one_of(text.bytes[first], "=+-@\t\r\n");
    bool quoted = text.length == 0 || is_one_of(text.bytes[0], " \t") || is_one_of(text.bytes[text.length - 1], " \t");
    quoted |= style.quotes_nulls && (is_word(text, "NA") || is_word(text, "NULL"));
    for (size_t i = 0; i < text.length; i++)
        quoted |= text.bytes[i] == style.delimiter || is_one_of(text.bytes[i], special);
    if (quoted) putc_unlocked('"', stream);
    if (formula) putc_unlocked('\'', stream);
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"') putc_unlocked('"', stream);
        putc_unlocked(text.bytes[i], stream);
    }
    if (quoted) putc_unlocked('"', stream);
}

void io_csv_write(const io_result *result, FILE *stream, io_csv_style style, bool with_header) {
    const char *special = bytes_to_quote(result, style);
    for (size_t i = 0; with_header && i < result->count; i++) {
        write_text(stream, (io_cell){result->columns[i].name, strlen(result->columns[i].name)}, style, special);
        putc_unlocked(i + 1 < result->count ? style.delimiter : '\n', stream);
    }
    for (uint64_t row = 0; row < result->rows && !ferror(stream); row++) {
        for (size_t i = 0; i < result->count; i++) {
            char room[ANYCL_TIME_TEXT_SIZE];
            io_cell text = text_at(result, i, row, room);
            if (text.bytes && result->columns[i].kind == ANYCL_COLUMN_STRING)
                write_text(stream, text, style, special);
            else if (text.bytes)
                fwrite(text.bytes, 1, text.length, stream);
            else if (result->count == 1)
                fputs("\"\"", stream); /* readers skip a blank line */
            putc_unlocked(i + 1 < result->count ? style.delimiter : '\n', stream);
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
static io_cell shown_at(const io_result *result, size_t column, uint64_t line, char room[ANYCL_TIME_TEXT_SIZE]) {
    if (line == 0) return (io_cell){result->columns[column].name, strlen(result->columns[column].name)};
    io_cell text = text_at(result, column, line - 1, room);
    return text.bytes ? text : (io_cell){"NULL", 4};
}

static void show_line(const io_result *result, uint64_t line, const int *widths, FILE *stream) {
    for (size_t i = 0; i < result->count; i++) {
        char room[ANYCL_TIME_TEXT_SIZE];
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
            char room[ANYCL_TIME_TEXT_SIZE];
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
