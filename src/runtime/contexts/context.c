/* Locking a context, keeping track of what it owns, and closing it. */
#include "runtime/contexts/context.h"
#include "base/system.h"
#include <stdlib.h>

bool anycl_enter(anycl_context *ctx, anycl_error *err) {
    if (err->code) return false;
    if (!ctx) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the context is NULL");
    if (!anycl_check_not_forked(err)) return false;
    pthread_mutex_lock(&ctx->lock);
    ctx->depth++;
    return true;
}

static bool is_empty(const anycl_owned *list) { return list->next == list; }

/* Queued work ends first, since it may use the objects. */
static void destroy_all(anycl_context *ctx, anycl_owned *list) {
    if (ctx->queue) anycl_queue_settle(ctx->queue);
    while (!is_empty(list)) list->next->destroy(list->next);
}

static void free_context(anycl_context *ctx) {
    anycl_queue_free(ctx->queue);
    if (ctx->cl) clReleaseContext(ctx->cl);
    anycl_device_free(ctx->device);
    free(ctx->build_log);
    free(ctx->cache.folder);
    pthread_mutex_destroy(&ctx->lock);
    free(ctx);
}

anycl_code anycl_leave(anycl_context *ctx, const anycl_error *err) {
    bool outermost = ctx->depth == 1;
    bool ending = outermost && ctx->closed && is_empty(&ctx->handles);
    if (ending) destroy_all(ctx, &ctx->parts);
    anycl_callback *due = outermost ? anycl_callbacks_take_due(&ctx->callbacks, ctx->queue) : NULL;
    ctx->depth--;
    pthread_mutex_unlock(&ctx->lock);
    if (ending) free_context(ctx);
    anycl_callbacks_run(due);
    return err->code;
}

static void add_first(anycl_owned *list, anycl_owned *object) {
    object->previous = list;
    object->next = list->next;
    list->next->previous = object;
    list->next = object;
}

void anycl_own(anycl_context *ctx, anycl_owned *object, void (*destroy)(anycl_owned *)) {
    object->destroy = destroy;
    add_first(&ctx->handles, object);
}

void anycl_keep(anycl_context *ctx, anycl_owned *handle) {
    anycl_disown(handle);
    add_first(&ctx->parts, handle);
}

void *anycl_part_new(anycl_context *ctx, size_t size, void (*destroy)(anycl_owned *), anycl_error *err) {
    anycl_owned *part = anycl_allocate(1, size, err);
    if (!part) return NULL;
    part->destroy = destroy;
    add_first(&ctx->parts, part);
    return part;
}

void anycl_disown(anycl_owned *object) {
    object->previous->next = object->next;
    object->next->previous = object->previous;
    object->previous = object->next = object;
}

void anycl_destroy(anycl_context *ctx, anycl_owned *handle) {
    anycl_error err;
    err.code = ANYCL_OK;
    if (!anycl_enter(ctx, &err)) return;
    handle->destroy(handle);
    anycl_leave(ctx, &err);
}

anycl_context *anycl_context_new(anycl_device *device, anycl_error *err) {
    anycl_context *ctx = anycl_allocate(1, sizeof *ctx, err);
    if (!ctx) return anycl_device_free(device), NULL;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&ctx->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    ctx->device = device;
    ctx->traits = &device->traits;
    ctx->handles.previous = ctx->handles.next = &ctx->handles;
    ctx->parts.previous = ctx->parts.next = &ctx->parts;
    return ctx;
}

void anycl_close(anycl_context *ctx) {
    anycl_error ignored = {0};
    if (!anycl_enter(ctx, &ignored)) return;
    if (!(ctx->options.flags & ANYCL_DEFER_CLOSE)) destroy_all(ctx, &ctx->handles);
    ctx->closed = true;
    anycl_leave(ctx, &ignored);
}

anycl_code anycl_finish(anycl_context *ctx, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return err->code;
    anycl_queue_wait(ctx->queue, err);
    return anycl_leave(ctx, err);
}

void anycl_profile_host(anycl_context *ctx, const anycl_operation *operation, double start_ms) {
    if (!ctx->queue->profile) return;
    anycl_event event = anycl_event_of(operation, ctx->queue->number, start_ms);
    event.elapsed_ms = anycl_now_ms() - start_ms;
    anycl_profile_add(ctx->queue->profile, &event);
}

anycl_profile *anycl_profile_take(anycl_context *ctx, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    if (!ctx->queue->profile)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the context is not profiling: open it with the profile option");
    else
        anycl_queue_wait(ctx->queue, err);
    anycl_profile *fresh = anycl_profile_new(err), *taken = fresh ? ctx->queue->profile : NULL;
    if (fresh) ctx->queue->profile = fresh;
    anycl_leave(ctx, err);
    return taken;
}

const anycl_device_info *anycl_context_device(const anycl_context *ctx) { return ctx ? &ctx->device->info : NULL; }

bool anycl_require_fp64(const anycl_context *ctx, const char *what, anycl_error *err) {
    return ctx->traits->fp64 || anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                                           "%s needs fp64, which %s lacks; use f32, or the device selector has=fp64",
                                           what, ctx->device->info.name);
}
