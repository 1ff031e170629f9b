/* An open-addressed hash set of strings. */
#include "base/intern.h"
#include "base/hash.h"
#include <stdlib.h>
#include <string.h>

anycl_string anycl_interned(const anycl_interner *interner, uint32_t number) {
    size_t start = number ? interner->ends[number - 1] : 0, length = interner->ends[number] - start;
    return (anycl_string){length ? interner->bytes.data + start : "", length};
}

/* Doubles the buckets, which are never more than half full. */
static bool grow(anycl_interner *interner, anycl_error *err) {
    size_t bucket_count = anycl_max(64, 2 * interner->bucket_count);
    uint64_t *buckets = anycl_allocate(bucket_count, sizeof *buckets, err);
    size_t *ends = anycl_allocate(bucket_count / 2, sizeof *ends, err);
    if (!buckets || !ends) {
        free(buckets);
        free(ends);
        return false;
    }
    for (size_t i = 0; i < interner->bucket_count; i++) {
        uint64_t entry = interner->buckets[i];
        if (!entry) continue;
        size_t at = (entry >> 32) & (bucket_count - 1);
        while (buckets[at]) at = (at + 1) & (bucket_count - 1);
        buckets[at] = entry;
    }
    if (interner->count) memcpy(ends, interner->ends, interner->count * sizeof *ends);
    free(interner->buckets);
    free(interner->ends);
    interner->ends = ends;
    interner->buckets = buckets;
    interner->bucket_count = bucket_count;
    return true;
}

uint32_t anycl_intern(anycl_interner *interner, anycl_string string, anycl_error *err) {
    if (interner->count == INT32_MAX) anycl_fail(err, ANYCL_ERROR_LIMIT, "the limit is 2^31 - 1 distinct strings");
    if (err->code || (interner->count == interner->bucket_count / 2 && !grow(interner, err))) return 0;
    if (string.length == 0) string.bytes = "";
    uint64_t hash = (uint32_t)anycl_hash_key(string.bytes, string.length);
    size_t mask = interner->bucket_count - 1, at = hash & mask;
    for (; interner->buckets[at]; at = (at + 1) & mask) {
        uint32_t number = (uint32_t)interner->buckets[at] - 1;
        if (interner->buckets[at] >> 32 == hash && anycl_string_compare(anycl_interned(interner, number), string) == 0)
            return number;
    }
    anycl_text_append(&interner->bytes, string.bytes, string.length);
    if (!anycl_text_get(&interner->bytes, err)) return 0;
    interner->ends[interner->count++] = interner->bytes.length;
    interner->buckets[at] = hash << 32 | interner->count;
    return interner->count - 1;
}

void anycl_interner_free(anycl_interner *interner) {
    anycl_text_free(&interner->bytes);
    free(interner->ends);
    free(interner->buckets);
    *interner = (anycl_interner){0};
}
