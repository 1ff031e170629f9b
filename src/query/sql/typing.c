/* The typing rule of each operator. Operations such as BETWEEN and NULLIF are rewritten here in terms of simpler ones.
 */
#include "query/sql/typing.h"
#include "query/sql/text.h"

/* A list of more constants than this after IN is searched, instead of being compared one by one. */
enum { SHORT_LIST = 8 };

/* An operation whose operands are all converted to `working`. */
static const sql_node *uniform(sql_typer *typer, sql_operation operation, anycl_data_type working,
                               anycl_data_type result, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) operands[i] = anycl_node_convert(typer, operands[i], working);
    return anycl_node_of(typer, operation, 0, result, count, operands);
}

/* Compares a signed integer with a UBIGINT. No type holds both, so a negative value decides the answer by itself, and
 * any other is compared as unsigned. */
static const sql_node *compare_across_signs(sql_typer *typer, sql_operation operation, const sql_node **sides) {
    size_t side = type_is_signed(sides[0]->type) ? 0 : 1;
    const sql_node *with_sign = sides[side], *without = sides[1 - side];
    const sql_node *negative =
        SQL_NODE(typer, OP_LESS, TYPE_BOOLEAN, with_sign, anycl_node_integer(typer, with_sign->type, 0));
    const sql_node *decided = SQL_NODE(typer, OP_CASE, TYPE_BOOLEAN, SQL_NODE(typer, OP_IS_NULL, TYPE_BOOLEAN, without),
                                       anycl_node_constant(typer, TYPE_BOOLEAN, ANYCL_NULL_DATUM),
                                       anycl_node_integer(typer, TYPE_BOOLEAN, operation != OP_EQUAL && side == 0));
    return SQL_NODE(typer, OP_CASE, TYPE_BOOLEAN, negative, decided,
                    uniform(typer, operation, TYPE_U64, TYPE_BOOLEAN, 2, sides));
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
    const sql_node *sides[] = {a, b};
    anycl_compare_by_meaning(typer, operation != OP_EQUAL, 2, sides);
    return compare_as(typer, operation, anycl_common_type(typer, sides[0], sides + 1, 1, 1), sides[0], sides[1]);
}

static const sql_node *between(sql_typer *typer, const sql_node **operands) {
    anycl_compare_by_meaning(typer, true, 3, operands);
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, 2, 1);
    const sql_node *above = compare_as(typer, OP_GREATER_EQUAL, type, operands[0], operands[1]);
    return SQL_NODE(typer, OP_AND, TYPE_BOOLEAN, above,
                    compare_as(typer, OP_LESS_EQUAL, type, operands[0], operands[2]));
}

/* IN over constants. Integers are compared in the operand's own type, and those that it cannot hold are left out. */
static const sql_node *searched_list(sql_typer *typer, anycl_data_type type, size_t count, const sql_node **operands) {
    bool exact = type_is_integer(type) && type_is_integer(operands[0]->type), has_null = false;
    if (exact) type = operands[0]->type;
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        const sql_node *item = operands[i];
        has_null |= sql_is_null(item);
        if (sql_is_null(item) ||
            (exact && type_is_integer(item->type) && !anycl_data_type_holds(type, item->value.integer)))
            continue;
        operands[kept++] = item;
    }
    const sql_node *found = uniform(typer, OP_IN, type, TYPE_BOOLEAN, kept, operands);
    if (!has_null) return found;
    return SQL_NODE(typer, OP_OR, TYPE_BOOLEAN, found, anycl_node_constant(typer, TYPE_BOOLEAN, ANYCL_NULL_DATUM));
}

static const sql_node *membership(sql_typer *typer, size_t count, const sql_node **operands) {
    anycl_compare_by_meaning(typer, false, count, operands);
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, count - 1, 1);
    if (typer->err->code) return NULL;
    bool searched = count - 1 > SHORT_LIST && type != TYPE_NULL;
    for (size_t i = 1; i < count; i++) searched &= operands[i]->operation == OP_CONSTANT;
    if (searched) return searched_list(typer, type, count, operands);
    for (size_t i = 1; i < count; i++) operands[i] = compare_as(typer, OP_EQUAL, type, operands[0], operands[i]);
    return anycl_node_of(typer, OP_OR, 0, TYPE_BOOLEAN, count - 1, operands + 1);
}

static const sql_node *like(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) {
        if (operands[i]->type != TYPE_STRING && operands[i]->type != TYPE_NULL)
            return SQL_FAIL(typer, "LIKE takes strings, not %s", anycl_data_type_name(operands[i]->type));
        if (i > 0 && operands[i]->operation != OP_CONSTANT)
            return SQL_FAIL(typer, "the pattern of LIKE must be a literal or a parameter");
    }
    if (count == 3 && !sql_is_null(operands[2]) && operands[2]->value.string.length != 1)
        return SQL_FAIL(typer, "the ESCAPE of LIKE must be one ASCII character");
    for (size_t i = 0; i < count; i++) {
        operands[i] = anycl_node_convert(typer, operands[i], TYPE_STRING);
        if (operation == OP_ILIKE)
            operands[i] = anycl_node_of(typer, OP_TEXT, TEXT_LOWER, TYPE_STRING, 1, &operands[i]);
    }
    return anycl_node_of(typer, OP_TEXT, TEXT_LIKE, TYPE_BOOLEAN, count, operands);
}

static const sql_node *searched_case(sql_typer *typer, sql_operation operation, size_t count,
                                     const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[count - 1], operands + 1, count / 2, 2);
    if (type == TYPE_NULL) type = TYPE_I32;
    for (size_t i = 0; i < count; i++)
        operands[i] = anycl_node_convert(typer, operands[i], sql_is_value(operation, i, count) ? type : TYPE_BOOLEAN);
    return anycl_node_of(typer, OP_CASE, 0, type, count, operands);
}

static const sql_node *simple_case(sql_typer *typer, size_t count, const sql_node **operands) {
    for (size_t i = 1; i + 1 < count; i += 2) operands[i] = compare(typer, OP_EQUAL, operands[0], operands[i]);
    return anycl_node_apply(typer, OP_CASE, count - 1, operands + 1);
}

static const sql_node *null_if(sql_typer *typer, const sql_node *a, const sql_node *b) {
    return SQL_APPLY(typer, OP_CASE, compare(typer, OP_EQUAL, a, b), anycl_node_null(typer), a);
}

static const sql_node *arithmetic(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) operands[i] = anycl_value_of(typer, operands[i]);
    if (typer->err->code) return NULL;
    if (type_is_temporal(operands[0]->type) || type_is_temporal(operands[1]->type))
        return anycl_temporal_arithmetic(typer, operation, operands[0], operands[1]);
    if (!anycl_require_numbers(typer, 2, operands)) return NULL;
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

/* Unary plus and minus, and abs. */
static const sql_node *of_sign(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    const sql_node *given = operands[0];
    if (operation == OP_NEGATE && given->type == TYPE_MONTHS)
        return anycl_temporal_arithmetic(typer, OP_MULTIPLY, given, anycl_node_integer(typer, TYPE_I64, -1));
    if (given->type == TYPE_INTERVAL) {
        const sql_node *length = anycl_to_microseconds(typer, given);
        return length ? anycl_from_microseconds(typer, of_sign(typer, operation, 1, &length), given) : NULL;
    }
    if (!anycl_require_numbers(typer, count, operands)) return NULL;
    anycl_data_type type = operands[0]->type == TYPE_NULL ? TYPE_I64 : operands[0]->type;
    if (operation == OP_PLUS || (operation == OP_ABS && type_is_unsigned(type)))
        return anycl_node_cast(typer, operands[0], type);
    return uniform(typer, operation, type, type, count, operands);
}

static const sql_node *of_common_type(sql_typer *typer, sql_operation operation, size_t count,
                                      const sql_node **operands) {
    anycl_data_type type = anycl_common_type(typer, operands[0], operands + 1, count - 1, 1);
    if (type == TYPE_NULL) type = TYPE_I32;
    return uniform(typer, operation, type, type, count, operands);
}

const sql_node *anycl_node_apply(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    if (typer->err->code) return NULL;
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_REMAINDER: return anycl_keeping_decimals(typer, arithmetic, operation, count, operands);
    case OP_DIVIDE:
    case OP_QUOTIENT: return arithmetic(typer, operation, count, operands);
    case OP_EQUAL:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL: return compare(typer, operation, operands[0], operands[1]);
    case OP_NOT:
    case OP_AND:
    case OP_OR: return uniform(typer, operation, TYPE_BOOLEAN, TYPE_BOOLEAN, count, operands);
    case OP_IS_NULL: return SQL_NODE(typer, operation, TYPE_BOOLEAN, anycl_identity_of(typer, operands[0]));
    case OP_IN: return membership(typer, count, operands);
    case OP_BETWEEN: return between(typer, operands);
    case OP_LIKE:
    case OP_ILIKE: return like(typer, operation, count, operands);
    case OP_CASE: return anycl_keeping_meaning(typer, searched_case, operation, count, operands);
    case OP_SIMPLE_CASE: return simple_case(typer, count, operands);
    case OP_NULLIF: return null_if(typer, operands[0], operands[1]);
    case OP_COALESCE:
    case OP_LEAST:
    case OP_GREATEST: return anycl_keeping_meaning(typer, of_common_type, operation, count, operands);
    default: return anycl_keeping_decimals(typer, of_sign, operation, count, operands);
    }
}

const sql_node *anycl_node_only_if(sql_typer *typer, const sql_node *condition, const sql_node *value) {
    return SQL_APPLY(typer, OP_CASE, condition, value, anycl_node_null(typer));
}

const sql_node *anycl_node_is_given(sql_typer *typer, const sql_node *node) {
    return SQL_APPLY(typer, OP_NOT, SQL_APPLY(typer, OP_IS_NULL, node));
}
