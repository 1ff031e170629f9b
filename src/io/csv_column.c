/* The type of a CSV column. Each cell has some set of readings, and the column takes one that all of its cells have. */
#include "io/csv.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Numbers are read with a decimal point and commas between thousands, or the other way round. */
enum {
    POINT_I64 = 1 << 0,
    POINT_U64 = 1 << 1,
    POINT_F64 = 1 << 2,
    COMMA_SHIFT = 3,
    POINT_NUMBERS = POINT_I64 | POINT_U64 | POINT_F64,
    COMMA_NUMBERS = POINT_NUMBERS << COMMA_SHIFT,
    BOOLEAN = 1 << 6,
    PLAIN_DATE = 1 << 7, /* the year comes first, or the month has a name */
    DAY_FIRST = 1 << 8,
    MONTH_FIRST = 1 << 9,
    ALL_READINGS = (1 << 10) - 1,
    LONGEST_NUMBER = 400
};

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
    if (digits <= 18) return *plain == '-' ? POINT_I64 | POINT_F64 : POINT_NUMBERS;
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
    if (strnlen(cell, LONGEST_NUMBER) == LONGEST_NUMBER) return 0;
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

/* False if the month has no such day. */
static bool count_days(struct tm date, int32_t *days) {
    struct tm normal = date;
    *days = (int32_t)(timegm(&normal) / 86400);
    return normal.tm_mon == date.tm_mon && normal.tm_mday == date.tm_mday;
}

static bool read_named_month(const char *cell, int32_t *days) {
    static const char *const formats[] = {"%d %b %Y", "%d-%b-%Y", "%b %d, %Y"};
    size_t length = strlen(cell);
    for (size_t i = 0; i < 3 && length > 4 && count_digits(cell + length - 4) == 4; i++) {
        struct tm date = {0};
        if (strptime(cell, formats[i], &date) == cell + length) return count_days(date, days);
    }
    return false;
}

/* Three numbers around two of the same separator, or the month in English. The year has four digits. */
static bool read_date(const char *cell, unsigned order, int32_t *days) {
    if (order == PLAIN_DATE && read_named_month(cell, days)) return true;
    int parts[3], year = order == PLAIN_DATE ? 0 : 2, month = order == MONTH_FIRST ? 0 : 1, day = 3 - year - month;
    char separator = cell[count_digits(cell)];
    if (!separator || !strchr("-/.", separator)) return false;
    for (int i = 0; i < 3; i++) {
        size_t digits = count_digits(cell);
        if ((i == year ? digits != 4 : digits < 1 || digits > 2) || cell[digits] != (i < 2 ? separator : '\0'))
            return false;
        parts[i] = (int)strtol(cell, NULL, 10);
        cell += digits + 1;
    }
    return count_days((struct tm){.tm_year = parts[year] - 1900, .tm_mon = parts[month] - 1, .tm_mday = parts[day]},
                      days);
}

static unsigned readings_of(const char *cell) {
    char plain[LONGEST_NUMBER];
    unsigned readings = read_number(cell, '.', plain);
    readings |= (strpbrk(cell, ".,") ? read_number(cell, ',', plain) : readings) << COMMA_SHIFT;
    if (readings) return readings;
    for (unsigned order = PLAIN_DATE; order <= MONTH_FIRST; order *= 2)
        if (read_date(cell, order, &(int32_t){0})) readings |= order;
    return read_boolean(cell) >= 0 ? BOOLEAN : readings;
}

bool io_csv_is_value(const char *cell) { return isdigit((unsigned char)cell[*cell == '-']) && readings_of(cell); }

/* The readings that the options, and a comma as the separator, rule out. */
static unsigned excluded(const io_csv_options *options) {
    unsigned readings = options->decimal == ',' ? POINT_NUMBERS : 0;
    if (options->decimal == '.' || (!options->decimal && options->delimiter == ',')) readings = COMMA_NUMBERS;
    if (options->date_order) readings |= options->date_order == 'd' ? MONTH_FIRST : DAY_FIRST;
    return readings;
}

static bool is_null(const char *cell, const io_csv_options *options) {
    for (size_t i = 0; i < options->null_count; i++)
        if (strcmp(cell, options->nulls[i]) == 0) return true;
    return !*cell || (options->null_count == 0 && (strcmp(cell, "NA") == 0 || strcmp(cell, "NULL") == 0));
}

static void witness(csv_witness *kept, const char *cell, uint64_t line) {
    if (kept->line) return;
    kept->line = line;
    size_t length = strnlen(cell, sizeof kept->text - 1);
    while (length && (cell[length] & 0xC0) == 0x80) length--;
    for (size_t i = 0; i < length; i++) kept->text[i] = (char)((unsigned char)cell[i] < ' ' ? ' ' : cell[i]);
}

void io_csv_column_add(csv_column *column, const char *cell, uint64_t line, csv_conventions *conventions) {
    if (!conventions->has_decimal_comma && conventions->options.delimiter == ';' && strchr(cell, ','))
        conventions->has_decimal_comma = (readings_of(cell) & (POINT_NUMBERS | COMMA_NUMBERS)) == POINT_F64
                                                                                                      << COMMA_SHIFT;
    if (!column->stream) return;
    if (!is_null(cell, &conventions->options)) {
        unsigned readings = readings_of(cell) & ~excluded(&conventions->options);
        column->refuted |= ALL_READINGS & ~readings;
        column->filled++;
        column->typed += readings != 0;
        witness(&column->first, cell, line);
        if (strpbrk(cell, ".,")) witness(&column->marked, cell, line);
        if (column->refuted == ALL_READINGS) witness(&column->misfit, cell, line);
        fputs(cell, column->stream);
    }
    putc_unlocked('\0', column->stream);
}

static unsigned ambiguous(const csv_column *column, const csv_witness *cell, const char *problem,
                          const csv_conventions *conventions, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, line %" PRIu64 ": '%s' in the column \"%.100s\" %s",
                      conventions->path, cell->line, cell->text, column->name, problem);
}

/* One reading, or 0 for text. */
static unsigned decide(const csv_column *column, const csv_conventions *conventions, anycl_error *err) {
    unsigned readings = ALL_READINGS & ~column->refuted;
    if ((readings & DAY_FIRST) && (readings & MONTH_FIRST))
        return ambiguous(column, &column->first,
                         "could have the day or the month first; say which with --date-order dmy or mdy", conventions,
                         err);
    if ((readings & POINT_NUMBERS) && (readings & COMMA_NUMBERS) && column->marked.line) {
        bool comma = strchr(column->marked.text, ',') != NULL;
        if (comma && conventions->options.delimiter == ';')
            readings &= COMMA_NUMBERS;
        else if (comma || conventions->has_decimal_comma)
            return ambiguous(column, &column->marked,
                             "could have decimals or thousands; say which with --decimal point or comma", conventions,
                             err);
    }
    if (!readings && column->typed > column->filled / 2)
        io_warn(conventions->options.warnings,
                "%s: the column \"%.100s\" is read as text, because line %" PRIu64 " holds '%s'; if that "
                "is a missing value, name it with --null",
                conventions->path, column->name, column->misfit.line, column->misfit.text);
    return readings & -readings;
}

static void convert_cell(void *values, uint64_t row, const char *cell, unsigned reading) {
    if (reading == BOOLEAN) {
        if (read_boolean(cell)) io_set_bit(values, row);
    } else if (reading >= PLAIN_DATE) {
        read_date(cell, reading, (int32_t *)values + row);
    } else {
        char plain[LONGEST_NUMBER] = "";
        read_number(cell, reading & COMMA_NUMBERS ? ',' : '.', plain);
        if (reading & COMMA_NUMBERS) reading >>= COMMA_SHIFT;
        if (reading == POINT_F64)
            ((double *)values)[row] = strtod(plain, NULL);
        else if (reading == POINT_I64)
            ((int64_t *)values)[row] = strtoll(plain, NULL, 10);
        else
            ((uint64_t *)values)[row] = strtoull(plain, NULL, 10);
    }
}

static const char *format_of(unsigned reading) {
    if (reading & COMMA_NUMBERS) reading >>= COMMA_SHIFT;
    if (reading >= BOOLEAN) return reading == BOOLEAN ? "b" : "tdD";
    if (reading == POINT_F64) return "g";
    if (reading == 0) return "U";
    return reading == POINT_I64 ? "l" : "L";
}

io_column io_csv_column_finish(csv_column *column, uint64_t rows, const csv_conventions *conventions,
                               anycl_error *err) {
    if (column->stream && (ferror(column->stream) | fclose(column->stream)))
        anycl_fail(err, ANYCL_ERROR_MEMORY, "out of memory for the column \"%.100s\"", column->name);
    unsigned reading = column->filled ? decide(column, conventions, err) : 0;
    io_column result = {column->name, .owned = {NULL, NULL, column->cells}};
    char *cells = column->cells;
    bool has_values = column->filled > 0;
    *column = (csv_column){0};
    if (!has_values) return result;
    uint8_t *valid = result.owned[0] = anycl_allocate(rows / 8 + 1, 1, err);
    void *values = result.owned[1] = anycl_allocate(rows + 1, sizeof(int64_t), err);
    int64_t *offsets = values;
    const char *cell = cells;
    for (uint64_t row = 0; row < rows && offsets && valid; row++) {
        size_t length = strlen(cell);
        if (length) io_set_bit(valid, row);
        if (!reading) {
            memmove(cells + offsets[row], cell, length + 1); /* the next cell covers the NUL */
            offsets[row + 1] = offsets[row] + (int64_t)length;
        } else if (length) {
            convert_cell(values, row, cell, reading);
        }
        cell += length + 1;
    }
    result.format = format_of(reading);
    memcpy(result.buffers, result.owned, sizeof result.buffers);
    return result;
}

void io_csv_column_free(csv_column *column) {
    if (column->stream) fclose(column->stream);
    free(column->cells);
    free(column->name);
}
