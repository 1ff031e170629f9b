/* Comparing results, and describing the difference. */
#include "check/compare.h"
#include "io/number.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static long double element(const io_array *array, uint64_t index) {
    switch (array->type) {
    case ANYCL_I8: return ((const int8_t *)array->data)[index];
    case ANYCL_I16: return ((const int16_t *)array->data)[index];
    case ANYCL_I32: return ((const int32_t *)array->data)[index];
    case ANYCL_I64: return (long double)((const int64_t *)array->data)[index];
    case ANYCL_U8: return ((const uint8_t *)array->data)[index];
    case ANYCL_U16: return ((const uint16_t *)array->data)[index];
    case ANYCL_U32: return ((const uint32_t *)array->data)[index];
    case ANYCL_U64: return (long double)((const uint64_t *)array->data)[index];
    case ANYCL_F32: return ((const float *)array->data)[index];
    default: return ((const double *)array->data)[index];
    }
}

/* Counts representable floats from zero, so that neighbours differ by 1. */
static long double float_rank(const io_array *array, uint64_t index) {
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (array->type == ANYCL_F32)
        memcpy(&narrow, (const float *)array->data + index, sizeof narrow);
    else
        memcpy(&wide, (const double *)array->data + index, sizeof wide);
    return copysignl((long double)((narrow & INT32_MAX) + (wide & INT64_MAX)), element(array, index));
}

static bool agree(const io_array *got, const io_array *expected, uint64_t index, const check_tolerance *tolerance) {
    long double a = element(got, index), b = element(expected, index);
    if (a == b || (isnan(a) && isnan(b))) return true;
    if ((got->type != ANYCL_F32 && got->type != ANYCL_F64) || !isfinite(a) || !isfinite(b)) return false;
    return fabsl(a - b) <= tolerance->absolute + tolerance->relative * fabsl(b) ||
           fabsl(float_rank(got, index) - float_rank(expected, index)) <= (long double)tolerance->ulp;
}

static check_difference measure(const io_array *got, const io_array *expected, const check_tolerance *tolerance) {
    check_difference found = {0};
    if (!got->count || memcmp(got->data, expected->data, got->count * anycl_type_size(got->type)) == 0) return found;
    for (uint64_t i = 0; i < got->count; i++) {
        if (agree(got, expected, i, tolerance)) continue;
        long double error = fabsl(element(got, i) - element(expected, i));
        if (isnan(error)) error = INFINITY;
        if (!found.count++) found.first = i;
        if (error <= found.largest) continue;
        found.largest = error;
        found.worst = i;
    }
    return found;
}

check_difference check_find_difference(const void *got, const void *expected, anycl_type type, uint64_t count,
                                       const check_tolerance *tolerance) {
    return measure(&(io_array){.type = type, .count = count, .data = (void *)got},
                   &(io_array){.type = type, .count = count, .data = (void *)expected}, tolerance);
}

bool check_compare_arrays(const io_array *got, const io_array *expected, const check_tolerance *tolerance,
                          const char *subject, anycl_error *outcome) {
    if (got->count != expected->count || got->type != expected->type)
        return anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s: it holds %" PRIu64 " x %s, not %" PRIu64 " x %s", subject,
                          got->count, anycl_type_name(got->type), expected->count, anycl_type_name(expected->type));
    check_difference found = measure(got, expected, tolerance);
    if (!found.count) return true;
    char actual[IO_NUMBER_LENGTH], wanted[IO_NUMBER_LENGTH];
    size_t offset = found.first * anycl_type_size(got->type);
    io_format_number(actual, got->type, (const char *)got->data + offset);
    io_format_number(wanted, got->type, (const char *)expected->data + offset);
    int digits = got->type == ANYCL_F32 || got->type == ANYCL_F64 ? 6 : 20;
    return anycl_fail(outcome, ANYCL_ERROR_DEVICE,
                      "%s in %" PRIu64 " of %" PRIu64 " values; the first is at index %" PRIu64
                      ": %s, not %s; the largest error is %.*Lg, at index %" PRIu64,
                      subject, found.count, got->count, found.first, actual, wanted, digits, found.largest,
                      found.worst);
}
