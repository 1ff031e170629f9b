/* A small table of built programs, in which the oldest gives way to a new one. */
#include "runtime/programs/shared.h"
#include "runtime/programs/build.h"
#include <stdlib.h>

enum { CAPACITY = 32 };

struct anycl_shared_programs {
    pthread_mutex_t lock; /* held through a build, so that other contexts wait for it rather than repeat it */
    anycl_hash keys[CAPACITY];
    cl_program programs[CAPACITY];
    size_t oldest;
};

anycl_shared_programs *anycl_shared_programs_new(anycl_error *err) {
    anycl_shared_programs *shared = anycl_allocate(1, sizeof *shared, err);
    if (shared) pthread_mutex_init(&shared->lock, NULL);
    return shared;
}

void anycl_shared_programs_free(anycl_shared_programs *shared) {
    if (!shared) return;
    for (size_t place = 0; place < CAPACITY; place++)
        if (shared->programs[place]) clReleaseProgram(shared->programs[place]);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
}

cl_program anycl_build_shared(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err) {
    if (err->code) return NULL;
    anycl_shared_programs *shared = ctx->shared_programs;
    if (!shared) return anycl_build_cached(ctx, name, source, options, err);
    anycl_hash key = anycl_hash_string(anycl_hash_string((anycl_hash){0}, source), options);
    pthread_mutex_lock(&shared->lock);
    size_t place = 0;
    while (place < CAPACITY && !anycl_hash_equal(shared->keys[place], key)) place++;
    cl_program program =
        place < CAPACITY ? shared->programs[place] : anycl_build_cached(ctx, name, source, options, err);
    if (program && place == CAPACITY) {
        place = shared->oldest++ % CAPACITY;
        if (shared->programs[place]) clReleaseProgram(shared->programs[place]);
        shared->programs[place] = program;
        shared->keys[place] = key;
    }
    if (program && !anycl_check_status(clRetainProgram(program), "sharing a program", err)) program = NULL;
    pthread_mutex_unlock(&shared->lock);
    return program;
}
