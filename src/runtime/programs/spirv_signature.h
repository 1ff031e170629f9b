/* What the kernels of a SPIR-V module take. Drivers do not say, so anycl reads the module itself. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SPIRV_SIGNATURE_H
#define ANYCL_RUNTIME_PROGRAMS_SPIRV_SIGNATURE_H

#include "runtime/programs/signature.h"

/* `name` labels an error. Free the signatures even after one. */
bool anycl_spirv_signatures(anycl_signatures *signatures, const uint32_t *words, size_t count, const char *name,
                            anycl_error *err);

#endif
