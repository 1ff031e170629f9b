/* Everything that the tool does with the fields of the library's handles. */
#include "cli/internal.h"
#include "runtime/contexts/open.h"
#include "runtime/contexts/tuning.h"
#include "runtime/devices/device.h"
#include "runtime/kernels/kernel.h"
#include "runtime/memory/buffer.h"
#include "runtime/memory/ring.h"
#include "runtime/programs/include.h"
#include <string.h>

int32_t internal_query_device(const anycl_device_info *device, bool of_platform, uint32_t query, size_t room,
                              void *answer, size_t *size_out) {
    /* The description is a device's first member. */
    return anycl_device_query((const anycl_device *)device, of_platform, query, room, answer, size_out);
}

bool internal_is_profiling(const anycl_context *ctx) { return ctx->options.profile; }

anycl_context *internal_open_sibling(const anycl_context *ctx, anycl_error *err) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    return anycl_context_open_sibling(ctx->device, ctx, 1, &options, err);
}

const char *internal_cache_folder(const anycl_context *ctx) { return ctx->cache.folder; }

bool internal_cache_is_writable(const anycl_context *ctx) {
    return anycl_cache_store(&ctx->cache, ANYCL_CACHE_MODULE, (anycl_hash){0}, "", 0, &(anycl_error){0});
}

anycl_cache internal_default_cache(anycl_error *err) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    return anycl_cache_from_options(&options, err);
}

anycl_hash internal_hash_sources(const anycl_context *ctx, const anycl_source *sources, size_t count,
                                 const anycl_program_options *options) {
    anycl_text text = {0}, folders = {0};
    anycl_hash hash = {0};
    anycl_traits_define(ctx->device, ctx->traits, &text);
    if (anycl_expand_sources(&text, &folders, sources, count, options, &(anycl_error){0}) &&
        !strstr(text.data, ANYCL_UNFOLLOWED_ERROR))
        hash = anycl_hash_string(anycl_device_fingerprint(ctx->device), text.data);
    anycl_text_free(&text);
    anycl_text_free(&folders);
    return hash;
}

anycl_module *internal_module(anycl_context *ctx, const anycl_module_spec *spec, anycl_error *err) {
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_module *module = anycl_module_get(ctx, spec, err);
    anycl_leave(ctx, err);
    return module;
}

void internal_drop_modules(anycl_context *ctx, anycl_error *err) {
    if (!anycl_enter(ctx, err)) return;
    anycl_modules_drop(ctx);
    anycl_leave(ctx, err);
}

void internal_transfer(anycl_buffer *buffer, uint64_t first, uint64_t count, void *host, bool upload,
                       anycl_error *err) {
    anycl_buffer range = anycl_buffer_range(buffer, first, count);
    if (upload)
        anycl_write(&range, host, count, err);
    else
        anycl_read(&range, host, count, err);
}

anycl_fence *internal_transfer_async(anycl_buffer *buffer, uint64_t first, uint64_t count, void *host, bool upload,
                                     anycl_error *err) {
    anycl_buffer range = anycl_buffer_range(buffer, first, count);
    return upload ? anycl_write_async(&range, host, count, err) : anycl_read_async(&range, host, count, err);
}

void internal_bind_bytes(anycl_kernel *kernel, const char *name, anycl_buffer *buffer, anycl_error *err) {
    anycl_bind_memory(kernel, name, buffer, true, err);
}

void internal_forget_memory(anycl_context *ctx, anycl_error *err) {
    if (!anycl_enter(ctx, err)) return;
    anycl_storage_trim(ctx, 0);
    anycl_ring_destroy(ctx);
    anycl_leave(ctx, err);
}

struct anycl_ring *internal_take_ring(anycl_context *ctx) {
    struct anycl_ring *ring = ctx->ring;
    ctx->ring = NULL;
    return ring;
}

void internal_restore_ring(anycl_context *ctx, struct anycl_ring *ring) {
    anycl_ring_destroy(ctx);
    ctx->ring = ring;
}

anycl_tuning internal_tuning(const anycl_context *ctx) { return ctx->tuning; }

void internal_set_tuning(anycl_context *ctx, const anycl_tuning *tuning) { ctx->tuning = *tuning; }

bool internal_store_tuning(anycl_context *ctx, anycl_error *err) { return anycl_tuning_store(ctx, err); }

uint32_t internal_tuned(const anycl_context *ctx, anycl_tunable tunable) { return anycl_tuned(ctx, tunable); }

bool internal_is_overridden(const anycl_context *ctx, anycl_tunable tunable) {
    return ctx->device->overrides.values[tunable] != 0;
}
