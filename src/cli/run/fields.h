/* Matching an array from a file with the fields of a struct. A `layout` is a text as io/record.h describes. */
#ifndef ANYCL_CLI_RUN_FIELDS_H
#define ANYCL_CLI_RUN_FIELDS_H

#include "io/array.h"

/* The layout of a record of `bytes` that holds only numbers of `type`, released with free(). */
char *run_uniform_layout(anycl_type type, size_t bytes, anycl_error *err);

/* Checks that the array's records have this layout. A plain array passes if every field has its type. */
bool run_fields_check(const char *layout, const io_array *array, const char *path, anycl_error *err);

/* The same check, after which a plain array is held as bytes, as a structured one is. */
bool run_fields_adopt(const char *layout, io_array *array, const char *path, anycl_error *err);

/* Turns records whose fields are all of `type`, such as complex numbers, into a plain array with a row for each. */
bool run_fields_flatten(io_array *array, anycl_type type, const char *path, anycl_error *err);

#endif
