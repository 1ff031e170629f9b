/* A user's sources as one text. anycl writes includes out itself, so that the cache key covers them and a bundle
 * needs no other file. */
#ifndef ANYCL_RUNTIME_PROGRAMS_INCLUDE_H
#define ANYCL_RUNTIME_PROGRAMS_INCLUDE_H

#include "runtime/programs/search.h"

/* The line that stands for `#include "anycl/prelude.cl"`, so that a bundle is built with the prelude of the release
 * that opens it. It is part of the bundle format. */
#define ANYCL_PRELUDE_MARK "#pragma anycl prelude\n"

/* An include that anycl cannot follow gives an #error with this text, unless this macro leaves it to the compiler. */
#define ANYCL_UNFOLLOWED_ERROR "anycl cannot follow this #include"
#define ANYCL_COMPILER_INCLUDES "ANYCL_COMPILER_INCLUDES"

/* Appends the defines and the sources, which depend on no device. A file that is missing becomes an #error, since only
 * the compiler knows whether its line is reached. `folders` gets the -I options that the compiler would need to follow
 * the includes that anycl could not. */
bool anycl_expand_sources(anycl_text *output, anycl_text *folders, const anycl_source *sources, size_t count,
                          const anycl_program_options *options, anycl_error *err);

#endif
