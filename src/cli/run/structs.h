/* What a run needs to know of its structs' fields, once every value is loaded. */
#ifndef ANYCL_CLI_RUN_STRUCTS_H
#define ANYCL_CLI_RUN_STRUCTS_H

#include "cli/run/value.h"

/* What the command line does with one value. */
typedef struct run_uses {
    bool saved, saved_as_struct; /* by any --save, and by one that says struct: */
    bool expected, expected_npy; /* by any --expect, and by one that names an .npy file */
    bool holds_pointers;
    bool among_structured; /* some value of the run came with fields */
    bool tolerant;         /* a tolerance is given */
} run_uses;

/* Learns the value's layout if these uses need it, which costs a compilation, and decides whether it is saved with its
 * fields. `receiver` is a parameter that takes the value. */
bool run_struct_prepare(run_value *value, const run_uses *uses, const run_receiver *receiver, anycl_error *err);

/* Adds to value->pointers each place that `field` names: "next", "children" for all of an array, or "" for whole
 * elements. They point into the value numbered `target`. */
bool run_struct_add_pointers(run_value *value, const char *field, size_t target, anycl_error *err);

#endif
