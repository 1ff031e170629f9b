/* What a program's kernels take, as the driver describes them. probe.h resolves their typedefs and structs.
 * The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SIGNATURE_H
#define ANYCL_RUNTIME_PROGRAMS_SIGNATURE_H

#include "runtime/contexts/context.h"
#include <anycl/kernel.h>

/* Owns its strings. */
typedef struct anycl_entry_point {
    anycl_signature signature;
    anycl_parameter *parameters;
    char **unresolved; /* for each parameter, its type in OpenCL C while that is known by name only; otherwise NULL */
} anycl_entry_point;

/* Start as {0}. */
typedef struct anycl_signatures {
    anycl_entry_point *kernels;
    size_t count;
} anycl_signatures;

/* `program` was built with -cl-kernel-arg-info. */
bool anycl_signatures_read(anycl_signatures *signatures, const anycl_context *ctx, cl_program program,
                           anycl_error *err);
void anycl_signatures_free(anycl_signatures *signatures);

/* clCreateKernel, by the name that the source gave the kernel. */
cl_kernel anycl_create_driver_kernel(cl_program program, const char *name, anycl_error *err);

/* OpenCL C's own scalar and vector types, numbered from 0 to ANYCL_BUILTIN_TYPES - 1. */
enum { ANYCL_BUILTIN_TYPES = 66, ANYCL_BUILTIN_NAME_LENGTH = 16 };

/* Sets the parameter's type, width, size and alignment to those of a built-in type, and gives that type's name. */
void anycl_builtin_type(size_t number, anycl_parameter *parameter, char name[ANYCL_BUILTIN_NAME_LENGTH]);

#endif
