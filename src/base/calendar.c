/* Converting between days and dates, and reading and writing times. */
#include "base/calendar.h"
#include "base/error.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* The calendar repeats every era of 400 years. Years here start in March, so that a leap day ends its year. */
enum { DAYS_IN_ERA = 146097, DAYS_FROM_YEAR_ZERO = 719468, DAY_SECONDS = 86400 };

anycl_date anycl_date_from_days(int64_t days) {
    days += DAYS_FROM_YEAR_ZERO;
    int64_t era = anycl_floor_divide(days, DAYS_IN_ERA);
    int day = (int)(days - era * DAYS_IN_ERA);
    int year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (5 * day + 2) / 153;
    return (anycl_date){era * 400 + year + (month >= 10), (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1};
}

int64_t anycl_days_from_date(anycl_date date) {
    int64_t years = date.year - (date.month <= 2), era = anycl_floor_divide(years, 400);
    int year = (int)(years - era * 400);
    int day = 365 * year + year / 4 - year / 100 + (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return era * DAYS_IN_ERA + day - DAYS_FROM_YEAR_ZERO;
}

/* ---- Reading. The text is a copy that ends in a NUL, and each function moves `*at` past what it has read. ---- */

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/* Returns how many digits there were, up to `most`. */
static inline int read_digits(const char **at, int most, int *number) {
    int count = 0;
    for (*number = 0; count < most && is_digit(**at); count++) *number = *number * 10 + *(*at)++ - '0';
    return count;
}

static bool read_byte(const char **at, char wanted) { return **at == wanted && ++*at; }

static bool read_word(const char **at, const char *word) {
    size_t length = strlen(word);
    return strncasecmp(*at, word, length) == 0 && (*at += length);
}

static int with_century(int year) { return year + (year < 69 ? 2000 : 1900); }

static bool read_numbered_date(const char **at, anycl_date_order order, anycl_date *date, anycl_moment *moment) {
    int numbers[3], digits[3];
    digits[0] = read_digits(at, 4, &numbers[0]);
    char separator = **at;
    if (separator != '-' && separator != '/' && separator != '.') return false;
    for (int i = 1; i < 3; i++) digits[i] = read_byte(at, separator) ? read_digits(at, 4, &numbers[i]) : 0;
    int year = order == ANYCL_YEAR_FIRST ? 0 : 2, month = order == ANYCL_MONTH_FIRST ? 0 : 1, day = 3 - year - month;
    if (digits[month] < 1 || digits[month] > 2 || digits[day] < 1 || digits[day] > 2) return false;
    bool padded = digits[month] == 2 && digits[day] == 2;
    *date = (anycl_date){numbers[year], numbers[month], numbers[day]};
    moment->is_iso = year == 0 && digits[year] == 4 && padded;
    if (digits[year] != 2) return digits[year] == 4;
    date->year = with_century(numbers[year]);
    moment->has_short_year = true;
    /* 1.2.10 is more likely a version, and nobody writes a short year first but with dashes. */
    return year == 0 ? separator == '-' && padded : separator != '.' || padded;
}

static bool read_named_date(const char **at, anycl_date *date, anycl_moment *moment) {
    static const char *const formats[] = {"%d %b ", "%d-%b-", "%b %d, "};
    for (size_t i = 0; i < ANYCL_COUNT_OF(formats); i++) {
        struct tm parts = {0};
        const char *rest = strptime(*at, formats[i], &parts);
        int year = 0, digits = rest ? read_digits(&rest, 4, &year) : 0;
        if (digits != 2 && digits != 4) continue;
        moment->has_short_year = digits == 2;
        *date = (anycl_date){digits == 2 ? with_century(year) : year, parts.tm_mon + 1, parts.tm_mday};
        *at = rest;
        return true;
    }
    return false;
}

static bool read_fraction(const char **at, int32_t *nanoseconds) {
    int fraction = 0, digits = read_digits(at, 9, &fraction);
    for (int i = digits; i < 9; i++) fraction *= 10;
    while (is_digit(**at)) ++*at;
    *nanoseconds = fraction;
    return digits > 0;
}

/* Moves the moment to UTC. */
static bool read_zone(const char **at, anycl_moment *moment) {
    if (read_word(at, "Z") || read_word(at, "UTC") || read_word(at, "GMT")) return true;
    int sign = read_byte(at, '+') ? 1 : -(int)read_byte(at, '-'), hours = 0, minutes = 0;
    if (!sign || read_digits(at, 2, &hours) != 2) return false;
    if ((read_byte(at, ':') || **at) && read_digits(at, 2, &minutes) != 2) return false;
    moment->seconds -= (int64_t)sign * (hours * 3600 + minutes * 60);
    return hours < 24 && minutes < 60;
}

static bool read_clock(const char **at, anycl_moment *moment) {
    int hour = 0, minute = 0, second = 0;
    if (!read_digits(at, 2, &hour) || !read_byte(at, ':') || read_digits(at, 2, &minute) != 2) return false;
    if (read_byte(at, ':')) {
        if (read_digits(at, 2, &second) != 2) return false;
        if ((read_byte(at, '.') || read_byte(at, ',')) && !read_fraction(at, &moment->nanoseconds)) return false;
    }
    if (**at) {
        read_byte(at, ' ');
        bool afternoon = read_word(at, "PM");
        if (afternoon || read_word(at, "AM")) {
            if (hour < 1 || hour > 12) return false;
            hour = hour % 12 + 12 * afternoon;
            read_byte(at, ' ');
        }
        if (**at && !read_zone(at, moment)) return false;
    }
    int seconds = hour * 3600 + minute * 60 + second;
    moment->seconds += seconds;
    moment->has_clock = true;
    return minute < 60 && second < 60 && seconds + (moment->nanoseconds > 0) <= DAY_SECONDS;
}

static bool exists(anycl_date date) {
    if (date.month < 1 || date.month > 12 || date.day < 1) return false;
    return date.day <= 28 || anycl_date_from_days(anycl_days_from_date(date)).day == date.day;
}

bool anycl_parse_moment(anycl_string text, anycl_date_order order, anycl_moment *moment) {
    enum { SHORTEST = 6, LONGEST = 63 };
    if (text.length < SHORTEST || text.length > LONGEST) return false;
    char copy[LONGEST + 1];
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    const char *at = copy;
    anycl_date date;
    *moment = (anycl_moment){0};
    if (!read_numbered_date(&at, order, &date, moment)) {
        at = copy;
        if (order != ANYCL_YEAR_FIRST || !read_named_date(&at, &date, moment)) return false;
    }
    if (!exists(date)) return false;
    moment->seconds = anycl_days_from_date(date) * DAY_SECONDS;
    if (at == copy + text.length) return true;
    read_byte(&at, ',');
    if (!read_byte(&at, 'T') && !read_byte(&at, ' ')) return false;
    while (*at == ' ') at++;
    return read_clock(&at, moment) && at == copy + text.length;
}

anycl_interval anycl_time_unit(anycl_string name) {
    static const struct {
        const char *name;
        anycl_interval length;
    } units[] = {{"year", {12, 0}},
                 {"quarter", {3, 0}},
                 {"month", {1, 0}},
                 {"week", {0, 7 * ANYCL_DAY}},
                 {"day", {0, ANYCL_DAY}},
                 {"hour", {0, ANYCL_HOUR}},
                 {"minute", {0, ANYCL_MINUTE}},
                 {"min", {0, ANYCL_MINUTE}},
                 {"second", {0, ANYCL_SECOND}},
                 {"sec", {0, ANYCL_SECOND}},
                 {"millisecond", {0, 1000}},
                 {"microsecond", {0, 1}}};
    if (name.length && (name.bytes[name.length - 1] | 0x20) == 's') name.length--;
    for (size_t i = 0; i < ANYCL_COUNT_OF(units); i++)
        if (strlen(units[i].name) == name.length && strncasecmp(name.bytes, units[i].name, name.length) == 0)
            return units[i].length;
    return (anycl_interval){0};
}

/* Adds one number and its unit, or one time, to the interval. */
static bool read_interval_part(const char **at, anycl_interval *interval) {
    int sign = read_byte(at, '-') ? -1 : 1, whole = 0;
    const char *start = *at;
    anycl_moment clock = {0};
    if (!read_digits(at, 9, &whole)) return false;
    anycl_interval unit = {0, ANYCL_SECOND};
    if (**at == ':') {
        *at = start;
        if (!read_clock(at, &clock)) return false;
        whole = (int)clock.seconds;
    } else {
        if (read_byte(at, '.') && !read_fraction(at, &clock.nanoseconds)) return false;
        *at += strspn(*at, " ");
        anycl_string name = {*at, strcspn(*at, " ")};
        *at += name.length;
        unit = anycl_time_unit(name);
    }
    int64_t part = 0, fraction = (int64_t)((double)unit.microseconds * clock.nanoseconds / 1e9 + 0.5);
    interval->months += unit.months * sign * whole;
    if (unit.months) return clock.nanoseconds == 0;
    return unit.microseconds && !__builtin_mul_overflow(unit.microseconds, sign * whole, &part) &&
           !__builtin_add_overflow(part, sign * fraction, &part) &&
           !__builtin_add_overflow(interval->microseconds, part, &interval->microseconds);
}

bool anycl_parse_interval(anycl_string text, anycl_interval *interval) {
    char copy[128] = "";
    if (text.length >= sizeof copy) return false;
    memcpy(copy, text.bytes, text.length);
    const char *at = copy + strspn(copy, " ");
    *interval = (anycl_interval){0};
    do {
        if (!read_interval_part(&at, interval)) return false;
        at += strspn(at, " ");
    } while (at < copy + text.length);
    return true;
}

/* ---- Writing ---- */

size_t anycl_format_date(char text[ANYCL_TIME_TEXT_SIZE], int64_t days) {
    anycl_date date = anycl_date_from_days(days);
    return (size_t)snprintf(text, ANYCL_TIME_TEXT_SIZE, "%04" PRId64 "-%02d-%02d", date.year, date.month, date.day);
}

/* Appends a time of day, whose fraction has no trailing zeros. */
static size_t append_clock(char *text, size_t length, const char *before, int64_t units, int64_t per_second) {
    int seconds = (int)(units / per_second);
    length += (size_t)snprintf(text + length, ANYCL_TIME_TEXT_SIZE - length, "%s%02d:%02d:%02d", before, seconds / 3600,
                               seconds / 60 % 60, seconds % 60);
    units %= per_second;
    if (units) text[length++] = '.';
    for (; units; units %= per_second) text[length++] = (char)('0' + units / (per_second /= 10));
    text[length] = '\0';
    return length;
}

size_t anycl_format_timestamp(char text[ANYCL_TIME_TEXT_SIZE], int64_t units, int64_t per_second) {
    int64_t per_day = DAY_SECONDS * per_second;
    size_t length = anycl_format_date(text, anycl_floor_divide(units, per_day));
    return append_clock(text, length, " ", (units % per_day + per_day) % per_day, per_second);
}

size_t anycl_format_duration(char text[ANYCL_TIME_TEXT_SIZE], int64_t microseconds) {
    int64_t days = microseconds / ANYCL_DAY, rest = microseconds % ANYCL_DAY;
    if (!days) return append_clock(text, 0, rest < 0 ? "-" : "", llabs(rest), ANYCL_SECOND);
    size_t length =
        (size_t)snprintf(text, ANYCL_TIME_TEXT_SIZE, "%" PRId64 " day%s", days, llabs(days) == 1 ? "" : "s");
    return rest ? append_clock(text, length, rest < 0 ? " -" : " ", llabs(rest), ANYCL_SECOND) : length;
}
