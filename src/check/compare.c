/* Comparing results, and describing the difference. */
#include "check/compare.h"
#include "base/types.h"
#include "io/number.h"
#include "io/record.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Counts representable floats from zero, so that neighbours differ by 1. */
static long double float_rank(anycl_type type, const char *element) {
    size_t size = anycl_type_size(type);
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * size - 1);
    memcpy(&bits, element, size);
    return bits & sign ? -(long double)(bits - sign) : (long double)bits;
}

/* 0 if two numbers agree, and otherwise how far apart they are. */
static long double error_between(anycl_type type, const char *got, const char *expected,
                                 const check_tolerance *tolerance) {
    long double a = io_number_value(type, got), b = io_number_value(type, expected), error = fabsl(a - b);
    if (a == b || (isnan(a) && isnan(b))) return 0;
    if (!isfinite(a) || !isfinite(b)) return INFINITY;
    if (!anycl_type_is_float(type)) return error;
    bool close = error <= tolerance->absolute + tolerance->relative * fabsl(b) ||
                 fabsl(float_rank(type, got) - float_rank(type, expected)) <= (long double)tolerance->ulp;
    return close ? 0 : error;
}

static void note_error(check_difference *found, uint64_t index, long double error) {
    if (error == 0) return;
    if (!found->count++) found->first = index;
    if (error <= found->largest) return;
    found->largest = error;
    found->worst = index;
}

check_difference check_find_difference(const void *got, const void *expected, anycl_type type, uint64_t count,
                                       const check_tolerance *tolerance) {
    check_difference found = {0};
    size_t size = anycl_type_size(type);
    if (!count || memcmp(got, expected, count * size) == 0) return found;
    for (uint64_t i = 0; i < count; i++)
        note_error(&found, i,
                   error_between(type, (const char *)got + i * size, (const char *)expected + i * size, tolerance));
    return found;
}

/* Someone who gave a tolerance must learn that it played no part in a failure. */
static const char *tolerance_remark(anycl_type type, const check_tolerance *tolerance) {
    return anycl_type_is_float(type) || !check_tolerates(tolerance) ? "" : "; a tolerance applies only to floats";
}

static int error_digits(anycl_type type) { return anycl_type_is_float(type) ? 6 : 20; }

bool check_compare_arrays(const io_array *got, const io_array *expected, const check_tolerance *tolerance,
                          const char *subject, anycl_error *outcome) {
    if (got->count != expected->count || got->type != expected->type)
        return anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s: it holds %" PRIu64 " x %s, not %" PRIu64 " x %s", subject,
                          got->count, anycl_type_name(got->type), expected->count, anycl_type_name(expected->type));
    check_difference found = check_find_difference(got->data, expected->data, got->type, got->count, tolerance);
    if (!found.count) return true;
    char actual[IO_NUMBER_LENGTH], wanted[IO_NUMBER_LENGTH];
    size_t offset = found.first * anycl_type_size(got->type);
    io_format_number(actual, got->type, (const char *)got->data + offset);
    io_format_number(wanted, got->type, (const char *)expected->data + offset);
    return anycl_fail(outcome, ANYCL_ERROR_DEVICE,
                      "%s in %" PRIu64 " of %" PRIu64 " values; the first is at index %" PRIu64
                      ": %s, not %s; the largest error is %.*Lg, at index %" PRIu64 "%s",
                      subject, found.count, got->count, found.first, actual, wanted, error_digits(got->type),
                      found.largest, found.worst, tolerance_remark(got->type, tolerance));
}

/* Two runs of records of the same layout and length. */
typedef struct record_pair {
    const char *got, *expected;
    uint64_t bytes, record_size;
    io_record record;
    io_leaves leaves;
} record_pair;

/* The type of the value that starts at a byte. Bytes of unknown meaning are values of their own. */
static anycl_type leaf_type(const io_field *field) { return field->kind == IO_FIELD_NUMBER ? field->type : ANYCL_U8; }

/* The indices in the answer count bytes. `value_count` receives the number of values in one record. */
static check_difference find_field_difference(const record_pair *pair, const check_tolerance *tolerance,
                                              uint64_t *value_count) {
    check_difference found = {0};
    for (uint64_t start = 0; start < pair->bytes; start += pair->record_size) {
        *value_count = 0;
        for (size_t i = 0; i < pair->leaves.count; i++) {
            const io_leaf *leaf = &pair->leaves.items[i];
            anycl_type type = leaf_type(leaf->field);
            uint64_t first = start + leaf->offset;
            for (uint64_t at = first; at < first + leaf->field->size; at += anycl_type_size(type), ++*value_count)
                note_error(&found, at, error_between(type, pair->got + at, pair->expected + at, tolerance));
        }
    }
    return found;
}

static void compare_fields(const record_pair *pair, const check_tolerance *tolerance, const char *subject,
                           anycl_error *outcome) {
    uint64_t value_count = 0, size = pair->record_size;
    check_difference found = find_field_difference(pair, tolerance, &value_count);
    if (!found.count) return;
    char first[IO_PATH_LENGTH], worst[IO_PATH_LENGTH], actual[IO_NUMBER_LENGTH], wanted[IO_NUMBER_LENGTH];
    anycl_type type = leaf_type(io_record_leaf(&pair->record, found.first % size, first).field);
    anycl_type worst_type = leaf_type(io_record_leaf(&pair->record, found.worst % size, worst).field);
    io_format_number(actual, type, pair->got + found.first);
    io_format_number(wanted, type, pair->expected + found.first);
    anycl_fail(outcome, ANYCL_ERROR_DEVICE,
               "%s in %" PRIu64 " of %" PRIu64 " values; the first is at index %" PRIu64
               ", field '%s': %s, not %s; the largest error is %.*Lg, at index %" PRIu64 ", field '%s'%s",
               subject, found.count, pair->bytes / size * value_count, found.first / size, first, actual, wanted,
               error_digits(worst_type), found.largest, found.worst / size, worst, tolerance_remark(type, tolerance));
}

bool check_compare_records(const io_array *got, const io_array *expected, const char *fields,
                           const check_tolerance *tolerance, const char *subject, anycl_error *outcome) {
    record_pair pair = {.got = got->data, .expected = expected->data, .bytes = got->count};
    if (io_record_parse(&pair.record, fields, "the struct", outcome) &&
        io_record_leaves(&pair.record, &pair.leaves, outcome)) {
        pair.record_size = pair.record.items[0].size;
        if (got->count != expected->count)
            anycl_fail(outcome, ANYCL_ERROR_DEVICE,
                       "%s: it holds %" PRIu64 " structs, which is %" PRIu64 " bytes, not %" PRIu64, subject,
                       got->count / pair.record_size, got->count, expected->count);
        else if (pair.bytes && memcmp(pair.got, pair.expected, pair.bytes) != 0)
            compare_fields(&pair, tolerance, subject, outcome);
    }
    free(pair.leaves.items);
    free(pair.record.items);
    return !outcome->code;
}
