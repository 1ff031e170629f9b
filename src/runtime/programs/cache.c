/* The cache folder. An entry is the file KEY.KIND: a payload, then a hash of the key and that payload. */
#include "runtime/programs/cache.h"
#include "base/system.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRY_BYTES = 1 << 30 };

anycl_hash anycl_device_fingerprint(const anycl_device *device) {
    static const char *const compiler_variables[] = {
        "POCL_EXTRA_BUILD_FLAGS",       "POCL_WORK_GROUP_METHOD",    "POCL_KERNELLIB_NAME",
        "POCL_LLVM_CPU_NAME",           "AMD_OCL_BUILD_OPTIONS",     "OCLGRIND_BUILD_OPTIONS",
        "AMD_OCL_BUILD_OPTIONS_APPEND", "CL_CONFIG_CPU_TARGET_ARCH", "RUSTICL_FEATURES",
        "POCL_PREGION_VALUE_REMAT"};
    const anycl_device_info *info = &device->info;
    const char *parts[] = {ANYCL_VERSION,          info->name,           info->vendor,         info->platform,
                           info->platform_version, info->driver_version, info->opencl_version, info->extensions};
    anycl_hash hash = {device->build_mark, 0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(parts); i++) hash = anycl_hash_string(hash, parts[i]);
    for (size_t i = 0; i < ANYCL_COUNT_OF(compiler_variables); i++)
        hash = anycl_hash_string(hash, getenv(compiler_variables[i]));
    return hash;
}

char *anycl_cache_folder(const anycl_options *options, anycl_error *err) {
    const char *named = options->cache_dir ? options->cache_dir : anycl_environment(options, "ANYCL_CACHE_DIR");
    if (named) return *named ? anycl_duplicate(named, err) : NULL;
    const char *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    anycl_text path = {0};
    if (xdg && *xdg == '/')
        anycl_text_print(&path, "%s/anycl", xdg);
    else if (home && *home)
        anycl_text_print(&path, "%s/.cache/anycl", home);
    if (!anycl_text_get(&path, err)) anycl_text_free(&path);
    return path.data;
}

static const char *entry_path(const anycl_context *ctx, const char *kind, anycl_hash key, anycl_text *path,
                              anycl_error *err) {
    if (!ctx->cache_dir) return anycl_fail(err, ANYCL_ERROR_IO, "there is no cache folder: set ANYCL_CACHE_DIR"), NULL;
    anycl_text_print(path, "%s/%016" PRIx64 "%016" PRIx64 ".%s", ctx->cache_dir, key.high, key.low, kind);
    return anycl_text_get(path, err);
}

void *anycl_cache_load(const anycl_context *ctx, const char *kind, anycl_hash key, size_t *size) {
    anycl_error miss = {0};
    anycl_text path = {0};
    anycl_hash stored;
    char *entry = anycl_read_file(entry_path(ctx, kind, key, &path, &miss), MAX_ENTRY_BYTES, size, &miss);
    anycl_text_free(&path);
    if (entry && *size >= sizeof stored) {
        *size -= sizeof stored;
        memcpy(&stored, entry + *size, sizeof stored);
        entry[*size] = '\0';
        if (anycl_hash_equal(stored, anycl_hash_bytes(key, entry, *size))) return entry;
    }
    free(entry);
    return NULL;
}

bool anycl_cache_store(const anycl_context *ctx, const char *kind, anycl_hash key, const void *payload, size_t size,
                       anycl_error *err) {
    anycl_text path = {0}, entry = {0};
    anycl_hash checksum = anycl_hash_bytes(key, payload, size);
    anycl_text_append(&entry, payload, size);
    anycl_text_append(&entry, &checksum, sizeof checksum);
    if (entry_path(ctx, kind, key, &path, err) && anycl_text_get(&entry, err) && anycl_make_folder(ctx->cache_dir, err))
        anycl_replace_file(path.data, entry.data, entry.length, err);
    anycl_text_free(&entry);
    anycl_text_free(&path);
    return !err->code;
}
