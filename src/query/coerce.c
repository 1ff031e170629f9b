/* Making nodes, and deciding the type in which two values meet. */
#include "query/evaluate.h"
#include "query/typing.h"

/* The text's size bounds a plan, except where aliases repeat it. */
enum { MAX_NODES = 1 << 21 };

sql_node *anycl_node_new(sql_typer *typer, sql_operation operation, sql_type type, size_t count) {
    sql_plan *plan = typer->plan;
    if (plan->node_count == MAX_NODES)
        anycl_sql_fail(plan->sql, typer->place, typer->err, ANYCL_ERROR_LIMIT, "the query has over %d operations",
                       MAX_NODES);
    sql_node *node = anycl_arena_take(&plan->arena, 1, sizeof *node, typer->err);
    const sql_node **operands = anycl_arena_take(&plan->arena, count, sizeof(void *), typer->err);
    if (!node || !operands) return NULL;
    *node = (sql_node){operation, type, typer->place, plan->node_count++, count, .operands = operands};
    return node;
}

const sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, sql_type type, size_t count,
                              const sql_node *const *operands) {
    sql_node *node = anycl_node_new(typer, operation, type, count);
    if (!node) return NULL;
    bool constant = !sql_is_aggregate(operation);
    for (size_t i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        constant &= operands[i]->operation == OP_CONSTANT;
    }
    /* One that fails stays as it is, to fail only if a row reaches it. */
    if (constant && anycl_evaluate_constant(node, &node->value)) {
        node->operation = OP_CONSTANT;
        node->count = 0;
    }
    return node;
}

const sql_node *anycl_node_constant(sql_typer *typer, sql_type type, sql_value value) {
    sql_node *node = anycl_node_new(typer, OP_CONSTANT, type, 0);
    if (node) node->value = value;
    return node;
}

const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal) {
    sql_node *node = anycl_node_new(typer, OP_CONSTANT, literal.type, 0);
    if (!node) return NULL;
    node->value = literal.value;
    node->adapts = literal.adapts;
    if (!sql_is_integer(literal.type)) return node;
    sql_wide integer = literal.value.integer;
    if (integer >= -INT32_MAX && integer <= INT32_MAX)
        node->type = SQL_I32;
    else
        node->type = integer <= INT64_MAX ? SQL_I64 : SQL_U64;
    return node;
}

const sql_node *anycl_node_cast(sql_typer *typer, const sql_node *node, sql_type type) {
    if (typer->err->code) return NULL;
    if (node->type == SQL_NULL || (node->type == type && node->adapts))
        return anycl_node_constant(typer, type, node->operation == OP_CONSTANT ? node->value : SQL_NULL_VALUE);
    if (node->type == type) return node;
    if (type == SQL_STRING || (node->type != SQL_STRING && (node->type == SQL_DATE || type == SQL_DATE)))
        return SQL_REFUSE(typer, "%s cannot be cast to %s", anycl_sql_type_name(node->type), anycl_sql_type_name(type));
    return anycl_node_of(typer, OP_CAST, type, 1, &node);
}

const sql_node *anycl_node_convert(sql_typer *typer, const sql_node *node, sql_type type) {
    if (typer->err->code) return NULL;
    if (node->type == type) return node;
    sql_typer at_node = {typer->plan, node->place, typer->err};
    if (node->type == SQL_STRING && !node->adapts)
        return SQL_REFUSE(&at_node, "expected %s, but this is VARCHAR", anycl_sql_type_name(type));
    const sql_node *converted = anycl_node_cast(&at_node, node, type);
    if (!converted || node->type != SQL_STRING || converted->operation == OP_CONSTANT) return converted;
    char text[SQL_SPELLING_SIZE];
    return SQL_REFUSE(&at_node, "%s cannot be read as %s", anycl_sql_spell(SQL_STRING, node->value, text),
                      anycl_sql_type_name(type));
}

/* A type so far, and the literal that it comes from while that can still adapt. */
typedef struct meeting {
    sql_type type;
    const sql_node *literal;
} meeting;

static meeting meeting_of(const sql_node *node) { return (meeting){node->type, node->adapts ? node : NULL}; }

static bool adapts_to(meeting from, meeting to) {
    if (!from.literal) return false;
    if (from.type == SQL_STRING) return true;
    if (to.literal) return false;
    if (from.type == SQL_F64) return to.type == SQL_F32;
    return sql_is_integer(to.type) && anycl_sql_fits(to.type, from.literal->value.integer);
}

/* With no 128-bit type, UBIGINT meets a signed type as BIGINT, and a value that does not fit is a failed cast. */
static sql_type wider_integer(sql_type a, sql_type b) {
    if (sql_is_signed(a) == sql_is_signed(b)) return a > b ? a : b;
    sql_type with_sign = sql_is_signed(a) ? a : b, without = sql_is_signed(a) ? b : a;
    while (with_sign < SQL_I64 && anycl_sql_size(with_sign) <= anycl_sql_size(without)) with_sign++;
    return with_sign;
}

static meeting meet(sql_typer *typer, meeting a, meeting b, sql_place place) {
    if (a.type == SQL_STRING && b.type == SQL_STRING) return (meeting){SQL_STRING, b.literal ? a.literal : NULL};
    sql_type type = a.type > b.type ? a.type : b.type, lesser = a.type > b.type ? b.type : a.type;
    if (lesser == SQL_NULL) return (meeting){type, NULL};
    if (adapts_to(a, b)) return (meeting){b.type, NULL};
    if (adapts_to(b, a)) return (meeting){a.type, NULL};
    if (sql_is_integer(type)) return (meeting){wider_integer(a.type, b.type), NULL};
    if (type == SQL_BOOLEAN && sql_is_integer(lesser)) return (meeting){lesser, NULL};
    if (type != lesser && !sql_is_float(type))
        anycl_sql_fail(typer->plan->sql, place, typer->err, ANYCL_ERROR_QUERY, "%s and %s do not mix without a CAST",
                       anycl_sql_type_name(a.type), anycl_sql_type_name(b.type));
    return (meeting){type, NULL};
}

sql_type anycl_common_type(sql_typer *typer, const sql_node *first, const sql_node *const *nodes, size_t count,
                           size_t stride) {
    if (typer->err->code) return SQL_NULL;
    meeting common = meeting_of(first);
    for (size_t i = 0; i < count; i++)
        common = meet(typer, common, meeting_of(nodes[i * stride]), nodes[i * stride]->place);
    return common.type;
}

sql_type anycl_arithmetic_type(sql_typer *typer, const sql_node *a, const sql_node *b) {
    sql_type type = anycl_common_type(typer, a, &b, 1, 1);
    if (typer->err->code) return SQL_NULL;
    return type == SQL_NULL || (type != a->type && type != b->type) ? SQL_I64 : type;
}
