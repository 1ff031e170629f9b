/* The state of a CSV reader. The file is cut into parts (part.c), which threads read ahead (pool.c). Each part gives a
 * batch, and evidence of the columns' types (types.c). reader.c takes the parts in order. */
#ifndef ANYCL_IO_CSV_READER_H
#define ANYCL_IO_CSV_READER_H

#include "base/text.h"
#include "io/csv/cell.h"
#include "io/csv/scan.h"

/* A cell that shows something about its column. */
typedef struct csv_witness {
    bool found;
    uint64_t offset; /* of its row */
    char text[44];
} csv_witness;

/* What some rows show about one column. */
typedef struct csv_evidence {
    unsigned refuted;       /* the readings that some cell does not have */
    unsigned traits;        /* those that some cell has */
    uint64_t filled, typed; /* cells that are not NULL, and those of them that are not just text */
    csv_witness first, marked, bare_null;
    csv_witness misfit; /* the one that refuted the last reading */
} csv_evidence;

/* What they show about the file. */
typedef struct csv_findings {
    csv_evidence *columns;
    bool has_decimal_comma; /* in some cell that can be read in no other way */
    uint64_t empty_rows;    /* of nothing but separators */
    csv_witness first_empty_row, first_blank_line;
    uint64_t last_row; /* its offset */
} csv_findings;

/* How a column goes into a batch: as text, as values, or as both (base/meaning.h). With neither, all of it is NULL. */
typedef struct csv_type {
    unsigned reading;   /* of its values; 0 for none */
    const char *format; /* Arrow's, for those */
    bool has_text, is_iso;
    bool is_margin;    /* it has no name and no cell, and is left out */
    const char *doubt; /* why another reading could be the right one, or NULL */
    const csv_witness *doubted;
} csv_type;

typedef struct csv_column {
    char *name;
    bool is_unnamed;
    bool is_used; /* the query may read it */
    csv_type type;
    anycl_text metadata;

    /* What this pass over the file does with it. */
    unsigned readings; /* those to try */
    size_t field;      /* its first in the schema */
    bool gives_text, gives_values;
} csv_column;

/* What is settled before threads start, and all that they look at. */
typedef struct csv_table {
    csv_source *source;
    io_csv_options options; /* with the delimiter that was found */
    uint64_t header, start; /* the offsets of the header and of the rows */
    csv_column *columns;
    size_t count, field_count;
    ANYCL_ARRAY(size_t) examined; /* the columns whose cells this pass looks at */
    bool seeks_decimal_comma;
} csv_table;

/* ---- types.c ---- */

/* The readings that the options, and a comma as the separator, rule out. */
unsigned io_csv_excluded(const io_csv_options *options);

/* Adds the findings of later rows. */
void io_csv_merge(const csv_table *table, csv_findings *findings, const csv_findings *later);

csv_type io_csv_type_of(const csv_table *table, const csv_findings *findings, size_t column);
bool io_csv_same_type(csv_type a, csv_type b);

/* Writes the metadata of a column that has both text and values. A doubt about any other is an error. */
void io_csv_describe(const csv_table *table, csv_column *column, anycl_error *err);

void io_csv_warn(const csv_table *table, const csv_findings *findings);

/* ---- part.c ---- */

/* The rows that start from `begin` up to `until`. */
typedef struct csv_part {
    uint64_t begin, until;
    uint64_t end; /* where the next row starts */
    bool is_last;
    csv_findings findings;
    struct ArrowArray batch;
    size_t bytes; /* of memory that the batch holds */
} csv_part;

void io_csv_read_part(const csv_table *table, csv_scanner *scanner, csv_part *part, anycl_error *err);
void io_csv_part_free(csv_part *part);

/* ---- pool.c ---- */

typedef struct csv_pool csv_pool;

/* If `eager`, it reads as far ahead as its memory allows from the start. Otherwise it gets there as parts are taken. */
csv_pool *io_csv_pool_start(const csv_table *table, bool eager, anycl_error *err);

/* Gives the next part, which must be freed even after an error. False once there is none. */
bool io_csv_pool_next(csv_pool *pool, csv_part *part, anycl_error *err);

void io_csv_pool_free(csv_pool *pool);

#endif
