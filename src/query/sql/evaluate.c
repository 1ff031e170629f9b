/* A tree-walking evaluator of expressions. Integers are computed in 128 bits and then checked against their type.
 * Kernels detect overflow in a different way, so this is an independent check on them. */
#include "query/sql/evaluate.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct sql_cached_value {
    anycl_datum value;
    uint64_t row_number;
};

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err) {
    *evaluator = (sql_evaluator){plan, .cache = anycl_allocate(plan->node_count, sizeof(struct sql_cached_value), err)};
    return evaluator->cache != NULL;
}

void anycl_evaluator_free(sql_evaluator *evaluator) { free(evaluator->cache); }

void anycl_evaluator_set_row(sql_evaluator *evaluator, const anycl_datum *row) {
    evaluator->row = row;
    evaluator->row_number++;
}

static size_t next_character(anycl_string text, size_t at) {
    at++;
    while (at < text.length && (text.bytes[at] & 0xC0) == 0x80) at++;
    return at;
}

/* On a mismatch, only the latest `%` needs to take one more character, so the time is at most quadratic. */
bool anycl_sql_like(anycl_string text, anycl_string pattern, char escape) {
    size_t at = 0, step = 0, retry_at = 0, retry_step = 0;
    while (at < text.length || step < pattern.length) {
        bool escaped = escape && step + 1 < pattern.length && pattern.bytes[step] == escape;
        int wanted = step < pattern.length ? (unsigned char)pattern.bytes[step + escaped] : -1;
        if (wanted == '%' && !escaped) {
            retry_step = ++step;
            retry_at = at;
        } else if (at < text.length && wanted == '_' && !escaped) {
            at = next_character(text, at);
            step++;
        } else if (at < text.length && wanted == (unsigned char)text.bytes[at]) {
            at++;
            step += 1 + (size_t)escaped;
        } else if (retry_step && retry_at < text.length) {
            at = retry_at = next_character(text, retry_at);
            step = retry_step;
        } else {
            return false;
        }
    }
    return true;
}

static anycl_datum boolean(bool truth) { return (anycl_datum){.integer = truth}; }

static bool integer_operation(const sql_node *node, anycl_int128 a, anycl_int128 b, anycl_int128 *result) {
    switch (node->operation) {
    case OP_NEGATE: *result = -a; break;
    case OP_ABS: *result = a < 0 ? -a : a; break;
    case OP_ADD: *result = a + b; break;
    case OP_SUBTRACT: *result = a - b; break;
    case OP_MULTIPLY:
        if (__builtin_mul_overflow(a, b, result)) return false;
        break;
    case OP_YEAR: *result = anycl_date_from_days((int64_t)a).year; break;
    case OP_MONTH: *result = anycl_date_from_days((int64_t)a).month; break;
    default:
        if (b == 0 || !anycl_data_type_holds(node->type, a / b)) return false;
        *result = node->operation == OP_QUOTIENT ? a / b : a % b;
    }
    return anycl_data_type_holds(node->type, *result);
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
    if (node->type == TYPE_F32) *result = (float)*result;
    return !(node->operation == OP_SQRT && a < 0) && !(node->operation == OP_LN && a <= 0);
}

/* Applies an operation to values that are not NULL. Returns false if it fails. */
static bool apply(const sql_node *node, const anycl_datum *values, anycl_datum *result) {
    anycl_data_type working = node->operands[0]->type;
    switch (node->operation) {
    case OP_CAST: return anycl_datum_cast(working, node->type, values[0], result);
    case OP_NOT: *result = boolean(!values[0].integer); break;
    case OP_EQUAL: *result = boolean(anycl_datum_compare(working, values[0], values[1]) == 0); break;
    case OP_LESS: *result = boolean(anycl_datum_compare(working, values[0], values[1]) < 0); break;
    case OP_LESS_EQUAL: *result = boolean(anycl_datum_compare(working, values[0], values[1]) <= 0); break;
    case OP_LIKE:
        *result = boolean(anycl_sql_like(values[0].string, values[1].string,
                                         (char)(node->count == 3 ? values[2].string.bytes[0] : 0)));
        break;
    default:
        if (type_is_float(working)) return float_operation(node, values[0].real, values[1].real, &result->real);
        return integer_operation(node, values[0].integer, values[1].integer, &result->integer);
    }
    return true;
}

/* An operation that evaluates all of its operands, and is NULL if any of them is. */
static anycl_datum strict(sql_evaluator *evaluator, const sql_node *node) {
    anycl_datum values[3] = {0}, result = {0};
    for (size_t i = 0; i < node->count; i++) {
        values[i] = anycl_evaluate(evaluator, node->operands[i]);
        result.null |= values[i].null;
    }
    if (result.null || apply(node, values, &result)) return result;
    evaluator->failed = node;
    evaluator->failed_operands[0] = values[0];
    evaluator->failed_operands[1] = values[1];
    return ANYCL_NULL_DATUM;
}

/* AND and OR: the first operand that equals `decisive` ends the evaluation. */
static anycl_datum connective(sql_evaluator *evaluator, const sql_node *node, bool decisive) {
    anycl_datum result = boolean(!decisive);
    for (size_t i = 0; i < node->count; i++) {
        anycl_datum value = anycl_evaluate(evaluator, node->operands[i]);
        if (!value.null && value.integer == decisive) return value;
        result.null |= value.null;
    }
    return result;
}

static anycl_datum choose(sql_evaluator *evaluator, const sql_node *node) {
    for (size_t i = 0; i + 1 < node->count; i += 2) {
        anycl_datum condition = anycl_evaluate(evaluator, node->operands[i]);
        if (!condition.null && condition.integer) return anycl_evaluate(evaluator, node->operands[i + 1]);
    }
    return anycl_evaluate(evaluator, node->operands[node->count - 1]);
}

static anycl_datum coalesce(sql_evaluator *evaluator, const sql_node *node) {
    anycl_datum value = ANYCL_NULL_DATUM;
    for (size_t i = 0; i < node->count && value.null; i++) value = anycl_evaluate(evaluator, node->operands[i]);
    return value;
}

/* LEAST and GREATEST, which skip NULLs. */
static anycl_datum extreme(sql_evaluator *evaluator, const sql_node *node, int direction) {
    anycl_datum best = ANYCL_NULL_DATUM;
    for (size_t i = 0; i < node->count; i++) {
        anycl_datum value = anycl_evaluate(evaluator, node->operands[i]);
        if (best.null || (!value.null && direction * anycl_datum_compare(node->type, value, best) > 0)) best = value;
    }
    return best;
}

static anycl_datum search(sql_evaluator *evaluator, const sql_node *node) {
    anycl_datum value = anycl_evaluate(evaluator, node->operands[0]);
    if (value.null) return value;
    for (size_t i = 1; i < node->count; i++)
        if (anycl_datum_compare(node->operands[0]->type, value, node->operands[i]->value) == 0) return boolean(true);
    return boolean(false);
}

static anycl_datum compute(sql_evaluator *evaluator, const sql_node *node) {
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

anycl_datum anycl_evaluate(sql_evaluator *evaluator, const sql_node *node) {
    if (node->operation == OP_CONSTANT) return node->value;
    if (evaluator->failed || !evaluator->row) return ANYCL_NULL_DATUM;
    if (node->operation == OP_COLUMN) return evaluator->row[node->column];
    struct sql_cached_value *cached = &evaluator->cache[node->id];
    if (cached->row_number != evaluator->row_number)
        *cached = (struct sql_cached_value){compute(evaluator, node), evaluator->row_number};
    return cached->value;
}

bool anycl_evaluate_constant(const sql_node *node, anycl_datum *result) {
    sql_evaluator evaluator = {0};
    *result = compute(&evaluator, node);
    return !evaluator.failed;
}

static void describe_failure(const sql_node *node, const anycl_datum *values, char *text, size_t size) {
    static const char *const symbols[] = {
        [OP_ADD] = "+", [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*", [OP_QUOTIENT] = "//", [OP_REMAINDER] = "%"};
    char a[ANYCL_DATUM_TEXT_SIZE], b[ANYCL_DATUM_TEXT_SIZE];
    const char *type = anycl_data_type_name(node->type);
    anycl_datum_format(node->operands[0]->type, values[0], a);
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
                       anycl_datum_format(node->operands[1]->type, values[1], b), type);
}

bool anycl_evaluator_report(const sql_evaluator *evaluator, const char *unit, uint64_t number, anycl_error *err) {
    char problem[3 * ANYCL_DATUM_TEXT_SIZE];
    describe_failure(evaluator->failed, evaluator->failed_operands, problem, sizeof problem);
    return anycl_sql_fail(evaluator->plan->sql, evaluator->failed->span, err, ANYCL_ERROR_ARITHMETIC,
                          "%s %" PRIu64 ": %s", unit, number, problem);
}
