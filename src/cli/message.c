/* Printing messages. */
#include "cli/message.h"
#include <stdarg.h>

void cli_print(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
}

void cli_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("anycl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static void print_warning(const char *message, void *unused) {
    (void)unused;
    cli_message("%s", message);
}

const io_warnings cli_warnings = {print_warning, NULL};
