/* The host's side of cl/elements/: describing elements to a kernel, and fitting its tiles to the device. */
#ifndef ANYCL_PRIMITIVES_ELEMENTS_H
#define ANYCL_PRIMITIVES_ELEMENTS_H

#include "base/types.h"
#include "primitives/input.h"

enum { ANYCL_MAX_RECORD_BYTES = 256 };

typedef struct anycl_tiled_spec {
    const char *file;
    const anycl_input *input; /* for a kernel that includes "anycl/input" */
    anycl_type type;          /* of `element` */
    size_t element_size;
    const char *definitions; /* the caller's OpenCL C, or NULL */
    anycl_text expressions;  /* filled by anycl_define_expression; freed by anycl_tiled_get */
    anycl_text preamble;     /* the kernel's own defines; freed by anycl_tiled_get */
    anycl_tunable group, vectors;
    bool doubles_tile;                       /* about twice the tuned vectors and registers */
    uint32_t registers;                      /* for anycl_register_options; 0 for no limit */
    size_t local_per_vector, local_per_item; /* bytes of local memory that the GPU shape takes */
} anycl_tiled_spec;

typedef struct anycl_tiled {
    anycl_module *module;
    uint64_t tile; /* elements; at least 1, even after an error */
} anycl_tiled;

/* Elements in one vector. */
uint32_t anycl_lanes(size_t element_size);

anycl_tiled anycl_tiled_get(anycl_context *ctx, anycl_tiled_spec *spec, anycl_error *err);

/* Defines a function that returns the caller's `expression`, which diagnostics call `label`. The name in `signature`
 * must start with `anycl_`. Nothing else of the caller's code is visible to the kernel, apart from `element`. */
void anycl_define_expression(anycl_tiled_spec *spec, const char *signature, const char *label, const char *expression);

/* Defines COMBINE and IDENTITY for a sum, a minimum or a maximum, or for the value behind an index. */
void anycl_define_op(anycl_text *preamble, anycl_op op);

/* Checks the size of a record, and that the device can work on doubles. `what` is "a scan" or the like. */
bool anycl_check_elements(const anycl_input *input, const char *what, anycl_error *err);

/* Checks that `output` is as `input` in type and length, and the same range or disjoint. */
bool anycl_check_output(const anycl_buffer *input, const anycl_buffer *output, const char *role, anycl_error *err);

/* Checks a buffer of one-byte flags that goes with `input`. */
bool anycl_check_flags(const anycl_input *input, const anycl_buffer *flags, const char *role, anycl_error *err);

/* Checks that two buffers, either of which may be NULL, share no memory. `roles` is "the flags and the output". */
bool anycl_check_apart(const anycl_buffer *a, const anycl_buffer *b, const char *roles, anycl_error *err);

#endif
