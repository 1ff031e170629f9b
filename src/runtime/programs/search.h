/* Finding and reading the files that a user's source includes. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SEARCH_H
#define ANYCL_RUNTIME_PROGRAMS_SEARCH_H

#include "base/text.h"
#include "runtime/programs/directive.h"
#include <anycl/kernel.h>

enum { ANYCL_SOURCE_LIMIT = 64 << 20 };

/* Where a program's includes come from. */
typedef struct anycl_search {
    const anycl_source *sources;
    size_t source_count;
    const anycl_program_options *options;
} anycl_search;

/* Looks for `name`, first beside the file `includer` if `beside` is set. If it is found, `path` says where, and `text`
 * is that of a source in memory, or NULL for a file. Free `path` either way. */
bool anycl_search_find(const anycl_search *search, anycl_span name, const char *includer, bool beside, anycl_text *path,
                       const char **text);

/* With its last slash; empty for a bare name. */
anycl_span anycl_folder_of(const char *path);

/* The value of the next `flag`, such as "-I", among the compiler's options at `*cursor`, which may be NULL. */
bool anycl_next_option(const char **cursor, const char *flag, anycl_span *value);

/* Checks that the `size` bytes of a file can be source. */
bool anycl_check_source_text(const char *path, const char *text, size_t size, anycl_error *err);

/* A file that passes that check, released with free(). */
char *anycl_read_source(const char *path, anycl_error *err);

#endif
