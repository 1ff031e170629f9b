/* The inside of a user's program. */
#ifndef ANYCL_RUNTIME_PROGRAMS_PROGRAM_H
#define ANYCL_RUNTIME_PROGRAMS_PROGRAM_H

#include "runtime/contexts/context.h"
#include "runtime/programs/signature.h"

struct anycl_program {
    anycl_owned owned;
    anycl_context *ctx;
    size_t references; /* the caller's, and one for each kernel */
    char *name;
    char *source;  /* for any device: what a bundle stores */
    char *options; /* for the compiler */
    char *text;    /* for this device: the traits, then `source` with the prelude written out */
    anycl_hash key;
    cl_program cl;
    anycl_signatures signatures;
    bool precompiled;
};

/* The context must be entered. */
void anycl_program_release(anycl_program *program);

/* cl/`file` as a user's program, for built-ins that are written on the public API. The context builds it once, and
 * keeps it until it closes. The context must be entered. */
anycl_program *anycl_program_embedded(anycl_context *ctx, const char *file, const char *build_options,
                                      anycl_error *err);

#endif
