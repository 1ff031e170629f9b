/* Exact arithmetic on decimal literals. There is no decimal type. Instead, beside its double, such a value has an exact
 * form: a whole number of tenths, hundredths and so on, which a double holds exactly up to 2^53. Operations work on
 * that form, and the result is rounded once. So 0.06 + 0.01 is the same double as 0.07, and 3 * 0.1 as 0.3. */
#include "query/sql/typing.h"

enum { MAX_PLACES = 22 }; /* of the greatest power of ten that is exact as a double */

double anycl_power_of_ten(int exponent) {
    double power = 1;
    while (exponent-- > 0) power *= 10;
    return power;
}

static const sql_node *with_exact_form(sql_typer *typer, const sql_node *value, sql_decimal exact) {
    sql_node *node = value ? anycl_node_like(typer, value, value->operands) : NULL;
    if (!node) return NULL;
    node->decimal = exact;
    node->coercible = sql_is_constant(node) && !node->value.null;
    return node;
}

static const sql_node *nearest_double(sql_typer *typer, const sql_node *scaled, int places) {
    const sql_node *quotient =
        places ? SQL_NODE(typer, OP_DIVIDE, TYPE_F64, scaled, anycl_node_real(typer, anycl_power_of_ten(places)))
               : scaled;
    /* A decimal has no negative zero. */
    return SQL_NODE(typer, OP_ADD, TYPE_F64, quotient, anycl_node_real(typer, 0));
}

const sql_node *anycl_node_decimal(sql_typer *typer, const sql_node *scaled, int places) {
    return with_exact_form(typer, nearest_double(typer, scaled, places), (sql_decimal){scaled, places, places == 0});
}

static const sql_node *scaled_to(sql_typer *typer, const sql_node *node, int places) {
    const sql_node *scaled = node->decimal.scaled ? node->decimal.scaled : anycl_node_cast(typer, node, TYPE_F64);
    if (places == node->decimal.places) return scaled;
    return SQL_NODE(typer, OP_MULTIPLY, TYPE_F64, scaled,
                    anycl_node_real(typer, anycl_power_of_ten(places - node->decimal.places)));
}

/* Sets the places of the result, and whether it is binary. False unless all values are exact, and some is a decimal. */
static bool foresee(sql_operation operation, size_t count, const sql_node *const *operands, sql_decimal *result) {
    bool has_decimal = false;
    *result = (sql_decimal){.is_binary = true};
    for (size_t i = 0; i < count; i++) {
        const sql_decimal *own = &operands[i]->decimal;
        if (!sql_is_value(operation, i, count)) continue;
        if (!own->scaled && !type_is_integer(operands[i]->type) && operands[i]->type != TYPE_NULL) return false;
        has_decimal |= own->scaled != NULL;
        result->is_binary &= !own->scaled || own->is_binary;
        if (operation == OP_MULTIPLY)
            result->places += own->places;
        else if (own->places > result->places)
            result->places = own->places;
    }
    return has_decimal && result->places <= MAX_PLACES;
}

const sql_node *anycl_keeping_decimals(sql_typer *typer, sql_rule *rule, sql_operation operation, size_t count,
                                       const sql_node **operands) {
    if (typer->err->code) return NULL;
    sql_decimal exact;
    if (!foresee(operation, count, operands, &exact)) return rule(typer, operation, count, operands);
    const sql_node **scaled = anycl_arena_take(&typer->plan->arena, count, sizeof(void *), typer->err);
    for (size_t i = 0; scaled && i < count; i++) {
        int places = operation == OP_MULTIPLY ? operands[i]->decimal.places : exact.places;
        scaled[i] = sql_is_value(operation, i, count) ? scaled_to(typer, operands[i], places) : operands[i];
    }
    if (typer->err->code) return NULL;
    exact.scaled = rule(typer, operation, count, scaled);
    if (typer->err->code) return NULL;
    bool rounds = (operation >= OP_ADD && operation <= OP_REMAINDER) || operation == OP_SUM;
    const sql_node *value = rounds && !exact.is_binary ? nearest_double(typer, exact.scaled, exact.places)
                                                       : rule(typer, operation, count, operands);
    return with_exact_form(typer, value, exact);
}
