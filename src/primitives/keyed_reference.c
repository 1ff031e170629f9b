/* Both are made of the references of sort, unique and reduce, by which their contracts are stated. */
#include "primitives/keyed_reference.h"
#include "base/error.h"
#include "primitives/reference.h"
#include <stdlib.h>
#include <string.h>

bool anycl_reference_top_k(anycl_type type, const void *keys, uint64_t count, bool descending, uint64_t *indices,
                           uint64_t k, anycl_error *err) {
    void *sorted = anycl_allocate(count, anycl_type_size(type), err);
    uint64_t *positions = anycl_allocate(count, sizeof *positions, err);
    if (sorted && positions) {
        memcpy(sorted, keys, count * anycl_type_size(type));
        for (uint64_t i = 0; i < count; i++) positions[i] = i;
        anycl_reference_sort(type, sorted, positions, sizeof *positions, count, descending, err);
        memcpy(indices, positions, k * sizeof *indices);
    }
    free(positions);
    free(sorted);
    return !err->code;
}

uint64_t anycl_reference_reduce_by_key(const anycl_reference_runs *arrays, anycl_op op, uint64_t count,
                                       anycl_error *err) {
    size_t value_size = anycl_type_size(arrays->value_type), result_size = anycl_type_size(arrays->result_type);
    uint8_t *heads = anycl_allocate(count, 1, err);
    if (!heads) return 0;
    anycl_reference_run_starts(arrays->key_type, arrays->keys, heads, count);
    uint64_t run_count =
        anycl_reference_select(anycl_type_size(arrays->key_type), arrays->keys, heads, false, arrays->run_keys, count);
    for (uint64_t run = 0, first = 0; run < run_count; run++) {
        uint64_t length = 1;
        while (first + length < count && !heads[first + length]) length++;
        uint64_t result = length;
        if (arrays->values)
            anycl_reference_reduce(arrays->value_type, op, (const char *)arrays->values + first * value_size, length,
                                   &result);
        /* A narrower sum is the low bytes of the wide one. */
        memcpy((char *)arrays->results + run * result_size, &result, result_size);
        first += length;
    }
    free(heads);
    return run_count;
}
