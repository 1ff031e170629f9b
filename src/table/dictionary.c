/* Sorting interned strings into a dictionary, and searching it. */
#include "table/dictionary.h"
#include <stdlib.h>
#include <string.h>

typedef struct numbered_string {
    anycl_string string;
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

anycl_string anycl_dictionary_at(const anycl_dictionary *dictionary, uint32_t code) {
    if (code >= dictionary->count) return (anycl_string){"", 0};
    const int64_t *offsets = dictionary->offsets + code;
    return (anycl_string){dictionary->bytes + offsets[0], (size_t)(offsets[1] - offsets[0])};
}

uint32_t anycl_dictionary_search(const anycl_dictionary *dictionary, anycl_string string, bool *found) {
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
