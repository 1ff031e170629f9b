/* Hashes for cache keys and hash tables, and checksums for stored data. None of them is cryptographic. */
#ifndef ANYCL_BASE_HASH_H
#define ANYCL_BASE_HASH_H

#include <anycl/base.h>

typedef struct anycl_hash {
    uint64_t low, high;
} anycl_hash;

/* Extends a hash, which starts as {0}. Parts stay distinct: "ab" then "c" differs from "a" then "bc". */
anycl_hash anycl_hash_bytes(anycl_hash hash, const void *bytes, size_t size);
/* NULL counts as "". */
anycl_hash anycl_hash_string(anycl_hash hash, const char *text);

static inline bool anycl_hash_equal(anycl_hash a, anycl_hash b) { return a.low == b.low && a.high == b.high; }

/* A quick hash for a table in memory. It may change between releases. */
uint64_t anycl_hash_key(const void *bytes, size_t size);

/* XXH64 with a seed of 0. Bundles store it, so it can never change. */
uint64_t anycl_checksum(const void *bytes, size_t size);

#endif
