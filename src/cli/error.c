/* Setting errors in the tool. */
#include "cli/error.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool cli_fail(anycl_error *err, anycl_code code, const char *format, ...) {
    if (err->code) return false;
    *err = (anycl_error){.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return false;
}

void *cli_allocate(uint64_t count, size_t size, anycl_error *err) {
    void *memory = err->code ? NULL : calloc(count ? count : 1, size ? size : 1);
    if (!memory) cli_fail(err, ANYCL_ERROR_MEMORY, "not enough memory for %" PRIu64 " items of %zu bytes", count, size);
    return memory;
}
