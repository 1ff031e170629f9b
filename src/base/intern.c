/* An open-addressed hash set of strings. */
#include "base/intern.h"
#include "base/hash.h"
#include <stdlib.h>
#include <string.h>

/* Most strings in tables are this short, and for those a call would take longer than the work. */
enum { SHORT_BYTES = 16 };

anycl_string anycl_interned(const anycl_interner *interner, uint32_t number) {
    size_t start = interner->starts[number], length = interner->starts[number + 1] - start;
    return (anycl_string){length ? interner->bytes.data + start : "", length};
}

/* Two words that between them hold every byte of a short string. */
static inline anycl_hash words_of(const char *bytes, size_t length) {
    anycl_hash words = {0};
    if (length >= 8) {
        memcpy(&words.low, bytes, 8);
        memcpy(&words.high, bytes + length - 8, 8);
    } else if (length >= 4) {
        memcpy(&words.low, bytes, 4);
        memcpy(&words.high, bytes + length - 4, 4);
    } else if (length) {
        words.low = (uint8_t)bytes[0] | (uint64_t)(uint8_t)bytes[length / 2] << 8;
        words.high = (uint8_t)bytes[length - 1];
    }
    return words;
}

static inline uint32_t hash_of(anycl_string string) {
    if (string.length > SHORT_BYTES) return (uint32_t)anycl_hash_key(string.bytes, string.length);
    anycl_hash words = words_of(string.bytes, string.length);
    uint64_t mixed = (words.low + string.length) * UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 32 ^ words.high) * UINT64_C(0xD6E8FEB86659FD93);
    return (uint32_t)(((mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static inline bool holds_at(const anycl_interner *interner, uint32_t number, anycl_string string) {
    size_t start = interner->starts[number];
    if (interner->starts[number + 1] - start != string.length) return false;
    const char *held = interner->bytes.data + start;
    if (string.length > SHORT_BYTES) return memcmp(held, string.bytes, string.length) == 0;
    return anycl_hash_equal(words_of(held, string.length), words_of(string.bytes, string.length));
}

/* The bucket that has the string, or else the empty one where it belongs. */
static inline uint64_t *bucket_of(const anycl_interner *interner, anycl_string string, uint32_t hash) {
    size_t mask = interner->bucket_count - 1, at = hash & mask;
    for (uint64_t entry; (entry = interner->buckets[at]); at = (at + 1) & mask)
        if (entry >> 32 == hash && holds_at(interner, (uint32_t)entry - 1, string)) break;
    return &interner->buckets[at];
}

uint32_t anycl_interner_find(const anycl_interner *interner, anycl_string string) {
    return interner->count ? (uint32_t)*bucket_of(interner, string, hash_of(string)) - 1 : ANYCL_NOT_INTERNED;
}

/* While the buckets fit a cache, they are kept sparse, so that a search seldom takes a second step. */
static size_t room_in(size_t bucket_count) { return bucket_count / (bucket_count <= 1 << 14 ? 8 : 2); }

static bool grow(anycl_interner *interner, anycl_error *err) {
    size_t bucket_count = anycl_max(64, 2 * interner->bucket_count);
    uint64_t *buckets = anycl_allocate(bucket_count, sizeof *buckets, err);
    size_t *starts = anycl_allocate(room_in(bucket_count) + 1, sizeof *starts, err);
    if (!buckets || !starts) {
        free(buckets);
        free(starts);
        return false;
    }
    for (size_t i = 0; i < interner->bucket_count; i++) {
        uint64_t entry = interner->buckets[i];
        if (!entry) continue;
        size_t at = (entry >> 32) & (bucket_count - 1);
        while (buckets[at]) at = (at + 1) & (bucket_count - 1);
        buckets[at] = entry;
    }
    if (interner->count) memcpy(starts, interner->starts, (interner->count + 1) * sizeof *starts);
    free(interner->buckets);
    free(interner->starts);
    interner->starts = starts;
    interner->buckets = buckets;
    interner->bucket_count = bucket_count;
    return true;
}

uint32_t anycl_intern(anycl_interner *interner, anycl_string string, anycl_error *err) {
    if (interner->count == INT32_MAX) anycl_fail(err, ANYCL_ERROR_LIMIT, "the limit is 2^31 - 1 distinct strings");
    if (err->code || (interner->count == room_in(interner->bucket_count) && !grow(interner, err))) return 0;
    uint32_t hash = hash_of(string);
    uint64_t *bucket = bucket_of(interner, string, hash);
    if (*bucket) return (uint32_t)*bucket - 1;
    anycl_text_append(&interner->bytes, string.length ? string.bytes : "", string.length);
    if (!anycl_text_get(&interner->bytes, err)) return 0;
    interner->starts[++interner->count] = interner->bytes.length;
    *bucket = (uint64_t)hash << 32 | interner->count;
    return interner->count - 1;
}

void anycl_interner_free(anycl_interner *interner) {
    anycl_text_free(&interner->bytes);
    free(interner->starts);
    free(interner->buckets);
    *interner = (anycl_interner){0};
}
