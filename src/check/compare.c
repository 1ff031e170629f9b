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

/* One value in each record. A byte of unknown meaning is a value of its own. */
typedef struct record_value {
    uint64_t offset;
    anycl_type type;
    const io_record *named_by;
} record_value;

/* Two runs of records of the same layout and length. */
typedef struct record_pair {
    const char *got, *expected;
    uint64_t record_count, record_size;
    io_record record, file_record; /* the second has no items unless an array came with fields of its own */
    ANYCL_ARRAY(record_value) values;
} record_pair;

/* The file's fields say what a union holds. */
static record_value value_at(const record_pair *pair, io_leaf leaf, uint64_t offset) {
    if (leaf.field->kind == IO_FIELD_NUMBER) return (record_value){offset, leaf.field->type, &pair->record};
    io_leaf inner = pair->file_record.count ? io_record_leaf(&pair->file_record, offset, NULL) : (io_leaf){0};
    if (inner.field && inner.field->kind == IO_FIELD_NUMBER && inner.offset == offset)
        return (record_value){offset, inner.field->type, &pair->file_record};
    return (record_value){offset, ANYCL_U8, &pair->record};
}

static bool list_values(record_pair *pair, anycl_error *err) {
    for (uint64_t offset = 0; offset < pair->record_size && !err->code;) {
        io_leaf leaf = io_record_leaf(&pair->record, offset, NULL);
        if (leaf.field->kind == IO_FIELD_PADDING) {
            offset = leaf.offset + leaf.field->size;
            continue;
        }
        record_value value = value_at(pair, leaf, offset);
        if (offset + anycl_type_size(value.type) > leaf.offset + leaf.field->size) value.type = ANYCL_U8;
        (void)ANYCL_APPEND(&pair->values, value, err);
        offset += anycl_type_size(value.type);
    }
    return !err->code;
}

static void describe_field_difference(const record_pair *pair, const check_difference *found,
                                      const check_tolerance *tolerance, const char *subject, anycl_error *outcome) {
    size_t width = pair->values.count;
    const record_value *first = &pair->values.items[found->first % width];
    const record_value *worst = &pair->values.items[found->worst % width];
    char first_name[IO_PATH_LENGTH], worst_name[IO_PATH_LENGTH], actual[IO_NUMBER_LENGTH], wanted[IO_NUMBER_LENGTH];
    io_record_leaf(first->named_by, first->offset, first_name);
    io_record_leaf(worst->named_by, worst->offset, worst_name);
    uint64_t at = found->first / width * pair->record_size + first->offset;
    io_format_number(actual, first->type, pair->got + at);
    io_format_number(wanted, first->type, pair->expected + at);
    anycl_fail(outcome, ANYCL_ERROR_DEVICE,
               "%s in %" PRIu64 " of %" PRIu64 " values; the first is at index %" PRIu64
               ", field '%s': %s, not %s; the largest error is %.*Lg, at index %" PRIu64 ", field '%s'%s",
               subject, found->count, pair->record_count * width, found->first / width, first_name, actual, wanted,
               error_digits(worst->type), found->largest, found->worst / width, worst_name,
               tolerance_remark(first->type, tolerance));
}

static void compare_fields(const record_pair *pair, const check_tolerance *tolerance, const char *subject,
                           anycl_error *outcome) {
    check_difference found = {0};
    for (uint64_t record = 0; record < pair->record_count; record++) {
        for (size_t i = 0; i < pair->values.count; i++) {
            const record_value *value = &pair->values.items[i];
            uint64_t at = record * pair->record_size + value->offset;
            note_error(&found, record * pair->values.count + i,
                       error_between(value->type, pair->got + at, pair->expected + at, tolerance));
        }
    }
    if (found.count && pair->values.count) describe_field_difference(pair, &found, tolerance, subject, outcome);
}

bool check_compare_records(const io_array *got, const io_array *expected, const char *fields,
                           const check_tolerance *tolerance, const char *subject, anycl_error *outcome) {
    record_pair pair = {.got = got->data, .expected = expected->data};
    const char *file_fields = expected->fields ? expected->fields : got->fields;
    if (file_fields) io_record_parse(&pair.file_record, file_fields, "the array", outcome);
    if (io_record_parse(&pair.record, fields, "the struct", outcome)) {
        pair.record_size = pair.record.items[0].size;
        pair.record_count = got->count / pair.record_size;
        if (got->count != expected->count)
            anycl_fail(outcome, ANYCL_ERROR_DEVICE,
                       "%s: it holds %" PRIu64 " structs, which is %" PRIu64 " bytes, not %" PRIu64, subject,
                       pair.record_count, got->count, expected->count);
        else if (got->count && memcmp(pair.got, pair.expected, got->count) != 0 && list_values(&pair, outcome))
            compare_fields(&pair, tolerance, subject, outcome);
    }
    free(pair.values.items);
    free(pair.file_record.items);
    free(pair.record.items);
    return !outcome->code;
}
