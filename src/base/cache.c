/* The cache folder. An entry is the file KEY.KIND: a payload, then a hash of the key and that payload. */
#include "base/cache.h"
#include "base/error.h"
#include "base/system.h"
#include "base/text.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRY_BYTES = 1 << 30 };

static const char *entry_path(const anycl_cache *cache, const char *kind, anycl_hash key, anycl_text *path,
                              anycl_error *err) {
    if (!cache->folder) return anycl_fail(err, ANYCL_ERROR_IO, "there is no cache folder: set ANYCL_CACHE_DIR"), NULL;
    anycl_text_print(path, "%s/%016" PRIx64 "%016" PRIx64 ".%s", cache->folder, key.high, key.low, kind);
    return anycl_text_get(path, err);
}

void *anycl_cache_load(const anycl_cache *cache, const char *kind, anycl_hash key, size_t *size) {
    anycl_error miss = {0};
    anycl_text path = {0};
    anycl_hash stored;
    char *entry = anycl_read_file(entry_path(cache, kind, key, &path, &miss), MAX_ENTRY_BYTES, size, &miss);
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

bool anycl_cache_store(const anycl_cache *cache, const char *kind, anycl_hash key, const void *payload, size_t size,
                       anycl_error *err) {
    anycl_text path = {0}, entry = {0};
    anycl_hash checksum = anycl_hash_bytes(key, payload, size);
    anycl_text_append(&entry, payload, size);
    anycl_text_append(&entry, &checksum, sizeof checksum);
    if (entry_path(cache, kind, key, &path, err) && anycl_text_get(&entry, err) &&
        anycl_make_folder(cache->folder, err))
        anycl_replace_file(path.data, entry.data, entry.length, err);
    anycl_text_free(&entry);
    anycl_text_free(&path);
    return !err->code;
}
