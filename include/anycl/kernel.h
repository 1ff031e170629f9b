/* Your own kernels: build a program, bind a kernel's arguments by name, launch. docs/kernels.md has examples. */
#ifndef ANYCL_KERNEL_H
#define ANYCL_KERNEL_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_program anycl_program;
typedef struct anycl_kernel anycl_kernel;

/* ---- Programs ---- */

typedef struct anycl_source {
    const char *name; /* what diagnostics call it; `#include "x"` looks beside it first */
    const char *text; /* NULL to read the file `name` */
    bool header;      /* not compiled by itself: it stands in for the file `name` in an #include */
} anycl_source;

typedef struct anycl_program_options {
    size_t struct_size;
    const char *const *defines;      /* "N=4" or "FAST", ending in NULL */
    const char *const *include_dirs; /* ending in NULL */
    const char *build_options;       /* for the driver's compiler */
    const char *only_kernel;         /* if set, the program may lack every kernel but this one, and so build sooner */
} anycl_program_options;

#define ANYCL_PROGRAM_OPTIONS_INIT                                                                                     \
    { sizeof(anycl_program_options), NULL, NULL, NULL, NULL }

/* Builds the sources, in order, as one program, or takes it from the cache. They may include "anycl/prelude.cl". A
 * file that is given alone may also be a SPIR-V module or, with no options, a bundle. */
ANYCL_API anycl_program *anycl_program_new(anycl_context *ctx, const anycl_source *sources, size_t count,
                                           const anycl_program_options *options, anycl_error *err);

/* The same for one string, which diagnostics call "source", and for one file. */
ANYCL_API anycl_program *anycl_program_from_text(anycl_context *ctx, const char *text,
                                                 const anycl_program_options *options, anycl_error *err);
ANYCL_API anycl_program *anycl_program_from_file(anycl_context *ctx, const char *path,
                                                 const anycl_program_options *options, anycl_error *err);

/* A SPIR-V module, on a device that has cl_khr_il_program. Of the options it takes only `build_options`. */
ANYCL_API anycl_program *anycl_program_from_spirv(anycl_context *ctx, const void *module, size_t size,
                                                  const anycl_program_options *options, anycl_error *err);

/* Loads the bundle's binary if it has one for this device, driver and traits, and otherwise builds its source. */
ANYCL_API anycl_program *anycl_program_from_bundle(anycl_context *ctx, const void *bundle, size_t size,
                                                   anycl_error *err);

/* The bytes of a bundle, released with free(), from one program as built on each of `count` contexts. */
ANYCL_API void *anycl_bundle_programs(anycl_program *const *programs, size_t count, size_t *size, anycl_error *err);

/* Its kernels stay usable. */
ANYCL_API void anycl_program_free(anycl_program *program);

/* True if the program came as a binary, from a bundle or the cache, so that no source has been compiled so far. */
ANYCL_API bool anycl_program_precompiled(const anycl_program *program);

/* "", or why a program that built here would not on other drivers: it needs more than OpenCL C 1.2 and has no -cl-std.
 * Finding out may take another compilation. The text lives as long as the program. */
ANYCL_API const char *anycl_program_warning(anycl_program *program);

/* ---- Signatures. They live as long as the program, or any of its kernels. ---- */

typedef enum anycl_parameter_kind {
    ANYCL_PARAMETER_VALUE,
    ANYCL_PARAMETER_GLOBAL,
    ANYCL_PARAMETER_CONSTANT,
    ANYCL_PARAMETER_LOCAL,
    ANYCL_PARAMETER_IMAGE_2D,
    ANYCL_PARAMETER_IMAGE_3D,
    ANYCL_PARAMETER_SAMPLER,
    ANYCL_PARAMETER_OTHER /* any other kind of image, which `image` names; or a pipe, which anycl cannot bind */
} anycl_parameter_kind;

/* OpenCL C's image types, from image1d_t to image2d_array_depth_t. */
typedef enum anycl_image_kind {
    ANYCL_IMAGE_NONE,
    ANYCL_IMAGE_1D,
    ANYCL_IMAGE_1D_BUFFER,
    ANYCL_IMAGE_1D_ARRAY,
    ANYCL_IMAGE_2D,
    ANYCL_IMAGE_2D_ARRAY,
    ANYCL_IMAGE_3D,
    ANYCL_IMAGE_2D_DEPTH,
    ANYCL_IMAGE_2D_ARRAY_DEPTH
} anycl_image_kind;

/* From `type` to `alignment`, the fields describe a value, or what a pointer points to, with typedefs resolved. */
typedef struct anycl_parameter {
    const char *name;        /* "" if it has none */
    const char *declaration; /* "global const real *x" */
    anycl_parameter_kind kind;
    anycl_type type;       /* of one lane; ANYCL_RECORD for a struct, an atomic or void; ANYCL_U16 for half */
    uint32_t width;        /* lanes of a vector; otherwise 1 */
    uint32_t size;         /* sizeof, so 16 for float3; 0 for void */
    uint32_t alignment;    /* bytes */
    bool writable;         /* a global pointer that is not to const, or an image that is not read_only */
    anycl_type exact_type; /* as `type`, but ANYCL_F16 for half, the number in an atomic, and ANYCL_I64 for a pointer */
    anycl_image_kind image;
} anycl_parameter;

typedef struct anycl_signature {
    const char *name;
    size_t parameter_count;
    uint64_t required_local[3]; /* from reqd_work_group_size; otherwise zeros */
} anycl_signature;

/* Kernels are in order of name, and parameters as declared. Both give NULL past the end. */
ANYCL_API const anycl_signature *anycl_program_signature(const anycl_program *program, size_t position);
ANYCL_API const anycl_parameter *anycl_signature_parameter(const anycl_signature *signature, size_t position);

/* ---- Kernels. Each holds its own bindings, and is used by one thread at a time. ---- */

/* `name` may be NULL where the program has one kernel. */
ANYCL_API anycl_kernel *anycl_kernel_new(anycl_program *program, const char *name, anycl_error *err);
ANYCL_API void anycl_kernel_free(anycl_kernel *kernel);
ANYCL_API const anycl_signature *anycl_kernel_signature(const anycl_kernel *kernel);

/* The most work-items in a group that the driver promises for this kernel, which may be below the device's. */
ANYCL_API uint64_t anycl_kernel_max_group(const anycl_kernel *kernel);

/* The fields of the struct that a parameter holds or points to, released with free(). The text is what NumPy calls a
 * `descr`: "[('mass', '<f4'), ('', '|V12'), ('at', '<f4', (4,))]". The entries lie end to end, and those with no name
 * are padding. A vector is an array, a union is plain bytes, and a pointer is '<i8'. The first call compiles a probe.
 * If the source does not show the members plainly, the error is ANYCL_ERROR_UNSUPPORTED. */
ANYCL_API char *anycl_kernel_layout(const anycl_kernel *kernel, const char *name, anycl_error *err);

/* Wherever a call takes a parameter's name, its position will do, counted from 0: "2" is the third parameter.
 *
 * A binding lasts until it is replaced, and one that is refused leaves the last in place. It keeps its buffer
 * or image alive, but for a wrapped buffer: once that is freed, a launch is refused.
 *
 * A buffer has the parameter's `exact_type` or `type`. It may hold the scalars of a vector type, in whole vectors, or
 * records of the size of a vector or a struct. A view must start at a multiple of the `alignment` trait. */
ANYCL_API anycl_code anycl_bind_buffer(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, anycl_error *err);

/* Gives a global or constant pointer the value NULL. */
ANYCL_API anycl_code anycl_bind_null(anycl_kernel *kernel, const char *name, anycl_error *err);

/* Copies `size` bytes: a scalar or the lanes of a vector of `type`, or a struct as ANYCL_RECORD. */
ANYCL_API anycl_code anycl_bind_value(anycl_kernel *kernel, const char *name, anycl_type type, const void *value,
                                      size_t size, anycl_error *err);

/* Local memory for `count` of what the parameter points to; bytes, for void. */
ANYCL_API anycl_code anycl_bind_local(anycl_kernel *kernel, const char *name, uint64_t count, anycl_error *err);

static inline anycl_code anycl_bind_i32(anycl_kernel *kernel, const char *name, int32_t value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_I32, &value, sizeof value, err);
}
static inline anycl_code anycl_bind_u32(anycl_kernel *kernel, const char *name, uint32_t value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_U32, &value, sizeof value, err);
}
static inline anycl_code anycl_bind_i64(anycl_kernel *kernel, const char *name, int64_t value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_I64, &value, sizeof value, err);
}
static inline anycl_code anycl_bind_u64(anycl_kernel *kernel, const char *name, uint64_t value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_U64, &value, sizeof value, err);
}
static inline anycl_code anycl_bind_f32(anycl_kernel *kernel, const char *name, float value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_F32, &value, sizeof value, err);
}
static inline anycl_code anycl_bind_f64(anycl_kernel *kernel, const char *name, double value, anycl_error *err) {
    return anycl_bind_value(kernel, name, ANYCL_F64, &value, sizeof value, err);
}

/* Promises that work-items know their place by get_global_id alone: no group or local ids, sizes, offsets, barriers
 * or local memory. anycl may then cut a launch into a body and a remainder, so that any size is fast, and into the
 * slices of anycl_set_slicing. */
ANYCL_API anycl_code anycl_set_independent(anycl_kernel *kernel, bool independent, anycl_error *err);

/* ---- Launches. They queue the work and return; no work-item ever runs outside the range. ---- */

/* Entries past `dimensions` are ignored. */
typedef struct anycl_range {
    uint32_t dimensions; /* 1 to 3 */
    uint64_t global[3];
    uint64_t local[3];  /* zeros for the kernel's required size, or else anycl's choice */
    uint64_t offset[3]; /* the first global id */
} anycl_range;

/* `count` work-items in one dimension. */
ANYCL_API anycl_code anycl_launch(anycl_kernel *kernel, uint64_t count, anycl_error *err);
ANYCL_API anycl_code anycl_launch_range(anycl_kernel *kernel, const anycl_range *range, anycl_error *err);

typedef struct anycl_step {
    anycl_kernel *kernel;
    anycl_range range;
} anycl_step;

/* Two of the caller's variables, which hold buffers of one type and length. */
typedef struct anycl_swap {
    anycl_buffer **a, **b;
} anycl_swap;

/* Launches the steps in order, `rounds` times. Between rounds each swap in turn exchanges its two buffers, in the
 * steps' bindings and in the caller's variables. So the variable that was bound as the output holds the last result,
 * however many rounds ran. A swap that fails leaves its buffers unbound. */
ANYCL_API anycl_code anycl_iterate(const anycl_step *steps, size_t step_count, const anycl_swap *swaps,
                                   size_t swap_count, uint64_t rounds, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
