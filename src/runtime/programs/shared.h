/* Built-in programs that sibling contexts share, so that each is built once for a device and not once for each queue.
 */
#ifndef ANYCL_RUNTIME_PROGRAMS_SHARED_H
#define ANYCL_RUNTIME_PROGRAMS_SHARED_H

#include "runtime/contexts/context.h"

/* A context uses one of these once its `shared_programs` points to it. Any number of threads may. */
typedef struct anycl_shared_programs anycl_shared_programs;

anycl_shared_programs *anycl_shared_programs_new(anycl_error *err);
void anycl_shared_programs_free(anycl_shared_programs *shared);

/* As anycl_build_cached, but it takes the program from a sibling that has built it already. */
cl_program anycl_build_shared(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err);

#endif
