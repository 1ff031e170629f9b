/* Reading a cell as a number, a boolean or a date. */
#include "io/csv/cell.h"
#include "base/calendar.h"
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, SAFE_DIGITS = 18, PHONE_DIGITS = 7 };

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9') count++;
    return count;
}

static const char *copy_digits(const char *from, char **to) {
    size_t count = count_digits(from);
    memcpy(*to, from, count);
    *to += count;
    return from + count;
}

static bool is_special_float(const char *text) {
    return strcasecmp(text, "nan") == 0 || strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0;
}

static unsigned integer_readings(const char *plain, size_t digits) {
    if (digits <= SAFE_DIGITS) return *plain == '-' ? POINT_I64 | POINT_F64 : POINT_NUMBERS;
    errno = 0;
    (void)strtoll(plain, NULL, 10);
    unsigned readings = errno ? POINT_F64 : POINT_F64 | POINT_I64;
    errno = 0;
    (void)strtoull(plain, NULL, 10);
    return errno || *plain == '-' ? readings : readings | POINT_U64;
}

/* The length of what parts three more digits from those before: the convention's mark, or a no-break space. */
static size_t group_mark(const char *text, char thousands) {
    size_t length = *text == thousands;
    if (strncmp(text, "\xC2\xA0", 2) == 0) length = 2;
    if (strncmp(text, "\xE2\x80\xAF", 3) == 0) length = 3;
    return length && count_digits(text + length) == 3 ? length : 0;
}

/* Rewrites a cell as C spells numbers, and returns its readings as if they were POINT_NUMBERS. Digits with a leading
 * zero, such as 007, are a code and not a number. */
static unsigned read_number(const char *cell, char decimal, char plain[LONGEST_NUMBER]) {
    char *out = plain, thousands = decimal == '.' ? ',' : '.';
    bool minus_sign = strncmp(cell, "\xE2\x88\x92", 3) == 0;
    if (*cell == '-' || minus_sign) *out++ = '-';
    cell += minus_sign ? 3 : *cell == '-' || *cell == '+';
    size_t digits = count_digits(cell);
    if (digits == 0 && is_special_float(cell)) return memcpy(out, cell, strlen(cell) + 1), POINT_F64;
    if (digits > 1 && *cell == '0') return 0;
    bool groups = digits >= 1 && digits <= 3 && *cell != '0', whole = true;
    for (cell = copy_digits(cell, &out); groups && group_mark(cell, thousands); digits += 3)
        cell = copy_digits(cell + group_mark(cell, thousands), &out);
    if (*cell == decimal) {
        *out++ = '.';
        digits += count_digits(cell + 1);
        cell = copy_digits(cell + 1, &out);
        whole = false;
    }
    if ((*cell == 'e' || *cell == 'E') && count_digits(cell + 1 + (cell[1] == '-' || cell[1] == '+'))) {
        *out++ = *cell++;
        if (*cell == '-' || *cell == '+') *out++ = *cell++;
        cell = copy_digits(cell, &out);
        whole = false;
    }
    *out = '\0';
    if (*cell || digits == 0) return 0;
    return whole ? integer_readings(plain, digits) : POINT_F64;
}

/* -1 if it is no boolean. */
static int read_boolean(const char *cell) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (int i = 0; i < 4; i++)
        if (strcasecmp(cell, words[i]) == 0) return i % 2;
    return -1;
}

static void read_any_number(const char *cell, unsigned readings, csv_value *value) {
    char plain[LONGEST_NUMBER] = "";
    unsigned wanted = csv_first_reading(readings);
    if (readings & COMMA_NUMBERS) value->readings = read_number(cell, ',', plain) << COMMA_SHIFT;
    if (readings & POINT_NUMBERS) value->readings |= read_number(cell, '.', plain);
    if (!value->readings) return;
    size_t sign = *cell == '+' || *cell == '-', digits = count_digits(cell + sign);
    if (strpbrk(cell, ".,")) value->traits |= MARKED;
    if (cell[sign + digits]) value->traits |= NOT_PLAIN;
    if (*plain == '-') value->traits |= NEGATIVE;
    if (*cell == '+' && digits >= PHONE_DIGITS) value->traits |= LIKE_A_PHONE;
    if (wanted & COMMA_NUMBERS) wanted >>= COMMA_SHIFT;
    if (wanted == POINT_F64)
        value->real = strtod(plain, NULL);
    else
        value->integer = wanted == POINT_I64 ? strtoll(plain, NULL, 10) : (int64_t)strtoull(plain, NULL, 10);
}

/* Both operands are exact, so one division gives the nearest double. In long doubles that holds too, unless the
 * quotient lies midway between two doubles, and then this returns false. */
static bool scale_down(uint64_t digits, size_t places, double *real) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    if (digits >> DBL_MANT_DIG == 0) return *real = (double)(int64_t)digits / powers[places], true;
    long double quotient = (long double)digits / powers[places];
    *real = (double)quotient;
    long double mirrored = quotient + (quotient - *real);
    return LDBL_MANT_DIG >= 64 && (quotient == *real || (double)mirrored != mirrored);
}

static inline size_t add_digits(const char **at, const char *end, uint64_t *number) {
    const char *first = *at;
    for (; *at < end && (unsigned)(**at - '0') < 10; ++*at) *number = *number * 10 + (unsigned)(**at - '0');
    return (size_t)(*at - first);
}

/* Nearly every number is a few digits, perhaps with a minus and a decimal mark. Returns false for any other. */
static inline bool read_simple_number(csv_cell cell, unsigned readings, csv_value *value) {
    const char *at = cell.bytes + (*cell.bytes == '-'), *end = cell.bytes + cell.length;
    bool negative = at > cell.bytes, starts_with_zero = *at == '0', by_point = readings & POINT_NUMBERS;
    uint64_t number = 0;
    size_t digits = add_digits(&at, end, &number), places = 0;
    if (at < end && *at++ == (by_point ? '.' : ',')) places = add_digits(&at, end, &number);
    if (!digits || negative + digits + (places > 0) + places != cell.length || digits + places > SAFE_DIGITS)
        return false;
    /* By the other convention, three places may be a group of thousands. */
    if ((starts_with_zero && digits > 1) || (places == 3 && by_point && readings & COMMA_NUMBERS)) return false;
    if (csv_first_reading(readings) & (POINT_F64 | POINT_F64 << COMMA_SHIFT)) {
        if (!scale_down(number, places, &value->real)) return false;
        if (negative) value->real = -value->real;
    } else {
        value->integer = negative ? -(int64_t)number : (int64_t)number;
    }
    unsigned whole = negative ? POINT_I64 | POINT_F64 : POINT_NUMBERS,
             fraction = by_point ? POINT_F64 : POINT_F64 << COMMA_SHIFT;
    value->readings = (places ? fraction : whole | whole << COMMA_SHIFT) & readings;
    value->traits = (places ? MARKED | NOT_PLAIN : 0) | (negative ? NEGATIVE : 0);
    return true;
}

static void read_dates(csv_cell cell, unsigned readings, csv_value *value) {
    for (anycl_date_order order = ANYCL_YEAR_FIRST; order <= ANYCL_MONTH_FIRST; order++) {
        anycl_moment moment;
        unsigned reading = (unsigned)YEAR_FIRST << order;
        if (!(readings & reading) || !anycl_parse_moment((anycl_string){cell.bytes, cell.length}, order, &moment))
            continue;
        if (!value->readings) value->integer = anycl_moment_microseconds(moment);
        value->readings |= reading;
        value->traits |= (moment.has_clock ? HAS_CLOCK : 0) | (moment.has_short_year ? SHORT_YEAR : 0) |
                         (moment.is_iso ? 0 : NOT_ISO);
    }
}

static csv_value read_other_cell(csv_cell cell, unsigned readings) {
    csv_value value = {0};
    if (cell.length >= LONGEST_NUMBER) return value;
    if (readings & ~(unsigned)DATES) {
        char text[LONGEST_NUMBER];
        text[io_csv_copy_cell(cell, text)] = '\0';
        read_any_number(text, readings, &value);
        if (!value.readings && (value.integer = read_boolean(text)) >= 0) value.readings = BOOLEAN;
    }
    if (!value.readings) read_dates(cell, readings, &value);
    value.readings &= readings;
    return value;
}

csv_value io_csv_read_cell(csv_cell cell, unsigned readings) {
    csv_value value;
    if (readings & (POINT_NUMBERS | COMMA_NUMBERS) && read_simple_number(cell, readings, &value)) return value;
    return read_other_cell(cell, readings);
}

bool io_csv_is_value(csv_cell cell) {
    return cell.length && isdigit((unsigned char)cell.bytes[*cell.bytes == '-']) &&
           io_csv_read_cell(cell, ALL_READINGS).readings;
}
