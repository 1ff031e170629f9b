/* Programs that come as SPIR-V. A module is held as text, so that it is keyed, cached and bundled as any source is. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SPIRV_H
#define ANYCL_RUNTIME_PROGRAMS_SPIRV_H

#include "runtime/programs/bundle.h"

static inline bool anycl_is_spirv(anycl_bytes bytes) {
    static const uint32_t magic = 0x07230203;
    return bytes.size >= sizeof magic && memcmp(bytes.data, &magic, sizeof magic) == 0;
}

/* Appends the text that stands for a module, which is part of the bundle format. `name` labels an error. */
bool anycl_spirv_to_source(anycl_text *source, anycl_bytes module, const char *name, anycl_error *err);

bool anycl_source_is_spirv(const char *source);

/* The signatures of the module that `source` stands for. Free them even after an error. */
bool anycl_spirv_read(anycl_signatures *signatures, const char *source, const char *name, anycl_error *err);

/* Builds a module whose signatures could be read. The context must be entered. */
cl_program anycl_build_spirv(anycl_context *ctx, const char *name, const char *source, const char *options,
                             anycl_error *err);

#endif
