/* Built-in programs: built on first use, kept by the context, and launched with a list of arguments. This is all that
 * primitives, workloads and queries need to run a kernel. Each call needs the context to be entered, and does nothing
 * if `err` holds an error. */
#ifndef ANYCL_RUNTIME_PROGRAMS_MODULE_H
#define ANYCL_RUNTIME_PROGRAMS_MODULE_H

#include "runtime/contexts/tuning.h"
#include "runtime/memory/buffer.h"

/* The source is: the traits, ANYCL_GROUP, contraction off, cl/prelude.cl, cl/grid.cl, `preamble`, then `file`.
 * Either of the last two may include other files of cl/ as "anycl/NAME". */
typedef struct anycl_module_spec {
    const char *file;     /* a file or a folder of cl/, as source.h describes: "scan" */
    const char *preamble; /* defines and generated functions; may be NULL */
    const char *options;  /* for the compiler; may be NULL */
    uint32_t group;       /* work-items wanted in a group; the module may get fewer, down to 1 */
} anycl_module_spec;

enum { ANYCL_MODULE_KERNELS = 16 };

/* Only module.c and module_launch.c look inside. */
typedef struct anycl_module {
    struct anycl_module *next;
    anycl_context *ctx;
    anycl_hash key;
    uint32_t group;
    cl_uint kernel_count;
    cl_kernel kernels[ANYCL_MODULE_KERNELS];
    char names[ANYCL_MODULE_KERNELS][64];
    uint64_t safe_granules[ANYCL_MODULE_KERNELS]; /* for anycl_run_within_watchdog */
} anycl_module;

/* Whether a launch on this device may be cut into slices, as cl/grid.cl describes. */
static inline bool anycl_slices_launches(const anycl_context *ctx) {
    return ctx->traits->watchdog || ctx->device->max_global_size < SIZE_MAX;
}

/* Compiler options that hold each work-item to `registers`, so that more groups fit a multiprocessor at once. NULL
 * without the warps trait, or for ANYCL_ANY_REGISTERS. */
enum { ANYCL_ANY_REGISTERS = 255, ANYCL_OPTIONS_LENGTH = 64 };
const char *anycl_register_options(const anycl_context *ctx, uint32_t registers, uint32_t group,
                                   char text[ANYCL_OPTIONS_LENGTH]);

/* Valid until the context is left. A hit costs a hash of `spec`, so there is no need to hold on to it. */
anycl_module *anycl_module_get(anycl_context *ctx, const anycl_module_spec *spec, anycl_error *err);

/* The two halves of that, for a caller that can hash what decides the source more cheaply than it can write the source.
 * The first returns NULL if there is no module with that key yet.
 *
 * `user_code`, which may be NULL, is a user's OpenCL C, and goes between the prelude and the preamble. It may use any
 * names that do not start with `anycl_` or `ANYCL_`, and the module can call only what has such a name: isolate.h says
 * how. */
anycl_module *anycl_module_find(anycl_context *ctx, anycl_hash key);
anycl_module *anycl_module_add(anycl_context *ctx, anycl_hash key, const anycl_module_spec *spec, const char *user_code,
                               anycl_error *err);

/* ANYCL_GROUP as built: the spec's, lowered to what the traits and every kernel of the module allow. */
uint32_t anycl_module_group(const anycl_module *module);

/* The fewest groups among which to share work that would take a work-item about this many iterations in one group. More
 * than one is needed where a driver limits loops, and where a watchdog does, since slices are made of whole groups. */
uint64_t anycl_fewest_groups(const anycl_context *ctx, uint64_t iterations);

/* Whether the driver lets a work-item loop this often. The second also refuses `what` ("this layout") if it does not.
 */
bool anycl_loops_fit(const anycl_context *ctx, uint64_t iterations);
bool anycl_check_loops(const anycl_context *ctx, uint64_t iterations, const char *what, anycl_error *err);

/* A value fills one parameter. A buffer fills two, `global T *name, ulong name_first`, and the kernel starts with
 * `name += name_first`: that is how built-ins take views at any offset. For a NULL buffer, anycl_is_given(name_first)
 * is false, and the pointer must be neither used nor tested. */
typedef struct anycl_argument {
    const anycl_buffer *buffer;
    const void *value; /* NULL for a buffer */
    size_t size;
} anycl_argument;

#define ANYCL_BUFFER(handle) ((anycl_argument){.buffer = (handle)})
#define ANYCL_VALUE(type, number) ((anycl_argument){.value = &(type){number}, .size = sizeof(type)})
#define ANYCL_BYTES(address, bytes) ((anycl_argument){.value = (address), .size = (bytes)})

/* Queues `groups` work-groups of ANYCL_GROUP in one dimension; none is fine. Profiles use the kernel's name. */
bool anycl_module_launch(anycl_module *module, const char *kernel, uint64_t groups, const anycl_argument *arguments,
                         size_t argument_count, anycl_error *err);

#define ANYCL_LAUNCH(module, kernel, groups, err, ...)                                                                 \
    anycl_module_launch(module, kernel, groups, (anycl_argument[]){__VA_ARGS__},                                       \
                        sizeof((anycl_argument[]){__VA_ARGS__}) / sizeof(anycl_argument), err)

/* Frees all of the context's modules, so that each is built or loaded again on its next use. */
void anycl_modules_drop(anycl_context *ctx);

#endif
