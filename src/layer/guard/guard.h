/* --guard finds writes outside buffers by inspecting the bytes on each side of them after every launch.
 *
 * - A buffer that the driver would allocate gets two guard zones that hold a known pattern (allocation.c).
 * - A sub-buffer's neighbours are the program's own data, so they are read before the launch too (launch.c).
 * - Memory that the program lends has no room for guards, so a guarded copy stands in for it (stand_in.c).
 *
 * The reads are queued behind the launch, and are compared once they have arrived (inspection.c). */
#ifndef ANYCL_LAYER_GUARD_GUARD_H
#define ANYCL_LAYER_GUARD_GUARD_H

#include "base/hash.h"
#include "check/guard.h"
#include "layer/launch.h"

enum { GUARD_BYTES = 4096 };

/* The calls below this feature. */
extern cl_icd_dispatch guard_next;

/* What the feature knows of a buffer that is no sub-buffer. Apart from the atomic fields and those that are set at its
 * creation, it is used only under its context's guard_lock. */
typedef struct guard_buffer {
    _Atomic unsigned holders;
    cl_context context;
    cl_mem handle;
    cl_mem_flags flags; /* as the program gave them */
    size_t size;

    /* A guarded buffer lies GUARD_BYTES into one of these two. */
    unsigned char *block;         /* host memory, which the driver uses in place */
    cl_mem whole;                 /* a larger buffer */
    const unsigned char *pattern; /* of the two guards, one after the other; NULL if it has none */

    /* The guards in `whole` are written before the first launch, and again after damage has been found. */
    bool needs_pattern;
    uint64_t pattern_count;
    anycl_hash reported[2]; /* the last damage that was found on each side, and the pattern_count then */

    cl_event last_inspection; /* that of its last launch, on `last_queue`, until it has been compared */
    cl_command_queue last_queue;
    cl_event copied_back; /* while a launch uses a stand-in for it: the event after which that is over */

    uint64_t passed_over; /* for inspection.c, under its own lock */

    cl_command_queue writer;    /* the first queue that may have changed it */
    _Atomic bool other_writers; /* it may change in ways that are not in that queue's order */
    size_t open_changes;        /* mappings, and commands that other threads are queueing just now */
} guard_buffer;

/* allocation.c */

void guard_install_allocation(cl_icd_dispatch *table);

/* A new guarded buffer with one holder, or NULL. The caller also owns a reference to its handle. */
guard_buffer *guard_create(cl_context context, cl_mem_flags flags, size_t size, void *contents);
guard_buffer *guard_hold(guard_buffer *buffer);
void guard_drop(guard_buffer *buffer);

/* The buffer that owns the bytes of a memory object, or NULL. */
guard_buffer *guard_owner(layer_object *memory);

/* sharing.c */

void guard_install_sharing(cl_icd_dispatch *table);

/* Keeps other threads' commands from falling between a launch and the commands around it. It is held only across calls
 * that do not block, and may be taken again by its holder. */
void guard_lock(cl_context context);
void guard_unlock(cl_context context);

/* Notes that a command on this queue may change the buffer. */
void guard_note_writer(guard_buffer *buffer, const layer_object *queue);

/* Whether a launch that is queued now will be alone in changing the buffer while it runs. */
static inline bool guard_is_undisturbed(const guard_buffer *buffer) {
    return !buffer->other_writers && !buffer->open_changes;
}

/* inspection.c */

/* Bytes beside one argument of a launch, which the kernel must leave alone. */
typedef struct guard_zone {
    guard_buffer *buffer; /* held */
    int64_t start;        /* in the buffer; negative in its first guard */
    size_t bytes;
    check_side side;
    cl_uint argument;
    size_t argument_origin, argument_size;
    bool is_guard;          /* otherwise it is the program's data, and `before` has what it held */
    bool is_intact;         /* it is known to be unchanged, and `after` was not filled */
    uint64_t pattern_count; /* the buffer's, at the launch */
    unsigned char before[GUARD_BYTES], after[GUARD_BYTES];
} guard_zone;

typedef struct guard_inspection {
    struct guard_inspection *later;
    layer_object *kernel; /* held, and its handle retained */
    cl_device_id device;
    cl_event launched, arrived; /* the launch's event, and that of the last read */
    bool is_whole;              /* the launch and all its reads were queued; otherwise there is nothing to compare */
    size_t zone_count;
    guard_zone zones[];
} guard_inspection;

void guard_install_inspection(cl_icd_dispatch *table);

/* Queues the reads of `before` in the zones that are not guards, or of `after` in all. They wait for `*last` if that
 * is not NULL, and replace it with their own last event. */
cl_int guard_read_zones(guard_inspection *inspection, bool after, cl_command_queue queue, cl_event *last);

/* Takes over an inspection whose reads are queued. */
void guard_submit(guard_inspection *inspection);

/* Compares the oldest inspections, as far as they have arrived. It waits for them if there are many. */
void guard_collect_oldest(void);

/* Compares the inspections of all the launches that have ended. */
void guard_collect_ended(void);

/* stand_in.c */

/* The guarded buffer that stands in for this one in launches, which is made at the first call. It may be NULL. */
guard_buffer *guard_stand_in(layer_object *memory);

/* Sets `index` to the stand-in, or back to `memory`. Each also queues the copy in that direction, if `copy` is set. */
cl_int guard_swap_in(const layer_launch *launch, cl_uint index, layer_object *memory, bool copy);
cl_int guard_swap_out(const layer_launch *launch, cl_uint index, layer_object *memory, bool copy);

/* What the feature attaches to the record of a buffer or a sub-buffer. Any field may be NULL. */
typedef struct guard_attachment {
    guard_buffer *buffer;   /* of a buffer that is no sub-buffer */
    guard_buffer *stand_in; /* of one in the program's own memory */
    cl_mem kept_parent;     /* of a sub-buffer whose parent, for the driver, is `whole` */
} guard_attachment;

/* Creates it if there is none. NULL if `memory` is NULL or memory runs out. */
guard_attachment *guard_attach(layer_object *memory);

/* names.c */

enum { GUARD_NAME_LENGTH = 128 };

/* The name of a kernel's parameter, or "" if it cannot be had. With `may_build`, this may take as long as a build. */
void guard_parameter_name(const layer_object *kernel, cl_device_id device, cl_uint index, bool may_build,
                          char name[GUARD_NAME_LENGTH]);

#endif
