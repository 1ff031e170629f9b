/* Filling an array with numbers that are generated, or listed on the command line. Given a `layout`, as io/record.h
 * describes, the array is the bytes of structs, and each field gets a number of its own type. */
#ifndef ANYCL_CLI_RUN_NUMBERS_H
#define ANYCL_CLI_RUN_NUMBERS_H

#include "io/array.h"

typedef enum run_generator { RUN_ZEROS, RUN_IOTA, RUN_RANDOM, RUN_POISON, RUN_GENERATOR_COUNT } run_generator;

/* `name` and `seed` fix the random numbers. Zeros and poison need no layout. */
bool run_generate(io_array *array, const char *layout, run_generator kind, const char *name, uint64_t seed,
                  anycl_error *err);

/* Whether the text starts as a list of numbers does. */
bool run_is_number_list(const char *text);

/* Makes an array from numbers with commas between them. `declaration` names their parameter in an error. */
bool run_parse_numbers(io_array *array, anycl_type type, const char *layout, const char *text, const char *declaration,
                       anycl_error *err);

#endif
