/* Ways to make a user's program that only anycl itself uses. */
#ifndef ANYCL_RUNTIME_PROGRAMS_CREATE_H
#define ANYCL_RUNTIME_PROGRAMS_CREATE_H

#include "runtime/programs/program.h"

/* The same program on another context, by way of the cache alone. */
anycl_program *anycl_program_copy(anycl_context *ctx, const anycl_program *program, anycl_error *err);

/* cl/`file` as a user's program, for built-ins that are written on the public API. The context builds it once, and
 * keeps it until it closes. The context must be entered. */
anycl_program *anycl_program_embedded(anycl_context *ctx, const char *file, const char *build_options,
                                      anycl_error *err);

#endif
