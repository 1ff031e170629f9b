/* Typing the aggregate functions. Most become an expression over a few basic aggregates, which lower.c then turns into
 * the states that an operator keeps. */
#include "query/sql/functions.h"
#include "query/sql/real.h"

/* An aggregate needs an operand that can be stored. */
static const sql_node *storable(sql_typer *typer, const sql_node *node) {
    if (node && node->type == TYPE_MONTHS) return anycl_node_cast(typer, node, TYPE_INTERVAL);
    return node && node->type == TYPE_NULL ? anycl_node_cast(typer, node, TYPE_I32) : node;
}

static const sql_node *count_of(sql_typer *typer, const sql_node *operand, bool distinct) {
    return anycl_node_of(typer, OP_COUNT, distinct, TYPE_I64, SQL_OPERANDS(storable(typer, operand)));
}

static const sql_node *as_double(sql_typer *typer, const sql_node *node) {
    return anycl_node_cast(typer, node, TYPE_F64);
}

const sql_node *anycl_build_count(sql_typer *typer, sql_call call) {
    if (call.count == 0) return anycl_node_of(typer, OP_COUNT, SQL_EVERY_VALUE, TYPE_I64, 0, NULL);
    return count_of(typer, anycl_identity_of(typer, call.operands[0]), call.distinct);
}

/* ---- Sums and means ---- */

/* The operand of a sum or a mean as an integer or a double. */
static const sql_node *addend_of(sql_typer *typer, const sql_node *operand) {
    if (operand->type == TYPE_NULL || operand->type == TYPE_BOOLEAN)
        return anycl_node_convert(typer, operand, TYPE_I32);
    if (!anycl_require_numbers(typer, 1, &operand)) return NULL;
    return operand->type == TYPE_F32 ? as_double(typer, operand) : operand;
}

static const sql_node *sum_of(sql_typer *typer, const sql_node *addend, bool distinct) {
    if (!addend) return NULL;
    anycl_data_type type = addend->type == TYPE_F64 || addend->type == TYPE_U64 ? addend->type : TYPE_I64;
    return anycl_node_of(typer, OP_SUM, distinct, type, SQL_OPERANDS(addend));
}

static const sql_node *sum_rule(sql_typer *typer, sql_operation operation, size_t count, const sql_node **operands) {
    (void)operation, (void)count;
    return sum_of(typer, addend_of(typer, operands[0]), false);
}

const sql_node *anycl_build_sum(sql_typer *typer, sql_call call) {
    const sql_node *operand = call.operands[0];
    if (operand->type == TYPE_INTERVAL)
        return anycl_from_microseconds(typer, sum_of(typer, anycl_to_microseconds(typer, operand), call.distinct),
                                       operand);
    if (call.distinct) return sum_of(typer, addend_of(typer, operand), true);
    return anycl_keeping_decimals(typer, sum_rule, OP_SUM, 1, call.operands);
}

const sql_node *anycl_build_count_if(sql_typer *typer, sql_call call) {
    const sql_node *condition = anycl_node_convert(typer, call.operands[0], TYPE_BOOLEAN);
    return condition ? sum_of(typer, addend_of(typer, condition), call.distinct) : NULL;
}

static const sql_node *mean_of(sql_typer *typer, const sql_node *addend, bool distinct) {
    if (!addend) return NULL;
    if (addend->type != TYPE_F64) return anycl_node_of(typer, OP_AVG, distinct, TYPE_F64, SQL_OPERANDS(addend));
    sql_call sum = {0, 1, (const sql_node *[]){addend}, distinct};
    return SQL_APPLY(typer, OP_DIVIDE, anycl_build_sum(typer, sum), count_of(typer, addend, distinct));
}

const sql_node *anycl_build_avg(sql_typer *typer, sql_call call) {
    const sql_node *operand = anycl_value_of(typer, call.operands[0]);
    if (!operand) return NULL;
    if (!type_is_temporal(operand->type)) return mean_of(typer, addend_of(typer, operand), call.distinct);
    return anycl_from_microseconds(typer, mean_of(typer, anycl_to_microseconds(typer, operand), call.distinct),
                                   operand);
}

/* ---- Extremes and quantiles ---- */

static const sql_node *choosing_rule(sql_typer *typer, sql_operation operation, size_t count,
                                     const sql_node **operands) {
    operands[0] = storable(typer, operands[0]);
    if (typer->err->code) return NULL;
    return anycl_node_of(typer, operation, operation == OP_RANKED ? RANK_DISCRETE : 0, operands[0]->type, count,
                         operands);
}

const sql_node *anycl_build_extreme(sql_typer *typer, sql_call call) {
    return anycl_keeping_meaning(typer, choosing_rule, (sql_operation)call.variant, 1, call.operands);
}

static bool check_quantile(sql_typer *typer, sql_call call) {
    const sql_node *share = call.operands[1];
    if (call.distinct) return SQL_FAIL(typer, "a median or a quantile cannot be of DISTINCT values") != NULL;
    share = sql_is_constant(share) && type_is_number(share->type) ? as_double(typer, share) : NULL;
    if (share && !share->value.null && share->value.real >= 0 && share->value.real <= 1) return true;
    return SQL_FAIL(typer, "a quantile takes a number from 0 to 1, as a literal or a parameter") != NULL;
}

const sql_node *anycl_build_quantile_disc(sql_typer *typer, sql_call call) {
    return check_quantile(typer, call) ? anycl_keeping_meaning(typer, choosing_rule, OP_RANKED, 2, call.operands)
                                       : NULL;
}

static const sql_node *interpolate(sql_typer *typer, const sql_node *number, const sql_node *share) {
    if (typer->err->code) return NULL;
    const sql_node *low =
        as_double(typer, anycl_node_of(typer, OP_RANKED, RANK_BELOW, number->type, SQL_OPERANDS(number, share)));
    const sql_node *high =
        as_double(typer, anycl_node_of(typer, OP_RANKED, RANK_ABOVE, number->type, SQL_OPERANDS(number, share)));
    const sql_node *last =
        SQL_APPLY(typer, OP_SUBTRACT, count_of(typer, number, false), anycl_node_integer(typer, TYPE_I64, 1));
    const sql_node *place = SQL_APPLY(typer, OP_MULTIPLY, last, share);
    const sql_node *part =
        SQL_APPLY(typer, OP_SUBTRACT, place, anycl_node_of(typer, OP_MATH, MATH_FLOOR, TYPE_F64, SQL_OPERANDS(place)));
    const sql_node *rest = SQL_APPLY(typer, OP_SUBTRACT, anycl_node_real(typer, 1), part);
    return SQL_APPLY(
        typer, OP_CASE, SQL_APPLY(typer, OP_EQUAL, low, high), low,
        SQL_APPLY(typer, OP_ADD, SQL_APPLY(typer, OP_MULTIPLY, low, rest), SQL_APPLY(typer, OP_MULTIPLY, high, part)));
}

const sql_node *anycl_build_quantile_cont(sql_typer *typer, sql_call call) {
    const sql_node *operand = anycl_value_of(typer, call.operands[0]);
    if (!operand || !check_quantile(typer, call)) return NULL;
    const sql_node *share = as_double(typer, call.operands[1]);
    if (type_is_temporal(operand->type))
        return anycl_from_microseconds(typer, interpolate(typer, anycl_to_microseconds(typer, operand), share),
                                       operand);
    if (!anycl_require_numbers(typer, 1, &operand)) return NULL;
    return anycl_node_cast(typer, interpolate(typer, storable(typer, operand), share),
                           operand->type == TYPE_F32 ? TYPE_F32 : TYPE_F64);
}

const sql_node *anycl_build_median(sql_typer *typer, sql_call call) {
    const sql_node *operand = anycl_value_of(typer, call.operands[0]), *half = anycl_node_real(typer, 0.5);
    if (typer->err->code) return NULL;
    sql_call quantile = {0, 2, (const sql_node *[]){operand, half}, call.distinct};
    bool interpolates = operand->type != TYPE_STRING && operand->type != TYPE_BOOLEAN;
    return interpolates ? anycl_build_quantile_cont(typer, quantile) : anycl_build_quantile_disc(typer, quantile);
}

/* ---- Spread ---- */

static const sql_node *square_root(sql_typer *typer, const sql_node *node) {
    return anycl_node_of(typer, OP_MATH, MATH_SQRT, TYPE_F64, SQL_OPERANDS(node));
}

static const sql_node *covariance_of(sql_typer *typer, const sql_node *x, const sql_node *y, sql_call call) {
    const sql_node *moment = anycl_node_of(typer, OP_MOMENT, call.distinct, TYPE_F64, SQL_OPERANDS(x, y));
    /* Rounding must not make a variance negative. */
    if (x == y) moment = SQL_NODE(typer, OP_GREATEST, TYPE_F64, moment, anycl_node_real(typer, 0));
    const sql_node *freedom = SQL_APPLY(typer, OP_SUBTRACT, count_of(typer, x, call.distinct),
                                        anycl_node_integer(typer, TYPE_I64, call.variant));
    return anycl_node_only_if(typer, SQL_APPLY(typer, OP_GREATER, freedom, anycl_node_integer(typer, TYPE_I64, 0)),
                              SQL_APPLY(typer, OP_DIVIDE, moment, freedom));
}

const sql_node *anycl_build_variance(sql_typer *typer, sql_call call) {
    if (!anycl_require_numbers(typer, 1, call.operands)) return NULL;
    const sql_node *x = as_double(typer, call.operands[0]);
    return covariance_of(typer, x, x, call);
}

const sql_node *anycl_build_deviation(sql_typer *typer, sql_call call) {
    return square_root(typer, anycl_build_variance(typer, call));
}

/* Makes both operands doubles, and each NULL where the other is. */
static bool pair_up(sql_typer *typer, sql_call call) {
    if (call.distinct) return SQL_FAIL(typer, "an aggregate of two values cannot be of DISTINCT ones") != NULL;
    if (!anycl_require_numbers(typer, 2, call.operands)) return false;
    const sql_node *x = as_double(typer, call.operands[0]), *y = as_double(typer, call.operands[1]);
    call.operands[0] = anycl_node_only_if(typer, anycl_node_is_given(typer, y), x);
    call.operands[1] = anycl_node_only_if(typer, anycl_node_is_given(typer, x), y);
    return !typer->err->code;
}

const sql_node *anycl_build_covariance(sql_typer *typer, sql_call call) {
    return pair_up(typer, call) ? covariance_of(typer, call.operands[0], call.operands[1], call) : NULL;
}

const sql_node *anycl_build_correlation(sql_typer *typer, sql_call call) {
    if (!pair_up(typer, call)) return NULL;
    const sql_node *x = call.operands[0], *y = call.operands[1];
    const sql_node *spreads = SQL_APPLY(typer, OP_MULTIPLY, square_root(typer, covariance_of(typer, x, x, call)),
                                        square_root(typer, covariance_of(typer, y, y, call)));
    return SQL_APPLY(typer, OP_DIVIDE, covariance_of(typer, x, y, call), spreads);
}
