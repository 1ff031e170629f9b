/* Finding the ends of cells. Text is searched 64 bytes at a time, and only a cell with a quote is gone through by byte.
 */
#include "io/csv/split.h"
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline uint64_t marks_in(const char *block, char delimiter) {
    uint64_t marks = 0;
#ifdef __SSE2__
    typedef char bytes __attribute__((vector_size(16)));
    for (int i = 0; i < CSV_PADDING; i += 16) {
        bytes text;
        memcpy(&text, block + i, sizeof text);
        marks |= (uint64_t)_mm_movemask_epi8(
                     (__m128i)((text == delimiter) | (text == '"') | (text == '\n') | (text == '\r')))
                 << i;
    }
#else
    for (int i = 0; i < CSV_PADDING; i++)
        marks |= (uint64_t)(block[i] == delimiter || block[i] == '"' || csv_ends_line(block[i])) << i;
#endif
    return marks;
}

void io_csv_split_start(csv_splitter *splitter, const char *text, const char *end) {
    splitter->next = splitter->block = text;
    splitter->end = end;
    splitter->marks = marks_in(text, splitter->delimiter);
}

/* What the quotes of a row have shown so far. */
typedef struct quoting {
    bool has_stray, spans_lines;
} quoting;

static const char *skip_spaces(const csv_splitter *splitter, const char *at) {
    while (csv_is_space(*at) && *at != splitter->delimiter) at++;
    return at;
}

static bool ends_cell(const csv_splitter *splitter, char byte) {
    return byte == splitter->delimiter || csv_ends_line(byte);
}

static const char *end_of_bare_cell(const csv_splitter *splitter, const char *at) {
    while (!ends_cell(splitter, *at)) at++;
    return at;
}

/* Returns the end of a cell that starts with `quote`, or NULL if the text ends first. A cell such as "Quoted" start,
 * whose line has no quote to close it, is taken as it is written. */
static const char *end_of_quoted_cell(const csv_splitter *splitter, const char *quote, quoting *found) {
    const char *stray = NULL;
    for (const char *at = quote + 1; at < splitter->end; at++) {
        if (csv_ends_line(*at)) {
            if (stray && stray < end_of_bare_cell(splitter, quote)) return end_of_bare_cell(splitter, quote);
            found->spans_lines = true;
            if (found->has_stray) return at;
        } else if (*at == '"' && at[1] == '"') {
            at++;
        } else if (*at == '"') {
            const char *after = skip_spaces(splitter, at + 1);
            if (ends_cell(splitter, *after)) return after;
            found->has_stray = true;
            if (!stray) stray = at;
        }
    }
    return NULL;
}

static const char *end_of_cell_with(const csv_splitter *splitter, const char *quote, size_t index, quoting *found) {
    if (skip_spaces(splitter, index ? splitter->ends.items[index - 1] + 1 : splitter->row) == quote)
        return end_of_quoted_cell(splitter, quote, found);
    found->has_stray = true;
    return end_of_bare_cell(splitter, quote);
}

csv_outcome io_csv_split_row(csv_splitter *splitter, anycl_error *err) {
    const char *block = splitter->block, *mark = NULL;
    uint64_t marks = splitter->marks;
    size_t count = 0;
    quoting found = {0};
    splitter->row = splitter->next;
    do {
        for (; !marks; marks = marks_in(block, splitter->delimiter)) block += CSV_PADDING;
        mark = block + __builtin_ctzll(marks);
        marks &= marks - 1;
        if (*mark == '"') {
            mark = end_of_cell_with(splitter, mark, count, &found);
            if (found.has_stray && found.spans_lines) return CSV_MALFORMED;
            if (!mark) return CSV_UNCLOSED;
            if (mark - block >= CSV_PADDING) marks = marks_in(block = mark, splitter->delimiter);
            marks &= ~UINT64_C(1) << (mark - block);
        }
        if (count == splitter->ends.capacity && !ANYCL_RESERVE(&splitter->ends, count + 1, err)) return CSV_MALFORMED;
        splitter->ends.items[count++] = mark;
    } while (!csv_ends_line(*mark));
    if (*mark == '\r' && mark + 1 < splitter->end && mark[1] == '\n') {
        if (++mark - block == CSV_PADDING) marks = marks_in(block = mark, splitter->delimiter);
        marks &= marks - 1;
    }
    splitter->ends.count = count;
    splitter->next = mark + 1;
    splitter->block = block;
    splitter->marks = marks;
    return CSV_ROW;
}

size_t io_csv_copy_cell(csv_cell cell, char *text) {
    if (!cell.quoted || !memchr(cell.bytes, '"', cell.length))
        return memcpy(text, cell.bytes, cell.length), cell.length;
    size_t length = 0;
    for (size_t i = 0; i < cell.length; i++) {
        text[length++] = cell.bytes[i];
        i += cell.bytes[i] == '"' && cell.bytes[i + 1] == '"';
    }
    return length;
}
