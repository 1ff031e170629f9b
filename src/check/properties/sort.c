/* Checks of sort and argsort. A variant is whatever needs a build of its own; the rest is drawn for each run. */
#include "base/random.h"
#include "base/types.h"
#include "check/properties/data.h"
#include "primitives/reference.h"
#include <stdio.h>
#include <string.h>

static const anycl_type key_types[] = {ANYCL_U32, ANYCL_I32, ANYCL_F32, ANYCL_U64, ANYCL_I64, ANYCL_F64};
enum { KEY_TYPES = ANYCL_COUNT_OF(key_types), KEY_VARIANTS = 2 * KEY_TYPES };

static uint64_t bits_at(const check_array *keys, uint64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, keys->host + index * keys->size, keys->size);
    return bits;
}

static void set_bits(check_array *keys, uint64_t index, uint64_t bits) {
    memcpy(keys->host + index * keys->size, &bits, keys->size);
}

/* Only one field of bits varies, or two. Each may be anywhere, and of any width. */
static void keep_fields(check_run *run, check_array *keys) {
    uint64_t width = 8 * keys->size, fixed = check_below(run, 2) ? anycl_random(&run->random) : 0, mask = 0;
    for (uint64_t fields = 1 + check_below(run, 2); fields; fields--) {
        uint64_t field = (UINT64_C(2) << check_below(run, 24)) - 1;
        mask |= check_below(run, 2) ? field : field << check_below(run, width);
    }
    for (uint64_t i = 0; i < keys->count; i++) set_bits(keys, i, fixed ^ (anycl_random(&run->random) & mask));
}

/* Each key copies one of the first few, from one to a thousand. Half the time, their lowest bits then differ. */
static void repeat_first_keys(check_run *run, check_array *keys) {
    uint64_t distinct = 1 + check_below(run, UINT64_C(1) << check_below(run, 11));
    uint64_t noise = check_below(run, 2) ? 1 : UINT64_C(1) << check_below(run, 16);
    for (uint64_t i = distinct; i < keys->count; i++)
        set_bits(keys, i, bits_at(keys, check_below(run, distinct)) ^ check_below(run, noise));
}

/* Keys of every length in bits, so that they crowd together at every scale. */
static void skew(check_run *run, check_array *keys) {
    for (uint64_t i = 0; i < keys->count; i++) set_bits(keys, i, bits_at(keys, i) >> check_below(run, 8 * keys->size));
}

/* From a half to nearly all of the keys are one key, as where a value marks missing data. */
static void spread_one_key(check_run *run, check_array *keys) {
    uint64_t common = check_below(run, 2) ? 0 - check_below(run, 2) : bits_at(keys, keys->count / 2);
    uint64_t rarity = UINT64_C(2) << check_below(run, 10);
    for (uint64_t i = 0; i < keys->count; i++)
        if (check_below(run, rarity)) set_bits(keys, i, common);
}

/* A few keys that a sample would miss. */
static void add_strays(check_run *run, check_array *keys) {
    for (uint64_t strays = 1 + check_below(run, 3); strays && keys->count; strays--) {
        uint64_t index = check_below(run, 2) ? check_below(run, keys->count) : keys->count - 1;
        set_bits(keys, index, anycl_random(&run->random));
    }
}

/* In order, in reverse order, or as two halves that are each in order. */
static void presort(check_run *run, check_array *keys) {
    uint64_t first = check_below(run, 4) ? keys->count : keys->count / 2;
    bool descending = check_below(run, 2);
    anycl_reference_sort(keys->type, keys->host, NULL, 0, first, descending, run->err);
    anycl_reference_sort(keys->type, keys->host + first * keys->size, NULL, 0, keys->count - first, descending,
                         run->err);
}

/* Sorts choose their method by looking at the keys, so these come in many distributions. */
static check_array new_keys(check_run *run) {
    check_array keys = check_array_new(run, key_types[run->variant % KEY_TYPES], 0, run->count);
    if (check_below(run, 4)) check_fill_values(run, &keys);
    void (*const reshapers[])(check_run *, check_array *) = {keep_fields, repeat_first_keys, skew};
    uint64_t choice = check_below(run, ANYCL_COUNT_OF(reshapers) + 2);
    if (choice < ANYCL_COUNT_OF(reshapers)) reshapers[choice](run, &keys);
    if (!check_below(run, 4) && keys.count) spread_one_key(run, &keys);
    if (!check_below(run, 4)) presort(run, &keys);
    if (!check_below(run, 4)) add_strays(run, &keys);
    check_upload(run, &keys);
    return keys;
}

/* Sort: key type, direction and the size of the values. Variant CHECK_SORT_PAIRS has u32 for both. */

static const size_t value_sizes[] = {0, 4, 8, 1, 16};
_Static_assert((int)CHECK_SORT_PAIRS == (int)KEY_VARIANTS, "the first variant with values of 4 bytes");

static void describe_sort(size_t variant, char *name) {
    size_t value_size = value_sizes[variant / KEY_VARIANTS];
    snprintf(name, CHECK_NAME_LENGTH, "%s%s%s%.0zu", anycl_type_name(key_types[variant % KEY_TYPES]),
             variant / KEY_TYPES % 2 ? "-descending" : "", value_size ? "-values" : "", value_size);
}

static void run_sort(check_run *run) {
    size_t value_size = value_sizes[run->variant / KEY_VARIANTS];
    check_array keys = new_keys(run), values = {0}, spare_keys, spare_values = {0};
    check_array *sorted_keys = check_output_for(run, &keys, &spare_keys), *sorted_values = &values;
    if (value_size) {
        values = check_array_new(run, ANYCL_RECORD, value_size, run->count);
        check_upload(run, &values);
        sorted_values = check_output_for(run, &values, &spare_values);
    }
    anycl_sort_options options = {sizeof options, run->variant / KEY_TYPES % 2, values.view, sorted_values->view};
    if (!anycl_sort(keys.view, sorted_keys->view, &options, run->err)) {
        memmove(sorted_keys->host, keys.host, keys.count * keys.size);
        if (value_size) memmove(sorted_values->host, values.host, keys.count * value_size);
        anycl_reference_sort(keys.type, sorted_keys->host, sorted_values->host, value_size, keys.count,
                             options.descending, run->err);
    }
    check_compare(run, sorted_keys, "keys", true);
    if (value_size) check_compare(run, sorted_values, "values", true);
    check_array_free(&spare_values);
    check_array_free(&values);
    check_array_free(&spare_keys);
    check_array_free(&keys);
}

const check_family check_sort = {"sort", KEY_VARIANTS *ANYCL_COUNT_OF(value_sizes), describe_sort, run_sort, 3};

/* Argsort: key type, direction and the width of the indices. Half the runs ask for the sorted keys too. */

static void describe_argsort(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s%s%s", anycl_type_name(key_types[variant % KEY_TYPES]),
             variant / KEY_TYPES % 2 ? "-descending" : "", variant / KEY_VARIANTS ? "-wide" : "");
}

static void run_argsort(check_run *run) {
    check_array keys = new_keys(run), spare_keys, *sorted_keys = check_output_for(run, &keys, &spare_keys);
    check_array indices = check_array_new(run, run->variant / KEY_VARIANTS ? ANYCL_I64 : ANYCL_U32, 0, run->count);
    check_upload(run, &indices);
    anycl_argsort_options options = ANYCL_ARGSORT_OPTIONS_INIT;
    options.descending = run->variant / KEY_TYPES % 2;
    options.sorted_keys = check_below(run, 2) ? sorted_keys->view : NULL;
    anycl_argsort(keys.view, indices.view, &options, run->err);
    if (options.sorted_keys != keys.view) check_compare(run, &keys, "the input", true);
    if (!run->err->code) {
        memmove(sorted_keys->host, keys.host, keys.count * keys.size);
        anycl_reference_argsort(keys.type, sorted_keys->host, indices.host, indices.size, keys.count,
                                options.descending, run->err);
    }
    check_compare(run, &indices, "indices", true);
    if (options.sorted_keys) check_compare(run, sorted_keys, "keys", true);
    check_array_free(&indices);
    check_array_free(&spare_keys);
    check_array_free(&keys);
}

const check_family check_argsort = {"argsort", (size_t)2 * KEY_VARIANTS, describe_argsort, run_argsort, 3};
