/* Opening, locking and closing a context. */
#include "base/system.h"
#include "runtime/memory/ring.h"
#include "runtime/profiling/profile.h"
#include "runtime/programs/cache.h"
#include "runtime/programs/module.h"
#include <stdlib.h>

bool anycl_enter(anycl_context *ctx, anycl_error *err) {
    if (err->code) return false;
    if (!ctx) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the context is NULL");
    if (!anycl_check_not_forked(err)) return false;
    pthread_mutex_lock(&ctx->lock);
    return true;
}

anycl_code anycl_leave(anycl_context *ctx, const anycl_error *err) {
    pthread_mutex_unlock(&ctx->lock);
    return err->code;
}

void anycl_own(anycl_context *ctx, anycl_owned *object, void (*destroy)(anycl_owned *)) {
    *object = (anycl_owned){.previous = &ctx->owned, .next = ctx->owned.next, .destroy = destroy};
    object->next->previous = object;
    ctx->owned.next = object;
}

void anycl_disown(anycl_owned *object) {
    object->previous->next = object->next;
    object->next->previous = object->previous;
    object->previous = object->next = object;
}

void anycl_destroy(anycl_context *ctx, anycl_owned *object) {
    anycl_error err;
    err.code = ANYCL_OK;
    if (!anycl_enter(ctx, &err)) return;
    object->destroy(object);
    anycl_leave(ctx, &err);
}

static void adopt_queue(anycl_context *ctx, cl_command_queue queue, anycl_error *err) {
    static const char action[] = "adopting a queue";
    cl_context owner = NULL;
    if (!anycl_check_status(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner, NULL), action,
                            err))
        return;
    if (anycl_check_status(clRetainContext(owner), action, err)) ctx->cl = owner;
    if (anycl_check_status(clRetainCommandQueue(queue), action, err)) ctx->queue = queue;
}

static void create_queue(anycl_context *ctx, anycl_error *err) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)ctx->device->platform, 0};
    cl_int status = CL_SUCCESS;
    ctx->cl = clCreateContext(properties, 1, &ctx->device->id, NULL, NULL, &status);
    if (!anycl_check_status(status, "opening the device", err)) return;
    ctx->queue = clCreateCommandQueue(ctx->cl, ctx->device->id, ctx->profile ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    anycl_check_status(status, "creating a queue", err);
}

anycl_context *anycl_context_create(anycl_device *device, cl_command_queue queue, const anycl_options *options,
                                    anycl_error *err) {
    anycl_context *ctx = anycl_allocate(1, sizeof *ctx, err);
    if (!ctx) return anycl_device_free(device), NULL;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&ctx->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    ctx->device = device;
    ctx->traits = &device->traits;
    ctx->owned.previous = ctx->owned.next = &ctx->owned;
    ctx->options = *options;
    ctx->options.traits = ctx->options.cache_dir = NULL;
    ctx->cache_dir = anycl_cache_folder(options, err);
    if (options->profile) ctx->profile = anycl_profile_new(err);
    anycl_queue_create(ctx, err);
    if (anycl_driver_start_begin(err)) {
        if (queue)
            adopt_queue(ctx, queue, err);
        else
            create_queue(ctx, err);
        anycl_driver_start_end();
    }
    if (err->code) return anycl_close(ctx), NULL;
    anycl_tuning_load(ctx);
    return ctx;
}

anycl_context *anycl_open(const char *selector, const anycl_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_options options = ANYCL_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err)) return NULL;
    double start_ms = anycl_now_ms();
    anycl_device *device = anycl_device_choose(selector, &options, err);
    anycl_context *ctx = device ? anycl_context_create(device, NULL, &options, err) : NULL;
    if (ctx) anycl_profile_host(ctx, &(anycl_operation){.name = "open", .phase = ANYCL_PHASE_SETUP}, start_ms);
    return ctx;
}

void anycl_close(anycl_context *ctx) {
    anycl_error ignored = {0};
    if (!anycl_enter(ctx, &ignored)) return;
    if (ctx->queue) anycl_queue_settle(ctx);
    anycl_ring_destroy(ctx);
    while (ctx->owned.next != &ctx->owned) ctx->owned.next->destroy(ctx->owned.next);
    if (ctx->queue) anycl_queue_settle(ctx);
    anycl_storage_trim(ctx, 0);
    anycl_modules_trim(ctx, 0);
    anycl_queue_destroy(ctx);
    if (ctx->queue) clReleaseCommandQueue(ctx->queue);
    if (ctx->cl) clReleaseContext(ctx->cl);
    anycl_profile_free(ctx->profile);
    anycl_device_free(ctx->device);
    free(ctx->build_log);
    free(ctx->cache_dir);
    anycl_leave(ctx, &ignored);
    pthread_mutex_destroy(&ctx->lock);
    free(ctx);
}

anycl_code anycl_finish(anycl_context *ctx, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return err->code;
    anycl_queue_wait(ctx, err);
    return anycl_leave(ctx, err);
}

const anycl_device_info *anycl_context_device(const anycl_context *ctx) { return ctx ? &ctx->device->info : NULL; }

bool anycl_require_fp64(const anycl_context *ctx, const char *what, anycl_error *err) {
    return ctx->traits->fp64 || anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                                           "%s needs fp64, which %s lacks; use f32, or the device selector has=fp64",
                                           what, ctx->device->info.name);
}
