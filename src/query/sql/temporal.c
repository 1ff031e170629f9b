/* Typing the operations on dates, timestamps and intervals. Nearly all are rewritten as arithmetic on BIGINTs that
 * count days, months or microseconds. */
#include "query/sql/functions.h"
#include "query/sql/real.h"
#include <string.h>
#include <strings.h>

/* 1970-01-01 was a Thursday. */
enum { DAYS_FROM_MONDAY = 3, DAYS_FROM_SUNDAY = 4 };

static const sql_node *whole(sql_typer *typer, int64_t number) { return anycl_node_integer(typer, TYPE_I64, number); }

static const sql_node *plus(sql_typer *typer, const sql_node *a, int64_t b) {
    return SQL_NODE(typer, OP_ADD, TYPE_I64, a, whole(typer, b));
}

static const sql_node *minus(sql_typer *typer, const sql_node *a, const sql_node *b) {
    return SQL_NODE(typer, OP_SUBTRACT, TYPE_I64, a, b);
}

static const sql_node *times(sql_typer *typer, const sql_node *a, int64_t b) {
    return b == 1 ? a : SQL_NODE(typer, OP_MULTIPLY, TYPE_I64, a, whole(typer, b));
}

static const sql_node *over(sql_typer *typer, const sql_node *a, int64_t b) {
    return b == 1 ? a : anycl_node_of(typer, OP_FLOOR_QUOTIENT, b, TYPE_I64, SQL_OPERANDS(a));
}

static const sql_node *modulo(sql_typer *typer, const sql_node *a, int64_t b) {
    return anycl_node_of(typer, OP_FLOOR_REMAINDER, b, TYPE_I64, SQL_OPERANDS(a));
}

/* The count that a value stores, and the reverse. */
static const sql_node *count_of(sql_typer *typer, const sql_node *node) {
    return SQL_NODE(typer, OP_CAST, TYPE_I64, node);
}

static const sql_node *counted_as(sql_typer *typer, const sql_node *count, anycl_data_type type, const sql_node *like) {
    sql_node *node = SQL_NODE(typer, OP_CAST, type, count);
    if (node && type_is_timestamp(type) && type_is_timestamp(like->type)) node->details = like->details;
    return node;
}

const sql_node *anycl_temporal_cast(sql_typer *typer, const sql_node *node, anycl_data_type type) {
    enum { DAYS_IN_MONTH = 30 }; /* where a month has to be compared with days */
    const sql_node *count = count_of(typer, node);
    if (node->type == TYPE_MONTHS) return counted_as(typer, times(typer, count, DAYS_IN_MONTH * ANYCL_DAY), type, node);
    int64_t from = anycl_data_type_nanoseconds(node->type), to = anycl_data_type_nanoseconds(type);
    return counted_as(typer, from > to ? times(typer, count, from / to) : over(typer, count, to / from), type, node);
}

static bool is_interval(const sql_node *node) { return node->type == TYPE_INTERVAL || node->type == TYPE_MONTHS; }

/* An operand that must be a date or a timestamp. A literal is read as the latter. */
static const sql_node *moment_of(sql_typer *typer, const sql_node *node) {
    node = anycl_value_of(typer, node);
    if (!node || type_is_moment(node->type)) return node;
    if (node->type == TYPE_STRING || node->type == TYPE_NULL) return anycl_node_convert(typer, node, TYPE_TIMESTAMP);
    return SQL_FAIL(typer, "this takes a DATE or a TIMESTAMP, not %s", anycl_data_type_name(node->type));
}

const sql_node *anycl_to_microseconds(sql_typer *typer, const sql_node *node) {
    if (typer->err->code) return NULL;
    return count_of(typer, is_interval(node) ? anycl_node_cast(typer, node, TYPE_INTERVAL)
                                             : anycl_node_cast(typer, moment_of(typer, node), TYPE_TIMESTAMP));
}

const sql_node *anycl_from_microseconds(sql_typer *typer, const sql_node *microseconds, const sql_node *like) {
    if (typer->err->code) return NULL;
    return counted_as(typer, anycl_node_cast(typer, microseconds, TYPE_I64),
                      is_interval(like) ? TYPE_INTERVAL : TYPE_TIMESTAMP, like);
}

static const sql_node *days_of(sql_typer *typer, const sql_node *moment) {
    return count_of(typer, anycl_node_cast(typer, moment, TYPE_DATE));
}

static const sql_node *months_of(sql_typer *typer, const sql_node *moment) {
    return SQL_NODE(typer, OP_MONTH_COUNT, TYPE_I64, anycl_node_cast(typer, moment, TYPE_DATE));
}

static const sql_node *month_start(sql_typer *typer, const sql_node *months) {
    return SQL_NODE(typer, OP_MONTH_START, TYPE_I64, months);
}

/* The first day of the period of so many months that a moment is in. */
static const sql_node *period_start(sql_typer *typer, const sql_node *moment, int64_t months) {
    return month_start(typer, times(typer, over(typer, months_of(typer, moment), months), months));
}

static const sql_node *week_start(sql_typer *typer, const sql_node *moment) {
    const sql_node *days = days_of(typer, moment);
    return minus(typer, days, modulo(typer, plus(typer, days, DAYS_FROM_MONDAY), 7));
}

/* ---- Arithmetic ---- */

/* A day that the new month lacks becomes its last. */
static const sql_node *add_months(sql_typer *typer, sql_operation operation, const sql_node *moment,
                                  const sql_node *count) {
    const sql_node *months = SQL_NODE(typer, operation, TYPE_I64, months_of(typer, moment), count_of(typer, count));
    const sql_node *day = minus(typer, days_of(typer, moment), period_start(typer, moment, 1));
    const sql_node *days =
        SQL_NODE(typer, OP_LEAST, TYPE_I64, SQL_NODE(typer, OP_ADD, TYPE_I64, month_start(typer, months), day),
                 plus(typer, month_start(typer, plus(typer, months, 1)), -1));
    return SQL_NODE(typer, OP_ADD, TYPE_I64, times(typer, days, ANYCL_DAY),
                    modulo(typer, anycl_to_microseconds(typer, moment), ANYCL_DAY));
}

static bool counts_days(const sql_node *node) {
    return node->type == TYPE_NULL || (type_is_integer(node->type) && anycl_data_type_max(node->type) <= INT32_MAX);
}

static const sql_node *scale_interval(sql_typer *typer, sql_operation operation, const sql_node *interval,
                                      const sql_node *factor) {
    if (operation == OP_MULTIPLY && type_is_integer(factor->type))
        return counted_as(
            typer,
            SQL_NODE(typer, operation, TYPE_I64, count_of(typer, interval), anycl_node_cast(typer, factor, TYPE_I64)),
            interval->type, interval);
    if (interval->type == TYPE_MONTHS) return SQL_FAIL(typer, "months can only be multiplied by a whole number");
    const sql_node *scaled =
        SQL_APPLY(typer, operation, count_of(typer, interval), anycl_node_cast(typer, factor, TYPE_F64));
    return anycl_from_microseconds(typer, scaled, interval);
}

static const sql_node *add_or_subtract(sql_typer *typer, sql_operation operation, const sql_node *a,
                                       const sql_node *b) {
    bool subtracts_moments = operation == OP_SUBTRACT && !is_interval(a) && (type_is_moment(b->type) || b->coercible);
    if (a->type == TYPE_DATE && counts_days(b))
        return SQL_NODE(typer, operation, TYPE_DATE, a, anycl_node_convert(typer, b, TYPE_I32));
    if (a->type == TYPE_DATE && b->type == TYPE_DATE && subtracts_moments)
        return minus(typer, count_of(typer, a), count_of(typer, b));
    if (is_interval(a) && a->type == b->type)
        return counted_as(typer, SQL_NODE(typer, operation, TYPE_I64, count_of(typer, a), count_of(typer, b)), a->type,
                          a);
    if (subtracts_moments && !type_is_number(b->type))
        return counted_as(typer, minus(typer, anycl_to_microseconds(typer, a), anycl_to_microseconds(typer, b)),
                          TYPE_INTERVAL, a);
    if (is_interval(a) || !(is_interval(b) || b->type == TYPE_NULL)) return NULL;
    a = moment_of(typer, a);
    if (b->type == TYPE_MONTHS) return anycl_from_microseconds(typer, add_months(typer, operation, a, b), a);
    const sql_node *length = count_of(typer, anycl_node_cast(typer, b, TYPE_INTERVAL));
    return anycl_from_microseconds(typer, SQL_NODE(typer, operation, TYPE_I64, anycl_to_microseconds(typer, a), length),
                                   a);
}

const sql_node *anycl_temporal_arithmetic(sql_typer *typer, sql_operation operation, const sql_node *a,
                                          const sql_node *b) {
    bool swaps = operation == OP_ADD ? type_is_moment(b->type) : operation == OP_MULTIPLY && is_interval(b);
    const sql_node *first = swaps ? b : a, *second = swaps ? a : b, *result = NULL;
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        result = add_or_subtract(typer, operation, first, second);
    else if ((operation == OP_MULTIPLY || operation == OP_DIVIDE) && is_interval(first) && type_is_number(second->type))
        result = scale_interval(typer, operation, first, second);
    if (result) return result;
    if (first->type == TYPE_DATE && type_is_number(second->type) && operation <= OP_SUBTRACT)
        return SQL_FAIL(typer, "a DATE moves by an INTEGER number of days, not by %s; use a CAST",
                        anycl_data_type_name(second->type));
    return SQL_FAIL(typer, "this operator does not take %s and %s", anycl_data_type_name(a->type),
                    anycl_data_type_name(b->type));
}

/* ---- Parts ---- */

static const sql_node *bounded(sql_typer *typer, const sql_node *part, uint32_t bound) {
    sql_node *node = part ? anycl_node_like(typer, part, part->operands) : NULL;
    if (node) node->bound = bound;
    return node;
}

static const sql_node *day_of_year(sql_typer *typer, const sql_node *moment) {
    return plus(typer, minus(typer, days_of(typer, moment), period_start(typer, moment, 12)), 1);
}

static const sql_node *date_part(sql_typer *typer, sql_time_part part, const sql_node *moment) {
    const sql_node *months = months_of(typer, moment), *days = days_of(typer, moment);
    switch (part) {
    case PART_YEAR: return over(typer, months, 12);
    case PART_QUARTER: return bounded(typer, plus(typer, over(typer, modulo(typer, months, 12), 3), 1), 4 + 1);
    case PART_MONTH: return bounded(typer, plus(typer, modulo(typer, months, 12), 1), 12 + 1);
    case PART_DAY: return bounded(typer, plus(typer, minus(typer, days, month_start(typer, months)), 1), 31 + 1);
    case PART_DAY_OF_WEEK: return bounded(typer, modulo(typer, plus(typer, days, DAYS_FROM_SUNDAY), 7), 7);
    case PART_ISO_DAY_OF_WEEK:
        return bounded(typer, plus(typer, minus(typer, days, week_start(typer, moment)), 1), 7 + 1);
    case PART_DAY_OF_YEAR: return bounded(typer, day_of_year(typer, moment), 366 + 1);
    default: {
        /* A week belongs to the year of its Thursday. */
        const sql_node *thursday = counted_as(typer, plus(typer, week_start(typer, moment), 3), TYPE_DATE, moment);
        return bounded(typer, over(typer, plus(typer, day_of_year(typer, thursday), 6), 7), 53 + 1);
    }
    }
}

static const sql_node *part_of(sql_typer *typer, sql_time_part part, const sql_node *operand) {
    /* A part counts its units within a longer one. */
    static const struct {
        int64_t unit, within;
    } clock[] = {[PART_DAY] = {ANYCL_DAY, INT64_MAX},        [PART_HOUR] = {ANYCL_HOUR, ANYCL_DAY},
                 [PART_MINUTE] = {ANYCL_MINUTE, ANYCL_HOUR}, [PART_SECOND] = {ANYCL_SECOND, ANYCL_MINUTE},
                 [PART_MILLISECOND] = {1000, ANYCL_MINUTE},  [PART_MICROSECOND] = {1, ANYCL_MINUTE}};
    bool of_interval = operand->type == TYPE_INTERVAL && (part == PART_DAY || part >= PART_HOUR);
    if (!of_interval && part < PART_HOUR) return date_part(typer, part, moment_of(typer, operand));
    const sql_node *microseconds = anycl_to_microseconds(typer, of_interval ? operand : moment_of(typer, operand));
    if (part == PART_EPOCH) return SQL_APPLY(typer, OP_DIVIDE, microseconds, anycl_node_real(typer, ANYCL_SECOND));
    int64_t unit = (int64_t)anycl_max((uint64_t)clock[part].unit, 1), within = clock[part].within;
    if (!of_interval)
        return bounded(typer, over(typer, modulo(typer, microseconds, within), unit), (uint32_t)(within / unit));
    return SQL_NODE(typer, OP_QUOTIENT, TYPE_I64,
                    SQL_NODE(typer, OP_REMAINDER, TYPE_I64, microseconds, whole(typer, within)), whole(typer, unit));
}

const sql_node *anycl_build_time_part(sql_typer *typer, sql_call call) {
    return part_of(typer, (sql_time_part)call.variant, call.operands[0]);
}

static bool is_named(sql_typer *typer, const sql_node *name) {
    if (sql_is_constant(name) && name->type == TYPE_STRING && !name->value.null) return true;
    return SQL_FAIL(typer, "the part of a time must be named by a literal or a parameter, such as 'hour'") != NULL;
}

static const sql_node *no_such_part(sql_typer *typer, const sql_node *name, const char *examples) {
    char text[ANYCL_DATUM_TEXT_SIZE];
    return SQL_FAIL(typer, "%s is not one of %s", anycl_datum_format(TYPE_STRING, name->value, text), examples);
}

/* A part has the name of its function, perhaps in the plural, or one of two short forms. */
const sql_node *anycl_build_named_time_part(sql_typer *typer, sql_call call) {
    if (!is_named(typer, call.operands[0])) return NULL;
    anycl_string name = call.operands[0]->value.string;
    if (name.length && (name.bytes[name.length - 1] | 0x20) == 's') name.length--;
    if (name.length == 3 && strncasecmp(name.bytes, "dow", 3) == 0)
        return part_of(typer, PART_DAY_OF_WEEK, call.operands[1]);
    if (name.length == 3 && strncasecmp(name.bytes, "doy", 3) == 0)
        return part_of(typer, PART_DAY_OF_YEAR, call.operands[1]);
    const sql_function *function = anycl_sql_function_named(name);
    if (function && function->build == anycl_build_time_part)
        return part_of(typer, (sql_time_part)function->variant, call.operands[1]);
    return no_such_part(
        typer, call.operands[0],
        "year, quarter, month, week, day, dow, isodow, doy, hour, minute, second, millisecond, microsecond and epoch");
}

const sql_node *anycl_build_time_name(sql_typer *typer, sql_call call) {
    static const char *const months[] = {"",     "January", "February",  "March",   "April",    "May",     "June",
                                         "July", "August",  "September", "October", "November", "December"};
    static const char *const days[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
    bool of_month = call.variant == PART_MONTH;
    const sql_node *arms[2 * ANYCL_COUNT_OF(months)] = {part_of(typer, (sql_time_part)call.variant, call.operands[0])};
    size_t count = 1;
    for (size_t i = of_month; i < (of_month ? ANYCL_COUNT_OF(months) : ANYCL_COUNT_OF(days)); i++) {
        const char *name = of_month ? months[i] : days[i];
        arms[count++] = whole(typer, (int64_t)i);
        arms[count++] = anycl_node_constant(typer, TYPE_STRING, (anycl_datum){.string = {name, strlen(name)}});
    }
    arms[count++] = anycl_node_null(typer);
    return anycl_node_apply(typer, OP_SIMPLE_CASE, count, arms);
}

/* ---- Units ---- */

static bool find_unit(sql_typer *typer, const sql_node *name, anycl_interval *unit) {
    if (!is_named(typer, name)) return false;
    *unit = anycl_time_unit(name->value.string);
    return unit->months || unit->microseconds ||
           no_such_part(typer, name,
                        "year, quarter, month, week, day, hour, minute, second, millisecond and microsecond");
}

const sql_node *anycl_build_date_trunc(sql_typer *typer, sql_call call) {
    anycl_interval unit;
    if (!find_unit(typer, call.operands[0], &unit)) return NULL;
    const sql_node *moment = moment_of(typer, call.operands[1]), *start = NULL;
    if (unit.months)
        start = times(typer, period_start(typer, moment, unit.months), ANYCL_DAY);
    else if (unit.microseconds > ANYCL_DAY)
        start = times(typer, week_start(typer, moment), ANYCL_DAY);
    else
        start = times(typer, over(typer, anycl_to_microseconds(typer, moment), unit.microseconds), unit.microseconds);
    return anycl_from_microseconds(typer, start, moment);
}

/* Counts the starts of the unit that lie between two moments, except that weeks are any seven days. */
const sql_node *anycl_build_date_diff(sql_typer *typer, sql_call call) {
    anycl_interval unit;
    if (!find_unit(typer, call.operands[0], &unit)) return NULL;
    const sql_node *counts[2];
    for (size_t i = 0; i < 2; i++) {
        const sql_node *moment = moment_of(typer, call.operands[1 + i]);
        if (unit.months)
            counts[i] = over(typer, months_of(typer, moment), unit.months);
        else if (unit.microseconds >= ANYCL_DAY)
            counts[i] = days_of(typer, moment);
        else
            counts[i] = over(typer, anycl_to_microseconds(typer, moment), unit.microseconds);
    }
    const sql_node *difference = minus(typer, counts[1], counts[0]);
    return unit.microseconds > ANYCL_DAY ? SQL_NODE(typer, OP_QUOTIENT, TYPE_I64, difference, whole(typer, 7))
                                         : difference;
}

static const sql_node *interval_from_text(sql_typer *typer, const sql_node *text) {
    anycl_interval length;
    if (!sql_is_constant(text) || text->type != TYPE_STRING || text->value.null ||
        !anycl_parse_interval(text->value.string, &length))
        return SQL_FAIL(typer, "an interval is written as INTERVAL 90 MINUTE or INTERVAL '1 hour 30 minutes'");
    if (length.months && length.microseconds)
        return SQL_FAIL(typer, "an interval cannot have both months and days or less: add one after the other");
    return anycl_node_cast(typer, text, length.months ? TYPE_MONTHS : TYPE_INTERVAL);
}

/* Only seconds can have a fraction. */
const sql_node *anycl_build_interval(sql_typer *typer, sql_call call) {
    const sql_node *amount = call.operands[0];
    anycl_interval unit;
    if (call.count == 1) return interval_from_text(typer, amount);
    if (!find_unit(typer, call.operands[1], &unit)) return NULL;
    if (amount->type == TYPE_STRING) amount = anycl_node_convert(typer, amount, TYPE_F64);
    if (!amount || !anycl_require_numbers(typer, 1, &amount)) return NULL;
    if (type_is_float(amount->type) && unit.microseconds != ANYCL_SECOND)
        amount = anycl_node_of(typer, OP_MATH, MATH_TRUNC, amount->type, SQL_OPERANDS(amount));
    if (unit.microseconds != ANYCL_SECOND || (amount && amount->type == TYPE_NULL))
        amount = anycl_node_cast(typer, amount, TYPE_I64);
    const sql_node *one =
        anycl_node_integer(typer, unit.months ? TYPE_MONTHS : TYPE_INTERVAL, unit.months + unit.microseconds);
    return typer->err->code ? NULL : scale_interval(typer, OP_MULTIPLY, one, amount);
}

/* This goes both ways between a timestamp and its milliseconds since 1970. */
const sql_node *anycl_build_epoch_ms(sql_typer *typer, sql_call call) {
    const sql_node *operand = call.operands[0];
    if (!type_is_integer(operand->type)) return over(typer, anycl_to_microseconds(typer, operand), 1000);
    return anycl_from_microseconds(typer, times(typer, anycl_node_cast(typer, operand, TYPE_I64), 1000), operand);
}
