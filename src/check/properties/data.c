/* Making the checks' data, and finding the first wrong element. */
#include "check/properties/data.h"
#include "base/random.h"
#include "base/types.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { GUARD = 16 };

uint64_t check_below(check_run *run, uint64_t bound) { return anycl_random(&run->random) % bound; }

static uint64_t padded_count(const check_array *array) { return array->lead + array->count + GUARD; }

check_array check_array_new(check_run *run, anycl_type type, size_t size, uint64_t count) {
    check_array array = {.type = type, .size = type == ANYCL_RECORD ? size : anycl_type_size(type), .count = count};
    array.lead = GUARD + (check_below(run, 2) ? check_below(run, GUARD) : 0);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = size;
    options.uninitialized = true;
    array.whole = anycl_buffer_create(run->ctx, type, padded_count(&array), &options, run->err);
    array.view = anycl_buffer_view(array.whole, array.lead, count, run->err);
    array.padded = anycl_allocate(padded_count(&array), array.size, run->err);
    if (!array.padded) return array.count = 0, array;
    anycl_random_bytes(&run->random, array.padded, padded_count(&array) * array.size);
    array.host = array.padded + array.lead * array.size;
    return array;
}

void check_array_free(check_array *array) {
    anycl_buffer_free(array->view);
    anycl_buffer_free(array->whole);
    free(array->padded);
}

void check_set(check_array *array, uint64_t index, double value) {
    char *place = array->host + index * array->size;
    if (array->type == ANYCL_F32)
        memcpy(place, &(float){(float)value}, sizeof(float));
    else if (array->type == ANYCL_F64)
        memcpy(place, &value, sizeof value);
    else
        memcpy(place, &(int64_t){(int64_t)value}, array->size);
}

static void set_extreme(check_run *run, check_array *array, uint64_t index) {
    static const double reals[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 1, -1, 1e-40, -1e-40, 2e-40};
    uint64_t sign = UINT64_C(1) << (8 * array->size - 1), wholes[] = {0, 1, UINT64_MAX, sign, sign - 1};
    if (anycl_type_is_float(array->type))
        check_set(array, index, reals[check_below(run, ANYCL_COUNT_OF(reals))]);
    else
        memcpy(array->host + index * array->size, &wholes[check_below(run, ANYCL_COUNT_OF(wholes))], array->size);
}

void check_fill_values(check_run *run, check_array *array) {
    enum { SPREAD, FEW, RUNS, TREND, EXTREMES, KINDS };
    uint64_t kind = check_below(run, KINDS), rarity = UINT64_C(1) << check_below(run, 14);
    double slope = check_below(run, 2) ? 0.37 : -0.37;
    for (uint64_t i = 0; i < array->count; i++) {
        /* Random bits would be mostly huge, tiny or NaN as floats. */
        if (anycl_type_is_float(array->type))
            check_set(array, i, (double)(int64_t)anycl_random(&run->random) * 0x1p-50);
        if (kind == FEW) check_set(array, i, (double)check_below(run, 5) - 2);
        if (kind == TREND) check_set(array, i, (double)i * slope + (double)check_below(run, 9));
        if (kind == RUNS && i && check_below(run, rarity))
            memcpy(array->host + i * array->size, array->host + (i - 1) * array->size, array->size);
        if (kind == EXTREMES && !check_below(run, rarity)) set_extreme(run, array, i);
    }
}

void check_fill_small_wholes(check_run *run, check_array *array) {
    for (uint64_t i = 0; i < array->count; i++) check_set(array, i, (double)check_below(run, 17) - 8);
}

void check_fill_flags(check_run *run, check_array *array) {
    enum { SCALE = 1 << 16 };
    static const uint64_t shares[] = {0, 3, SCALE / 100, SCALE / 2, SCALE / 2, SCALE - 100, SCALE};
    uint64_t share = shares[check_below(run, ANYCL_COUNT_OF(shares))];
    for (uint64_t i = 0; i < array->count; i++) {
        if (check_below(run, SCALE) >= share)
            array->host[i] = 0;
        else if (!array->host[i])
            array->host[i] = 1;
    }
}

void check_upload(check_run *run, check_array *array) {
    anycl_write(array->whole, array->padded, padded_count(array), run->err);
}

check_array *check_output_for(check_run *run, check_array *input, check_array *spare) {
    *spare = (check_array){0};
    if (!check_below(run, 4)) return input;
    *spare = check_array_new(run, input->type, input->size, input->count);
    check_upload(run, spare);
    return spare;
}

static double real_at(anycl_type type, const char *place) {
    return type == ANYCL_F32 ? *(const float *)place : *(const double *)place;
}

static bool same_real(anycl_type type, const char *a, const char *b) {
    return anycl_type_is_float(type) &&
           (real_at(type, a) == real_at(type, b) || (isnan(real_at(type, a)) && isnan(real_at(type, b))));
}

void check_compare(check_run *run, const check_array *array, const char *what, bool bitwise) {
    uint64_t count = padded_count(array);
    char *found = anycl_allocate(count, array->size, run->err);
    bool differs =
        !anycl_read(array->whole, found, count, run->err) && memcmp(found, array->padded, count * array->size) != 0;
    for (uint64_t i = 0; differs && i < count && !run->err->code; i++) {
        const char *got = found + i * array->size, *expected = array->padded + i * array->size;
        if (memcmp(got, expected, array->size) == 0 || (!bitwise && same_real(array->type, got, expected))) continue;
        uint64_t got_bits = 0, expected_bits = 0;
        memcpy(&got_bits, got, anycl_min(array->size, 8));
        memcpy(&expected_bits, expected, anycl_min(array->size, 8));
        anycl_fail(run->err, ANYCL_ERROR_DEVICE,
                   "with %" PRIu64 " elements, %s[%" PRId64 "] has the bits 0x%" PRIx64 ", not 0x%" PRIx64, run->count,
                   what, (int64_t)(i - array->lead), got_bits, expected_bits);
    }
    free(found);
}
