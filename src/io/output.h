/* Output files that appear whole or not at all. Each is written beside its place under another name, and main()
 * moves all of them into place once the command has succeeded. After a failure or a signal, none is left. */
#ifndef ANYCL_IO_OUTPUT_H
#define ANYCL_IO_OUTPUT_H

#include "base/error.h"
#include <stdio.h>

/* A stream to `path`; NULL or "-" is standard output. Do not close it: write errors are found when it is committed. */
FILE *io_output(const char *path, anycl_error *err);

/* Refuses at once what would fill the disk. `path` names the stream in the error. */
bool io_output_has_room(FILE *stream, const char *path, double bytes, anycl_error *err);

/* Creates a folder for outputs if there is none, and removes it again if they are discarded. */
bool io_output_folder(const char *path, anycl_error *err);

/* Moves every open output into place. It does so even if `err` holds an error, for a command that reports a failure
 * in a file. */
bool io_outputs_commit(anycl_error *err);
void io_outputs_discard(void);

/* Removes what uncommitted outputs have put on the disk. A signal handler may call it. */
void io_outputs_remove_partial(void);

/* In any case. False for a NULL path. */
bool io_has_extension(const char *path, const char *extension);

#endif
