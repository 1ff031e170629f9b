/* Bytes that are kept to be read again: the first few megabytes in memory, and the rest in a temporary file that has no
 * name. Start as {0}. */
#ifndef ANYCL_IO_SPOOL_H
#define ANYCL_IO_SPOOL_H

#include "base/error.h"
#include <stdio.h>

typedef struct io_spool {
    char *start;
    FILE *rest;
    uint64_t size;
} io_spool;

bool io_spool_append(io_spool *spool, const char *bytes, size_t count, anycl_error *err);

/* Returns how many bytes there were, which is `count` except at the end. */
size_t io_spool_read(const io_spool *spool, uint64_t offset, char *bytes, size_t count, anycl_error *err);

void io_spool_copy(const io_spool *spool, FILE *stream, anycl_error *err);

/* Leaves it empty. */
void io_spool_free(io_spool *spool);

#endif
