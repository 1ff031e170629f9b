/* The tool's errors travel in the library's anycl_error, under the same rule: the first one stands. */
#ifndef ANYCL_CLI_ERROR_H
#define ANYCL_CLI_ERROR_H

#include <anycl/anycl.h>

/* Returns false, so that it can end a function that returns bool. */
bool cli_fail(anycl_error *err, anycl_code code, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Zeroed memory; NULL if `err` holds an error or the allocation fails. */
void *cli_allocate(uint64_t count, size_t size, anycl_error *err);

#endif
