/* The only user of xxHash, which is compiled into this file. */
#include "base/hash.h"
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

anycl_hash anycl_hash_bytes(anycl_hash hash, const void *bytes, size_t size) {
    XXH128_hash_t part = XXH3_128bits(size ? bytes : "", size);
    uint64_t both[] = {hash.low, hash.high, part.low64, part.high64};
    XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return (anycl_hash){joined.low64, joined.high64};
}

anycl_hash anycl_hash_string(anycl_hash hash, const char *text) {
    return anycl_hash_bytes(hash, text, text ? strlen(text) : 0);
}

uint64_t anycl_hash_key(const void *bytes, size_t size) { return XXH3_64bits(size ? bytes : "", size); }

uint64_t anycl_checksum(const void *bytes, size_t size) { return bytes ? XXH64(bytes, size, 0) : XXH64("", 0, 0); }
