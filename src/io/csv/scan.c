/* Loading whole lines of checked text for the splitter. */
#include "io/csv/scan.h"
#include "base/text.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OVERLAP_BYTES = 1 << 14, /* read past a range's end, for the rest of its last row */
    LONGEST_TENTATIVE_ROW = 1 << 22,
    LONGEST_ROW = 1 << 30
};

bool io_csv_refuse_row(const csv_scanner *scanner, anycl_error *err, const char *format, ...) {
    char problem[300];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, line %" PRIu64 ": %s", io_csv_source_name(scanner->source),
                      scanner->is_tentative ? 0 : io_csv_line_at(scanner->source, scanner->row), problem);
}

static inline bool is_plain_ascii(const char *block) {
    unsigned char others = 0;
    for (size_t i = 0; i < CSV_PADDING; i++) others |= (unsigned char)(block[i] | (block[i] - 1));
    return others < 0x80;
}

/* How many bytes of a text that ends in a NUL are UTF-8, up to the first NUL. */
static size_t valid_length(const char *text) {
    for (const char *at = text;;) {
        while (is_plain_ascii(at)) at += CSV_PADDING;
        for (const char *end = at + CSV_PADDING; at < end;) {
            size_t length = *at & 0x80 ? anycl_utf8_decode(at, &(uint32_t){0}) : *at != '\0';
            if (!length) return (size_t)(at - text);
            at += length;
        }
    }
}

/* Gives the splitter the whole lines among `count` bytes from the next row on. */
static void load(csv_scanner *scanner, size_t count, anycl_error *err) {
    enum { LONGEST_CHARACTER = 4 };
    if (!ANYCL_RESERVE(&scanner->text, count + CSV_PADDING + 1, err)) return;
    char *text = scanner->text.items;
    size_t length = io_csv_source_read(scanner->source, scanner->text_offset = scanner->next, text, count, err);
    scanner->has_last_line = length < count;
    memset(text + length, 0, CSV_PADDING + 1);
    size_t valid = valid_length(text);
    if (valid + (scanner->has_last_line ? 0 : LONGEST_CHARACTER) < length) {
        if (scanner->is_tentative) io_csv_refuse_row(scanner, err, "not UTF-8");
        if (!err->code) io_csv_refuse_byte(scanner->source, scanner->next + valid, err);
    }
    if (scanner->has_last_line) {
        if (length && !csv_ends_line(text[length - 1])) text[length++] = '\n';
    } else {
        length = valid - (valid == length && text[length - 1] == '\r'); /* an LF may follow */
        while (length && !csv_ends_line(text[length - 1])) length--;
    }
    io_csv_split_start(&scanner->splitter, text, text + length);
}

/* Returns whether more text is needed. */
static bool take_rows(csv_scanner *scanner, uint64_t until, csv_row_taker *take, void *state, anycl_error *err) {
    csv_splitter *splitter = &scanner->splitter;
    while (splitter->next < splitter->end && scanner->next < until) {
        scanner->row = scanner->next;
        csv_outcome outcome = io_csv_split_row(splitter, err);
        if (outcome == CSV_UNCLOSED && !scanner->has_last_line) return true;
        if (outcome != CSV_ROW)
            return io_csv_refuse_row(scanner, err, "a quoted cell is not closed, or holds a quote that is not doubled");
        scanner->next = scanner->text_offset + (uint64_t)(splitter->next - scanner->text.items);
        if (!take(scanner, state, err)) return false;
    }
    scanner->has_ended = scanner->has_last_line && splitter->next == splitter->end;
    return !scanner->has_ended && scanner->next < until;
}

void io_csv_scan(csv_scanner *scanner, uint64_t begin, uint64_t until, csv_row_taker *take, void *state,
                 anycl_error *err) {
    scanner->next = begin;
    scanner->has_ended = false;
    for (size_t overlap = OVERLAP_BYTES; scanner->next < until; overlap *= 4) {
        scanner->row = scanner->next;
        if (overlap > (scanner->is_tentative ? LONGEST_TENTATIVE_ROW : LONGEST_ROW))
            io_csv_refuse_row(scanner, err, "the row is longer than 1 GiB; perhaps a quoted cell is not closed");
        load(scanner, until - scanner->next + overlap, err);
        if (err->code || !take_rows(scanner, until, take, state, err)) return;
    }
}

uint64_t io_csv_next_line(csv_source *source, uint64_t offset) {
    char text[OVERLAP_BYTES + 2] = "";
    io_csv_source_read(source, offset - 1, text, OVERLAP_BYTES, &(anycl_error){0});
    size_t length = strcspn(text, "\r\n");
    return offset + length + (text[length] == '\r' && text[length + 1] == '\n');
}

void io_csv_scanner_free(csv_scanner *scanner) {
    free(scanner->text.items);
    free((void *)scanner->splitter.ends.items);
}
