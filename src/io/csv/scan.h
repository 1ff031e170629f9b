/* Going through the rows that start in some range of a file. */
#ifndef ANYCL_IO_CSV_SCAN_H
#define ANYCL_IO_CSV_SCAN_H

#include "io/csv.h"
#include "io/csv/source.h"
#include "io/csv/split.h"

/* Start as {0} with a source and a delimiter. Its memory serves one range after another. */
typedef struct csv_scanner {
    csv_source *source;
    csv_splitter splitter;
    /* The range may start inside quotes, or the delimiter may be wrong. Then no error is worth a message, and no row is
     * worth reading much further. */
    bool is_tentative;
    uint64_t row, next; /* the offsets of the latest row and of the one after it */
    bool has_ended;     /* `next` is the end of the file */

    ANYCL_ARRAY(char) text;
    uint64_t text_offset;
    bool has_last_line;
} csv_scanner;

/* Takes the scanner's latest row, and returns whether to go on. */
typedef bool csv_row_taker(csv_scanner *scanner, void *state, anycl_error *err);

/* Gives `take` each row, blank lines too, that starts from `begin` up to `until`. */
void io_csv_scan(csv_scanner *scanner, uint64_t begin, uint64_t until, csv_row_taker *take, void *state,
                 anycl_error *err);

/* The offset of the first line that starts at `offset` or soon after it. */
uint64_t io_csv_next_line(csv_source *source, uint64_t offset);

/* Fails with a message about the latest row. */
bool io_csv_refuse_row(const csv_scanner *scanner, anycl_error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void io_csv_scanner_free(csv_scanner *scanner);

/* layout.c: sets the options' delimiter if they have none, and returns the offset of the table's first row. */
uint64_t io_csv_find_table(csv_source *source, io_csv_options *options);

#endif
