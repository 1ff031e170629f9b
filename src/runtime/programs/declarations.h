/* Finding the names that OpenCL C declares, without compiling it. */
#ifndef ANYCL_RUNTIME_PROGRAMS_DECLARATIONS_H
#define ANYCL_RUNTIME_PROGRAMS_DECLARATIONS_H

#include "runtime/programs/directive.h"

typedef enum anycl_name_kind {
    ANYCL_NAME_AT_FILE_SCOPE, /* a function, type, tag, variable or enumerator */
    ANYCL_NAME_NESTED,        /* a parameter, member or local */
    ANYCL_NAME_PREFIX,        /* the first argument of a macro at file scope, which may define NAME_scan and the like */
} anycl_name_kind;

typedef void anycl_name_visitor(void *data, anycl_span name, anycl_name_kind kind);

/* Calls `visit` for each declared name, in order. A name is recognised by the tokens on either side of it. Macros are
 * not expanded, every branch of a conditional is read, and nested pointers are taken for products and so missed. */
void anycl_visit_declarations(const char *text, anycl_name_visitor *visit, void *data);

#endif
