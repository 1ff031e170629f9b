/* Comparing the CSV splitter with libcsv, for the tests and the fuzzer. Each writes its cells in one form: a NUL after
 * each cell, and a byte of 1 after each row. */
#ifndef ANYCL_TESTS_SUPPORT_CSV_ORACLE_H
#define ANYCL_TESTS_SUPPORT_CSV_ORACLE_H

#include "base/text.h"
#include "io/csv/split.h"
#include <csv.h>
#include <stdlib.h>
#include <string.h>

static inline void csv_note_cell(void *bytes, size_t length, void *cells) {
    anycl_text_append(cells, length ? bytes : "", length);
    anycl_text_append(cells, "", 1);
}

static inline void csv_note_row(int terminator, void *cells) {
    (void)terminator;
    anycl_text_append(cells, "\1", 1);
}

static inline bool csv_split_by_libcsv(const char *text, size_t length, char delimiter, anycl_text *cells) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    bool accepted = csv_parse(&parser, text, length, csv_note_cell, csv_note_row, cells) == length &&
                    csv_fini(&parser, csv_note_cell, csv_note_row, cells) == 0;
    csv_free(&parser);
    return accepted;
}

static inline bool csv_split_by_anycl(const char *text, size_t length, char delimiter, anycl_text *cells) {
    csv_splitter splitter = {.delimiter = delimiter};
    char *cell = malloc(length);
    bool accepted = true;
    for (io_csv_split_start(&splitter, text, text + length); splitter.next < splitter.end && accepted;) {
        accepted = io_csv_split_row(&splitter, &(anycl_error){0}) == CSV_ROW;
        if (!accepted || csv_is_blank(&splitter)) continue;
        for (size_t i = 0; i < splitter.ends.count; i++)
            csv_note_cell(cell, io_csv_copy_cell(csv_cell_at(&splitter, i), cell), cells);
        csv_note_row(0, cells);
    }
    free((void *)splitter.ends.items);
    free(cell);
    return accepted;
}

typedef enum csv_comparison { CSV_AGREES, CSV_NOT_STRICT, CSV_DIFFERS } csv_comparison;

static inline csv_comparison csv_compare(const char *bytes, size_t length, char delimiter) {
    char *text = calloc(length + 1 + CSV_PADDING, 1);
    if (!text) abort();
    memcpy(text, bytes, length);
    text[length++] = '\n';
    anycl_text ours = {0}, theirs = {0};
    bool is_strict = csv_split_by_libcsv(text, length, delimiter, &theirs);
    bool agrees =
        csv_split_by_anycl(text, length, delimiter, &ours) &&
        anycl_string_compare((anycl_string){ours.data, ours.length}, (anycl_string){theirs.data, theirs.length}) == 0;
    anycl_text_free(&ours);
    anycl_text_free(&theirs);
    free(text);
    if (!is_strict) return CSV_NOT_STRICT;
    return agrees ? CSV_AGREES : CSV_DIFFERS;
}

#endif
