/* The inside of a context, and the bracket that every public call on one goes through. */
#ifndef ANYCL_RUNTIME_CONTEXTS_CONTEXT_H
#define ANYCL_RUNTIME_CONTEXTS_CONTEXT_H

#include "runtime/devices/device.h"
#include "runtime/devices/status.h"
#include <anycl/profile.h>
#include <pthread.h>

/* The first member of whatever anycl_close must free if the caller has not. Objects are destroyed newest first, and
 * `destroy` calls anycl_disown. An older object that holds a buffer does so with anycl_buffer_retain. */
typedef struct anycl_owned {
    struct anycl_owned *previous, *next;
    void (*destroy)(struct anycl_owned *self);
} anycl_owned;

struct anycl_context {
    pthread_mutex_t lock; /* recursive; held for the length of each public call */
    anycl_device *device;
    const anycl_traits *traits;
    anycl_options options; /* with its strings cleared: see `device` and `cache_dir` */
    char *cache_dir;       /* NULL for none */
    anycl_tuning tuning;   /* stored winners */
    cl_context cl;
    cl_command_queue queue; /* in order */
    uint32_t lane;          /* what profiles call `queue` */
    anycl_owned owned;      /* head of a circular list */

    struct anycl_pending *pending; /* queue.c */
    struct anycl_storage *idle;    /* storage.c: scratch memory, most recently used first */
    uint64_t idle_bytes;           /* storage.c */
    uint64_t allocated_bytes;      /* storage.c */
    struct anycl_pinned *pinned;   /* pinned.c */
    struct anycl_ring *ring;       /* ring.c */
    struct anycl_module *modules;  /* module.c: most recently used first */
    anycl_buffer *lookback_state;  /* lookback.c */
    uint32_t lookback_epoch;       /* lookback.c */
    bool lookback_spoiled;         /* lookback.c: queued work failed, perhaps half-way */
    char *build_log;               /* build.c */
    anycl_profile *profile;        /* profile.c: NULL unless profiling */

    uint64_t last_tile;        /* elements in a tile of the latest primitive, so that checks can probe its edges */
    struct anycl_shelf *shelf; /* lane.c */
    /* lane.c: if set, built-in programs come from this in place of anycl_build_cached. */
    cl_program (*build)(anycl_context *ctx, const char *name, const char *source, const char *options,
                        anycl_error *err);

    double slice_ms;
    anycl_progress progress;
    void *progress_user;
};

/* Locks the context, unless `err` holds an error, `ctx` is NULL or this is a forked child. If it returns true, end
 * with anycl_leave, which returns the code. Public calls may be used in between. */
bool anycl_enter(anycl_context *ctx, anycl_error *err);
anycl_code anycl_leave(anycl_context *ctx, const anycl_error *err);

void anycl_own(anycl_context *ctx, anycl_owned *object, void (*destroy)(anycl_owned *));
void anycl_disown(anycl_owned *object);

/* The body of a public _free: locks the context and destroys the object. Does nothing in a forked child. */
void anycl_destroy(anycl_context *ctx, anycl_owned *object);

/* A context on `device`, which it takes over even on failure. It retains `queue`, or makes its own given NULL. */
anycl_context *anycl_context_create(anycl_device *device, cl_command_queue queue, const anycl_options *options,
                                    anycl_error *err);

/* False, with an error that names `what` ("an f64 scan"), on a device without doubles. */
bool anycl_require_fp64(const anycl_context *ctx, const char *what, anycl_error *err);

#endif
