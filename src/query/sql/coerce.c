/* Converting nodes between types, and finding the common type of several values. */
#include "query/sql/real.h"
#include "query/sql/typing.h"

const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, anycl_data_type type) {
    if (type != TYPE_STRING && anycl_has_meaning(node) && type_is_moment(node->details->meaning))
        node = anycl_meaning_of(typer, node);
    if (typer->err->code) return NULL;
    if (node->type == TYPE_NULL) return anycl_node_constant(typer, type, ANYCL_NULL_DATUM);
    /* The result is neither a literal nor a decimal. */
    if (node->type == type && (node->coercible || node->decimal.scaled))
        return anycl_node_like(typer, node, node->operands);
    if (node->type == type) return node;
    bool both_moments = type_is_moment(node->type) && type_is_moment(type);
    if (both_moments || (node->type == TYPE_MONTHS && type == TYPE_INTERVAL))
        return anycl_temporal_cast(typer, node, type);
    if (type == TYPE_STRING || (node->type != TYPE_STRING && (type_is_temporal(node->type) || type_is_temporal(type))))
        return SQL_FAIL(typer, "%s cannot be cast to %s", anycl_data_type_name(node->type), anycl_data_type_name(type));
    /* A decimal's halves round away from zero, unlike a double's. */
    if (node->decimal.scaled && type_is_integer(type))
        node = anycl_node_of(typer, OP_MATH, MATH_ROUND, TYPE_F64, SQL_OPERANDS(node));
    return SQL_NODE(typer, OP_CAST, type, node);
}

const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, anycl_data_type type) {
    if (typer->err->code) return NULL;
    if (node->type == type) return node;
    sql_typer at_node = *typer;
    at_node.span = node->span;
    if (node->type == TYPE_STRING && !node->coercible)
        return SQL_FAIL(&at_node, "expected %s, but this is VARCHAR", anycl_data_type_name(type));
    const sql_node *converted = anycl_node_cast(&at_node, node, type);
    if (!converted || node->type != TYPE_STRING || converted->operation == OP_CONSTANT) return converted;
    char text[ANYCL_DATUM_TEXT_SIZE];
    return SQL_FAIL(&at_node, "%s cannot be read as %s", anycl_datum_format(TYPE_STRING, node->value, text),
                    anycl_data_type_name(type));
}

/* The common type so far and, while that comes from a single coercible literal, the literal. */
typedef struct candidate {
    anycl_data_type type;
    const sql_node *literal;
} candidate;

static candidate candidate_of(const sql_node *node) { return (candidate){node->type, node->coercible ? node : NULL}; }

static bool coerces_to(candidate from, candidate to) {
    if (!from.literal) return false;
    if (from.type == TYPE_STRING) return true;
    if (to.literal) return false;
    if (from.type == TYPE_F64) return to.type == TYPE_F32;
    return type_is_integer(to.type) && anycl_data_type_holds(to.type, from.literal->value.integer);
}

/* There is no 128-bit type, so the common type of UBIGINT and a signed type is BIGINT. A value that does not fit it is
 * a failed cast. */
static anycl_data_type wider_integer(anycl_data_type a, anycl_data_type b) {
    if (type_is_signed(a) == type_is_signed(b)) return a > b ? a : b;
    anycl_data_type with_sign = type_is_signed(a) ? a : b, without = type_is_signed(a) ? b : a;
    while (with_sign < TYPE_I64 && anycl_data_type_size(with_sign) <= anycl_data_type_size(without)) with_sign++;
    return with_sign;
}

static candidate unify(sql_typer *typer, candidate a, candidate b, sql_span span) {
    if (a.type == TYPE_STRING && b.type == TYPE_STRING) return (candidate){TYPE_STRING, b.literal ? a.literal : NULL};
    anycl_data_type type = a.type > b.type ? a.type : b.type, lesser = a.type > b.type ? b.type : a.type;
    if (lesser == TYPE_NULL) return (candidate){type, NULL};
    if (coerces_to(a, b)) return (candidate){b.type, NULL};
    if (coerces_to(b, a)) return (candidate){a.type, NULL};
    if (type_is_integer(type)) return (candidate){wider_integer(a.type, b.type), NULL};
    if (type == TYPE_BOOLEAN && type_is_integer(lesser)) return (candidate){lesser, NULL};
    if (type_is_moment(type) && type_is_moment(lesser)) return (candidate){type, NULL};
    if (type == TYPE_MONTHS && lesser == TYPE_INTERVAL) return (candidate){lesser, NULL};
    if (type != lesser && !type_is_float(type))
        anycl_sql_fail(typer->plan->sql, span, typer->err, ANYCL_ERROR_QUERY, "%s and %s do not mix without a CAST",
                       anycl_data_type_name(a.type), anycl_data_type_name(b.type));
    return (candidate){type, NULL};
}

anycl_data_type anycl_common_type(sql_typer *typer, const sql_node *first, const sql_node *const *nodes, size_t count,
                                  size_t stride) {
    if (typer->err->code) return TYPE_NULL;
    candidate common = candidate_of(first);
    for (size_t i = 0; i < count; i++)
        common = unify(typer, common, candidate_of(nodes[i * stride]), nodes[i * stride]->span);
    return common.type;
}

anycl_data_type anycl_arithmetic_type(sql_typer *typer, const sql_node *a, const sql_node *b) {
    anycl_data_type type = anycl_common_type(typer, a, &b, 1, 1);
    if (typer->err->code) return TYPE_NULL;
    return type == TYPE_NULL || (type != a->type && type != b->type) ? TYPE_I64 : type;
}

bool anycl_require_numbers(sql_typer *typer, size_t count, const sql_node **operands) {
    for (size_t i = 0; i < count; i++) {
        const sql_node *given = operands[i];
        operands[i] = anycl_value_of(typer, given);
        if (typer->err->code) return false;
        if (type_is_number(operands[i]->type) || operands[i]->type == TYPE_NULL) continue;
        return anycl_sql_fail(typer->plan->sql, given->span, typer->err, ANYCL_ERROR_QUERY,
                              "expected a number, but this is %s", anycl_data_type_name(operands[i]->type));
    }
    return true;
}
