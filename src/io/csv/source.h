/* The bytes of a CSV file, which any thread may read from any offset. A regular file is read where it lies. A pipe,
 * gzip and other encodings than UTF-8 are decoded into a spool, as far as they have been asked for. */
#ifndef ANYCL_IO_CSV_SOURCE_H
#define ANYCL_IO_CSV_SOURCE_H

#include "base/error.h"

typedef struct csv_source csv_source;

/* `encoding` is a name that iconv knows, or NULL for UTF-8. */
csv_source *io_csv_source_open(const char *path, const char *encoding, anycl_error *err);
void io_csv_source_close(csv_source *source);

/* The file's name, for messages. */
const char *io_csv_source_name(const csv_source *source);

/* Returns how many bytes there were, which is `count` except at the end. */
size_t io_csv_source_read(csv_source *source, uint64_t offset, char *bytes, size_t count, anycl_error *err);

/* The line, from 1, that has this offset. It reads all that comes before, so it is only for messages. */
uint64_t io_csv_line_at(csv_source *source, uint64_t offset);

/* If the bytes at this offset start a known format that is not text, its name and what to do about it. Otherwise NULL.
 */
const char *io_csv_foreign_format(csv_source *source, uint64_t offset, anycl_error *err);

/* Reports the byte at this offset as not UTF-8, and names the file's format if it is a known one. */
void io_csv_refuse_byte(csv_source *source, uint64_t offset, anycl_error *err);

#endif
