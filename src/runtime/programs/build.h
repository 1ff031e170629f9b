/* From OpenCL C to a cl_program, through the cache on disk. The context must be entered. */
#ifndef ANYCL_RUNTIME_PROGRAMS_BUILD_H
#define ANYCL_RUNTIME_PROGRAMS_BUILD_H

#include "runtime/contexts/context.h"

/* `name` labels errors and profile events. A failure leaves the compiler's output for anycl_build_log. */
cl_program anycl_build_source(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err);

/* The same for a program that the caller has created, which it takes over. */
cl_program anycl_build_created(anycl_context *ctx, cl_program program, const char *name, const char *source,
                               const char *options, anycl_error *err);

/* Appends lines that keep pocl's Clang from compiling the kernels of the text that follows, except for `kept`, which
 * may be NULL. The text may then fail to build, as it does if one of its kernels calls `kept`. */
void anycl_omit_kernels(anycl_text *source, const char *kept);

/* For a source of anycl's own making, which may not compile. That gives NULL, and sets `rejection` in place of `err`
 * and the build log. */
cl_program anycl_try_source(anycl_context *ctx, const char *name, const char *source, const char *options,
                            anycl_error *rejection, anycl_error *err);

/* A compiler's output with the files and lines that the #line directives of `source` give, released with free(). */
char *anycl_relocate_diagnostics(const anycl_context *ctx, const char *source, const char *diagnostics,
                                 anycl_error *err);

/* NULL if the driver refuses the binary, which is no error: the caller builds from source. */
cl_program anycl_build_binary(anycl_context *ctx, const char *name, const void *binary, size_t size,
                              const char *options);

/* A built program's binary, released with free(). */
void *anycl_program_binary(const anycl_context *ctx, cl_program program, size_t *size, anycl_error *err);

/* anycl_build_source with the cache before and after it. `source` must include no file. */
cl_program anycl_build_cached(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err);

#endif
