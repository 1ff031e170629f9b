/* The definitions that each macro may have at a line of the source. anycl does not evaluate #if, since only the
 * compiler knows what is defined on a device, so a macro that was defined in a conditional has several. */
#ifndef ANYCL_RUNTIME_PROGRAMS_MACROS_H
#define ANYCL_RUNTIME_PROGRAMS_MACROS_H

#include "base/array.h"
#include "base/intern.h"
#include "runtime/programs/directive.h"

/* A definition is known by a number, which is the same for the same text. */
enum { ANYCL_UNDEFINED = 0, ANYCL_MOST_DEFINITIONS = 64 };

/* One #define or #undef. */
typedef struct anycl_macro_change {
    uint32_t definition;
    size_t earlier;       /* the position of the macro's change before this one, plus 1; 0 for none */
    size_t depth, branch; /* how many branches were open, and the number of the innermost */
} anycl_macro_change;

/* Start as {0}. */
typedef struct anycl_macros {
    anycl_interner names, definitions;
    ANYCL_ARRAY(size_t) latest; /* for each name, as `earlier` is */
    ANYCL_ARRAY(anycl_macro_change) changes;
    ANYCL_ARRAY(size_t) open_branches;
    size_t branch_count;
} anycl_macros;

/* Records a #define, given the rest of its line after the name, or with NULL an #undef. Gives the definition. */
uint32_t anycl_macros_change(anycl_macros *macros, anycl_span name, const anycl_span *rest, anycl_error *err);

/* An #else closes one branch and opens another. */
void anycl_macros_open_branch(anycl_macros *macros, anycl_error *err);
void anycl_macros_close_branch(anycl_macros *macros);

/* Lists the definitions that may be in force, and gives their count, which is at least 1. Past the most that fit, the
 * oldest are left out. */
size_t anycl_macros_find(anycl_macros *macros, anycl_span name, uint32_t definitions[ANYCL_MOST_DEFINITIONS],
                         anycl_error *err);

/* What follows the macro's name. It ends in a NUL, and is valid until the next change. */
const char *anycl_macros_text(const anycl_macros *macros, uint32_t definition);

void anycl_macros_free(anycl_macros *macros);

#endif
