/* A cache on disk: a folder of checksummed entries. An entry that is missing, cut short or altered is simply a miss. */
#ifndef ANYCL_BASE_CACHE_H
#define ANYCL_BASE_CACHE_H

#include "base/hash.h"

/* Tuning takes minutes to make again, and only a few bytes to keep. */
#define ANYCL_CACHE_KEPT_KIND "tuning"

typedef struct anycl_cache {
    char *folder;   /* NULL for no cache: every load then misses, and every store fails */
    uint64_t limit; /* the most bytes of disk that the entries may take */
} anycl_cache;

/* `kind` is the entry's file extension. Returns the payload with a NUL after it, released with free(), or NULL. */
void *anycl_cache_load(const anycl_cache *cache, const char *kind, anycl_hash key, size_t *size);

/* Stores an entry, and deletes the least recently used ones if the folder is then over its limit. Entries of the kind
 * ANYCL_CACHE_KEPT_KIND are never deleted. Callers that can do without the entry pass an error of their own and ignore
 * it. */
bool anycl_cache_store(const anycl_cache *cache, const char *kind, anycl_hash key, const void *payload, size_t size,
                       anycl_error *err);

#endif
