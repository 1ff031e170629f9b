/* A cache on disk: a folder of checksummed entries. An entry that is missing, cut short or altered is simply a miss. */
#ifndef ANYCL_BASE_CACHE_H
#define ANYCL_BASE_CACHE_H

#include "base/hash.h"

/* What an entry holds, which decides its file's extension. */
typedef enum anycl_cache_kind {
    ANYCL_CACHE_MODULE,      /* the binary of a built-in */
    ANYCL_CACHE_PROGRAM,     /* the signatures and the binary of a user's program */
    ANYCL_CACHE_KERNEL,      /* the binary of one of its kernels */
    ANYCL_CACHE_TYPE,        /* what the compiler said of a parameter's type */
    ANYCL_CACHE_LAYOUT,      /* the fields of a struct */
    ANYCL_CACHE_WARNING,     /* about a program's portability */
    ANYCL_CACHE_ORIGIN,      /* the source and the options that a binary came from */
    ANYCL_CACHE_PROGRESS,    /* of an interrupted `anycl run --vary` */
    ANYCL_CACHE_CALIBRATION, /* of a device, for the scheduler */
    ANYCL_CACHE_TUNING,      /* it takes minutes to make again and a few bytes to keep, so it is never deleted */
    ANYCL_CACHE_KINDS
} anycl_cache_kind;

typedef struct anycl_cache {
    char *folder;   /* NULL for no cache: every load then misses, and every store fails */
    uint64_t limit; /* the most bytes of disk that the entries may take */
} anycl_cache;

/* Returns the payload with a NUL after it, released with free(), or NULL. */
void *anycl_cache_load(const anycl_cache *cache, anycl_cache_kind kind, anycl_hash key, size_t *size);

/* Stores an entry, and deletes the least recently used ones if the folder is then over its limit. Callers that can do
 * without the entry pass an error of their own and ignore it. */
bool anycl_cache_store(const anycl_cache *cache, anycl_cache_kind kind, anycl_hash key, const void *payload,
                       size_t size, anycl_error *err);

#endif
