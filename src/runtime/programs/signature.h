/* What a program's kernels take: asked of the driver (signature.c), with typedefs and structs resolved by a probe
 * kernel (probe.c). The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SIGNATURE_H
#define ANYCL_RUNTIME_PROGRAMS_SIGNATURE_H

#include "runtime/contexts/context.h"
#include <anycl/kernel.h>

/* Owns its strings. */
typedef struct anycl_entry_point {
    anycl_signature signature;
    anycl_parameter *parameters;
} anycl_entry_point;

/* Start as {0}. */
typedef struct anycl_signatures {
    anycl_entry_point *kernels;
    size_t count;
} anycl_signatures;

/* `program` was built from `text` with `options`, which include -cl-kernel-arg-info. */
bool anycl_signatures_read(anycl_signatures *signatures, anycl_context *ctx, cl_program program, const char *text,
                           const char *options, anycl_error *err);
void anycl_signatures_free(anycl_signatures *signatures);

/* clCreateKernel, by the name that the source gave the kernel. */
cl_kernel anycl_create_driver_kernel(cl_program program, const char *name, anycl_error *err);

/* OpenCL C's own scalar and vector types, numbered from 0 to ANYCL_BUILTIN_TYPES - 1. */
enum { ANYCL_BUILTIN_TYPES = 66, ANYCL_BUILTIN_NAME_LENGTH = 16 };

/* Sets the parameter's type, width, size and alignment to those of a built-in type, and gives that type's name. */
void anycl_builtin_type(size_t number, anycl_parameter *parameter, char name[ANYCL_BUILTIN_NAME_LENGTH]);

/* A parameter whose type the driver gave by name only. */
typedef struct anycl_unresolved {
    anycl_parameter *parameter;
    char *type; /* in OpenCL C */
} anycl_unresolved;

/* Sets each parameter's type, width, size and alignment to what the compiler says at the end of `text`. */
bool anycl_probe_types(anycl_context *ctx, const char *text, const char *options, const anycl_unresolved *types,
                       size_t count, anycl_error *err);

#endif
