/* Making nodes, converting them between types, and finding the common type of several values. */
#include "query/sql/evaluate.h"
#include "query/sql/typing.h"

/* The length of a query limits the size of its plan, except that each use of an alias repeats an expression. */
enum { MAX_NODES = 1 << 21 };

sql_node *anycl_node_new(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count) {
    sql_plan *plan = typer->plan;
    if (plan->node_count == MAX_NODES)
        anycl_sql_fail(plan->sql, typer->span, typer->err, ANYCL_ERROR_LIMIT, "the query has over %d operations",
                       MAX_NODES);
    sql_node *node = anycl_arena_take(&plan->arena, 1, sizeof *node, typer->err);
    const sql_node **operands = anycl_arena_take(&plan->arena, count, sizeof(void *), typer->err);
    if (!node || !operands) return NULL;
    *node = (sql_node){operation, type, typer->span, plan->node_count++, count, .operands = operands};
    return node;
}

const sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count,
                              const sql_node *const *operands) {
    sql_node *node = anycl_node_new(typer, operation, type, count);
    if (!node) return NULL;
    bool constant = !sql_is_aggregate(operation);
    for (size_t i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        constant &= operands[i]->operation == OP_CONSTANT;
    }
    /* An operation on constants that fails is not folded, so that it is an error only if a row reaches it. */
    if (constant && anycl_evaluate_constant(node, &node->value)) {
        node->operation = OP_CONSTANT;
        node->count = 0;
    }
    return node;
}

const sql_node *anycl_node_constant(sql_typer *typer, anycl_data_type type, anycl_datum value) {
    sql_node *node = anycl_node_new(typer, OP_CONSTANT, type, 0);
    if (node) node->value = value;
    return node;
}

const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal) {
    sql_node *node = anycl_node_new(typer, OP_CONSTANT, literal.type, 0);
    if (!node) return NULL;
    node->value = literal.value;
    node->coercible = literal.coercible;
    if (!type_is_integer(literal.type)) return node;
    anycl_int128 integer = literal.value.integer;
    if (integer >= -INT32_MAX && integer <= INT32_MAX)
        node->type = TYPE_I32;
    else
        node->type = integer <= INT64_MAX ? TYPE_I64 : TYPE_U64;
    return node;
}

const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, anycl_data_type type) {
    if (typer->err->code) return NULL;
    if (node->type == TYPE_NULL || (node->type == type && node->coercible))
        return anycl_node_constant(typer, type, node->operation == OP_CONSTANT ? node->value : ANYCL_NULL_DATUM);
    if (node->type == type) return node;
    if (type == TYPE_STRING || (node->type != TYPE_STRING && (node->type == TYPE_DATE || type == TYPE_DATE)))
        return SQL_FAIL(typer, "%s cannot be cast to %s", anycl_data_type_name(node->type), anycl_data_type_name(type));
    return anycl_node_of(typer, OP_CAST, type, 1, &node);
}

const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, anycl_data_type type) {
    if (typer->err->code) return NULL;
    if (node->type == type) return node;
    sql_typer at_node = {typer->plan, node->span, typer->err};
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
