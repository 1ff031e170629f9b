/* Compiling a user's OpenCL C in one program with a built-in kernel, so that neither disturbs the other's names.
 *
 * The user's code comes first and is not altered. Every macro that it defines or removes is put back as it was after
 * it. Then each name that the built-in code declares at file scope is defined as a macro that adds a prefix, so that
 * `join` is compiled as `anycl_built_in_join`. The built-in code reaches the user's only through names that start with
 * `anycl_` or `ANYCL_`, which are never renamed. */
#ifndef ANYCL_RUNTIME_PROGRAMS_ISOLATE_H
#define ANYCL_RUNTIME_PROGRAMS_ISOLATE_H

#include "base/text.h"

/* Appends `user_code`, and then `built_in`. Both must have their includes expanded. */
bool anycl_append_isolated(anycl_text *source, const char *user_code, const char *built_in, anycl_error *err);

/* A kernel's name as its source spells it, given the name under which it was compiled. */
const char *anycl_name_as_written(const char *compiled);

#endif
