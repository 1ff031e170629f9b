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

/* Puts the kernels in order of name. */
void anycl_signatures_sort(anycl_signatures *signatures);

/* Writes the `declaration` of a parameter whose other fields are set. `starred` makes it a pointer to `type`. */
bool anycl_declare_parameter(anycl_parameter *parameter, const char *type, bool starred, anycl_error *err);

/* clCreateKernel, by the name that the source gave the kernel. */
cl_kernel anycl_create_driver_kernel(cl_program program, const char *name, anycl_error *err);

/* OpenCL C's own scalar, vector and atomic types, numbered from 0 to ANYCL_BUILTIN_TYPES - 1. The atomics come last. */
enum { ANYCL_BUILTIN_TYPES = 72, ANYCL_BUILTIN_NAME_LENGTH = 16 };

/* Sets the parameter's two types, width, size and alignment to those of a built-in type, and gives that type's name. */
void anycl_builtin_type(size_t number, anycl_parameter *parameter, char name[ANYCL_BUILTIN_NAME_LENGTH]);

/* The same for the scalar or vector of this name. For "void" it sets nothing, and for any other name it is false. */
bool anycl_resolve_by_name(anycl_parameter *parameter, const char *type);

/* How OpenCL C spells a kind of image, and how a message does: "image2d_t" and "a 2-D image". */
const char *anycl_image_type_name(anycl_image_kind kind);
const char *anycl_image_kind_phrase(anycl_image_kind kind);

#endif
