/* Input files that another program cuts short while they are in use. A stream then ends early, as if it were whole. A
 * mapping shows zeros in the file's new last page, and raises SIGBUS beyond it. These functions notice all three. */
#ifndef ANYCL_IO_INPUT_H
#define ANYCL_IO_INPUT_H

#include "base/error.h"
#include <stdio.h>

/* The end of the message "cannot read FILE: ...". */
#define IO_CUT_SHORT "it was cut short while in use"

/* The size of a regular file, and 0 for anything else. */
uint64_t io_input_size(FILE *stream);

/* Call it after reading, with what io_input_size gave before. If the file has shrunk, that replaces any other error in
 * `err`, since it is the likely cause. */
bool io_input_check_size(FILE *stream, uint64_t size, const char *path, anycl_error *err);

/* A private mapping of the file's first `size` bytes, or NULL if it cannot be mapped. The stream may then be closed. */
void *io_input_map(FILE *stream, const char *path, size_t size, bool writable);
void io_input_unmap(void *mapping);

/* As io_input_check_size, for every file that is mapped, or was unmapped since the last call. */
bool io_inputs_check(anycl_error *err);

/* The path of the file that is mapped at an address, or NULL. A signal handler may call it. */
const char *io_input_at(const void *address);

#endif
