/* Cutting CSV text into rows and cells, as libcsv does, but without copying.
 *
 * A line ends in LF, CR or both. Spaces and tabs around a cell do not count. A quote in the middle of a cell, as in
 * 5" disk, is just a character, provided that the row ends with its line. Across lines it is more likely a quote that
 * was never closed, which would swallow rows. */
#ifndef ANYCL_IO_CSV_SPLIT_H
#define ANYCL_IO_CSV_SPLIT_H

#include "base/array.h"

/* This many bytes after a text must be readable. */
enum { CSV_PADDING = 64 };

/* Start as {0} with a delimiter, and release `ends.items` with free(). */
typedef struct csv_splitter {
    char delimiter;
    const char *row;                /* where the latest row starts */
    ANYCL_ARRAY(const char *) ends; /* the delimiter or line end after each of its cells */
    const char *next, *end;         /* the rest of the text */
    const char *block;              /* 64 bytes from here have been searched */
    uint64_t marks;                 /* the delimiters, quotes and line ends among those that are still to come */
} csv_splitter;

/* The text's last byte must end a line. */
void io_csv_split_start(csv_splitter *splitter, const char *text, const char *end);

typedef enum csv_outcome {
    CSV_ROW,
    CSV_UNCLOSED, /* the text ends inside quotes */
    CSV_MALFORMED /* or memory ran out */
} csv_outcome;

/* Call it only while `next` is before `end`. */
csv_outcome io_csv_split_row(csv_splitter *splitter, anycl_error *err);

typedef struct csv_cell {
    const char *bytes;
    size_t length;
    bool quoted; /* then the bytes are those between its quotes, and any quote among them is still doubled */
} csv_cell;

static inline bool csv_ends_line(char byte) { return byte == '\n' || byte == '\r'; }
static inline bool csv_is_space(char byte) { return byte == ' ' || byte == '\t'; }

static inline csv_cell csv_cell_at(const csv_splitter *splitter, size_t index) {
    const char *first = index ? splitter->ends.items[index - 1] + 1 : splitter->row, *end = splitter->ends.items[index];
    while (first < end && csv_is_space(*first)) first++;
    while (first < end && csv_is_space(end[-1])) end--;
    bool quoted = *first == '"' && end - first >= 2 && end[-1] == '"';
    return (csv_cell){first + quoted, (size_t)(end - first - 2 * quoted), quoted};
}

static inline bool csv_is_blank(const csv_splitter *splitter) {
    return splitter->ends.count == 1 && !csv_cell_at(splitter, 0).length && !csv_cell_at(splitter, 0).quoted;
}

/* Writes a cell's text, which is no longer than the cell, and returns its length. */
size_t io_csv_copy_cell(csv_cell cell, char *text);

#endif
