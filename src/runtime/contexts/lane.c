/* Opening lanes, and the shelf from which they take each other's programs. */
#include "runtime/contexts/lane.h"
#include "base/system.h"
#include "runtime/memory/ring.h"
#include "runtime/profiling/profile.h"
#include "runtime/programs/build.h"
#include <stdlib.h>

enum { SHELF_PLACES = 32 };

struct anycl_shelf {
    pthread_mutex_t lock; /* held through a build, so that other lanes wait for it rather than repeat it */
    anycl_hash keys[SHELF_PLACES];
    cl_program programs[SHELF_PLACES];
    size_t oldest;
};

anycl_shelf *anycl_shelf_new(anycl_error *err) {
    anycl_shelf *shelf = anycl_allocate(1, sizeof *shelf, err);
    if (shelf) pthread_mutex_init(&shelf->lock, NULL);
    return shelf;
}

void anycl_shelf_free(anycl_shelf *shelf) {
    if (!shelf) return;
    for (size_t place = 0; place < SHELF_PLACES; place++)
        if (shelf->programs[place]) clReleaseProgram(shelf->programs[place]);
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

static cl_program build_once(anycl_context *ctx, const char *name, const char *source, const char *options,
                             anycl_error *err) {
    if (err->code) return NULL;
    anycl_shelf *shelf = ctx->shelf;
    anycl_hash key = anycl_hash_string(anycl_hash_string((anycl_hash){0}, source), options);
    pthread_mutex_lock(&shelf->lock);
    size_t place = 0;
    while (place < SHELF_PLACES && !anycl_hash_equal(shelf->keys[place], key)) place++;
    cl_program program =
        place < SHELF_PLACES ? shelf->programs[place] : anycl_build_cached(ctx, name, source, options, err);
    if (program && place == SHELF_PLACES) {
        place = shelf->oldest++ % SHELF_PLACES;
        if (shelf->programs[place]) clReleaseProgram(shelf->programs[place]);
        shelf->programs[place] = program;
        shelf->keys[place] = key;
    }
    if (program && !anycl_check_status(clRetainProgram(program), "sharing a program", err)) program = NULL;
    pthread_mutex_unlock(&shelf->lock);
    return program;
}

static anycl_device *copy_device(const anycl_device *device, anycl_error *err) {
    anycl_device *copy = anycl_device_describe(device->id, &(anycl_options){.ignore_environment = true}, err);
    if (!copy) return NULL;
    copy->info.index = device->info.index;
    copy->info.rank = device->info.rank;
    copy->traits = device->traits;
    copy->overrides = device->overrides;
    return copy;
}

anycl_context *anycl_lane_open(const anycl_device *device, const anycl_context *first, uint32_t number,
                               anycl_shelf *shelf, const anycl_options *options, anycl_error *err) {
    if (err->code) return NULL;
    double start_ms = anycl_now_ms();
    cl_command_queue queue = NULL;
    if (first) {
        cl_int status = CL_SUCCESS;
        queue = clCreateCommandQueue(first->cl, device->id, options->profile ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
        anycl_check_status(status, "creating a queue", err);
    }
    anycl_device *copy = copy_device(device, err);
    anycl_context *ctx = copy ? anycl_context_create(copy, queue, options, err) : NULL;
    if (queue) clReleaseCommandQueue(queue);
    if (!ctx) return NULL;
    ctx->lane = number;
    ctx->shelf = shelf;
    ctx->build = build_once;
    anycl_profile_host(ctx, &(anycl_operation){.name = first ? "queue" : "open", .phase = ANYCL_PHASE_SETUP}, start_ms);
    return ctx;
}

bool anycl_lane_transfer(const anycl_buffer *buffer, void *host, bool upload, anycl_error *err) {
    if (err->code || !buffer->count) return !err->code;
    anycl_context *ctx = buffer->ctx;
    anycl_transfer transfer = {buffer->storage->memory, anycl_buffer_offset(buffer), anycl_buffer_bytes(buffer), host,
                               upload};
    anycl_operation operation = {upload ? "write" : "read", upload ? ANYCL_PHASE_UPLOAD : ANYCL_PHASE_DOWNLOAD,
                                 transfer.bytes, false};
    cl_event *event = anycl_queue_begin(ctx, &operation);
    return anycl_queue_end(ctx, anycl_transfer_enqueue(ctx->queue, &transfer, event), err);
}

bool anycl_lane_flush(anycl_context *ctx, anycl_error *err) {
    return !err->code && anycl_check_status(clFlush(ctx->queue), "starting queued work", err);
}
