/* Outputs. A file appears whole or not at all: it is written out of sight (base/pending.h), and main() puts all of them
 * in place once the command has succeeded. A descriptor, a device or a pipe is written through (io/target.h). */
#ifndef ANYCL_IO_OUTPUT_H
#define ANYCL_IO_OUTPUT_H

#include "base/error.h"
#include <stdio.h>

/* A stream to `path`; NULL or "-" is standard output. Do not close it: write errors are found when it is committed. A
 * file that is already an open output, under any name, is refused. */
FILE *io_output(const char *path, anycl_error *err);

/* Says that nothing more will be written to the stream, so that its descriptor can be spared if they run short. */
void io_output_finish(FILE *stream, anycl_error *err);

/* Refuses two paths that name one file, for outputs that will not be open at the same time. */
bool io_outputs_check_distinct(const char *const *paths, size_t count, anycl_error *err);

/* Refuses at once what would fill the disk. `path` names the stream in the error. */
bool io_output_has_room(FILE *stream, const char *path, double bytes, anycl_error *err);

/* Lets outputs be opened in a folder that may not exist yet. It is created when they are committed. */
bool io_output_folder(const char *path, anycl_error *err);

/* Puts every open output in place. It does so even if `err` holds an error, for a command that reports a failure in a
 * file. */
bool io_outputs_commit(anycl_error *err);
void io_outputs_discard(void);

/* Removes the hidden names that uncommitted outputs may have. A signal handler may call it. */
void io_outputs_remove_partial(void);

/* In any case. False for a NULL path. */
bool io_has_extension(const char *path, const char *extension);

#endif
