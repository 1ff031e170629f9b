/* The typing rule of each operation. Operations such as BETWEEN and NULLIF are rewritten here in terms of simpler ones.
 */
#include "query/sql/typing.h"
#include <math.h>

/* A list of more constants than this after IN is searched, instead of being compared one by one. */
enum { SHORT_LIST = 8 };

static const sql_node *unary(sql_typer *typer, sql_operation operation, anycl_data_type type, const sql_node *operand) {
    return anycl_node_of(typer, operation, type, 1, &operand);
}

static const sql_node *binary(sql_typer *typer, sql_operation operation, anycl_data_type type, const sql_node *a,
                              const sql_node *b) {
    return anycl_node_of(typer, operation, type, 2, (const sql_node *[]){a, b});
}

static const sql_node *choice(sql_typer *typer, anycl_data_type type, const sql_node *condition, const sql_node *taken,
                              const sql_node *otherwise) {
    return anycl_node_of(typer, OP_CASE, type, 3, (const sql_node *[]){condition, taken, otherwise});
}

static const sql_node *integer(sql_typer *typer, anycl_data_type type, anycl_int128 value) {
    return anycl_node_constant(typer, type, (anycl_datum){.integer = value});
}

static bool is_null(const sql_node *node) { return node->operation == OP_CONSTANT && node->value.null; }

/* An operation whose operands are all converted to `working`. */
static const sql_node *uniform(sql_typer *typer, sql_operation operation, anycl_data_type working,
                               anycl_data_type result, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) operands[i] = anycl_node_convert(typer, operands[i], working);
    return anycl_node_of(typer, operation, result, count, operands);
}

static bool require_numbers(sql_typer *typer, size_t count, const sql_node *const *operands) {
    for (size_t i = 0; i < count; i++) {
        if (type_is_number(operands[i]->type) || operands[i]->type == TYPE_NULL) continue;
        return anycl_sql_fail(typer->plan->sql, operands[i]->span, typer->err, ANYCL_ERROR_QUERY,
                              "expected a number, but this is %s", anycl_data_type_name(operands[i]->type));
    }
    return true;
}

/* Compares a signed integer with a UBIGINT. No type holds both, so a negative value decides the answer by itself, and
 * any other is compared as unsigned. */
static const sql_node *compare_across_signs(sql_typer *typer, sql_operation operation, const sql_node **sides) {
    size_t side = type_is_signed(sides[0]->type) ? 0 : 1;
    const sql_node *with_sign = sides[side], *without = sides[1 - side];
    const sql_node *negative = binary(typer, OP_LESS, TYPE_BOOLEAN, with_sign, integer(typer, with_sign->type, 0));
    const sql_node *decided = choice(typer, TYPE_BOOLEAN, unary(typer, OP_IS_NULL, TYPE_BOOLEAN, without),
                                     anycl_node_constant(typer, TYPE_BOOLEAN, ANYCL_NULL_DATUM),
                                     integer(typer, TYPE_BOOLEAN, operation != OP_EQUAL && side == 0));
    return choice(typer, TYPE_BOOLEAN, negative, decided, uniform(typer, operation, TYPE_U64, TYPE_BOOLEAN, 2, sides));
}

static const sql_node *compare_as(sql_typer *typer, sql_operation operation, anycl_data_type type, const sql_node *a,
                                  const sql_node *b) {
    if (typer->err->code) return NULL;
    if (operation == OP_GREATER) return compare_as(typer, OP_LESS, type, b, a);
    if (operation == OP_GREATER_EQUAL) return compare_as(typer, OP_LESS_EQUAL, type, b, a);
    const sql_node *sides[] = {a, b};
    if (type == TYPE_I64 && (a->type == TYPE_U64 || b->type == TYPE_U64)) {
        if (type_is_signed(a->type) || type_is_signed(b->type)) return compare_across_signs(typer, operation, sides);
        type = TYPE_U64;
    }
    return uniform(typer, operation, type == TYPE_NULL ? TYPE_I32 : type, TYPE_BOOLEAN, 2, sides);
}

static const sql_node *compare(sql_typer *typer, sql_operation operation, const sql_node *a, const sql_node *b) {
    return compare_as(typer, operation, anycl_common_type(typer, a, &b, 1, 1), a, b);
}

static const sql_node *between(sql_typer *typer, const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, 2, 1);
    const sql_node *above = compare_as(typer, OP_GREATER_EQUAL, type, operands[0], operands[1]);
    return binary(typer, OP_AND, TYPE_BOOLEAN, above, compare_as(typer, OP_LESS_EQUAL, type, operands[0], operands[2]));
}

/* IN over constants. Integers are compared in the operand's own type, and those that it cannot hold are left out. */
static const sql_node *searched_list(sql_typer *typer, anycl_data_type type, size_t count, const sql_node **operands) {
    bool exact = type_is_integer(type) && type_is_integer(operands[0]->type), has_null = false;
    if (exact) type = operands[0]->type;
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        const sql_node *item = operands[i];
        has_null |= is_null(item);
        if (is_null(item) ||
            (exact && type_is_integer(item->type) && !anycl_data_type_holds(type, item->value.integer)))
            continue;
        operands[kept++] = item;
    }
    const sql_node *found = uniform(typer, OP_IN, type, TYPE_BOOLEAN, kept, operands);
    if (!has_null) return found;
    return binary(typer, OP_OR, TYPE_BOOLEAN, found, anycl_node_constant(typer, TYPE_BOOLEAN, ANYCL_NULL_DATUM));
}

static const sql_node *membership(sql_typer *typer, size_t count, const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, count - 1, 1);
    bool searched = count - 1 > SHORT_LIST && type != TYPE_NULL;
    for (size_t i = 1; i < count; i++) searched &= operands[i]->operation == OP_CONSTANT;
    if (searched) return searched_list(typer, type, count, operands);
    for (size_t i = 1; i < count; i++) operands[i] = compare_as(typer, OP_EQUAL, type, operands[0], operands[i]);
    return anycl_node_of(typer, OP_OR, TYPE_BOOLEAN, count - 1, operands + 1);
}

static const sql_node *like(sql_typer *typer, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) {
        if (operands[i]->type != TYPE_STRING && operands[i]->type != TYPE_NULL)
            return SQL_FAIL(typer, "LIKE takes strings, not %s", anycl_data_type_name(operands[i]->type));
        if (i > 0 && operands[i]->operation != OP_CONSTANT)
            return SQL_FAIL(typer, "the pattern of LIKE must be a literal or a parameter");
    }
    if (count == 3 && !is_null(operands[2]) && operands[2]->value.string.length != 1)
        return SQL_FAIL(typer, "the ESCAPE of LIKE must be one ASCII character");
    return uniform(typer, OP_LIKE, TYPE_STRING, TYPE_BOOLEAN, count, operands);
}

static const sql_node *searched_case(sql_typer *typer, size_t count, const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[count - 1], operands + 1, count / 2, 2);
    if (type == TYPE_NULL) type = TYPE_I32;
    for (size_t i = 0; i < count; i++)
        operands[i] = anycl_node_convert(typer, operands[i], i % 2 == 0 && i + 1 < count ? TYPE_BOOLEAN : type);
    return anycl_node_of(typer, OP_CASE, type, count, operands);
}

static const sql_node *simple_case(sql_typer *typer, size_t count, const sql_node **operands) {
    for (size_t i = 1; i + 1 < count; i += 2) operands[i] = compare(typer, OP_EQUAL, operands[0], operands[i]);
    return searched_case(typer, count - 1, operands + 1);
}

static const sql_node *null_if(sql_typer *typer, const sql_node *a, const sql_node *b) {
    const sql_node *equal = compare(typer, OP_EQUAL, a, b);
    return searched_case(typer, 3,
                         (const sql_node *[]){equal, anycl_node_constant(typer, TYPE_NULL, ANYCL_NULL_DATUM), a});
}

static bool counts_days(const sql_node *node) {
    return node->type == TYPE_NULL || (type_is_integer(node->type) && anycl_data_type_max(node->type) <= INT32_MAX);
}

static const sql_node *date_arithmetic(sql_typer *typer, sql_operation operation, const sql_node *a,
                                       const sql_node *b) {
    if (operation == OP_SUBTRACT && a->type == TYPE_DATE && b->type == TYPE_DATE)
        return binary(typer, OP_SUBTRACT, TYPE_I64, unary(typer, OP_CAST, TYPE_I64, a),
                      unary(typer, OP_CAST, TYPE_I64, b));
    if (operation == OP_ADD && counts_days(a)) return date_arithmetic(typer, operation, b, a);
    if (a->type != TYPE_DATE || !counts_days(b))
        return SQL_FAIL(typer, "a DATE moves by an INTEGER number of days, not by %s; use a CAST",
                        anycl_data_type_name(a->type == TYPE_DATE ? b->type : a->type));
    return binary(typer, operation, TYPE_DATE, a, anycl_node_convert(typer, b, TYPE_I32));
}

static const sql_node *arithmetic(sql_typer *typer, sql_operation operation, const sql_node **operands) {
    bool dates = operands[0]->type == TYPE_DATE || operands[1]->type == TYPE_DATE;
    if (dates && (operation == OP_ADD || operation == OP_SUBTRACT))
        return date_arithmetic(typer, operation, operands[0], operands[1]);
    if (!require_numbers(typer, 2, operands)) return NULL;
    anycl_data_type type = anycl_arithmetic_type(typer, operands[0], operands[1]);
    if (operation == OP_DIVIDE && !type_is_float(type)) type = TYPE_F64;
    if (operation == OP_QUOTIENT && type_is_float(type)) {
        /* In DuckDB this is plain division, but NULL where the divisor is zero. */
        const sql_node *zero = anycl_node_constant(typer, type, (anycl_datum){.real = 0});
        operands[1] = null_if(typer, anycl_node_convert(typer, operands[1], type), zero);
        operation = OP_DIVIDE;
    }
    return uniform(typer, operation, type, type, 2, operands);
}

/* Rounds to a multiple of 10^zeros, with halves away from zero. */
static const sql_node *round_integer(sql_typer *typer, const sql_node *operand, anycl_data_type type,
                                     anycl_int128 zeros) {
    enum { MOST_ZEROS = 18 };
    if (zeros > MOST_ZEROS) return SQL_FAIL(typer, "an integer can be rounded to %d places at most", -MOST_ZEROS);
    anycl_int128 unit = 1;
    while (zeros-- > 0) unit *= 10;
    anycl_data_type wide = type == TYPE_U64 ? TYPE_U64 : TYPE_I64;
    const sql_node *value = anycl_node_convert(typer, operand, wide), *units = integer(typer, wide, unit);
    const sql_node *halves = binary(typer, OP_QUOTIENT, wide, binary(typer, OP_REMAINDER, wide, value, units),
                                    integer(typer, wide, unit / 2));
    const sql_node *count = binary(typer, OP_ADD, wide, binary(typer, OP_QUOTIENT, wide, value, units), halves);
    return anycl_node_cast(typer, binary(typer, OP_MULTIPLY, wide, count, units), type);
}

/* Rounds to a number of decimal places, in f64 as DuckDB does. If scaling overflows, the result is the value itself, or
 * zero when the number of places is negative. */
static const sql_node *round_float(sql_typer *typer, const sql_node *operand, anycl_int128 places) {
    const sql_node *value = anycl_node_convert(typer, operand, TYPE_F64);
    const sql_node *scale = anycl_node_constant(typer, TYPE_F64, (anycl_datum){.real = pow(10, fabs((double)places))});
    const sql_node *scaled = binary(typer, places < 0 ? OP_DIVIDE : OP_MULTIPLY, TYPE_F64, value, scale);
    const sql_node *rounded =
        binary(typer, places < 0 ? OP_MULTIPLY : OP_DIVIDE, TYPE_F64, unary(typer, OP_ROUND, TYPE_F64, scaled), scale);
    const sql_node *infinity = anycl_node_constant(typer, TYPE_F64, (anycl_datum){.real = INFINITY});
    const sql_node *lost =
        binary(typer, OP_LESS_EQUAL, TYPE_BOOLEAN, infinity, unary(typer, OP_ABS, TYPE_F64, rounded));
    const sql_node *instead = places < 0 ? anycl_node_constant(typer, TYPE_F64, (anycl_datum){.real = 0}) : value;
    return anycl_node_cast(typer, choice(typer, TYPE_F64, lost, instead, rounded), operand->type);
}

static const sql_node *rounding(sql_typer *typer, size_t count, const sql_node **operands) {
    anycl_data_type type = operands[0]->type;
    if (type == TYPE_NULL || (type_is_unsigned(type) && type != TYPE_U64)) type = TYPE_I64;
    if (count == 1)
        return type_is_float(type) ? unary(typer, OP_ROUND, type, operands[0])
                                   : anycl_node_cast(typer, operands[0], type);
    if (is_null(operands[1])) return anycl_node_constant(typer, type, ANYCL_NULL_DATUM);
    if (operands[1]->operation != OP_CONSTANT || !type_is_integer(operands[1]->type))
        return SQL_FAIL(typer, "the places to round to must be a whole number, as a literal or a parameter");
    anycl_int128 places = operands[1]->value.integer;
    if (type_is_float(type)) return round_float(typer, operands[0], places);
    return places < 0 ? round_integer(typer, operands[0], type, -places) : anycl_node_cast(typer, operands[0], type);
}

static const sql_node *numeric_function(sql_typer *typer, sql_operation operation, size_t count,
                                        const sql_node **operands) {
    if (!require_numbers(typer, count, operands)) return NULL;
    anycl_data_type own = operands[0]->type == TYPE_NULL ? TYPE_I64 : operands[0]->type, type = TYPE_F64;
    if (operation == OP_ROUND) return rounding(typer, count, operands);
    if (operation == OP_PLUS || (operation == OP_ABS && type_is_unsigned(own)))
        return anycl_node_cast(typer, operands[0], own);
    if (operation == OP_NEGATE || operation == OP_ABS) type = own;
    if ((operation == OP_FLOOR || operation == OP_CEIL) && own == TYPE_F32) type = own;
    return uniform(typer, operation, type, type, count, operands);
}

static const sql_node *aggregate(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    if (count == 0) return anycl_node_of(typer, OP_COUNT, TYPE_I64, 0, operands);
    anycl_data_type own = operands[0]->type, type = TYPE_I64;
    bool adds = operation == OP_SUM || operation == OP_AVG;
    if (own == TYPE_NULL || (adds && own == TYPE_BOOLEAN))
        own = TYPE_I32;
    else if (adds && !require_numbers(typer, 1, operands))
        return NULL;
    if (adds && own == TYPE_F32) own = TYPE_F64;
    if (operation == OP_MIN || operation == OP_MAX) type = own;
    if (operation == OP_AVG) type = TYPE_F64;
    if (operation == OP_SUM && (own == TYPE_F64 || own == TYPE_U64)) type = own;
    return uniform(typer, operation, own, type, 1, operands);
}

static const sql_node *of_common_type(sql_typer *typer, sql_operation operation, size_t count,
                                      const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, count - 1, 1);
    if (type == TYPE_NULL) type = TYPE_I32;
    return uniform(typer, operation, type, type, count, operands);
}

const sql_node *anycl_node_apply(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    if (typer->err->code) return NULL;
    if (sql_is_aggregate(operation)) return aggregate(typer, operation, count, operands);
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_QUOTIENT:
    case OP_REMAINDER: return arithmetic(typer, operation, operands);
    case OP_EQUAL:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL: return compare(typer, operation, operands[0], operands[1]);
    case OP_NOT:
    case OP_AND:
    case OP_OR: return uniform(typer, operation, TYPE_BOOLEAN, TYPE_BOOLEAN, count, operands);
    case OP_IS_NULL: return unary(typer, operation, TYPE_BOOLEAN, operands[0]);
    case OP_IN: return membership(typer, count, operands);
    case OP_BETWEEN: return between(typer, operands);
    case OP_LIKE: return like(typer, count, operands);
    case OP_CASE: return searched_case(typer, count, operands);
    case OP_SIMPLE_CASE: return simple_case(typer, count, operands);
    case OP_NULLIF: return null_if(typer, operands[0], operands[1]);
    case OP_COALESCE:
    case OP_LEAST:
    case OP_GREATEST: return of_common_type(typer, operation, count, operands);
    case OP_YEAR:
    case OP_MONTH:
        if (operands[0]->type != TYPE_DATE && operands[0]->type != TYPE_NULL && operands[0]->type != TYPE_STRING)
            return SQL_FAIL(typer, "this takes a DATE, not %s", anycl_data_type_name(operands[0]->type));
        return uniform(typer, operation, TYPE_DATE, TYPE_I64, 1, operands);
    default: return numeric_function(typer, operation, count, operands);
    }
}
