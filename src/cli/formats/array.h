/* Arrays on the host, read from and written to .npy files (npy.c) or text with one number a line (lines.c). */
#ifndef ANYCL_CLI_ARRAY_H
#define ANYCL_CLI_ARRAY_H

#include "cli/error.h"
#include <stdio.h>

enum { CLI_MAX_DIMENSIONS = 8 };

/* Elements are in C order and the host's byte order. Start as {0}. */
typedef struct cli_array {
    anycl_type type;
    bool is_bool;        /* NumPy's bool, held as u8 */
    bool is_date;        /* in a table's column: datetime64[D], held as i64 */
    uint32_t characters; /* in a table's column: each element is a string of this many u32, which `count` counts */
    uint64_t count;
    size_t dimensions; /* 0 is written as one dimension of `count` */
    uint64_t shape[CLI_MAX_DIMENSIONS];
    void *data;          /* writable, and aligned to 64 bytes where NumPy or cli_array_new laid it out */
    void *block;         /* what to release: the allocation or the mapping that holds `data` */
    size_t mapped_bytes; /* 0 unless `block` is a private mapping of the file */
} cli_array;

/* An uninitialised array of one dimension. */
bool cli_array_new(cli_array *array, anycl_type type, uint64_t count, anycl_error *err);
/* An uninitialised array of `model`'s shape. With the same type, it holds bools, dates or strings if `model` does. */
bool cli_array_like(cli_array *array, const cli_array *model, anycl_type type, anycl_error *err);
void cli_array_free(cli_array *array);

/* Reads .npy or text, by the file's first bytes; "-" is standard input. Text is read as `type`; given ANYCL_RECORD,
 * as i64 if every number is written as an integer, and otherwise as f64. An .npy file of another type than a given one
 * is an error. */
bool cli_array_read(cli_array *array, const char *path, anycl_type type, anycl_error *err);

/* The same, but an .npy file may be of any type. */
bool cli_array_read_any(cli_array *array, const char *path, anycl_type text_type, anycl_error *err);

/* Writes .npy if `path` ends so, and otherwise text; NULL is standard output. See output.h. */
bool cli_array_write(const cli_array *array, const char *path, anycl_error *err);

/* Converts integers or bools to another integer type. One that does not fit is an error, which names `path`. */
bool cli_array_convert(cli_array *array, anycl_type type, const char *path, anycl_error *err);

/* An array that is read part by part, in order. An .npy file in C order is then never in memory as a whole. */
typedef struct cli_reader {
    cli_array array; /* with no data if `stream` has the elements */
    const char *path;
    FILE *stream;
    bool big_endian;
    bool is_column;    /* of a table, so that it may hold dates or strings */
    uint64_t position; /* of the next element */
    cli_array part;
} cli_reader;

/* As cli_array_read. Close it even after an error. */
bool cli_reader_open(cli_reader *reader, const char *path, anycl_type type, anycl_error *err);
/* The next `count` elements, which are the caller's to change until the next call. */
void *cli_reader_next(cli_reader *reader, uint64_t count, anycl_error *err);
void cli_reader_close(cli_reader *reader);

/* An array that is written part by part, in order. */
typedef struct cli_writer {
    const char *path;
    FILE *stream;
    anycl_type type;
    bool binary;
    const char *all_ones; /* if set, the text of an element whose bits are all 1 */
} cli_writer;

/* As cli_array_write, for an array of `model`'s type and shape. */
bool cli_writer_open(cli_writer *writer, const cli_array *model, const char *path, anycl_error *err);
bool cli_writer_add(cli_writer *writer, const void *data, uint64_t count, anycl_error *err);

/* The array as a buffer that borrows its memory. An output is not uploaded. */
anycl_buffer *cli_array_input(anycl_context *ctx, cli_array *array, anycl_error *err);
anycl_buffer *cli_array_output(anycl_context *ctx, cli_array *array, anycl_error *err);

/* Reads numbers, one a line, from the `start_length` bytes at `start` and then `stream` (lines.c). */
bool cli_lines_read(cli_array *array, const char *start, size_t start_length, FILE *stream, const char *path,
                    anycl_type type, anycl_error *err);

/* npy.c. Reading starts after the six bytes of the magic string. With `in_parts` the elements may be left in the
 * stream, for cli_npy_read_part. */
bool cli_npy_open(cli_reader *reader, bool in_parts, anycl_error *err);
bool cli_npy_read_part(cli_reader *reader, cli_array *part, anycl_error *err);
void cli_npy_write_header(const cli_array *array, FILE *stream);

#endif
