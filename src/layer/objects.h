/* Records of the OpenCL objects that the program holds, for the features that need to know more than a handle.
 *
 * Nothing is recorded unless a feature calls layer_need_objects while it is installed. A record is filled in when the
 * call that creates its object returns, and lasts until the program has released the object, the records that have it
 * as their parent or context are gone, and no feature holds it. Objects that come from an extension's functions have no
 * record, and neither do those that a feature creates for itself, so any search may find nothing.
 *
 * These functions are thread-safe. A record's fields need no lock: they change only in calls that OpenCL forbids the
 * program to make while it uses the object elsewhere (setting a kernel's argument, building a program). */
#ifndef ANYCL_LAYER_OBJECTS_H
#define ANYCL_LAYER_OBJECTS_H

#include "layer/layer.h"

typedef enum layer_kind {
    LAYER_CONTEXT,
    LAYER_QUEUE,
    LAYER_MEMORY,
    LAYER_SAMPLER,
    LAYER_PROGRAM,
    LAYER_KERNEL,
    LAYER_EVENT, /* recorded only by the profile */
    LAYER_KIND_COUNT
} layer_kind;

typedef enum layer_argument_kind {
    LAYER_ARGUMENT_UNSET,
    LAYER_ARGUMENT_VALUE,   /* `size` bytes at `bytes`; a null buffer that was passed by address looks like this too */
    LAYER_ARGUMENT_MEMORY,  /* `handle` is a cl_mem, which the program may have released since */
    LAYER_ARGUMENT_SAMPLER, /* `handle` is a cl_sampler */
    LAYER_ARGUMENT_LOCAL,   /* `size` bytes of local memory, or a null buffer that was passed as NULL */
    LAYER_ARGUMENT_SVM      /* `handle` points into shared virtual memory */
} layer_argument_kind;

typedef struct layer_argument {
    layer_argument_kind kind;
    size_t size;
    void *bytes; /* a copy of what the program passed; `capacity` bytes are allocated */
    size_t capacity;
    void *handle;
} layer_argument;

/* Each feature that keeps data of its own on objects has a slot in every record. */
typedef enum layer_slot {
    LAYER_SLOT_GUARD,
    LAYER_SLOT_CAPTURE,
    LAYER_SLOT_OCLGRIND,
    LAYER_SLOT_POSE,
    LAYER_SLOT_PROFILE,
    LAYER_SLOT_COUNT
} layer_slot;

typedef struct layer_attachment {
    void *data;
    /* Called with no lock held when the record ends. If the program's own release ends it, that release has not yet
     * gone down the chain. It may be NULL. */
    void (*release)(void *data);
} layer_attachment;

typedef struct layer_object {
    layer_kind kind;
    void *handle;
    cl_context context;
    /* A kernel's program, the buffer of a sub-buffer or of an image over a buffer, an event's queue; otherwise NULL. */
    struct layer_object *parent;
    union {
        struct {
            cl_device_id device;
            cl_command_queue_properties properties; /* as the program asked for them */
        } queue;
        struct {
            cl_mem_object_type type;
            cl_mem_flags flags; /* as the program gave them, so a sub-buffer's may be 0 */
            size_t size;
            size_t origin;      /* of a sub-buffer, in its parent */
            size_t pixel_size;  /* of an image */
            void *host_pointer; /* with CL_MEM_USE_HOST_PTR */
        } memory;
        struct {
            char *source;  /* all its strings, joined; NULL if it came from a binary, from IL or from the linker */
            char *options; /* of its last build; NULL before the first */
        } program;
        struct {
            char *name;
            cl_uint argument_count;
            layer_argument *arguments;
        } kernel;
    };
    layer_attachment attached[LAYER_SLOT_COUNT];

    /* The rest belongs to objects.c. */
    struct layer_object *next_in_bucket;
    /* Its parent, or else its context. A program may release a context and later ask one of its queues for it. */
    struct layer_object *owner;
    uint64_t references; /* the program's */
    uint64_t holds;      /* those of features and of other records */
    bool listed, complete;
} layer_object;

void layer_need_objects(void);

/* The record of an object of this kind, or NULL. It is valid for as long as the program cannot release the object,
 * which includes any call in which the program passed it. */
layer_object *layer_find(const void *handle, layer_kind kind);

/* Keeps a record, but not its OpenCL object, until layer_drop. Both accept NULL, and layer_hold returns its argument.
 */
layer_object *layer_hold(layer_object *object);
void layer_drop(layer_object *object);

/* The record of an object that a feature is about to return to the program, so that the feature can attach its data
 * before the other fields are filled in. NULL if `handle` is NULL or memory runs out. */
layer_object *layer_record(void *handle, layer_kind kind);

/* The rest is for the code that keeps the records up to date. */

bool layer_objects_are_needed(void);

/* Ends the filling in of a record, and gives the program its one reference. The record holds `parent`. */
void layer_complete(layer_object *object, layer_object *parent);

/* Count the program's own retains and releases. They ignore a handle that has no record. */
void layer_count_retain(const void *handle, layer_kind kind);
void layer_count_release(const void *handle, layer_kind kind);

#endif
