/* Converting a single value to another type, parsing it from text, and formatting it as text. */
#include "base/calendar.h"
#include "table/datum.h"
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 1100 };

static bool parse_moment(anycl_string text, anycl_data_type type, anycl_datum *result) {
    anycl_moment moment;
    if (!anycl_parse_moment(text, ANYCL_YEAR_FIRST, &moment) || moment.has_short_year) return false;
    anycl_int128 nanoseconds = (anycl_int128)moment.seconds * 1000 * ANYCL_SECOND + moment.nanoseconds;
    if (type != TYPE_TIMESTAMP_NS)
        return anycl_datum_cast(TYPE_TIMESTAMP, type, (anycl_datum){.integer = anycl_moment_microseconds(moment)},
                                result);
    result->integer = nanoseconds;
    return anycl_data_type_holds(type, nanoseconds);
}

static bool parse_interval(anycl_string text, anycl_data_type type, anycl_datum *result) {
    anycl_interval interval;
    if (!anycl_parse_interval(text, &interval)) return false;
    result->integer = type == TYPE_MONTHS ? interval.months : interval.microseconds;
    return !(type == TYPE_MONTHS ? interval.microseconds : interval.months) &&
           anycl_data_type_holds(type, result->integer);
}

static bool parse_boolean(const char *text, anycl_datum *result) {
    static const char *const spellings[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        result->integer = i % 2;
        if (strcasecmp(text, spellings[i]) == 0) return true;
    }
    return false;
}

/* Parses in the C locale, because the locale of the program may use a decimal comma. */
static bool parse_real(const char *text, anycl_data_type type, anycl_datum *result) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain) return false;
    locale_t previous = uselocale(plain);
    char *end = NULL;
    result->real = type == TYPE_F32 ? strtof(text, &end) : strtod(text, &end);
    uselocale(previous);
    freelocale(plain);
    return end != text && !*end && !strpbrk(text, "xX(");
}

static bool parse_integer(const char *text, anycl_data_type type, anycl_datum *result) {
    const char *digits = text + (*text == '-' || *text == '+');
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || digits[length]) {
        anycl_datum real = {0};
        return parse_real(text, TYPE_F64, &real) &&
               anycl_datum_cast(TYPE_F64, type, (anycl_datum){.real = round(real.real) + 0.0}, result);
    }
    anycl_int128 number = 0;
    for (size_t i = 0; i < length && number <= UINT64_MAX; i++) number = number * 10 + digits[i] - '0';
    result->integer = *text == '-' ? -number : number;
    return anycl_data_type_holds(type, result->integer);
}

static bool parse(anycl_string string, anycl_data_type type, anycl_datum *result) {
    while (string.length && isspace((unsigned char)string.bytes[string.length - 1])) string.length--;
    for (; string.length && isspace((unsigned char)*string.bytes); string.length--) string.bytes++;
    if (string.length == 0 || string.length >= LONGEST_NUMBER || memchr(string.bytes, 0, string.length)) return false;
    char text[LONGEST_NUMBER] = "";
    memcpy(text, string.bytes, string.length);
    if (type_is_moment(type)) return parse_moment(string, type, result);
    if (type_is_temporal(type)) return parse_interval(string, type, result);
    if (type == TYPE_BOOLEAN) return parse_boolean(text, result);
    return type_is_float(type) ? parse_real(text, type, result) : parse_integer(text, type, result);
}

static bool cast_real(double real, anycl_data_type to, anycl_datum *result) {
    if (to == TYPE_BOOLEAN) {
        result->integer = real != 0;
        return true;
    }
    if (type_is_float(to)) {
        result->real = to == TYPE_F32 ? (float)real : real;
        return !isinf(result->real) || isinf(real);
    }
    double rounded = nearbyint(real);
    if (!(real >= (double)anycl_data_type_min(to) && rounded < (double)(anycl_data_type_max(to) + 1))) return false;
    result->integer = (anycl_int128)rounded;
    return true;
}

static bool cast_moment(anycl_data_type from, anycl_data_type to, int64_t count, anycl_datum *result) {
    int64_t from_unit = anycl_data_type_nanoseconds(from), to_unit = anycl_data_type_nanoseconds(to);
    result->integer = from_unit > to_unit ? (anycl_int128)count * (from_unit / to_unit)
                                          : anycl_floor_divide(count, to_unit / from_unit);
    return anycl_data_type_holds(to, result->integer);
}

bool anycl_datum_cast(anycl_data_type from, anycl_data_type to, anycl_datum value, anycl_datum *result) {
    *result = from == to ? value : (anycl_datum){0};
    if (from == to) return true;
    if (from == TYPE_STRING) return parse(value.string, to, result);
    if (type_is_moment(from) && type_is_moment(to)) return cast_moment(from, to, (int64_t)value.integer, result);
    if (type_is_float(from)) return cast_real(value.real, to, result);
    if (type_is_float(to)) {
        result->real = to == TYPE_F32 ? (float)value.integer : (double)value.integer;
        return true;
    }
    result->integer = to == TYPE_BOOLEAN ? value.integer != 0 : value.integer;
    return anycl_data_type_holds(to, result->integer);
}

const char *anycl_datum_format(anycl_data_type type, anycl_datum value, char text[ANYCL_DATUM_TEXT_SIZE]) {
    enum { SHOWN = 60 };
    if (type == TYPE_STRING) {
        size_t length = value.string.length < SHOWN ? value.string.length : SHOWN;
        while (length && length < value.string.length && (value.string.bytes[length] & 0xC0) == 0x80) length--;
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "'%.*s%s'", (int)length, value.string.bytes,
                       length < value.string.length ? "..." : "");
    } else if (type == TYPE_DATE) {
        anycl_format_date(text, (int64_t)value.integer);
    } else if (type_is_timestamp(type)) {
        anycl_format_timestamp(text, (int64_t)value.integer, 1000 * ANYCL_SECOND / anycl_data_type_nanoseconds(type));
    } else if (type == TYPE_INTERVAL) {
        anycl_format_duration(text, (int64_t)value.integer);
    } else if (type_is_float(type)) {
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "%.*g", type == TYPE_F32 ? 7 : 15, value.real);
    } else {
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "%s%" PRIu64, value.integer < 0 ? "-" : "",
                       (uint64_t)(value.integer < 0 ? -value.integer : value.integer));
    }
    return text;
}
