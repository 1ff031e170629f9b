/* Parsing and printing numbers. */
#include "io/number.h"
#include "base/types.h"
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

anycl_type io_type_named(const char *name) {
    for (anycl_type type = ANYCL_I8; type <= ANYCL_F16; type++)
        if (strcasecmp(name, anycl_type_name(type)) == 0) return type;
    return ANYCL_RECORD;
}

char io_numpy_kind(anycl_type type) {
    if (anycl_type_is_float(type)) return 'f';
    return anycl_type_is_signed(type) ? 'i' : 'u';
}

anycl_type io_numpy_type(char kind, uint64_t size) {
    for (anycl_type type = ANYCL_I8; type <= ANYCL_F16; type++)
        if (kind == io_numpy_kind(type) && size == anycl_type_size(type)) return type;
    return ANYCL_RECORD;
}

/* A half has a sign, 5 bits of exponent and 10 of fraction. The smallest one is 2 to the power of -24. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00, HALF_FRACTION_BITS = 10, HALF_LEAST_POWER = -24 };

uint16_t io_half_from(double real) {
    unsigned sign = signbit(real) ? HALF_SIGN : 0;
    if (isnan(real)) return HALF_NAN;
    if (fabs(real) >= 0x1p16) return (uint16_t)(sign | HALF_INFINITY);
    /* Halves near `real` lie 2 to this power apart. Rounding up may carry into the exponent, as it should. */
    int spacing = fabs(real) < 0x1p-14 ? HALF_LEAST_POWER : ilogb(real) - HALF_FRACTION_BITS;
    unsigned steps = (unsigned)nearbyint(ldexp(fabs(real), -spacing));
    return (uint16_t)(sign | (((unsigned)(spacing - HALF_LEAST_POWER) << HALF_FRACTION_BITS) + steps));
}

static double half_value(uint16_t bits) {
    int magnitude = bits & ~HALF_SIGN, exponent = magnitude >> HALF_FRACTION_BITS, scale = exponent ? exponent - 1 : 0;
    double real = ldexp(magnitude - (scale << HALF_FRACTION_BITS), scale + HALF_LEAST_POWER);
    if (magnitude >= HALF_INFINITY) real = magnitude == HALF_INFINITY ? INFINITY : NAN;
    return bits & HALF_SIGN ? -real : real;
}

const char *io_parse_problem(io_parsed parsed) {
    static const char *const problems[] = {"fine", "not a number", "not a whole number", "out of range"};
    return problems[parsed];
}

static bool consumed(const char *text, const char *end) { return end != text && !end[strspn(end, " \t")]; }

static io_parsed parse_float(const char *text, anycl_type type, void *value) {
    char *end = NULL;
    errno = 0;
    double real = type == ANYCL_F32 ? strtof(text, &end) : strtod(text, &end);
    if (!consumed(text, end)) return IO_NOT_A_NUMBER;
    if (errno == ERANGE && isinf(real)) return IO_OUT_OF_RANGE;
    if (type == ANYCL_F16 && isfinite(real) && isinf(half_value(io_half_from(real)))) return IO_OUT_OF_RANGE;
    if (type == ANYCL_F16)
        memcpy(value, &(uint16_t){io_half_from(real)}, sizeof(uint16_t));
    else if (type == ANYCL_F32)
        memcpy(value, &(float){(float)real}, sizeof(float));
    else
        memcpy(value, &real, sizeof real);
    return IO_PARSED;
}

static io_parsed parse_magnitude(const char *digits, uint64_t *magnitude) {
    char *end = NULL;
    errno = 0;
    *magnitude =
        isdigit((unsigned char)*digits) ? strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10) : 0;
    if (end && consumed(digits, end)) return errno ? IO_OUT_OF_RANGE : IO_PARSED;
    /* A long double holds every 64-bit integer on the hosts that anycl runs on. */
    long double real = strtold(digits, &end);
    /* strtold would take a second sign, even after white space. */
    if (!consumed(digits, end) || !(isalnum((unsigned char)*digits) || *digits == '.')) return IO_NOT_A_NUMBER;
    if (real != floorl(real)) return IO_NOT_WHOLE;
    if (real > (long double)UINT64_MAX) return IO_OUT_OF_RANGE;
    *magnitude = (uint64_t)real;
    return IO_PARSED;
}

/* Integers narrower than 64 bits are the first bytes of one, since hosts are little-endian. */
static bool store_integer(bool negative, uint64_t magnitude, anycl_type type, void *value) {
    size_t size = anycl_type_size(type);
    bool is_signed = type <= ANYCL_I64;
    if (!size) return false;
    uint64_t most = UINT64_MAX >> (64 - 8 * size + is_signed);
    if (negative) most = is_signed ? most + 1 : 0;
    if (magnitude > most) return false;
    memcpy(value, &(uint64_t){negative ? 0 - magnitude : magnitude}, size);
    return true;
}

/* Returns the magnitude. */
static uint64_t load_integer(anycl_type type, const void *value, bool *negative) {
    size_t size = anycl_type_size(type);
    uint64_t bits = 0;
    memcpy(&bits, value, size);
    *negative = type <= ANYCL_I64 && size && bits >> (8 * size - 1);
    return *negative ? (0 - bits) & UINT64_MAX >> (64 - 8 * size) : bits;
}

bool io_convert_integer(anycl_type from_type, const void *from, anycl_type type, void *value) {
    bool negative = false;
    uint64_t magnitude = load_integer(from_type, from, &negative);
    return store_integer(negative, magnitude, type, value);
}

io_parsed io_parse_number(const char *text, anycl_type type, void *value) {
    if (anycl_type_is_float(type)) return parse_float(text, type, value);
    text += strspn(text, " \t");
    bool negative = *text == '-';
    uint64_t magnitude = 0;
    io_parsed parsed = parse_magnitude(text + (negative || *text == '+'), &magnitude);
    if (parsed != IO_PARSED) return parsed;
    return store_integer(negative, magnitude, type, value) ? IO_PARSED : IO_OUT_OF_RANGE;
}

static int format_float(char *text, double real, bool single) {
    if (isnan(real)) return snprintf(text, IO_NUMBER_LENGTH, "nan");
    int digits = single ? FLT_DIG : DBL_DIG, most_digits = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (;; digits++) {
        int length = snprintf(text, IO_NUMBER_LENGTH, "%.*g", digits, real);
        if (digits == most_digits || (single ? strtof(text, NULL) : strtod(text, NULL)) == real) return length;
    }
}

/* Three to five digits. From 1000 on it is always five, which avoids an exponent. */
static int format_half(char *text, double real) {
    if (isnan(real)) return snprintf(text, IO_NUMBER_LENGTH, "nan");
    for (int digits = fabs(real) < 1000 ? 3 : 5;; digits++) {
        int length = snprintf(text, IO_NUMBER_LENGTH, "%.*g", digits, real);
        if (digits == 5 || half_value(io_half_from(strtod(text, NULL))) == real) return length;
    }
}

/* printf would take most of the time of a command that prints millions of these. */
static size_t format_integer(char *text, anycl_type type, const void *value) {
    char digits[IO_NUMBER_LENGTH], *first = digits + sizeof digits;
    bool negative = false;
    uint64_t magnitude = load_integer(type, value, &negative);
    *--first = '\0';
    do *--first = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (negative) *--first = '-';
    size_t size = (size_t)(digits + sizeof digits - first);
    memcpy(text, first, size);
    return size - 1;
}

long double io_number_value(anycl_type type, const void *value) {
    if (!anycl_type_is_float(type)) {
        bool negative = false;
        long double magnitude = (long double)load_integer(type, value, &negative);
        return negative ? -magnitude : magnitude;
    }
    union {
        uint16_t f16;
        float f32;
        double f64;
    } number = {0};
    memcpy(&number, value, anycl_type_size(type));
    if (type == ANYCL_F16) return half_value(number.f16);
    return type == ANYCL_F32 ? number.f32 : number.f64;
}

size_t io_format_number(char text[IO_NUMBER_LENGTH], anycl_type type, const void *value) {
    if (!anycl_type_is_float(type)) return format_integer(text, type, value);
    double real = (double)io_number_value(type, value);
    return (size_t)(type == ANYCL_F16 ? format_half(text, real) : format_float(text, real, type == ANYCL_F32));
}
