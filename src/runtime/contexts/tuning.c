/* Stored tuning is a cache entry with one NAME=VALUE line for each tunable. */
#include "runtime/contexts/tuning.h"
#include <stdlib.h>

uint32_t anycl_tuned(const anycl_context *ctx, anycl_tunable tunable) {
    if (ctx->device->overrides.values[tunable]) return ctx->device->overrides.values[tunable];
    if (ctx->tuning.values[tunable]) return ctx->tuning.values[tunable];
    return anycl_tunable_candidates(ctx->traits, tunable)[0];
}

/* Stored values hold for one device and driver, under the traits that shape its kernels. */
static anycl_hash tuning_key(const anycl_context *ctx) {
    const anycl_traits *traits = ctx->traits;
    uint64_t parts[] = {traits->shape, traits->max_group, traits->local_mem,  traits->lookback,
                        traits->warps, traits->builtins,  traits->sub_groups, traits->sub_group};
    return anycl_hash_bytes(anycl_device_fingerprint(ctx->device), parts, sizeof parts);
}

void anycl_tuning_load(anycl_context *ctx) {
    size_t size = 0;
    char *stored = anycl_cache_load(&ctx->cache, ANYCL_CACHE_TUNING, tuning_key(ctx), &size), *rest = stored;
    for (char *line; (line = anycl_next_piece(&rest, '\n'));) {
        const char *name = anycl_next_piece(&line, '=');
        if (line) anycl_tuning_set(&ctx->tuning, name, strtoull(line, NULL, 10));
    }
    free(stored);
}

bool anycl_tuning_store(anycl_context *ctx, anycl_error *err) {
    anycl_text lines = {0};
    for (size_t i = 0; i < ANYCL_TUNABLE_COUNT; i++)
        if (ctx->tuning.values[i])
            anycl_text_print(&lines, "%s=%u\n", anycl_tunable_name((anycl_tunable)i), ctx->tuning.values[i]);
    const char *text = anycl_text_get(&lines, err);
    if (text) anycl_cache_store(&ctx->cache, ANYCL_CACHE_TUNING, tuning_key(ctx), text, lines.length, err);
    anycl_text_free(&lines);
    return !err->code;
}
