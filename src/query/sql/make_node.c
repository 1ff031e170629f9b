/* Making nodes, folding constants, and comparing expressions. */
#include "query/sql/evaluate.h"
#include "query/sql/typing.h"
#include <math.h>

/* The length of a query limits the size of its plan, except that each use of an alias repeats an expression. */
enum { MAX_NODES = 1 << 21 };

static sql_node *new_node(sql_typer *typer, sql_operation operation, anycl_data_type type, size_t count) {
    sql_plan *plan = typer->plan;
    if (plan->node_count == MAX_NODES)
        anycl_sql_fail(plan->sql, typer->span, typer->err, ANYCL_ERROR_LIMIT, "the query has over %d operations",
                       MAX_NODES);
    sql_node *node = anycl_arena_take(&plan->arena, 1, sizeof *node, typer->err);
    const sql_node **operands = anycl_arena_take(&plan->arena, count, sizeof(void *), typer->err);
    if (!node || !operands) return NULL;
    *node = (sql_node){operation, type, 0, typer->span, plan->node_count++, count, .operands = operands};
    return node;
}

static void find_text_source(sql_node *node) {
    bool reads_text = node->operation == OP_TEXT || node->operation == OP_CAST || node->operation == OP_IN;
    bool has_one = !sql_is_aggregate(node->operation), varies = false;
    node->needs_text = reads_text && node->operands[0]->type == TYPE_STRING;
    for (size_t i = 0; i < node->count; i++) {
        const sql_node *operand = node->operands[i];
        if (sql_is_constant(operand)) continue;
        has_one &= operand->text_source && (!varies || sql_is_same_source(operand->text_source, node->text_source));
        node->text_source = operand->text_source;
        node->needs_text |= operand->needs_text;
        varies = true;
    }
    /* An operation on constants is left unfolded only if it fails. */
    if (!varies && node->needs_text) node->text_source = node->operands[0];
    if (has_one && node->text_source) return;
    node->text_source = node->type == TYPE_STRING ? node : NULL;
    node->needs_text = false;
}

static void fold(sql_typer *typer, sql_node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (!sql_is_constant(node->operands[i])) return;
    /* An operation on constants that fails is not folded, so that it is an error only if a row reaches it. */
    if (!node->count || sql_is_aggregate(node->operation) ||
        !anycl_evaluate_constant(node, &node->value, &typer->plan->arena, typer->err))
        return;
    node->operation = OP_CONSTANT;
    node->variant = 0;
    node->count = 0;
}

sql_node *anycl_node_of(sql_typer *typer, sql_operation operation, int64_t variant, anycl_data_type type, size_t count,
                        const sql_node *const *operands) {
    sql_node *node = new_node(typer, operation, type, count);
    if (!node) return NULL;
    node->variant = variant;
    for (size_t i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        if (type_is_timestamp(type) && operands[i]->type == type && !node->details)
            node->details = operands[i]->details;
    }
    fold(typer, node);
    if (!sql_is_constant(node)) find_text_source(node);
    for (size_t i = 0; type == TYPE_STRING && operation != OP_TEXT && i < node->count; i++)
        if (operands[i]->type == TYPE_STRING && sql_is_constant(operands[i]))
            anycl_nodes_append(typer, &typer->plan->chosen_strings, operands[i]);
    return node;
}

sql_node *anycl_node_like(sql_typer *typer, const sql_node *node, const sql_node *const *operands) {
    if (typer->err->code) return NULL;
    sql_typer at_node = *typer;
    at_node.span = node->span;
    sql_node *copy = anycl_node_of(&at_node, node->operation, node->variant, node->type, node->count, operands);
    if (!copy) return NULL;
    if (sql_is_constant(node)) copy->value = node->value;
    copy->details = node->details;
    copy->bound = node->bound;
    copy->meanings_follow = node->meanings_follow;
    copy->defined_as = node->defined_as;
    return copy;
}

sql_node *anycl_node_column(sql_typer *typer, size_t position, anycl_data_type type) {
    return anycl_node_of(typer, OP_COLUMN, (int64_t)position, type, 0, NULL);
}

sql_node *anycl_node_constant(sql_typer *typer, anycl_data_type type, anycl_datum value) {
    sql_node *node = new_node(typer, OP_CONSTANT, type, 0);
    if (node) node->value = value;
    return node;
}

const sql_node *anycl_node_integer(sql_typer *typer, anycl_data_type type, anycl_int128 value) {
    return anycl_node_constant(typer, type, (anycl_datum){.integer = value});
}

const sql_node *anycl_node_real(sql_typer *typer, double value) {
    return anycl_node_constant(typer, TYPE_F64, (anycl_datum){.real = value});
}

const sql_node *anycl_node_null(sql_typer *typer) { return anycl_node_constant(typer, TYPE_NULL, ANYCL_NULL_DATUM); }

const sql_node *anycl_node_literal(sql_typer *typer, sql_literal literal) {
    sql_node *node = anycl_node_constant(typer, literal.type, literal.value);
    if (!node) return NULL;
    node->coercible = literal.coercible;
    if (literal.is_decimal) {
        double scaled = round(literal.value.real * anycl_power_of_ten(literal.places));
        bool is_binary = fmod(scaled, ldexp(anycl_power_of_ten(literal.places), -literal.places)) == 0;
        node->decimal = (sql_decimal){anycl_node_real(typer, scaled), literal.places, is_binary};
    }
    if (!type_is_integer(literal.type)) return node;
    anycl_int128 integer = literal.value.integer;
    if (integer >= -INT32_MAX && integer <= INT32_MAX)
        node->type = TYPE_I32;
    else
        node->type = integer <= INT64_MAX ? TYPE_I64 : TYPE_U64;
    return node;
}

size_t anycl_nodes_append(sql_typer *typer, sql_nodes *nodes, const sql_node *node) {
    const sql_node **items = anycl_arena_grow(&typer->plan->arena, nodes->items, nodes->count, sizeof node, typer->err);
    if (!items) return 0;
    nodes->items = items;
    items[nodes->count] = node;
    return nodes->count++;
}

/* Nodes are shared, so a plain walk of two expressions could take exponential time. To avoid that, each node remembers
 * the last other that it was found to equal. */
bool anycl_nodes_are_same(const sql_node *a, const sql_node *b, bool by_value) {
    if (a == b || a->known_equal[by_value] == b) return true;
    if (a->operation != b->operation || a->type != b->type || a->count != b->count || a->variant != b->variant)
        return false;
    if (sql_is_constant(a)) return by_value && anycl_datum_compare(a->type, a->value, b->value) == 0;
    for (size_t i = 0; i < a->count; i++)
        if (!anycl_nodes_are_same(a->operands[i], b->operands[i], by_value)) return false;
    ((sql_node *)a)->known_equal[by_value] = b;
    return true;
}

size_t anycl_nodes_find(sql_nodes nodes, const sql_node *node, bool by_value) {
    size_t position = 0;
    while (position < nodes.count && !anycl_nodes_are_same(node, nodes.items[position], by_value)) position++;
    return position;
}
