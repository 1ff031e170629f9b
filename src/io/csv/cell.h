/* What a cell can be read as. Each cell has some set of readings, and its column takes one that all its cells have. */
#ifndef ANYCL_IO_CSV_CELL_H
#define ANYCL_IO_CSV_CELL_H

#include "io/csv/split.h"

/* Numbers are read with a decimal point and commas between thousands, or the other way round. */
enum {
    POINT_I64 = 1 << 0,
    POINT_U64 = 1 << 1,
    POINT_F64 = 1 << 2,
    COMMA_SHIFT = 3,
    POINT_NUMBERS = POINT_I64 | POINT_U64 | POINT_F64,
    COMMA_NUMBERS = POINT_NUMBERS << COMMA_SHIFT,
    BOOLEAN = 1 << 6,
    YEAR_FIRST = 1 << 7, /* or the month has a name. These three are in the order of anycl_date_order. */
    DAY_FIRST = 1 << 8,
    MONTH_FIRST = 1 << 9,
    DATES = YEAR_FIRST | DAY_FIRST | MONTH_FIRST,
    ALL_READINGS = (1 << 10) - 1
};

static inline unsigned csv_first_reading(unsigned readings) { return readings & -readings; }

/* What else a cell shows about its column. */
enum {
    MARKED = 1 << 0,    /* a number with a point or a comma */
    NOT_PLAIN = 1 << 1, /* a number with more than a sign and digits */
    NEGATIVE = 1 << 2,
    LIKE_A_PHONE = 1 << 3, /* a plus and at least seven digits */
    HAS_CLOCK = 1 << 4,
    SHORT_YEAR = 1 << 5,
    NOT_ISO = 1 << 6,
    FILLED = 1 << 7,     /* it is not empty */
    QUOTED_NULL = 1 << 8 /* "NA" or "NULL" */
};

typedef struct csv_value {
    unsigned readings, traits;
    /* By the first of the readings that were asked for, if it has that: an integer, a double or microseconds. */
    union {
        int64_t integer;
        double real;
    };
} csv_value;

/* Tries a cell that is not empty for each of `readings`. */
csv_value io_csv_read_cell(csv_cell cell, unsigned readings);

/* Whether a cell is a number or a date, and so no column's name. */
bool io_csv_is_value(csv_cell cell);

#endif
