/* The one place where the tool prints errors, warnings and notes. They quote files, arguments and drivers, so whatever
 * could drive a terminal is shown escaped. */
#ifndef ANYCL_CLI_MESSAGE_H
#define ANYCL_CLI_MESSAGE_H

#include "io/warning.h"
#include <stdio.h>

/* Prints "anycl: ", the message and a newline on standard error. */
void cli_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* fprintf with the same escaping, for other text that people read: a build log, a device's name in a table. */
void cli_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For the readers of src/io. It prints each warning with cli_message. */
extern const io_warnings cli_warnings;

#endif
