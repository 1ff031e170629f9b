/* From a user's program to the driver's kernels, compiling as little as possible. The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_COMPILE_H
#define ANYCL_RUNTIME_PROGRAMS_COMPILE_H

#include "runtime/programs/bundle.h"
#include "runtime/programs/program.h"

/* Gets the signatures of a program whose texts and key are set: from a bundle's target, which may be empty, or from
 * the cache, or else by compiling. `only_kernel` is as in anycl_program_options. */
bool anycl_program_load(anycl_program *program, anycl_bytes target, const char *only_kernel, anycl_error *err);

cl_kernel anycl_program_create_kernel(anycl_program *program, const anycl_entry_point *entry, anycl_error *err);

/* Appends a bundle's target, with the code of every kernel. */
bool anycl_program_encode(anycl_program *program, anycl_text *target, anycl_error *err);

#endif
