/* A tree-walking evaluator of expressions. Integers are computed in 128 bits and then checked against their type.
 * Kernels detect overflow in a different way, so this is an independent check on them. */
#include "query/sql/evaluate.h"
#include "query/sql/real.h"
#include "query/sql/text.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct sql_cached_value {
    anycl_datum value;
    uint64_t turn;
};

bool anycl_evaluator_start(sql_evaluator *evaluator, const sql_plan *plan, anycl_error *err) {
    *evaluator = (sql_evaluator){.strings = &evaluator->own_strings, .err = err};
    evaluator->cache = anycl_allocate(plan->node_count, sizeof *evaluator->cache, err);
    return evaluator->cache != NULL;
}

void anycl_evaluator_free(sql_evaluator *evaluator) {
    anycl_arena_free(&evaluator->own_strings);
    free(evaluator->cache);
}

void anycl_evaluator_move(sql_evaluator *evaluator, uint64_t row) {
    enum { TURNS_BETWEEN_CLEARINGS = 256 };
    evaluator->row = row;
    evaluator->failed = NULL;
    if (++evaluator->turn % TURNS_BETWEEN_CLEARINGS == 0) anycl_arena_free(&evaluator->own_strings);
}

static anycl_datum boolean(bool truth) { return (anycl_datum){.integer = truth}; }

static int64_t month_count(anycl_date date) { return date.year * 12 + date.month - 1; }

static int64_t month_start(int64_t months) {
    int64_t year = anycl_floor_divide(months, 12);
    return anycl_days_from_date((anycl_date){year, (int)(months - year * 12) + 1, 1});
}

static anycl_int128 whole_sum(anycl_int128 high, anycl_int128 low) { return high * (INT64_C(1) << 32) + low; }

static bool integer_operation(const sql_node *node, anycl_int128 a, anycl_int128 b, anycl_int128 *result) {
    switch (node->operation) {
    case OP_NEGATE: *result = -a; break;
    case OP_ABS: *result = a < 0 ? -a : a; break;
    case OP_ADD: *result = a + b; break;
    case OP_SUBTRACT: *result = a - b; break;
    case OP_MULTIPLY:
        if (__builtin_mul_overflow(a, b, result)) return false;
        break;
    case OP_FLOOR_QUOTIENT: *result = a / node->variant - (a % node->variant < 0); break;
    case OP_FLOOR_REMAINDER: *result = (a % node->variant + node->variant) % node->variant; break;
    case OP_MONTH_COUNT: *result = month_count(anycl_date_from_days((int64_t)a)); break;
    case OP_MONTH_START: *result = month_start((int64_t)a); break;
    case OP_WHOLE_SUM: *result = whole_sum(a, b); break;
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
    default: {
        const sql_math *function = &anycl_sql_math[node->variant];
        if (anycl_is_misfit(function->misfits, a)) return false;
        *result = function->of_one ? function->of_one(a) : function->of_two(a, b);
    }
    }
    if (node->type == TYPE_F32) *result = (float)*result;
    return true;
}

/* Applies an operation to values that are not NULL. Returns false if it fails. */
static bool apply(sql_evaluator *evaluator, const sql_node *node, const anycl_datum *values, anycl_datum *result) {
    anycl_data_type working = node->operands[0]->type;
    switch (node->operation) {
    case OP_CAST: return anycl_datum_cast(working, node->type, values[0], result);
    case OP_NOT: *result = boolean(!values[0].integer); break;
    case OP_EQUAL: *result = boolean(anycl_datum_compare(working, values[0], values[1]) == 0); break;
    case OP_LESS: *result = boolean(anycl_datum_compare(working, values[0], values[1]) < 0); break;
    case OP_LESS_EQUAL: *result = boolean(anycl_datum_compare(working, values[0], values[1]) <= 0); break;
    case OP_TEXT: return anycl_text_function(node, values, result, evaluator->strings, evaluator->err);
    case OP_MEAN:
        result->real =
            (double)((long double)whole_sum(values[0].integer, values[1].integer) / (long double)values[2].integer);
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
    if (result.null || apply(evaluator, node, values, &result)) return result;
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
    if (evaluator->failed || !evaluator->cache) return ANYCL_NULL_DATUM;
    if (sql_is_same_source(node, evaluator->given)) return evaluator->given_value;
    if (node->operation == OP_COLUMN)
        return anycl_host_column_get(&evaluator->table->columns[node->variant], evaluator->row);
    if (node->operation == OP_WINDOW)
        return anycl_host_column_get(&evaluator->windows->columns[node->variant], evaluator->row);
    struct sql_cached_value *cached = &evaluator->cache[node->id];
    if (cached->turn != evaluator->turn) *cached = (struct sql_cached_value){compute(evaluator, node), evaluator->turn};
    return cached->value;
}

bool anycl_evaluate_constant(const sql_node *node, anycl_datum *result, anycl_arena *strings, anycl_error *err) {
    sql_evaluator evaluator = {.strings = strings, .err = err};
    *result = compute(&evaluator, node);
    return !evaluator.failed;
}

static void describe_misreading(const anycl_details *details, const char *value, char *text, size_t size) {
    if (details->doubt)
        (void)snprintf(text, size, "%s", details->doubt);
    else if (details->meaning == TYPE_I32)
        (void)snprintf(text, size, "%s has no place in the order of the dictionary", value);
    else
        (void)snprintf(text, size, "%s cannot be read as %s", value, anycl_data_type_name(details->meaning));
}

static void describe_failure(const sql_node *node, const anycl_datum *values, char *text, size_t size) {
    static const char *const symbols[] = {
        [OP_ADD] = "+", [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*", [OP_QUOTIENT] = "//", [OP_REMAINDER] = "%"};
    char a[ANYCL_DATUM_TEXT_SIZE], b[ANYCL_DATUM_TEXT_SIZE];
    const char *type = anycl_data_type_name(node->type);
    anycl_datum_format(node->operands[0]->type, values[0], a);
    if (node->operation == OP_CAST)
        (void)snprintf(text, size, "cannot cast %s to %s", a, type);
    else if (node->operation == OP_MATH)
        (void)snprintf(text, size, "cannot take the %s of %s", anycl_sql_math[node->variant].noun, a);
    else if (node->operation == OP_TEXT)
        describe_misreading(node->operands[0]->details, a, text, size);
    else if (node->count == 1)
        (void)snprintf(text, size, "%s(%s) overflows %s", node->operation == OP_ABS ? "abs" : "-", a, type);
    else if (values[1].integer == 0)
        (void)snprintf(text, size, "%s %s 0 is a division by zero", a, symbols[node->operation]);
    else
        (void)snprintf(text, size, "%s %s %s overflows %s", a, symbols[node->operation],
                       anycl_datum_format(node->operands[1]->type, values[1], b), type);
}

bool anycl_evaluator_check(const sql_evaluator *evaluator, const sql_place *place) {
    const sql_node *failed = evaluator->failed;
    if (!failed || evaluator->err->code) return !evaluator->err->code;
    if (failed->operation == OP_WHOLE_SUM)
        return anycl_sql_fail(place->plan->sql, failed->span, evaluator->err, ANYCL_ERROR_ARITHMETIC,
                              "the sum overflows %s; CAST the values to DOUBLE for an approximate one",
                              anycl_data_type_name(failed->type));
    char problem[3 * ANYCL_DATUM_TEXT_SIZE];
    describe_failure(failed, evaluator->failed_operands, problem, sizeof problem);
    return anycl_sql_fail(place->plan->sql, failed->span, evaluator->err, ANYCL_ERROR_ARITHMETIC, "%s %" PRIu64 ": %s",
                          place->unit, place->first_row + evaluator->row + 1, problem);
}
