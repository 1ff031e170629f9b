/* A hash table from OpenCL handles to their records, and the counts of objects that the program has not released. */
#include "layer/objects.h"
#include <pthread.h>
#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static layer_object *first_buckets[FIRST_BUCKET_COUNT], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKET_COUNT, listed_count;
static bool needed;
static _Atomic uint64_t *live_counts[LAYER_KIND_COUNT], *live_bytes;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void release_lock(void) { pthread_mutex_unlock(&lock); }

void layer_need_objects(void) {
    static const char *const names[LAYER_KIND_COUNT] = {"contexts", "queues",  "buffers", "samplers",
                                                        "programs", "kernels", "events"};
    if (needed) return;
    needed = true;
    for (size_t kind = 0; kind < LAYER_KIND_COUNT; kind++) live_counts[kind] = layer_counter("live %s", names[kind]);
    live_bytes = layer_counter("live bytes");
    pthread_atfork(take_lock, release_lock, release_lock);
}

bool layer_objects_are_needed(void) { return needed; }

static size_t bucket_of(const void *handle, size_t count) {
    return (size_t)((uint64_t)(uintptr_t)handle * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (count - 1);
}

/* The link that points to the handle's record, or the NULL at the end of its bucket. */
static layer_object **link_to(const void *handle) {
    layer_object **link = &buckets[bucket_of(handle, bucket_count)];
    while (*link && (*link)->handle != handle) link = &(*link)->next_in_bucket;
    return link;
}

static layer_object *search(const void *handle, layer_kind kind) {
    layer_object *object = *link_to(handle);
    return object && object->kind == kind ? object : NULL;
}

/* If there is no memory for more buckets, searches merely become slower. */
static void grow(void) {
    size_t count = 4 * bucket_count;
    layer_object **grown = (layer_object **)calloc(count, sizeof *grown);
    if (!grown) return;
    for (size_t i = 0; i < bucket_count; i++)
        for (layer_object *object; (object = buckets[i]);) {
            buckets[i] = object->next_in_bucket;
            object->next_in_bucket = grown[bucket_of(object->handle, count)];
            grown[bucket_of(object->handle, count)] = object;
        }
    if (buckets != first_buckets) free((void *)buckets);
    buckets = grown;
    bucket_count = count;
}

static void unlist(layer_object *object) {
    if (!object->listed) return;
    *link_to(object->handle) = object->next_in_bucket;
    object->listed = false;
    listed_count--;
}

/* `change` is 1 or -1. Memory that belongs to a parent is counted there. */
static void count_live(const layer_object *object, int change) {
    *live_counts[object->kind] += (uint64_t)change;
    if (object->kind == LAYER_MEMORY && !object->parent) *live_bytes += (uint64_t)change * object->memory.size;
}

static void destroy(layer_object *object) {
    for (size_t slot = LAYER_SLOT_COUNT; slot-- > 0;)
        if (object->attached[slot].release) object->attached[slot].release(object->attached[slot].data);
    if (object->kind == LAYER_PROGRAM) {
        free(object->program.source);
        free(object->program.options);
    } else if (object->kind == LAYER_KERNEL) {
        for (cl_uint i = 0; i < object->kernel.argument_count; i++) free(object->kernel.arguments[i].bytes);
        free(object->kernel.arguments);
        free(object->kernel.name);
    }
    free(object);
}

/* Releases the lock, and ends the record if nothing refers to it any more, and then its owner likewise. */
static void unlock_and_collect(layer_object *object) {
    while (object && !object->references && !object->holds) {
        layer_object *owner = object->owner;
        unlist(object);
        release_lock();
        destroy(object);
        if (!owner) return;
        take_lock();
        owner->holds--;
        object = owner;
    }
    release_lock();
}

layer_object *layer_find(const void *handle, layer_kind kind) {
    take_lock();
    layer_object *object = search(handle, kind);
    release_lock();
    return object;
}

layer_object *layer_hold(layer_object *object) {
    if (!object) return NULL;
    take_lock();
    object->holds++;
    release_lock();
    return object;
}

void layer_drop(layer_object *object) {
    if (!object) return;
    take_lock();
    object->holds--;
    unlock_and_collect(object);
}

layer_object *layer_record(void *handle, layer_kind kind) {
    if (!handle) return NULL;
    take_lock();
    layer_object *object = *link_to(handle);
    if (!object || object->complete || object->kind != kind) {
        /* A record that is still held can outlast its object, whose handle the driver has now used again. */
        if (object) unlist(object);
        if (listed_count == bucket_count) grow();
        if ((object = calloc(1, sizeof *object))) {
            object->kind = kind;
            object->handle = handle;
            object->listed = true;
            *link_to(handle) = object;
            listed_count++;
        }
    }
    release_lock();
    return object;
}

void layer_complete(layer_object *object, layer_object *parent) {
    take_lock();
    object->parent = parent;
    object->owner = parent || object->kind == LAYER_CONTEXT ? parent : search(object->context, LAYER_CONTEXT);
    if (object->owner) object->owner->holds++;
    object->references = 1;
    object->complete = true;
    count_live(object, 1);
    release_lock();
}

void layer_count_retain(const void *handle, layer_kind kind) {
    take_lock();
    layer_object *object = search(handle, kind);
    if (object && object->references++ == 0) count_live(object, 1);
    release_lock();
}

void layer_count_release(const void *handle, layer_kind kind) {
    take_lock();
    layer_object *object = search(handle, kind);
    if (object && !object->references) object = NULL;
    if (object && --object->references == 0) count_live(object, -1);
    unlock_and_collect(object);
}
