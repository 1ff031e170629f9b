/* What the compiler says of the struct that a parameter takes. The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_LAYOUT_PROBE_H
#define ANYCL_RUNTIME_PROGRAMS_LAYOUT_PROBE_H

#include "base/array.h"
#include "runtime/programs/directive.h"
#include "runtime/programs/program.h"

/* The compiler's answers form this grammar:
 *     type = { ELEMENT } ( NUMBER | BOOLEAN | POINTER | STRUCT { MEMBER type | UNION_MEMBER } END ) */
typedef enum anycl_fact_kind {
    ANYCL_FACT_MEMBER,
    ANYCL_FACT_UNION_MEMBER, /* of a union that has no name */
    ANYCL_FACT_ELEMENT,      /* of an array */
    ANYCL_FACT_NUMBER,       /* or anything else that has no fields */
    ANYCL_FACT_BOOLEAN,
    ANYCL_FACT_POINTER,
    ANYCL_FACT_STRUCT,
    ANYCL_FACT_END
} anycl_fact_kind;

typedef struct anycl_fact {
    anycl_fact_kind kind;
    anycl_span name; /* of a member; it borrows the program's text */
    uint32_t size, alignment;
    uint32_t detail; /* a member's offset, or what ANYCL_BUILTIN gives for a number */
} anycl_fact;

typedef ANYCL_ARRAY(anycl_fact) anycl_facts;

/* False with no error if the source does not show the struct's members plainly. Release facts->items with free(). */
bool anycl_probe_layout(const anycl_program *program, const anycl_parameter *parameter, anycl_facts *facts,
                        anycl_error *err);

#endif
