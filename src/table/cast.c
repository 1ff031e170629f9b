/* Converting a single value to another type, parsing it from text, and formatting it as text. */
#include "table/datum.h"
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The calendar repeats every era of 400 years. Years here start in March, so that a leap day ends its year. */
enum { DAYS_IN_ERA = 146097, DAYS_FROM_YEAR_ZERO = 719468, LONGEST_NUMBER = 1100 };

anycl_date anycl_date_from_days(int64_t days) {
    days += DAYS_FROM_YEAR_ZERO;
    int64_t era = (days >= 0 ? days : days - (DAYS_IN_ERA - 1)) / DAYS_IN_ERA;
    int day = (int)(days - era * DAYS_IN_ERA);
    int year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (5 * day + 2) / 153;
    return (anycl_date){era * 400 + year + (month >= 10), (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1};
}

static int read_digits(const char **text, int least, int most) {
    int number = 0, count = 0;
    for (; count < most && isdigit((unsigned char)**text); count++) number = number * 10 + *(*text)++ - '0';
    return count >= least ? number : -1;
}

static bool parse_date(const char *text, anycl_datum *result) {
    int year = read_digits(&text, 4, 4);
    int month = year >= 0 && *text++ == '-' ? read_digits(&text, 1, 2) : -1;
    int day = month >= 1 && month <= 12 && *text++ == '-' ? read_digits(&text, 1, 2) : -1;
    if (day < 1 || *text) return false;
    int years = year + 400 - (month <= 2); /* one era later, to stay positive */
    int days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    days -= DAYS_IN_ERA + DAYS_FROM_YEAR_ZERO;
    result->integer = days;
    return anycl_date_from_days(days).month == month;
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
    if (type == TYPE_DATE) return parse_date(text, result);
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

bool anycl_datum_cast(anycl_data_type from, anycl_data_type to, anycl_datum value, anycl_datum *result) {
    *result = from == to ? value : (anycl_datum){0};
    if (from == to) return true;
    if (from == TYPE_STRING) return parse(value.string, to, result);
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
        anycl_date date = anycl_date_from_days((int64_t)value.integer);
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "%04" PRId64 "-%02d-%02d", date.year, date.month, date.day);
    } else if (type_is_float(type)) {
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "%.*g", type == TYPE_F32 ? 7 : 15, value.real);
    } else {
        (void)snprintf(text, ANYCL_DATUM_TEXT_SIZE, "%s%" PRIu64, value.integer < 0 ? "-" : "",
                       (uint64_t)(value.integer < 0 ? -value.integer : value.integer));
    }
    return text;
}
