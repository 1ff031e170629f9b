/* The tool's one way to the inside of the library, for `bench`, `tune`, `verify` and the expressions of `run`. Other
 * commands need only the public headers, src/base, src/io and src/check. Handles stay opaque here too: internal.c is
 * the only file of the tool that reads their fields. */
#ifndef ANYCL_CLI_INTERNAL_H
#define ANYCL_CLI_INTERNAL_H

#include "base/cache.h"
#include "primitives/reference.h"
#include "runtime/devices/tunables.h"
#include "runtime/programs/directive.h"
#include "runtime/programs/module.h"
#include "runtime/programs/source.h"
#include "workloads/collatz.h"
#include "workloads/layout.h"
#include "workloads/reference.h"
#include <anycl/anycl.h>

/* ---- Devices ---- */

/* The driver's own answer to a query about the device or its platform, as from clGetDeviceInfo. */
int32_t internal_query_device(const anycl_device_info *device, bool of_platform, uint32_t query, size_t room,
                              void *answer, size_t *size_out);

/* ---- Contexts ---- */

bool internal_is_profiling(const anycl_context *ctx);

/* A second queue on the same device, which shares the driver's context. */
anycl_context *internal_open_sibling(const anycl_context *ctx, anycl_error *err);

/* NULL if the context has no cache on disk. */
const char *internal_cache_folder(const anycl_context *ctx);
bool internal_cache_is_writable(const anycl_context *ctx);

/* The cache that the environment describes, found without opening a device. The caller frees its folder. */
anycl_cache internal_default_cache(anycl_error *err);

/* A hash of all that the compiler would be given for these sources, and of the device, but not of the build options.
 * It is zero if some file cannot be read, or only the compiler can tell which files are included. */
anycl_hash internal_hash_sources(const anycl_context *ctx, const anycl_source *sources, size_t count,
                                 const anycl_program_options *options);

/* ---- Built-in kernels ---- */

/* A module of cl/. If only one thread uses the context, the module may be kept and launched. */
anycl_module *internal_module(anycl_context *ctx, const anycl_module_spec *spec, anycl_error *err);

/* Releases the context's modules, so that the next use of each loads or builds it again. */
void internal_drop_modules(anycl_context *ctx, anycl_error *err);

/* ---- Memory ---- */

/* Moves `count` elements between `host` and the buffer from its element `first`, without the cost of making a view. */
void internal_transfer(anycl_buffer *buffer, uint64_t first, uint64_t count, void *host, bool upload, anycl_error *err);
anycl_fence *internal_transfer_async(anycl_buffer *buffer, uint64_t first, uint64_t count, void *host, bool upload,
                                     anycl_error *err);

/* anycl_bind_buffer for a buffer of any type, whose bytes the parameter then sees as its own type. */
void internal_bind_bytes(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, anycl_error *err);

/* Releases the pooled device memory and the ring of staging memory, as a new context has neither. */
void internal_forget_memory(anycl_context *ctx, anycl_error *err);

/* The first takes the ring of staging memory from the context. The second puts it back, in place of any made since. */
struct anycl_ring *internal_take_ring(anycl_context *ctx);
void internal_restore_ring(anycl_context *ctx, struct anycl_ring *ring);

/* ---- Tuning ---- */

/* The values that the context builds its kernels with, where no traits string sets them. */
anycl_tuning internal_tuning(const anycl_context *ctx);
void internal_set_tuning(anycl_context *ctx, const anycl_tuning *tuning);

/* Writes them to the cache, where later contexts find them. */
bool internal_store_tuning(anycl_context *ctx, anycl_error *err);

/* The value in force, and whether a traits string set it. */
uint32_t internal_tuned(const anycl_context *ctx, anycl_tunable tunable);
bool internal_is_overridden(const anycl_context *ctx, anycl_tunable tunable);

#endif
