/* The inside of a user's kernel: what is bound to it (kernel.c), and how its range is cut into groups (plan.c). */
#ifndef ANYCL_RUNTIME_KERNELS_KERNEL_H
#define ANYCL_RUNTIME_KERNELS_KERNEL_H

#include "runtime/memory/buffer.h"
#include "runtime/programs/program.h"

/* Holds a reference to each buffer and to `memory`, any of which may be NULL. */
typedef struct anycl_binding {
    bool bound;
    anycl_buffer *buffer;
    anycl_buffer *pixels; /* the buffer behind a buffer image */
    cl_mem memory;        /* an image, or the sub-buffer of a view */
    uint64_t bytes;       /* of the buffer, the image or the local memory */
} anycl_binding;

/* Axes past `dimensions` hold one work-item. Only an independent kernel's `local` may leave a remainder. */
typedef struct anycl_plan {
    cl_uint dimensions;
    size_t offset[3], global[3], local[3];
    uint64_t items;
} anycl_plan;

struct anycl_kernel {
    anycl_owned owned;
    anycl_context *ctx;
    anycl_program *program;
    const anycl_entry_point *entry;
    cl_kernel cl;
    anycl_binding *bindings; /* one for each parameter */
    uint64_t group_limit;    /* as the driver reports it for this kernel, within the traits */
    uint64_t group_multiple; /* the hardware runs this many work-items together */
    uint64_t own_local_bytes;
    uint64_t constant_limit; /* bytes */
    bool independent;
    anycl_range planned; /* the last range, and the plan for it; no dimensions if there is none */
    anycl_plan plan;
};

/* anycl_enter on a kernel's context. */
bool anycl_enter_kernel(const anycl_kernel *kernel, anycl_error *err);

/* The rest need the context to be entered. */

/* The parameter with this name or position. */
const anycl_parameter *anycl_parameter_named(const anycl_kernel *kernel, const char *name, anycl_error *err);

/* Sets an error which says what the parameter takes. `offer` is what the caller tried to bind: "a buffer". */
void anycl_refuse_offer(const anycl_kernel *kernel, const anycl_parameter *parameter, const char *offer,
                        anycl_error *err);

/* Both of those, for a parameter that must be of one of `kinds`, a set of 1 << anycl_parameter_kind. */
const anycl_parameter *anycl_find_parameter(const anycl_kernel *kernel, const char *name, unsigned kinds,
                                            const char *offer, anycl_error *err);

/* Gives the driver `value`, and records `binding`, whose references it takes over even on failure. */
bool anycl_set_binding(anycl_kernel *kernel, const anycl_parameter *parameter, anycl_binding binding, size_t size,
                       const void *value, anycl_error *err);

bool anycl_require_images(const anycl_context *ctx, anycl_error *err);

cl_mem anycl_sub_buffer_new(const anycl_buffer *view, anycl_error *err);

/* May wait for the queue. */
void anycl_sub_buffer_release(anycl_context *ctx, cl_mem part);

/* Valid until the kernel's next plan. */
const anycl_plan *anycl_plan_range(anycl_kernel *kernel, const anycl_range *range, anycl_error *err);

/* anycl_bind_buffer, which may leave out its check of the buffer's type. */
anycl_code anycl_bind_memory(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, bool of_any_type,
                             anycl_error *err);

#endif
