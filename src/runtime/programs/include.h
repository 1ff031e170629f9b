/* A user's sources as one text. anycl writes includes out itself, so that the cache key covers them and a bundle
 * needs no other file. */
#ifndef ANYCL_RUNTIME_PROGRAMS_INCLUDE_H
#define ANYCL_RUNTIME_PROGRAMS_INCLUDE_H

#include "base/text.h"
#include <anycl/kernel.h>

enum { ANYCL_SOURCE_LIMIT = 64 << 20 };

/* The line that stands for `#include "anycl/prelude.cl"`, so that a bundle is built with the prelude of the release
 * that opens it. It is part of the bundle format. */
#define ANYCL_PRELUDE_MARK "#pragma anycl prelude\n"

/* Checks that the `size` bytes of a file can be source. */
bool anycl_check_source_text(const char *path, const char *text, size_t size, anycl_error *err);

/* Appends the defines and the sources, which depend on no device. An include that cannot be followed becomes an
 * #error, since only the compiler knows whether its line is reached. */
bool anycl_expand_sources(anycl_text *output, const anycl_source *sources, size_t count,
                          const anycl_program_options *options, anycl_error *err);

#endif
