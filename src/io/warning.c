/* Formatting a warning for the caller's callback. */
#include "io/warning.h"
#include <anycl/base.h>
#include <stdarg.h>
#include <stdio.h>

void io_warn(const io_warnings *warnings, const char *format, ...) {
    if (!warnings) return;
    char message[sizeof(anycl_error){0}.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warnings->callback(message, warnings->user);
}
