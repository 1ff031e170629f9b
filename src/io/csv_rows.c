/* Cutting CSV text into rows with libcsv, and finding its separator and its header. */
#include "base/array.h"
#include "io/csv.h"
#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct scanner {
    struct csv_parser parser;
    char *cells;
    size_t length, capacity;
    csv_row row;
    bool ended; /* the row has */
    anycl_error *err;
} scanner;

static void end_cell(void *bytes, size_t length, void *state) {
    scanner *scan = state;
    if (!anycl_array_reserve(&scan->cells, &scan->capacity, scan->length + length + 1, 1, scan->err)) return;
    if (length) memcpy(scan->cells + scan->length, bytes, length);
    scan->length += length;
    scan->cells[scan->length++] = '\0';
    scan->row.count++;
    scan->row.filled += length > 0;
}

static void end_row(int terminator, void *state) {
    (void)terminator;
    ((scanner *)state)->ended = true;
}

static void start_parser(scanner *scan, char delimiter, bool strict) {
    csv_free(&scan->parser);
    csv_init(&scan->parser, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
    csv_set_delim(&scan->parser, (unsigned char)delimiter);
    csv_set_blk_size(&scan->parser, 1 << 16);
}

/* The last line may have no end of its own. */
static bool feed(scanner *scan, const char *line, size_t length) {
    if (csv_parse(&scan->parser, line, length, end_cell, end_row, scan) != length) return false;
    return line[length - 1] == '\n' || line[length - 1] == '\r' ||
           csv_parse(&scan->parser, "\n", 1, end_cell, end_row, scan) == 1;
}

/* A quote in the middle of a cell, as in 5" disk, is just a character, provided that the row ends with its line.
 * Across lines it is more likely a quote that was never closed, which would swallow rows. */
static bool feed_leniently(scanner *scan, const char *line, size_t length, char delimiter) {
    scan->length = scan->row.count = scan->row.filled = 0;
    start_parser(scan, delimiter, false);
    bool whole = feed(scan, line, length) && scan->ended;
    start_parser(scan, delimiter, true);
    return whole;
}

static size_t line_length(const char *line, const char *end) {
    const char *at = line;
    while (at < end && *at != '\n' && *at != '\r') at++;
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n') at++;
    return (size_t)(at - line) + (at < end);
}

static bool is_blank(const char *line, size_t length, char delimiter) {
    while (length && *line != delimiter && strchr(" \t\r\n", *line)) line++, length--;
    return length == 0;
}

bool io_csv_scan(const csv_text *text, bool (*take)(const csv_row *row, void *state), void *state, anycl_error *err) {
    scanner scan = {.ended = true, .err = err};
    start_parser(&scan, text->delimiter, true);
    const char *line = text->bytes, *end = line + text->length;
    bool wanted = true;
    for (uint64_t number = 1; line < end && wanted && !err->code; number++) {
        size_t length = line_length(line, end);
        if (!scan.ended || !is_blank(line, length, text->delimiter)) {
            if (scan.ended) {
                scan.row = (csv_row){.line = number};
                scan.length = 0;
                scan.ended = false;
            }
            if (!feed(&scan, line, length) &&
                !(scan.row.line == number && feed_leniently(&scan, line, length, text->delimiter)))
                break;
            scan.row.cells = scan.cells;
            if (scan.ended && !err->code) wanted = take(&scan.row, state);
        }
        line += length;
    }
    if (!scan.ended)
        anycl_fail(err, ANYCL_ERROR_FORMAT,
                   "%s, line %" PRIu64 ": a quoted cell is not closed, or holds a quote that is not doubled",
                   text->path, scan.row.line);
    csv_free(&scan.parser);
    free(scan.cells);
    return !err->code;
}

enum { SAMPLE_ROWS = 200 };

/* The first rows, as one separator cuts them. */
typedef struct sample {
    struct sampled_row {
        size_t count, filled;
        uint64_t line;
        bool starts_filled, has_values;
    } rows[SAMPLE_ROWS];
    size_t count;
    size_t width, agreeing; /* the commonest number of cells, and the rows that have it */
} sample;

static bool take_sample(const csv_row *row, void *state) {
    sample *seen = state;
    struct sampled_row *kept = &seen->rows[seen->count++];
    *kept = (struct sampled_row){row->count, row->filled, row->line, row->cells[0] != '\0', false};
    const char *cell = row->cells;
    for (size_t i = 0; i < row->count; i++, cell = csv_next_cell(cell)) kept->has_values |= io_csv_is_value(cell);
    return seen->count < SAMPLE_ROWS;
}

static sample sample_with(const csv_text *text, char delimiter) {
    sample seen = {0};
    io_csv_scan(&(csv_text){text->path, text->bytes, text->length, delimiter}, take_sample, &seen, &(anycl_error){0});
    for (size_t i = 0; i < seen.count; i++) {
        size_t agreeing = 0;
        for (size_t other = 0; other < seen.count; other++) agreeing += seen.rows[other].count == seen.rows[i].count;
        if (agreeing < seen.agreeing || (agreeing == seen.agreeing && seen.rows[i].count < seen.width)) continue;
        seen.agreeing = agreeing;
        seen.width = seen.rows[i].count;
    }
    return seen;
}

/* The separator on whose number of cells most rows agree. Commas lose a tie, since they also stand in numbers. */
static char find_delimiter(const csv_text *text) {
    char best = ',';
    size_t most = 0;
    for (const char *candidate = "\t;,"; *candidate; candidate++) {
        sample seen = sample_with(text, *candidate);
        if (seen.width < 2 || seen.agreeing <= most) continue;
        most = seen.agreeing;
        best = *candidate;
    }
    return best;
}

/* A title is much narrower than the table, or is padded to its width with empty cells. */
static bool may_be_title(const struct sampled_row *row, size_t width) {
    if (row->filled == 0) return true;
    if (width < 2) return false;
    return row->count == width ? row->starts_filled && row->filled <= (width > 4 ? 2 : 1) : row->filled <= width / 2;
}

uint64_t io_csv_find_header(csv_text *text, const io_warnings *warnings) {
    if (!text->delimiter) text->delimiter = find_delimiter(text);
    sample seen = sample_with(text, text->delimiter);
    size_t first = 0;
    while (first < seen.count && seen.rows[first].filled == 0) first++;
    if (first == seen.count) return 1;
    size_t header = first;
    while (header < seen.count && may_be_title(&seen.rows[header], seen.width)) header++;
    /* What follows a title must look like names. Otherwise the first row stands, and any raggedness is reported. */
    if (header == seen.count || seen.rows[header].has_values || seen.rows[header].count != seen.width) header = first;
    if (header != first)
        io_warn(warnings, "%s: took the text above line %" PRIu64 " as a title", text->path, seen.rows[header].line);
    return seen.rows[header].line;
}
