/* Making dictionaries by sorting and merging, and searching them. */
#include "table/dictionary.h"
#include "base/random.h"
#include <stdlib.h>
#include <string.h>

/* An empty dictionary with room for this many strings and bytes. */
static anycl_dictionary *allocate(size_t strings, size_t bytes, anycl_error *err) {
    size_t header = sizeof(anycl_dictionary) + (strings + 1) * sizeof(int64_t);
    anycl_dictionary *dictionary = anycl_allocate(1, header + bytes, err);
    if (!dictionary) return NULL;
    atomic_init(&dictionary->references, 1);
    dictionary->bytes = (char *)dictionary + header;
    return dictionary;
}

/* Returns the string's code. */
static int32_t append(anycl_dictionary *dictionary, anycl_string string) {
    int64_t *offsets = dictionary->offsets + dictionary->count;
    memcpy((char *)dictionary->bytes + offsets[0], string.bytes, string.length);
    offsets[1] = offsets[0] + (int64_t)string.length;
    return (int32_t)dictionary->count++;
}

/* ---- Sorting, by multikey quicksort. A piece of each string is kept beside its number, which spares most visits to
 * the strings themselves. ---- */

enum { PIECE_BYTES = 7 };

typedef struct sort_item {
    uint64_t piece; /* its bytes, and then how many there are, so that pieces order as strings do */
    uint32_t number;
} sort_item;

static void load_pieces(const anycl_interner *interner, sort_item *items, size_t count, size_t depth) {
    for (size_t i = 0; i < count; i++) {
        anycl_string string = anycl_interned(interner, items[i].number);
        uint64_t length = anycl_min(string.length - depth, PIECE_BYTES);
        items[i].piece = length;
        for (size_t at = 0; at < length; at++)
            items[i].piece |= (uint64_t)(uint8_t)string.bytes[depth + at] << (56 - 8 * at);
    }
}

/* Moves the items whose pieces are below `limit` to the front, with no branch to mispredict, and returns how many. */
static size_t move_lesser(sort_item *items, size_t count, uint64_t limit) {
    size_t lesser = 0;
    for (size_t i = 0; i < count; i++) {
        sort_item item = items[i];
        items[i] = items[lesser];
        items[lesser] = item;
        lesser += item.piece < limit;
    }
    return lesser;
}

/* The strings agree before `depth`, where their pieces start. The largest of the three parts is sorted by the loop
 * itself, which keeps the recursion shallow. */
static void sort_items(const anycl_interner *interner, sort_item *items, size_t count, size_t depth) {
    for (uint64_t seed = count; count > 1;) {
        uint64_t pivot = items[anycl_random(&seed) % count].piece;
        size_t lesser = move_lesser(items, count, pivot),
               equal = move_lesser(items + lesser, count - lesser, pivot + 1);
        if (equal > 1) load_pieces(interner, items + lesser, equal, depth + PIECE_BYTES);
        const struct {
            sort_item *items;
            size_t count, depth;
        } parts[] = {{items, lesser, depth},
                     {items + lesser, equal, depth + PIECE_BYTES},
                     {items + lesser + equal, count - lesser - equal, depth}};
        size_t largest = parts[1].count > parts[0].count;
        if (parts[2].count > parts[largest].count) largest = 2;
        for (size_t i = 0; i < ANYCL_COUNT_OF(parts); i++)
            if (i != largest && parts[i].count > 1)
                sort_items(interner, parts[i].items, parts[i].count, parts[i].depth);
        items = parts[largest].items;
        count = parts[largest].count;
        depth = parts[largest].depth;
    }
}

anycl_dictionary *anycl_dictionary_new(const anycl_interner *interner, int32_t *numbers, uint64_t count,
                                       anycl_error *err) {
    uint32_t size = interner->count;
    sort_item *items = anycl_allocate(size, sizeof *items, err);
    int32_t *codes = anycl_allocate((size_t)size + 1, sizeof *codes, err);
    anycl_dictionary *dictionary = allocate(size, interner->bytes.length, err);
    if (items && codes && dictionary) {
        for (uint32_t i = 0; i < size; i++) items[i].number = i;
        load_pieces(interner, items, size, 0);
        sort_items(interner, items, size, 0);
        for (uint32_t i = 0; i < size; i++)
            codes[items[i].number] = append(dictionary, anycl_interned(interner, items[i].number));
        for (uint64_t i = 0; i < count; i++) numbers[i] = codes[numbers[i]];
    }
    free(items);
    free(codes);
    return dictionary;
}

/* ---- Merging, through a heap that has each part's next string ---- */

typedef struct merge_head {
    anycl_string string;
    size_t part;
    uint32_t code;
} merge_head;

static void sift_down(merge_head *heap, size_t count, size_t at) {
    merge_head moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && anycl_string_compare(heap[child + 1].string, heap[child].string) < 0;
        if (anycl_string_compare(moved.string, heap[child].string) <= 0) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

anycl_dictionary *anycl_dictionary_union(anycl_dictionary *const *parts, size_t count, int32_t *const *maps,
                                         anycl_error *err) {
    merge_head *heap = anycl_allocate(count, sizeof *heap, err);
    if (!heap) return NULL;
    size_t heads = 0, strings = 0, bytes = 0;
    for (size_t i = 0; i < count; i++) {
        strings += parts[i]->count;
        bytes += (size_t)parts[i]->offsets[parts[i]->count];
        if (parts[i]->count) heap[heads++] = (merge_head){anycl_dictionary_at(parts[i], 0), i, 0};
    }
    if (strings > INT32_MAX) anycl_fail(err, ANYCL_ERROR_LIMIT, "the limit is 2^31 - 1 distinct strings");
    anycl_dictionary *merged = allocate(strings, bytes, err);
    for (size_t i = heads / 2; i-- > 0;) sift_down(heap, heads, i);
    for (anycl_string last = {0}; merged && heads; sift_down(heap, heads, 0)) {
        if (!merged->count || anycl_string_compare(last, heap->string) != 0) append(merged, last = heap->string);
        if (maps) maps[heap->part][heap->code] = (int32_t)merged->count - 1;
        if (++heap->code < parts[heap->part]->count)
            heap->string = anycl_dictionary_at(parts[heap->part], heap->code);
        else
            *heap = heap[--heads];
    }
    free(heap);
    return merged;
}

anycl_dictionary *anycl_dictionary_trim(anycl_dictionary *dictionary, int32_t *codes, const uint8_t *valid,
                                        uint64_t count, anycl_error *err) {
    int32_t *map = anycl_allocate((size_t)dictionary->count + 1, sizeof *map, err);
    if (!map) return dictionary;
    size_t strings = 0, bytes = 0;
    for (uint64_t i = 0; i < count; i++) {
        if ((valid && !valid[i]) || (uint32_t)codes[i] >= dictionary->count) {
            codes[i] = 0;
        } else if (!map[codes[i]]) {
            map[codes[i]] = 1;
            strings++;
            bytes += anycl_dictionary_at(dictionary, (uint32_t)codes[i]).length;
        }
    }
    anycl_dictionary *trimmed = strings < dictionary->count ? allocate(strings, bytes, err) : NULL;
    if (trimmed) {
        for (uint32_t code = 0; code < dictionary->count; code++)
            if (map[code]) map[code] = append(trimmed, anycl_dictionary_at(dictionary, code));
        for (uint64_t i = 0; i < count; i++) codes[i] = map[codes[i]];
        anycl_dictionary_release(dictionary);
    }
    free(map);
    return trimmed ? trimmed : dictionary;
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
