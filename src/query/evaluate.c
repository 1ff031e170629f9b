/* A tree-walking interpreter. Integers are computed in 128 bits and then checked against their type, which shares
 * nothing with the way that kernels detect overflow. */
#include "query/evaluate.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct sql_remembered {
    sql_value value;
    uint64_t stamp;
};

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err) {
    *evaluator = (sql_evaluator){plan, .memo = anycl_allocate(plan->node_count, sizeof(struct sql_remembered), err)};
    return evaluator->memo != NULL;
}

void anycl_evaluator_free(sql_evaluator *evaluator) { free(evaluator->memo); }

void anycl_evaluator_set_row(sql_evaluator *evaluator, const sql_value *row) {
    evaluator->row = row;
    evaluator->stamp++;
}

static sql_value boolean(bool truth) { return (sql_value){.integer = truth}; }

static bool integer_operation(const sql_node *node, sql_wide a, sql_wide b, sql_wide *result) {
    switch (node->operation) {
    case OP_NEGATE: *result = -a; break;
    case OP_ABS: *result = a < 0 ? -a : a; break;
    case OP_ADD: *result = a + b; break;
    case OP_SUBTRACT: *result = a - b; break;
    case OP_MULTIPLY:
        if (__builtin_mul_overflow(a, b, result)) return false;
        break;
    case OP_YEAR: *result = anycl_sql_date((int64_t)a).year; break;
    case OP_MONTH: *result = anycl_sql_date((int64_t)a).month; break;
    default:
        if (b == 0 || !anycl_sql_fits(node->type, a / b)) return false;
        *result = node->operation == OP_QUOTIENT ? a / b : a % b;
    }
    return anycl_sql_fits(node->type, *result);
}

/* For these operations, rounding an f64 result to f32 gives what f32 arithmetic would. */
static bool float_operation(const sql_node *node, double a, double b, double *result) {
    switch (node->operation) {
    case OP_NEGATE: *result = -a; break;
    case OP_ABS: *result = fabs(a); break;
    case OP_ADD: *result = a + b; break;
    case OP_SUBTRACT: *result = a - b; break;
    case OP_MULTIPLY: *result = a * b; break;
    case OP_DIVIDE: *result = a / b; break;
    case OP_REMAINDER: *result = fmod(a, b); break;
    case OP_FLOOR: *result = floor(a); break;
    case OP_CEIL: *result = ceil(a); break;
    case OP_ROUND: *result = round(a); break;
    case OP_SQRT: *result = sqrt(a); break;
    case OP_EXP: *result = exp(a); break;
    case OP_LN: *result = log(a); break;
    default: *result = pow(a, b);
    }
    if (node->type == SQL_F32) *result = (float)*result;
    return !(node->operation == OP_SQRT && a < 0) && !(node->operation == OP_LN && a <= 0);
}

/* An operation on values, none of them NULL. False if it fails. */
static bool apply(const sql_node *node, const sql_value *values, sql_value *result) {
    sql_type working = node->operands[0]->type;
    switch (node->operation) {
    case OP_CAST: return anycl_sql_cast(working, node->type, values[0], result);
    case OP_NOT: *result = boolean(!values[0].integer); break;
    case OP_EQUAL: *result = boolean(anycl_sql_compare(working, values[0], values[1]) == 0); break;
    case OP_LESS: *result = boolean(anycl_sql_compare(working, values[0], values[1]) < 0); break;
    case OP_LESS_EQUAL: *result = boolean(anycl_sql_compare(working, values[0], values[1]) <= 0); break;
    case OP_LIKE:
        *result = boolean(anycl_sql_like(values[0].string, values[1].string,
                                         (char)(node->count == 3 ? values[2].string.bytes[0] : 0)));
        break;
    default:
        if (sql_is_float(working)) return float_operation(node, values[0].real, values[1].real, &result->real);
        return integer_operation(node, values[0].integer, values[1].integer, &result->integer);
    }
    return true;
}

/* An operation that evaluates all of its operands, and is NULL if any of them is. */
static sql_value strict(sql_evaluator *evaluator, const sql_node *node) {
    sql_value values[3] = {0}, result = {0};
    for (size_t i = 0; i < node->count; i++) {
        values[i] = anycl_evaluate(evaluator, node->operands[i]);
        result.null |= values[i].null;
    }
    if (result.null || apply(node, values, &result)) return result;
    evaluator->failed = node;
    evaluator->failed_operands[0] = values[0];
    evaluator->failed_operands[1] = values[1];
    return SQL_NULL_VALUE;
}

/* AND and OR: the first operand that equals `decisive` ends the evaluation. */
static sql_value connective(sql_evaluator *evaluator, const sql_node *node, bool decisive) {
    sql_value result = boolean(!decisive);
    for (size_t i = 0; i < node->count; i++) {
        sql_value value = anycl_evaluate(evaluator, node->operands[i]);
        if (!value.null && value.integer == decisive) return value;
        result.null |= value.null;
    }
    return result;
}

static sql_value choose(sql_evaluator *evaluator, const sql_node *node) {
    for (size_t i = 0; i + 1 < node->count; i += 2) {
        sql_value condition = anycl_evaluate(evaluator, node->operands[i]);
        if (!condition.null && condition.integer) return anycl_evaluate(evaluator, node->operands[i + 1]);
    }
    return anycl_evaluate(evaluator, node->operands[node->count - 1]);
}

static sql_value coalesce(sql_evaluator *evaluator, const sql_node *node) {
    sql_value value = SQL_NULL_VALUE;
    for (size_t i = 0; i < node->count && value.null; i++) value = anycl_evaluate(evaluator, node->operands[i]);
    return value;
}

/* LEAST and GREATEST, which skip NULLs. */
static sql_value extreme(sql_evaluator *evaluator, const sql_node *node, int direction) {
    sql_value best = SQL_NULL_VALUE;
    for (size_t i = 0; i < node->count; i++) {
        sql_value value = anycl_evaluate(evaluator, node->operands[i]);
        if (best.null || (!value.null && direction * anycl_sql_compare(node->type, value, best) > 0)) best = value;
    }
    return best;
}

static sql_value search(sql_evaluator *evaluator, const sql_node *node) {
    sql_value value = anycl_evaluate(evaluator, node->operands[0]);
    if (value.null) return value;
    for (size_t i = 1; i < node->count; i++)
        if (anycl_sql_compare(node->operands[0]->type, value, node->operands[i]->value) == 0) return boolean(true);
    return boolean(false);
}

static sql_value compute(sql_evaluator *evaluator, const sql_node *node) {
    switch (node->operation) {
    case OP_AND: return connective(evaluator, node, false);
    case OP_OR: return connective(evaluator, node, true);
    case OP_IS_NULL: return boolean(anycl_evaluate(evaluator, node->operands[0]).null);
    case OP_IN: return search(evaluator, node);
    case OP_CASE: return choose(evaluator, node);
    case OP_COALESCE: return coalesce(evaluator, node);
    case OP_LEAST: return extreme(evaluator, node, -1);
    case OP_GREATEST: return extreme(evaluator, node, 1);
    default: return strict(evaluator, node);
    }
}

sql_value anycl_evaluate(sql_evaluator *evaluator, const sql_node *node) {
    if (node->operation == OP_CONSTANT) return node->value;
    if (evaluator->failed || !evaluator->row) return SQL_NULL_VALUE;
    if (node->operation == OP_COLUMN) return evaluator->row[node->column];
    struct sql_remembered *remembered = &evaluator->memo[node->id];
    if (remembered->stamp != evaluator->stamp)
        *remembered = (struct sql_remembered){compute(evaluator, node), evaluator->stamp};
    return remembered->value;
}

bool anycl_evaluate_constant(const sql_node *node, sql_value *result) {
    sql_evaluator evaluator = {0};
    *result = compute(&evaluator, node);
    return !evaluator.failed;
}

static void describe_failure(const sql_node *node, const sql_value *values, char *text, size_t size) {
    static const char *const symbols[] = {
        [OP_ADD] = "+", [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*", [OP_QUOTIENT] = "//", [OP_REMAINDER] = "%"};
    char a[SQL_SPELLING_SIZE], b[SQL_SPELLING_SIZE];
    const char *type = anycl_sql_type_name(node->type);
    anycl_sql_spell(node->operands[0]->type, values[0], a);
    if (node->operation == OP_CAST)
        (void)snprintf(text, size, "cannot cast %s to %s", a, type);
    else if (node->operation == OP_SQRT)
        (void)snprintf(text, size, "cannot take the square root of %s", a);
    else if (node->operation == OP_LN)
        (void)snprintf(text, size, "cannot take the logarithm of %s", a);
    else if (node->count == 1)
        (void)snprintf(text, size, "%s(%s) overflows %s", node->operation == OP_ABS ? "abs" : "-", a, type);
    else if (values[1].integer == 0)
        (void)snprintf(text, size, "%s %s 0 is a division by zero", a, symbols[node->operation]);
    else
        (void)snprintf(text, size, "%s %s %s overflows %s", a, symbols[node->operation],
                       anycl_sql_spell(node->operands[1]->type, values[1], b), type);
}

bool anycl_evaluator_report(const sql_evaluator *evaluator, const char *unit, uint64_t number, anycl_error *err) {
    char problem[3 * SQL_SPELLING_SIZE];
    describe_failure(evaluator->failed, evaluator->failed_operands, problem, sizeof problem);
    return anycl_sql_fail(evaluator->plan->sql, evaluator->failed->place, err, ANYCL_ERROR_ARITHMETIC,
                          "%s %" PRIu64 ": %s", unit, number, problem);
}
