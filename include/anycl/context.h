/* A context is one device with its queue, its programs and its memory. Work is queued and runs in call order; reads
 * and anycl_finish wait for it. Any thread may use a context. */
#ifndef ANYCL_CONTEXT_H
#define ANYCL_CONTEXT_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For `flags` below. With this flag, anycl_close leaves the context's handles alive, and the context itself is freed
 * with the last of them. A garbage collector can then close contexts and free schedulers and handles in any order. */
#define ANYCL_DEFER_CLOSE UINT64_C(1)

/* Start every options struct from its _INIT macro, which records the struct's size so that later versions can append
 * fields. A NULL pointer to options means the defaults. */
typedef struct anycl_options {
    size_t struct_size;
    const char *traits;      /* overrides such as "shape=gpu,max_group=64", applied after ANYCL_TRAITS */
    const char *cache_dir;   /* NULL for ANYCL_CACHE_DIR or the XDG cache folder; "" for no cache on disk */
    uint64_t pinned_limit;   /* bytes that anycl may pin to stage transfers; 0 turns staging off */
    uint64_t scratch_limit;  /* bytes of idle scratch memory kept for reuse; never more than a quarter of the device */
    uint32_t threads;        /* host threads that copy for a transfer; 0 for one per core, up to 16 */
    bool profile;            /* record every transfer and kernel for anycl_profile_take */
    bool ignore_environment; /* read no ANYCL_* variable */
    uint64_t flags;          /* 0 or ANYCL_DEFER_CLOSE */
} anycl_options;

#define ANYCL_OPTIONS_INIT                                                                                             \
    { sizeof(anycl_options), NULL, NULL, UINT64_C(64) << 20, UINT64_MAX, 0, false, false, 0 }

/* Opens the best device that matches the selector. NULL stands for ANYCL_DEVICE, or else the best device. */
ANYCL_API anycl_context *anycl_open(const char *selector, const anycl_options *options, anycl_error *err);

/* Waits for queued work, then frees the context and all that it still owns. Those handles are then dead.
 * Under ANYCL_DEFER_CLOSE they stay usable instead, and each must be freed, pinned memory included. `ctx` may then
 * still be passed to other calls for as long as one of its handles lives. */
ANYCL_API void anycl_close(anycl_context *ctx);

/* Waits for all queued work. If some of it failed, the error names the operation. */
ANYCL_API anycl_code anycl_finish(anycl_context *ctx, anycl_error *err);

/* The compiler's whole output for the last failed build, or "". Valid until another build fails on this context. */
ANYCL_API const char *anycl_build_log(anycl_context *ctx);

/* Told the fraction of the current call that is done, on the calling thread. Return false to cancel the call, which
 * then fails with ANYCL_ERROR_CANCELLED and leaves its output partly written. */
typedef bool (*anycl_progress)(double fraction, void *user);

/* Cuts collatz, mandelbrot, graph layout and independent kernels into launches of about `target_ms` each, so that a
 * display's watchdog does not kill them. A sliced call waits for each slice. With a target of 0, work is sliced at
 * 100 ms if the device has a watchdog or `progress` is set, and is otherwise launched whole, which is the default.
 * On a device with a watchdog, long primitives and queries are sliced too, but they report no progress. */
ANYCL_API anycl_code anycl_set_slicing(anycl_context *ctx, double target_ms, anycl_progress progress, void *user,
                                       anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
