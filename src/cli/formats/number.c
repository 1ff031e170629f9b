/* Parsing and printing numbers. */
#include "cli/formats/number.h"
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

anycl_type cli_type_named(const char *name) {
    for (anycl_type type = ANYCL_I8; type <= ANYCL_F64; type++)
        if (strcasecmp(name, anycl_type_name(type)) == 0) return type;
    return ANYCL_RECORD;
}

const char *cli_parse_problem(cli_parsed parsed) {
    static const char *const problems[] = {"fine", "not a number", "not a whole number", "out of range"};
    return problems[parsed];
}

static bool consumed(const char *text, const char *end) { return end != text && !end[strspn(end, " \t")]; }

static cli_parsed parse_float(const char *text, anycl_type type, void *value) {
    char *end = NULL;
    errno = 0;
    double real = type == ANYCL_F32 ? strtof(text, &end) : strtod(text, &end);
    if (!consumed(text, end)) return CLI_NOT_A_NUMBER;
    if (errno == ERANGE && isinf(real)) return CLI_OUT_OF_RANGE;
    if (type == ANYCL_F32)
        memcpy(value, &(float){(float)real}, sizeof(float));
    else
        memcpy(value, &real, sizeof real);
    return CLI_PARSED;
}

static cli_parsed parse_magnitude(const char *digits, uint64_t *magnitude) {
    char *end = NULL;
    errno = 0;
    *magnitude =
        isdigit((unsigned char)*digits) ? strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10) : 0;
    if (end && consumed(digits, end)) return errno ? CLI_OUT_OF_RANGE : CLI_PARSED;
    /* A long double holds every 64-bit integer on the hosts that anycl runs on. */
    long double real = strtold(digits, &end);
    if (!consumed(digits, end) || strchr("+- \t", *digits)) return CLI_NOT_A_NUMBER;
    if (real != floorl(real)) return CLI_NOT_WHOLE;
    if (real > (long double)UINT64_MAX) return CLI_OUT_OF_RANGE;
    *magnitude = (uint64_t)real;
    return CLI_PARSED;
}

/* Integers narrower than 64 bits are the first bytes of one, since hosts are little-endian. */
cli_parsed cli_parse_number(const char *text, anycl_type type, void *value) {
    if (type == ANYCL_F32 || type == ANYCL_F64) return parse_float(text, type, value);
    text += strspn(text, " \t");
    bool negative = *text == '-', is_signed = type <= ANYCL_I64;
    uint64_t magnitude = 0;
    cli_parsed parsed = parse_magnitude(text + (negative || *text == '+'), &magnitude);
    if (parsed != CLI_PARSED) return parsed;
    size_t size = anycl_type_size(type);
    uint64_t most = UINT64_MAX >> (64 - 8 * size + is_signed);
    if (negative) most = is_signed ? most + 1 : 0;
    if (magnitude > most) return CLI_OUT_OF_RANGE;
    memcpy(value, &(uint64_t){negative ? 0 - magnitude : magnitude}, size);
    return CLI_PARSED;
}

static int format_float(char *text, double real, bool single) {
    if (isnan(real)) return snprintf(text, CLI_NUMBER_LENGTH, "nan");
    int digits = single ? FLT_DIG : DBL_DIG, most_digits = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (;; digits++) {
        int length = snprintf(text, CLI_NUMBER_LENGTH, "%.*g", digits, real);
        if (digits == most_digits || (single ? strtof(text, NULL) : strtod(text, NULL)) == real) return length;
    }
}

size_t cli_format_number(char text[CLI_NUMBER_LENGTH], anycl_type type, const void *value) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } number = {0};
    size_t size = anycl_type_size(type);
    memcpy(&number, value, size);
    if (type == ANYCL_F32) return (size_t)format_float(text, number.f32, true);
    if (type == ANYCL_F64) return (size_t)format_float(text, number.f64, false);
    bool negative = type <= ANYCL_I64 && size && number.bits >> (8 * size - 1);
    uint64_t magnitude = negative ? (0 - number.bits) & UINT64_MAX >> (64 - 8 * size) : number.bits;
    return (size_t)snprintf(text, CLI_NUMBER_LENGTH, "%s%" PRIu64, negative ? "-" : "", magnitude);
}
