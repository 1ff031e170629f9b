/* The files that a computed include, such as `#include STRING(FOLDER/name.h)`, may name. */
#ifndef ANYCL_RUNTIME_PROGRAMS_COMPUTED_H
#define ANYCL_RUNTIME_PROGRAMS_COMPUTED_H

#include "base/arena.h"
#include "runtime/programs/macros.h"

/* That a macro with several possible definitions has this one. */
typedef struct anycl_assumption {
    anycl_span macro;
    uint32_t definition;
    size_t choice, choice_count;
} anycl_assumption;

typedef struct anycl_computed_name {
    const char *operand; /* with its macros replaced: "x.h" or <x.h>, with those marks, or __FILE__ */
    const anycl_assumption *assumptions;
    size_t assumption_count;
    const struct anycl_computed_name *next;
} anycl_computed_name;

/* Replaces the macros in the rest of a line, once for each combination of their possible definitions, and lists the
 * results that are names. It gives up on a line that has very many combinations or tokens, so the list may be short
 * or NULL. The list lives in `arena`. */
const anycl_computed_name *anycl_compute_names(anycl_macros *macros, const char *line, anycl_arena *arena,
                                               anycl_error *err);

#endif
