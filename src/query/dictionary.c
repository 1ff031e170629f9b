/* An open-addressed hash set of strings, and its sorted form. */
#include "query/dictionary.h"
#include "runtime/cache.h"
#include <stdlib.h>
#include <string.h>

sql_string anycl_interned(const anycl_interner *interner, uint32_t number) {
    size_t start = number ? interner->ends[number - 1] : 0, length = interner->ends[number] - start;
    return (sql_string){length ? interner->bytes.data + start : "", length};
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

uint32_t anycl_intern(anycl_interner *interner, sql_string string, anycl_error *err) {
    if (interner->count == INT32_MAX) anycl_fail(err, ANYCL_ERROR_LIMIT, "a column can hold 2^31 - 1 distinct strings");
    if (err->code || (interner->count == interner->bucket_count / 2 && !grow(interner, err))) return 0;
    if (string.length == 0) string.bytes = "";
    uint64_t hash = (uint32_t)anycl_hash_bytes((anycl_hash){0}, string.bytes, string.length).low;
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

typedef struct numbered_string {
    sql_string string;
    uint32_t number;
} numbered_string;

static int by_string(const void *a, const void *b) {
    return anycl_string_compare(((const numbered_string *)a)->string, ((const numbered_string *)b)->string);
}

anycl_dictionary *anycl_dictionary_new(const anycl_interner *interner, int32_t *numbers, uint64_t count,
                                       anycl_error *err) {
    size_t size = interner->count, header = sizeof(anycl_dictionary) + (size + 1) * sizeof(int64_t);
    numbered_string *sorted = anycl_allocate(size, sizeof *sorted, err);
    int32_t *codes = anycl_allocate(size + 1, sizeof *codes, err);
    anycl_dictionary *dictionary = anycl_allocate(1, header + interner->bytes.length, err);
    if (sorted && codes && dictionary) {
        char *bytes = (char *)dictionary + header;
        atomic_init(&dictionary->references, 1);
        dictionary->count = interner->count;
        dictionary->bytes = bytes;
        for (uint32_t i = 0; i < size; i++) sorted[i] = (numbered_string){anycl_interned(interner, i), i};
        qsort(sorted, size, sizeof *sorted, by_string);
        for (size_t i = 0; i < size; i++) {
            memcpy(bytes + dictionary->offsets[i], sorted[i].string.bytes, sorted[i].string.length);
            dictionary->offsets[i + 1] = dictionary->offsets[i] + (int64_t)sorted[i].string.length;
            codes[sorted[i].number] = (int32_t)i;
        }
        for (uint64_t i = 0; i < count; i++) numbers[i] = codes[numbers[i]];
    }
    free(sorted);
    free(codes);
    return dictionary;
}

anycl_dictionary *anycl_dictionary_retain(anycl_dictionary *dictionary) {
    if (dictionary) atomic_fetch_add(&dictionary->references, 1);
    return dictionary;
}

void anycl_dictionary_release(anycl_dictionary *dictionary) {
    if (dictionary && atomic_fetch_sub(&dictionary->references, 1) == 1) free(dictionary);
}

sql_string anycl_dictionary_at(const anycl_dictionary *dictionary, uint32_t code) {
    if (code >= dictionary->count) return (sql_string){"", 0};
    const int64_t *offsets = dictionary->offsets + code;
    return (sql_string){dictionary->bytes + offsets[0], (size_t)(offsets[1] - offsets[0])};
}

uint32_t anycl_dictionary_search(const anycl_dictionary *dictionary, sql_string string, bool *found) {
    uint32_t low = 0, high = dictionary->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (anycl_string_compare(anycl_dictionary_at(dictionary, middle), string) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < dictionary->count && anycl_string_compare(anycl_dictionary_at(dictionary, low), string) == 0;
    return low;
}
