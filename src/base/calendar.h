/* The Gregorian calendar, and dates and times as text. Days and seconds count from the start of 1970 in UTC. */
#ifndef ANYCL_BASE_CALENDAR_H
#define ANYCL_BASE_CALENDAR_H

#include "base/text.h"

#define ANYCL_SECOND INT64_C(1000000) /* in microseconds, as are the next three */
#define ANYCL_MINUTE (60 * ANYCL_SECOND)
#define ANYCL_HOUR (60 * ANYCL_MINUTE)
#define ANYCL_DAY (24 * ANYCL_HOUR)

/* Division that rounds down. `b` is positive. */
static inline int64_t anycl_floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

typedef struct anycl_date {
    int64_t year;
    int month, day; /* both from 1 */
} anycl_date;

anycl_date anycl_date_from_days(int64_t days);

/* A day past the end of its month runs on into the next. */
int64_t anycl_days_from_date(anycl_date date);

/* Which number comes first in a date such as 03/04/05. */
typedef enum anycl_date_order { ANYCL_YEAR_FIRST, ANYCL_DAY_FIRST, ANYCL_MONTH_FIRST } anycl_date_order;

typedef struct anycl_moment {
    int64_t seconds;
    int32_t nanoseconds;
    bool has_clock;      /* the text had a time of day */
    bool has_short_year; /* of two digits, which stand for a year from 1969 to 2068 */
    bool is_iso;         /* the date was written as 2024-01-31 is */
} anycl_moment;

/* Reads all of `text` as a date, and perhaps a time of day after a space or a T.
 *
 * A date is three numbers in the given order, with dashes, slashes or points between them. One whose month has an
 * English name counts as ANYCL_YEAR_FIRST. A time is H:MM, perhaps followed by seconds, a fraction, AM or PM, and Z,
 * UTC or an offset such as +01:00. */
bool anycl_parse_moment(anycl_string text, anycl_date_order order, anycl_moment *moment);

static inline int64_t anycl_moment_microseconds(anycl_moment moment) {
    return moment.seconds * ANYCL_SECOND + moment.nanoseconds / 1000;
}

/* A length of time. A month has no fixed length, so months are counted apart. */
typedef struct anycl_interval {
    int64_t months, microseconds;
} anycl_interval;

/* The length of a unit such as "hour", "Days" or "quarter"; zero if there is no such unit. */
anycl_interval anycl_time_unit(anycl_string name);

/* Reads numbers that are each followed by a unit, as in "1 day 2.5 hours", and perhaps a last part such as "01:30:00".
 */
bool anycl_parse_interval(anycl_string text, anycl_interval *interval);

/* These write 2024-01-31, 2024-01-31 08:30:00.25 and 2 days 08:30:00, and return the length. A timestamp is in units of
 * which `per_second` make a second, and a duration in microseconds. */
enum { ANYCL_TIME_TEXT_SIZE = 48 };
size_t anycl_format_date(char text[ANYCL_TIME_TEXT_SIZE], int64_t days);
size_t anycl_format_timestamp(char text[ANYCL_TIME_TEXT_SIZE], int64_t units, int64_t per_second);
size_t anycl_format_duration(char text[ANYCL_TIME_TEXT_SIZE], int64_t microseconds);

#endif
