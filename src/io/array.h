/* Arrays on the host, read from and written to .npy files (npy.c) or text with one number a line (lines.c). */
#ifndef ANYCL_IO_ARRAY_H
#define ANYCL_IO_ARRAY_H

#include "base/error.h"
#include "io/warning.h"
#include <anycl/buffer.h>
#include <stdio.h>

enum { IO_MAX_DIMENSIONS = 8 };

/* Elements are in C order and the host's byte order. Start as {0}. */
typedef struct io_array {
    anycl_type type;
    bool is_bool;            /* NumPy's bool, held as u8 */
    const char *time_format; /* in a table's column: Arrow's format for a datetime64 or timedelta64, held as i64 */
    uint32_t characters;     /* in a table's column: each element is a string of this many u32, which `count` counts */
    char *fields;            /* of a structured array, as record.h describes them; the array owns the text */
    size_t record_size;      /* with `fields`: each element is this many u8, which `count` counts */
    uint64_t count;
    size_t dimensions; /* 0 is written as one dimension of `count` */
    uint64_t shape[IO_MAX_DIMENSIONS];
    void *data;          /* writable, and aligned to 64 bytes where NumPy or io_array_new laid it out */
    void *block;         /* what to release: the allocation or the mapping that holds `data` */
    size_t mapped_bytes; /* 0 unless `block` is a private mapping of the file */
} io_array;

/* An uninitialised array of one dimension. */
bool io_array_new(io_array *array, anycl_type type, uint64_t count, anycl_error *err);
/* An uninitialised array of `model`'s shape. With the same type, it holds bools, dates, strings or records if `model`
 * does. */
bool io_array_like(io_array *array, const io_array *model, anycl_type type, anycl_error *err);
void io_array_free(io_array *array);

/* Reads .npy or text, by the file's first bytes; "-" is standard input. Text is read as `type`; given ANYCL_RECORD,
 * as i64 if every number is written as an integer, and otherwise as f64. An .npy file of another type than a given one
 * is an error. */
bool io_array_read(io_array *array, const char *path, anycl_type type, const io_warnings *warnings, anycl_error *err);

/* The same, but an .npy file may be of any type. */
bool io_array_read_any(io_array *array, const char *path, anycl_type text_type, const io_warnings *warnings,
                       anycl_error *err);

/* The same for a kernel's argument, so that it may also hold halves, complex numbers or records. A complex number is
 * read as a record of two floats. */
bool io_array_read_argument(io_array *array, const char *path, anycl_type text_type, const io_warnings *warnings,
                            anycl_error *err);

/* Writes .npy if `path` ends so, and otherwise text, with one record a line; NULL is standard output. See output.h. */
bool io_array_write(const io_array *array, const char *path, anycl_error *err);

/* Converts integers or bools to another integer type. One that does not fit is an error, which names `path`. */
bool io_array_convert(io_array *array, anycl_type type, const char *path, anycl_error *err);

/* An array that is read part by part, in order. An .npy file in C order is then never in memory as a whole. */
typedef struct io_reader {
    io_array array; /* with no data if `stream` has the elements */
    const char *path;
    FILE *stream;
    bool big_endian;
    const io_warnings *warnings;
    bool is_column;    /* of a table, so that it may hold dates or strings */
    bool is_argument;  /* of a kernel, so that it may hold halves or records */
    uint64_t position; /* of the next element */
    io_array part;
} io_reader;

/* As io_array_read. Close it even after an error. */
bool io_reader_open(io_reader *reader, const char *path, anycl_type type, const io_warnings *warnings,
                    anycl_error *err);
/* The next `count` elements, which are the caller's to change until the next call. */
void *io_reader_next(io_reader *reader, uint64_t count, anycl_error *err);
void io_reader_close(io_reader *reader);

/* An array that is written part by part, in order. */
typedef struct io_writer {
    const char *path;
    FILE *stream;
    anycl_type type;
    bool binary;
    const char *all_ones; /* if set, the text of an element whose bits are all 1 */
} io_writer;

/* As io_array_write, for an array of `model`'s type and shape. */
bool io_writer_open(io_writer *writer, const io_array *model, const char *path, anycl_error *err);
bool io_writer_add(io_writer *writer, const void *data, uint64_t count, anycl_error *err);

/* The array as a buffer that borrows its memory. An output is not uploaded. */
anycl_buffer *io_array_input(anycl_context *ctx, io_array *array, anycl_error *err);
anycl_buffer *io_array_output(anycl_context *ctx, io_array *array, anycl_error *err);

/* Reads numbers, one a line, from the `start_length` bytes at `start` and then `stream` (lines.c). */
bool io_lines_read(io_array *array, const char *start, size_t start_length, FILE *stream, const char *path,
                   anycl_type type, const io_warnings *warnings, anycl_error *err);

/* npy.c. Reading starts after the six bytes of the magic string. With `in_parts` the elements may be left in the
 * stream, for io_npy_read_part. */
bool io_npy_open(io_reader *reader, bool in_parts, anycl_error *err);
bool io_npy_read_part(io_reader *reader, io_array *part, anycl_error *err);
void io_npy_write_header(const io_array *array, FILE *stream);

#endif
