/* Error codes and their names, allocation, and options structs. */
#include "base/error.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *anycl_version(void) { return ANYCL_VERSION; }

const char *anycl_code_name(anycl_code code) {
    static const char *const names[] = {
        [ANYCL_OK] = "ok",
        [ANYCL_ERROR_ARGUMENT] = "argument",
        [ANYCL_ERROR_NO_DEVICE] = "no_device",
        [ANYCL_ERROR_UNSUPPORTED] = "unsupported",
        [ANYCL_ERROR_LIMIT] = "limit",
        [ANYCL_ERROR_MEMORY] = "memory",
        [ANYCL_ERROR_BUILD] = "build",
        [ANYCL_ERROR_DEVICE] = "device",
        [ANYCL_ERROR_IO] = "io",
        [ANYCL_ERROR_FORMAT] = "format",
        [ANYCL_ERROR_QUERY] = "query",
        [ANYCL_ERROR_ARITHMETIC] = "arithmetic",
        [ANYCL_ERROR_CANCELLED] = "cancelled",
        [ANYCL_ERROR_FORKED] = "forked",
    };
    return (size_t)code < ANYCL_COUNT_OF(names) ? names[code] : "unknown";
}

bool anycl_fail(anycl_error *err, anycl_code code, const char *format, ...) {
    if (err->code) return false;
    err->code = code;
    err->cl_status = 0;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof err->message) memcpy(err->message + sizeof err->message - 4, "...", 4);
    return false;
}

void *anycl_allocate(size_t count, size_t size, anycl_error *err) {
    if (err->code) return NULL;
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) anycl_fail(err, ANYCL_ERROR_MEMORY, "the host has no memory for %zu items of %zu bytes", count, size);
    return memory;
}

char *anycl_duplicate(const char *text, anycl_error *err) {
    size_t size = strlen(text) + 1;
    char *copy = anycl_allocate(size, 1, err);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool anycl_take_options(void *defaults, const void *given, anycl_error *err) {
    if (err->code) return false;
    if (!given) return true;
    size_t known_size = *(const size_t *)defaults, given_size = *(const size_t *)given;
    if (given_size <= sizeof(size_t))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "the options have no struct_size: start them from their _INIT macro");
    if (given_size > known_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "the options are from a later anycl than this library, " ANYCL_VERSION
                          ", or were not started from their _INIT macro");
    memcpy((char *)defaults + sizeof(size_t), (const char *)given + sizeof(size_t), given_size - sizeof(size_t));
    return true;
}
