/* A CSV file as a stream of Arrow batches, which all cores make at once.
 *
 * The columns' types are guessed from the file's start. If a later cell shows that a guess was wrong, the stream fails,
 * the whole file is surveyed, and the query runs again:
 *
 *     do run_query(io_csv_start(csv, false, err), err);
 *     while (io_csv_must_repeat(csv, err));
 */
#ifndef ANYCL_IO_CSV_H
#define ANYCL_IO_CSV_H

#include "io/warning.h"
#include <anycl/arrow.h>
#include <anycl/query.h>

/* What the user says about a CSV file. Zero leaves it to be worked out. */
typedef struct io_csv_options {
    char delimiter;
    char decimal;    /* '.' or ',' */
    char date_order; /* 'd', 'm' or 'y': which comes first in 03/04/05 */
    char header;     /* 'y' or 'n': whether the first row has the columns' names */
    const char *encoding;
    const char **nulls;
    size_t null_count;
    const io_warnings *warnings;
    size_t part_bytes; /* of the file, for each batch */
} io_csv_options;

typedef struct io_csv io_csv;

/* The path "-" is standard input. The other arguments must outlive the reader. */
io_csv *io_csv_open(const char *path, const anycl_query *query, const io_csv_options *options, anycl_error *err);

/* Starts reading. The stream has at least one batch, and belongs to the reader. Its batches hold the columns that
 * anycl_query_reads names, or with `all_used` those that anycl_query_uses does. */
struct ArrowArrayStream *io_csv_start(io_csv *csv, bool all_used, anycl_error *err);

/* Stops reading. If the types have changed, it clears `err` and returns true, which happens at most once. Otherwise it
 * gives its warnings, and a fault of the file replaces any other error. */
bool io_csv_must_repeat(io_csv *csv, anycl_error *err);

void io_csv_close(io_csv *csv);

#endif
