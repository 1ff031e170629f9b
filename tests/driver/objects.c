/* Counted objects, and what every call shares. */
#include "driver/objects.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void broken_rule(const char *rule) {
    fprintf(stderr, "test driver: %s\n", rule);
    abort();
}

void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) broken_rule("the host is out of memory");
    return memory;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }

static void count_reference(object *it, int change) {
    lock();
    counts.references += change;
    unlock();
    it->references += change;
}

void *create(size_t bytes, void *parent, void (*destroy)(void *self), cl_int *status) {
    object *it = allocate(bytes);
    it->dispatch = &dispatch;
    it->parent = parent;
    it->context = parent ? it->parent->context : (cl_context)it;
    it->destroy = destroy;
    it->holds = 1;
    if (parent) it->parent->holds++;
    count_reference(it, 1);
    if (status) *status = CL_SUCCESS;
    return it;
}

void *refuse(cl_int failure, cl_int *status) {
    if (status) *status = failure;
    return NULL;
}

cl_int retain(void *handle, const char *call) {
    object *it = handle;
    cl_int status = strike(DRIVER_CALLS, call);
    if (status) return status;
    it->holds++;
    count_reference(it, 1);
    return CL_SUCCESS;
}

cl_int release(void *handle) {
    object *it = handle;
    if (it->references < 1) broken_rule("an object was released more often than it was retained");
    count_reference(it, -1);
    while (it && --it->holds == 0) {
        object *parent = it->parent;
        if (it->destroy) it->destroy(it);
        /* The loader then crashes on any further use. */
        explicit_bzero(it, sizeof *it);
        free(it);
        it = parent;
    }
    return CL_SUCCESS;
}

cl_device_id device_of(const void *handle) { return ((const object *)handle)->context->device; }

cl_int answer(const void *value, size_t bytes, size_t room, void *out, size_t *needed) {
    if (out && room < bytes) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, bytes);
    if (needed) *needed = bytes;
    return CL_SUCCESS;
}
