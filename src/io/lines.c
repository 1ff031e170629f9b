/* Text with one number a line. Blank lines, # comments, quotes, trailing separators and a title do not count. */
#include "io/array.h"
#include "io/number.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE_BYTES = 4096, MAX_TITLE_LINES = 8 };

typedef struct reader {
    const char *start; /* bytes that were read before the stream was handed over */
    size_t start_length;
    FILE *stream;
    const char *path;
    bool ended, after_return;
    uint64_t line, capacity;
    uint64_t title_lines, inexact_line; /* the first integer that f64 would round, or 0 */
    uint64_t empty_line;                /* the first that holds only an empty quoted cell, or 0 */
    char title[64];                     /* the start of its last line */
    bool infers;
} reader;

static int next_byte(reader *from) {
    if (!from->start_length) return getc_unlocked(from->stream);
    from->start_length--;
    return (unsigned char)*from->start++;
}

static bool read_line(reader *from, char text[MAX_LINE_BYTES], anycl_error *err) {
    size_t length = 0;
    int byte = next_byte(from);
    if (byte == '\n' && from->after_return) byte = next_byte(from);
    from->line++;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(from)) {
        if (!byte)
            return anycl_fail(err, ANYCL_ERROR_FORMAT,
                              "%s is neither an .npy file nor UTF-8 text: line %" PRIu64 " holds a zero byte",
                              from->path, from->line);
        if (length == MAX_LINE_BYTES - 1)
            return anycl_fail(err, ANYCL_ERROR_FORMAT,
                              "%s, line %" PRIu64 ": over %d bytes long; write one number a line", from->path,
                              from->line, MAX_LINE_BYTES);
        text[length++] = (char)byte;
    }
    text[length] = '\0';
    from->after_return = byte == '\r';
    from->ended = byte == EOF;
    return !ferror(from->stream) || anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", from->path, strerror(errno));
}

static char *bare_cell(char *text) {
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    text += strspn(text, " \t\"");
    size_t end = strcspn(text, "#");
    /* A spreadsheet's #N/A or #DIV/0! is a missing value, not a comment. */
    if (!end && *text && (strncmp(text, "#N/A", 4) == 0 || (!strchr(text, ' ') && strpbrk(text, "!?")))) return text;
    while (end && strchr(" \t\",;", text[end - 1])) end--;
    text[end] = '\0';
    return text;
}

static bool is_title(const reader *from, const io_array *array, const char *cell) {
    static const char *const missing[] = {"NA", "N/A", "NULL", "None"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        if (strcasecmp(cell, missing[i]) == 0) return false;
    /* A title starts with a letter. In UTF-8, signs and currencies start with C2 or E2, and wide digits with EF. */
    unsigned char first = (unsigned char)*cell;
    bool letter = isalpha(first) || (first >= 0xC3 && first != 0xE2 && first != 0xEF);
    return letter && !array->count && from->title_lines < MAX_TITLE_LINES;
}

static void widen_to_f64(io_array *array) {
    array->type = ANYCL_F64;
    for (uint64_t i = 0; i < array->count; i++) {
        double real = (double)((int64_t *)array->data)[i];
        memcpy((int64_t *)array->data + i, &real, sizeof real);
    }
}

static io_parsed parse_cell(reader *from, io_array *array, const char *cell, void *value) {
    if (!from->infers) return io_parse_number(cell, array->type, value);
    int64_t whole = 0;
    io_parsed parsed = io_parse_number(cell, ANYCL_I64, &whole);
    bool plain_digits = !cell[strspn(cell, "+-0123456789")];
    if (parsed == IO_NOT_A_NUMBER || (parsed == IO_OUT_OF_RANGE && plain_digits)) return parsed;
    if (parsed == IO_PARSED && plain_digits && !from->inexact_line && (long double)(double)whole != (long double)whole)
        from->inexact_line = from->line;
    if (!plain_digits && strncasecmp(cell, "0x", 2) != 0 && array->type == ANYCL_I64) widen_to_f64(array);
    return io_parse_number(cell, array->type, value);
}

/* The way forward for what spreadsheets and word processors write in place of a plain number. */
static const char *hint_for(const char *cell) {
    bool has_digits = strpbrk(cell, "0123456789");
    bool odd_minus = strstr(cell, "\u2212") || strstr(cell, "\u2013") || *cell == '(' || cell[strlen(cell) - 1] == '-';
    if (has_digits && odd_minus) return "; write a negative number with a plain - before it";
    return strpbrk(cell, ",; \t") ? "; write one number a line, with a decimal point and no thousands separator" : "";
}

static void add_cell(reader *from, io_array *array, const char *cell, anycl_error *err) {
    uint64_t value = 0;
    io_parsed parsed = parse_cell(from, array, cell, &value);
    if (parsed == IO_NOT_A_NUMBER && is_title(from, array, cell)) {
        from->title_lines++;
        snprintf(from->title, sizeof from->title, "%s", cell);
        return;
    }
    if (parsed != IO_PARSED) {
        bool typed = parsed != IO_NOT_A_NUMBER;
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, line %" PRIu64 ": '%.40s' is %s%s%s%s", from->path, from->line, cell,
                   io_parse_problem(parsed), typed ? " for " : "", typed ? anycl_type_name(array->type) : "",
                   typed ? "" : hint_for(cell));
        return;
    }
    size_t size = anycl_type_size(array->type);
    /* The elements stay page-aligned, so that a device can use them in place. A plain growable array would not be. */
    if (array->count == from->capacity) {
        io_array larger = {0};
        from->capacity *= 2;
        if (!io_array_new(&larger, array->type, from->capacity, err)) return;
        larger.count = array->count;
        memcpy(larger.data, array->data, array->count * size);
        io_array_free(array);
        *array = larger;
    }
    memcpy((char *)array->data + array->count++ * size, &value, size);
}

bool io_lines_read(io_array *array, const char *start, size_t start_length, FILE *stream, const char *path,
                   anycl_type type, const io_warnings *warnings, anycl_error *err) {
    reader from = {.start = start,
                   .start_length = start_length,
                   .stream = stream,
                   .path = path,
                   .capacity = 1024,
                   .infers = type == ANYCL_RECORD};
    io_array_new(array, from.infers ? ANYCL_I64 : type, from.capacity, err);
    array->count = 0;
    char text[MAX_LINE_BYTES];
    while (!from.ended && !err->code && read_line(&from, text, err)) {
        /* This is how pandas, and anycl itself, write a missing value in a file of one column. */
        if (!from.empty_line && strcmp(text, "\"\"") == 0) from.empty_line = from.line;
        const char *cell = bare_cell(text);
        if (*cell) add_cell(&from, array, cell, err);
    }
    if (from.title_lines && !array->count)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds text but no numbers; write one number a line", path);
    if (from.inexact_line && array->type == ANYCL_F64)
        anycl_fail(err, ANYCL_ERROR_FORMAT,
                   "%s, line %" PRIu64
                   ": f64 would round this integer, and other lines are not integers; choose with --type",
                   path, from.inexact_line);
    if (from.title_lines && !err->code)
        io_warn(warnings, "%s: took '%s'%s for a title", path, from.title,
                from.title_lines > 1 ? " and the lines above it" : "");
    if (from.empty_line && !err->code)
        io_warn(warnings, "%s, line %" PRIu64 ": left out this empty cell and any others, which may be missing values",
                path, from.empty_line);
    return !err->code;
}
