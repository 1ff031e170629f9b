/* Random arrays for the checks, each on the host and as a view inside a larger buffer on the device. */
#ifndef ANYCL_CHECK_PROPERTIES_DATA_H
#define ANYCL_CHECK_PROPERTIES_DATA_H

#include "base/error.h"
#include "check/properties/checks.h"

typedef struct check_array {
    anycl_type type;
    size_t size; /* of an element */
    uint64_t count, lead;
    char *padded, *host; /* `host` is `lead` elements into `padded`, and has guards on both sides */
    anycl_buffer *whole, *view;
} check_array;

/* A number below `bound`. */
uint64_t check_below(check_run *run, uint64_t bound);

/* Random bits. Half the time the view starts at an odd place. `size` matters for records only. */
check_array check_array_new(check_run *run, anycl_type type, size_t size, uint64_t count);
void check_array_free(check_array *array);

/* Each of these rewrites the host's side. */
void check_fill_values(check_run *run, check_array *array);       /* spread, few distinct, runs, or extremes and NaNs */
void check_fill_small_wholes(check_run *run, check_array *array); /* so that float sums are exact */
void check_fill_flags(check_run *run, check_array *array);        /* none, rare, half, most or all set */
void check_set(check_array *array, uint64_t index, double value);

/* Makes the device's side equal the host's, guards included. */
void check_upload(check_run *run, check_array *array);

/* The output for `input`, uploaded: now and then the input itself, and otherwise `spare`, which it makes. */
check_array *check_output_for(check_run *run, check_array *input, check_array *spare);

/* Compares every element and guard on the device with the host's side, which by now holds what is expected. Unless
 * `bitwise`, two NaNs are equal, and so are the two zeros. */
void check_compare(check_run *run, const check_array *array, const char *what, bool bitwise);

#endif
