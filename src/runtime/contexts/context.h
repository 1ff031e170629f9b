/* The inside of a context: its lock, and the objects that it owns. */
#ifndef ANYCL_RUNTIME_CONTEXTS_CONTEXT_H
#define ANYCL_RUNTIME_CONTEXTS_CONTEXT_H

#include "base/cache.h"
#include "runtime/devices/status.h"
#include "runtime/queues/callbacks.h"
#include <pthread.h>

/* The first member of every object that a context owns. Such an object is one of two kinds:
 *   - A handle, such as a buffer or a kernel, which the caller may free at any time.
 *   - A part, such as the memory pool, which the context keeps for itself until it closes.
 * Closing destroys the handles and then the parts, each newest first. `destroy` must call anycl_disown. */
typedef struct anycl_owned {
    struct anycl_owned *previous, *next;
    void (*destroy)(struct anycl_owned *self);
} anycl_owned;

struct anycl_context {
    pthread_mutex_t lock; /* recursive; held for the length of each public call */
    size_t depth;         /* how many times the thread that holds the lock has entered */
    bool closed;          /* by anycl_close; the context is freed as soon as it has no handle */
    anycl_device *device;
    const anycl_traits *traits;
    anycl_options options; /* with its strings cleared: see `device` and `cache` */
    anycl_cache cache;
    anycl_tuning tuning; /* the values that `anycl tune` stored */
    cl_context cl;
    anycl_queue *queue;
    anycl_owned handles, parts; /* the heads of two circular lists */
    anycl_callbacks callbacks;  /* for wrapped memory that queued work may still use */
    char *build_log;            /* of the last build that failed; may be NULL */
    uint64_t last_tile;         /* elements in a tile of the latest primitive, so that checks can probe its edges */

    /* As anycl_set_slicing left them. */
    double slice_ms;
    anycl_progress progress;
    void *progress_user;

    /* State of the folders above this one, which is opaque here. Each is NULL until its file first needs it. */
    struct anycl_pool *pool;                       /* memory/storage.c */
    struct anycl_pinned *pinned;                   /* memory/pinned.c */
    struct anycl_ring *ring;                       /* memory/ring.c */
    struct anycl_shared_blocks *shared_blocks;     /* memory/shared.c */
    struct anycl_lookback_state *lookback;         /* memory/lookback.c */
    struct anycl_modules *modules;                 /* programs/module.c */
    anycl_buffer *stand_in;                        /* programs/module_launch.c */
    struct anycl_shared_programs *shared_programs; /* programs/shared.c; borrowed from a scheduler */
};

/* Locks the context, unless `err` holds an error, `ctx` is NULL or this is a forked child. If it returns true, end
 * with anycl_leave, which returns the code. Public calls may be used in between.
 * The outermost anycl_leave runs the callbacks that are due, and frees a closed context whose last handle has gone. */
bool anycl_enter(anycl_context *ctx, anycl_error *err);
anycl_code anycl_leave(anycl_context *ctx, const anycl_error *err);

/* The body of a public _free: locks the context and destroys the handle. It does nothing in a forked child. */
void anycl_destroy(anycl_context *ctx, anycl_owned *handle);

/* A context with no queue yet. It takes over `device`, even on failure. */
anycl_context *anycl_context_new(anycl_device *device, anycl_error *err);

/* The rest need the context to be entered. */

/* Registers a new object as a handle. */
void anycl_own(anycl_context *ctx, anycl_owned *object, void (*destroy)(anycl_owned *));

/* Turns a handle into a part. */
void anycl_keep(anycl_context *ctx, anycl_owned *handle);

/* Allocates a zeroed part of `size` bytes, which must start with an anycl_owned. */
void *anycl_part_new(anycl_context *ctx, size_t size, void (*destroy)(anycl_owned *), anycl_error *err);

/* Takes an object off the context's lists. It may be called again. */
void anycl_disown(anycl_owned *object);

/* If the context is profiling, records work that the host timed, from `start_ms` until now. */
void anycl_profile_host(anycl_context *ctx, const anycl_operation *operation, double start_ms);

/* False, with an error that names `what` ("an f64 scan"), on a device without doubles. */
bool anycl_require_fp64(const anycl_context *ctx, const char *what, anycl_error *err);

#endif
