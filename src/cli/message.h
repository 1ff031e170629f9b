/* The one place where the tool prints errors, warnings and notes. They quote files, arguments and drivers, so whatever
 * could drive a terminal is shown escaped. */
#ifndef ANYCL_CLI_MESSAGE_H
#define ANYCL_CLI_MESSAGE_H

#include "io/warning.h"
#include <anycl/base.h>
#include <stdio.h>

/* Prints "anycl: ", the message and a newline on standard error. */
void cli_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* fprintf with the same escaping, for other text that people read: a build log, a device's name in a table. */
void cli_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The error that ends a command. `hint` follows it after wrong usage, and is otherwise "". */
void cli_print_error(const anycl_error *err, const char *hint);

/* For the readers of src/io. It prints each warning as a message of one line. */
extern const io_warnings cli_warnings;

#endif
