/* The table of functions, and the typing of those on numbers and strings. */
#include "query/sql/functions.h"
#include "query/sql/real.h"
#include "query/sql/text.h"
#include <math.h>
#include <string.h>
#include <strings.h>

static const sql_node *build_operation(sql_typer *typer, sql_call call) {
    return anycl_node_apply(typer, (sql_operation)call.variant, call.count, call.operands);
}

static const sql_node *build_if(sql_typer *typer, sql_call call) {
    return anycl_node_apply(typer, OP_CASE, call.count, call.operands);
}

/* ---- Numbers ---- */

static const sql_node *math(sql_typer *typer, sql_math_kind kind, const sql_node *operand) {
    anycl_data_type type = operand && operand->type == TYPE_F32 && kind <= MATH_TRUNC ? TYPE_F32 : TYPE_F64;
    return anycl_node_of(typer, OP_MATH, kind, type, SQL_OPERANDS(anycl_node_convert(typer, operand, type)));
}

static const sql_node *build_math(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, call.count, call.operands)) return NULL;
    if (call.variant == MATH_TRUNC && type_is_integer(call.operands[0]->type)) return call.operands[0];
    if (call.count == 1) return math(typer, (sql_math_kind)call.variant, call.operands[0]);
    return anycl_node_of(typer, OP_MATH, call.variant, TYPE_F64,
                         SQL_OPERANDS(anycl_node_convert(typer, call.operands[0], TYPE_F64),
                                      anycl_node_convert(typer, call.operands[1], TYPE_F64)));
}

/* log(x) is to the base 10, and log(b, x) to the base b. */
static const sql_node *build_log(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, call.count, call.operands)) return NULL;
    const sql_node *last = math(typer, MATH_LOG10, call.operands[call.count - 1]);
    return call.count == 1 ? last
                           : SQL_NODE(typer, OP_DIVIDE, TYPE_F64, last, math(typer, MATH_LOG10, call.operands[0]));
}

enum { PI, DEGREES, RADIANS };

static const sql_node *build_angle(sql_typer *typer, sql_call call) {
    if (call.variant == PI) return anycl_node_real(typer, M_PI);
    if (!anycl_require_numbers(typer, 1, call.operands)) return NULL;
    return SQL_NODE(typer, OP_MULTIPLY, TYPE_F64, anycl_node_convert(typer, call.operands[0], TYPE_F64),
                    anycl_node_real(typer, call.variant == DEGREES ? 180 / M_PI : M_PI / 180));
}

static const sql_node *is_nan(sql_typer *typer, const sql_node *number) {
    if (!type_is_float(number->type)) return SQL_APPLY(typer, OP_LESS, number, number);
    return SQL_APPLY(typer, OP_EQUAL, number, anycl_node_constant(typer, number->type, (anycl_datum){.real = NAN}));
}

enum { IS_NAN, IS_INFINITE, IS_FINITE };

static const sql_node *build_classify(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, 1, call.operands)) return NULL;
    const sql_node *number = call.operands[0];
    if (call.variant == IS_NAN) return is_nan(typer, number);
    anycl_data_type type = type_is_float(number->type) ? number->type : TYPE_F32;
    return SQL_APPLY(typer, call.variant == IS_FINITE ? OP_LESS : OP_EQUAL,
                     SQL_APPLY(typer, OP_ABS, anycl_node_convert(typer, number, type)),
                     anycl_node_constant(typer, type, (anycl_datum){.real = INFINITY}));
}

static const sql_node *build_sign(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, 1, call.operands)) return NULL;
    const sql_node *number = call.operands[0], *zero = anycl_node_integer(typer, TYPE_I8, 0);
    const sql_node *compared = anycl_node_cast(typer, zero, number->type == TYPE_NULL ? TYPE_I8 : number->type);
    return SQL_APPLY(typer, OP_CASE, is_nan(typer, number), zero, SQL_APPLY(typer, OP_EQUAL, number, compared), zero,
                     SQL_APPLY(typer, OP_LESS, number, compared), anycl_node_integer(typer, TYPE_I8, -1),
                     anycl_node_is_given(typer, number), anycl_node_integer(typer, TYPE_I8, 1), anycl_node_null(typer));
}

/* Rounds to a multiple of 10^zeros, with halves away from zero. */
static const sql_node *round_integer(sql_typer *typer, const sql_node *operand, anycl_data_type type,
                                     anycl_int128 zeros) {
    enum { MOST_ZEROS = 18 };
    if (zeros > MOST_ZEROS) return SQL_FAIL(typer, "an integer can be rounded to %d places at most", -MOST_ZEROS);
    anycl_int128 unit = 1;
    while (zeros-- > 0) unit *= 10;
    anycl_data_type wide = type == TYPE_U64 ? TYPE_U64 : TYPE_I64;
    const sql_node *value = anycl_node_convert(typer, operand, wide), *units = anycl_node_integer(typer, wide, unit);
    const sql_node *halves = SQL_NODE(typer, OP_QUOTIENT, wide, SQL_NODE(typer, OP_REMAINDER, wide, value, units),
                                      anycl_node_integer(typer, wide, unit / 2));
    const sql_node *count = SQL_NODE(typer, OP_ADD, wide, SQL_NODE(typer, OP_QUOTIENT, wide, value, units), halves);
    return anycl_node_cast(typer, SQL_NODE(typer, OP_MULTIPLY, wide, count, units), type);
}

/* Rounds to a number of decimal places, in f64 as DuckDB does. If scaling overflows, the result is the value itself, or
 * zero when the number of places is negative. */
static const sql_node *round_float(sql_typer *typer, const sql_node *operand, anycl_int128 places) {
    const sql_node *value = anycl_node_convert(typer, operand, TYPE_F64);
    const sql_node *scale = anycl_node_real(typer, pow(10, fabs((double)places)));
    const sql_node *scaled = SQL_NODE(typer, places < 0 ? OP_DIVIDE : OP_MULTIPLY, TYPE_F64, value, scale);
    const sql_node *rounded =
        SQL_NODE(typer, places < 0 ? OP_MULTIPLY : OP_DIVIDE, TYPE_F64, math(typer, MATH_ROUND, scaled), scale);
    const sql_node *lost = SQL_NODE(typer, OP_LESS_EQUAL, TYPE_BOOLEAN, anycl_node_real(typer, INFINITY),
                                    SQL_NODE(typer, OP_ABS, TYPE_F64, rounded));
    const sql_node *instead = places < 0 ? anycl_node_real(typer, 0) : value;
    return anycl_node_cast(typer, SQL_NODE(typer, OP_CASE, TYPE_F64, lost, instead, rounded), operand->type);
}

static const sql_node *round_decimal(sql_typer *typer, const sql_node *operand, anycl_int128 places) {
    if (places >= operand->decimal.places) return operand;
    const sql_node *unit = anycl_node_real(typer, anycl_power_of_ten(operand->decimal.places - (int)places));
    const sql_node *scaled = SQL_NODE(typer, OP_DIVIDE, TYPE_F64, operand->decimal.scaled, unit);
    return anycl_node_decimal(typer, math(typer, MATH_ROUND, scaled), (int)places);
}

static const sql_node *build_round(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, call.count, call.operands)) return NULL;
    const sql_node *number = call.operands[0], *given = call.operands[call.count - 1];
    anycl_data_type type = number->type;
    if (type == TYPE_NULL || (type_is_unsigned(type) && type != TYPE_U64)) type = TYPE_I64;
    if (call.count == 1)
        return type_is_float(type) ? math(typer, MATH_ROUND, number) : anycl_node_cast(typer, number, type);
    if (sql_is_null(given)) return anycl_node_constant(typer, type, ANYCL_NULL_DATUM);
    if (!sql_is_constant(given) || !type_is_integer(given->type))
        return SQL_FAIL(typer, "the places to round to must be a whole number, as a literal or a parameter");
    anycl_int128 places = given->value.integer;
    if (number->decimal.scaled && places >= 0) return round_decimal(typer, number, places);
    if (type_is_float(type)) return round_float(typer, number, places);
    return places < 0 ? round_integer(typer, number, type, -places) : anycl_node_cast(typer, number, type);
}

/* ---- Strings ---- */

static const sql_node *build_text(sql_typer *typer, sql_call call) {
    for (size_t i = 0; i < call.count; i++) {
        const sql_node *operand = call.operands[i];
        bool counts = i > 0 && call.variant == TEXT_SUBSTRING;
        if (operand->type != TYPE_NULL && (counts ? !type_is_integer(operand->type) : operand->type != TYPE_STRING))
            return SQL_FAIL(typer, "this takes %s, not %s", counts ? "whole numbers after its string" : "strings",
                            anycl_data_type_name(operand->type));
        call.operands[i] = anycl_node_convert(typer, operand, counts ? TYPE_I64 : TYPE_STRING);
    }
    anycl_data_type type = call.variant == TEXT_LENGTH || call.variant == TEXT_BYTES ? TYPE_I64 : TYPE_STRING;
    const sql_node *node = anycl_node_of(typer, OP_TEXT, call.variant, type, call.count, call.operands);
    if (node && !sql_is_constant(node) && !node->needs_text)
        return SQL_FAIL(typer, "the other arguments must be constants, or depend on nothing but the same string");
    return node;
}

#define ANY SIZE_MAX
#define SCALAR(name, least, most, build, variant)                                                                      \
    { name, least, most, build, variant, false }
#define AGGREGATE(name, least, most, build, variant)                                                                   \
    { name, least, most, build, variant, true }
#define MATH(name, count, kind) SCALAR(name, count, count, build_math, kind)
#define TIME_PART(name, part) SCALAR(name, 1, 1, anycl_build_time_part, part)

/* clang-format off */
const sql_function anycl_sql_functions[] = {
    SCALAR("abs", 1, 1, build_operation, OP_ABS),
    MATH("acos", 1, MATH_ACOS),
    MATH("asin", 1, MATH_ASIN),
    MATH("atan", 1, MATH_ATAN),
    MATH("atan2", 2, MATH_ATAN2),
    AGGREGATE("avg", 1, 1, anycl_build_avg, 0),
    MATH("cbrt", 1, MATH_CBRT),
    MATH("ceil", 1, MATH_CEIL),
    MATH("ceiling", 1, MATH_CEIL),
    SCALAR("coalesce", 1, ANY, build_operation, OP_COALESCE),
    AGGREGATE("corr", 2, 2, anycl_build_correlation, 0),
    MATH("cos", 1, MATH_COS),
    AGGREGATE("count", 0, 1, anycl_build_count, 0),
    AGGREGATE("count_if", 1, 1, anycl_build_count_if, 0),
    AGGREGATE("covar_pop", 2, 2, anycl_build_covariance, OF_POPULATION),
    AGGREGATE("covar_samp", 2, 2, anycl_build_covariance, OF_SAMPLE),
    SCALAR("date_diff", 3, 3, anycl_build_date_diff, 0),
    SCALAR("date_part", 2, 2, anycl_build_named_time_part, 0),
    SCALAR("date_trunc", 2, 2, anycl_build_date_trunc, 0),
    SCALAR("datediff", 3, 3, anycl_build_date_diff, 0),
    TIME_PART("day", PART_DAY),
    SCALAR("dayname", 1, 1, anycl_build_time_name, PART_DAY_OF_WEEK),
    TIME_PART("dayofmonth", PART_DAY),
    TIME_PART("dayofweek", PART_DAY_OF_WEEK),
    TIME_PART("dayofyear", PART_DAY_OF_YEAR),
    SCALAR("degrees", 1, 1, build_angle, DEGREES),
    TIME_PART("epoch", PART_EPOCH),
    SCALAR("epoch_ms", 1, 1, anycl_build_epoch_ms, 0),
    MATH("exp", 1, MATH_EXP),
    SCALAR("extract", 2, 2, anycl_build_named_time_part, 0),
    MATH("floor", 1, MATH_FLOOR),
    SCALAR("greatest", 1, ANY, build_operation, OP_GREATEST),
    TIME_PART("hour", PART_HOUR),
    SCALAR("if", 3, 3, build_if, 0),
    SCALAR("ifnull", 2, 2, build_operation, OP_COALESCE),
    SCALAR("interval", 1, 2, anycl_build_interval, 0),
    SCALAR("isfinite", 1, 1, build_classify, IS_FINITE),
    SCALAR("isinf", 1, 1, build_classify, IS_INFINITE),
    SCALAR("isnan", 1, 1, build_classify, IS_NAN),
    TIME_PART("isodow", PART_ISO_DAY_OF_WEEK),
    SCALAR("least", 1, ANY, build_operation, OP_LEAST),
    SCALAR("length", 1, 1, build_text, TEXT_LENGTH),
    MATH("ln", 1, MATH_LN),
    SCALAR("log", 1, 2, build_log, 0),
    MATH("log10", 1, MATH_LOG10),
    MATH("log2", 1, MATH_LOG2),
    SCALAR("lower", 1, 1, build_text, TEXT_LOWER),
    SCALAR("ltrim", 1, 2, build_text, TEXT_TRIM_START),
    AGGREGATE("max", 1, 1, anycl_build_extreme, OP_MAX),
    AGGREGATE("mean", 1, 1, anycl_build_avg, 0),
    AGGREGATE("median", 1, 1, anycl_build_median, 0),
    TIME_PART("microsecond", PART_MICROSECOND),
    TIME_PART("millisecond", PART_MILLISECOND),
    AGGREGATE("min", 1, 1, anycl_build_extreme, OP_MIN),
    TIME_PART("minute", PART_MINUTE),
    SCALAR("mod", 2, 2, build_operation, OP_REMAINDER),
    TIME_PART("month", PART_MONTH),
    SCALAR("monthname", 1, 1, anycl_build_time_name, PART_MONTH),
    SCALAR("nullif", 2, 2, build_operation, OP_NULLIF),
    SCALAR("pi", 0, 0, build_angle, PI),
    MATH("pow", 2, MATH_POWER),
    MATH("power", 2, MATH_POWER),
    AGGREGATE("quantile", 2, 2, anycl_build_quantile_disc, 0),
    AGGREGATE("quantile_cont", 2, 2, anycl_build_quantile_cont, 0),
    AGGREGATE("quantile_disc", 2, 2, anycl_build_quantile_disc, 0),
    TIME_PART("quarter", PART_QUARTER),
    SCALAR("radians", 1, 1, build_angle, RADIANS),
    SCALAR("round", 1, 2, build_round, 0),
    SCALAR("rtrim", 1, 2, build_text, TEXT_TRIM_END),
    TIME_PART("second", PART_SECOND),
    SCALAR("sign", 1, 1, build_sign, 0),
    MATH("sin", 1, MATH_SIN),
    MATH("sqrt", 1, MATH_SQRT),
    AGGREGATE("stddev", 1, 1, anycl_build_deviation, OF_SAMPLE),
    AGGREGATE("stddev_pop", 1, 1, anycl_build_deviation, OF_POPULATION),
    AGGREGATE("stddev_samp", 1, 1, anycl_build_deviation, OF_SAMPLE),
    SCALAR("strlen", 1, 1, build_text, TEXT_BYTES),
    SCALAR("substr", 2, 3, build_text, TEXT_SUBSTRING),
    SCALAR("substring", 2, 3, build_text, TEXT_SUBSTRING),
    AGGREGATE("sum", 1, 1, anycl_build_sum, 0),
    MATH("tan", 1, MATH_TAN),
    MATH("tanh", 1, MATH_TANH),
    SCALAR("trim", 1, 2, build_text, TEXT_TRIM),
    MATH("trunc", 1, MATH_TRUNC),
    SCALAR("upper", 1, 1, build_text, TEXT_UPPER),
    AGGREGATE("var_pop", 1, 1, anycl_build_variance, OF_POPULATION),
    AGGREGATE("var_samp", 1, 1, anycl_build_variance, OF_SAMPLE),
    AGGREGATE("variance", 1, 1, anycl_build_variance, OF_SAMPLE),
    TIME_PART("week", PART_WEEK),
    TIME_PART("weekday", PART_DAY_OF_WEEK),
    TIME_PART("year", PART_YEAR),
    {0}};
/* clang-format on */

const sql_function *anycl_sql_function_named(anycl_string name) {
    for (const sql_function *function = anycl_sql_functions; function->name; function++)
        if (strlen(function->name) == name.length && strncasecmp(function->name, name.bytes, name.length) == 0)
            return function;
    return NULL;
}
