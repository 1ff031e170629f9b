/* A cache on disk: a folder of checksummed entries. An entry that is missing, cut short or altered is simply a miss. */
#ifndef ANYCL_BASE_CACHE_H
#define ANYCL_BASE_CACHE_H

#include "base/hash.h"

typedef struct anycl_cache {
    char *folder; /* NULL for no cache: every load then misses, and every store fails */
} anycl_cache;

/* `kind` is the entry's file extension. Returns the payload with a NUL after it, released with free(), or NULL. */
void *anycl_cache_load(const anycl_cache *cache, const char *kind, anycl_hash key, size_t *size);

/* Callers that can do without the entry pass an error of their own and ignore it. */
bool anycl_cache_store(const anycl_cache *cache, const char *kind, anycl_hash key, const void *payload, size_t size,
                       anycl_error *err);

#endif
