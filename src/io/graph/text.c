/* Cutting a graph file into lines, which end in a line feed, a carriage return or both. */
#include "io/graph/text.h"
#include "base/array.h"
#include "io/output.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

/* A member of a tar archive is a header and then its bytes, in whole records. The header's size is in octal. */
enum { TAR_RECORD = 512, TAR_NAME_BYTES = 100, TAR_SIZE_AT = 124, TAR_SIZE_BYTES = 12, TAR_MAGIC_AT = 257 };

static bool read_tar_header(const graph_text *text, uint64_t offset, char header[TAR_RECORD], anycl_error *err) {
    return io_csv_source_read(text->source, offset, header, TAR_RECORD, err) == TAR_RECORD &&
           memcmp(header + TAR_MAGIC_AT, "ustar", 5) == 0 && memchr(header, 0, TAR_RECORD);
}

/* The SuiteSparse collection publishes NAME.mtx in an archive, sometimes beside NAME_coord.mtx and the like. So the
 * matrix with the shortest name is the graph. */
static void find_in_archive(graph_text *text, anycl_error *err) {
    char header[TAR_RECORD];
    size_t shortest = SIZE_MAX;
    uint64_t offset = 0;
    while (read_tar_header(text, offset, header, err)) {
        header[TAR_NAME_BYTES] = header[TAR_SIZE_AT + TAR_SIZE_BYTES] = '\0';
        uint64_t size = anycl_min(strtoull(header + TAR_SIZE_AT, NULL, 8), UINT64_C(1) << 40);
        offset += TAR_RECORD;
        if (io_has_extension(header, ".mtx") && strlen(header) < shortest) {
            shortest = strlen(header);
            text->first = offset;
            text->end = offset + size;
        }
        offset += anycl_divide_up(size, TAR_RECORD) * TAR_RECORD;
    }
    if (offset && shortest == SIZE_MAX)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is a tar archive with no .mtx file: unpack it, and name the edge list",
                   text->name);
}

/* Skips a byte order mark, and names the formats that cannot be read. */
static void check_start(graph_text *text, anycl_error *err) {
    char start[8] = "";
    io_csv_source_read(text->source, text->first, start, sizeof start - 1, err);
    const char *format = io_csv_foreign_format(text->source, text->first, err);
    if (strncmp(start, "<?xml ", 6) == 0) format = "XML, such as GraphML or GEXF: export its edges as CSV";
    if (format) anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is %s", text->name, format);
    if (strncmp(start, "\xEF\xBB\xBF", 3) == 0) text->first = anycl_min(text->first + 3, text->end);
}

bool io_graph_text_open(graph_text *text, const char *path, const char *encoding, anycl_error *err) {
    *text = (graph_text){.source = io_csv_source_open(path, encoding, err), .end = UINT64_MAX};
    if (!text->source) return false;
    text->name = io_csv_source_name(text->source);
    find_in_archive(text, err);
    check_start(text, err);
    io_graph_text_rewind(text);
    return !err->code;
}

void io_graph_text_close(graph_text *text) {
    io_csv_source_close(text->source);
    free(text->buffer);
}

void io_graph_text_rewind(graph_text *text) {
    text->offset = text->first;
    text->line_number = text->taken = text->filled = 0;
    text->after_return = false;
}

bool io_graph_text_refuse(const graph_text *text, anycl_error *err, const char *format, ...) {
    char problem[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s:%zu: %s", text->name, text->line_number, problem);
}

/* Moves what has not been taken to the buffer's start, and adds a block and a NUL. False if there is no more. */
static bool fetch(graph_text *text, anycl_error *err) {
    size_t kept = text->filled - text->taken;
    if (!anycl_array_reserve(&text->buffer, &text->room, kept + BLOCK_BYTES + 1, 1, err)) return false;
    if (text->taken) memmove(text->buffer, text->buffer + text->taken, kept);
    size_t count = io_csv_source_read(text->source, text->offset, text->buffer + kept,
                                      anycl_min(BLOCK_BYTES, text->end - text->offset), err);
    text->offset += count;
    text->taken = 0;
    text->filled = kept + count;
    text->buffer[text->filled] = '\0';
    return count > 0;
}

char *io_graph_text_next(graph_text *text, anycl_error *err) {
    if (err->code || (text->taken == text->filled && !fetch(text, err))) return NULL;
    if (text->after_return && text->buffer[text->taken] == '\n') text->taken++;
    size_t length = 0;
    do length += strcspn(text->buffer + text->taken + length, "\r\n");
    while (text->taken + length == text->filled && fetch(text, err));
    if (err->code || text->taken == text->filled) return NULL;

    char *line = text->buffer + text->taken;
    bool is_last = text->taken + length == text->filled;
    text->line_number++;
    if (!is_last && !line[length]) {
        io_graph_text_refuse(text, err, "this is not UTF-8 text: it holds a zero byte, as UTF-16 and binary files do");
        return NULL;
    }
    text->after_return = line[length] == '\r';
    text->taken += length + !is_last;
    line[length] = '\0';
    return line;
}
