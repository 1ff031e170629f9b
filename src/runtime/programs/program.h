/* The inside of a user's program. */
#ifndef ANYCL_RUNTIME_PROGRAMS_PROGRAM_H
#define ANYCL_RUNTIME_PROGRAMS_PROGRAM_H

#include "runtime/contexts/context.h"
#include "runtime/programs/signature.h"

enum { ANYCL_MOST_ALONE = 8 };

/* A program of the driver that holds one of the source's kernels; NULL if it could not be built so. */
typedef struct anycl_lone_kernel {
    const anycl_entry_point *entry;
    cl_program cl;
} anycl_lone_kernel;

struct anycl_program {
    anycl_owned owned;
    anycl_context *ctx;
    size_t references; /* the caller's, and one for each kernel */
    char *name;
    char *source;  /* for any device: what a bundle stores */
    char *options; /* for the compiler */
    char *folders; /* more options, for includes that anycl cannot follow */
    char *text;    /* for this device: the traits, then `source` with the prelude written out; NULL for SPIR-V */
    anycl_hash key;
    anycl_signatures signatures;
    bool precompiled;
    char *warning; /* NULL until it is asked for */

    /* What the driver has built, which compile.c looks after. */
    cl_program whole; /* with every kernel; NULL until it is needed */
    bool piecemeal;   /* no binary is taken of `whole`: the kernels in use are built and cached alone */
    bool uncached;    /* the compiler read files of its own, so `key` is good for this build alone */
    anycl_lone_kernel alone[ANYCL_MOST_ALONE];
    size_t alone_count;
};

/* The context must be entered. */
void anycl_program_release(anycl_program *program);

#endif
