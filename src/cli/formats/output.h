/* Output files that appear whole or not at all. Each is written beside its place under another name, and main()
 * moves all of them into place once the command has succeeded. After a failure or a signal, none is left. */
#ifndef ANYCL_CLI_OUTPUT_H
#define ANYCL_CLI_OUTPUT_H

#include "cli/error.h"
#include <stdio.h>

/* A stream to `path`; NULL or "-" is standard output. Do not close it: write errors are found when it is committed. */
FILE *cli_output(const char *path, anycl_error *err);

/* Refuses at once what would fill the disk. `path` names the stream in the error. */
bool cli_output_has_room(FILE *stream, const char *path, double bytes, anycl_error *err);

/* Creates a folder for outputs if there is none, and removes it again if they are discarded. */
bool cli_output_folder(const char *path, anycl_error *err);

/* Moves every open output into place. It does so even if `err` holds an error, for a command that reports a failure
 * in a file. */
bool cli_outputs_commit(anycl_error *err);
void cli_outputs_discard(void);

/* In any case. False for a NULL path. */
bool cli_has_extension(const char *path, const char *extension);

#endif
