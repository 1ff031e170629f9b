/* Generating OpenCL C for typed expressions, using the helper functions of the query kernels in cl/. */
#include "query/codegen/expression.h"
#include "query/codegen/dictionaries.h"
#include "query/sql/real.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PRINT(...) anycl_sql_kernel_print(kernel, __VA_ARGS__)
#define DEFINE(type, ...) anycl_sql_kernel_define(kernel, anycl_sql_kernel_compute_type(kernel, type), __VA_ARGS__)
#define COMPUTE_TYPE(type) anycl_sql_kernel_compute_type(kernel, type)

enum { MANY_ARMS = 16 };

const char *anycl_mask_and(sql_kernel *kernel, const char *a, const char *b) {
    if (a == anycl_mask_none || b == anycl_mask_all) return a;
    if (b == anycl_mask_none || a == anycl_mask_all || strcmp(a, b) == 0) return b;
    return DEFINE(TYPE_BOOLEAN, "%s & %s", a, b);
}

const char *anycl_mask_or(sql_kernel *kernel, const char *a, const char *b) {
    if (a == anycl_mask_all || b == anycl_mask_none) return a;
    if (b == anycl_mask_all || a == anycl_mask_none || strcmp(a, b) == 0) return b;
    return DEFINE(TYPE_BOOLEAN, "%s | %s", a, b);
}

static const char *mask_not(sql_kernel *kernel, const char *a) {
    if (a == anycl_mask_all || a == anycl_mask_none) return a == anycl_mask_all ? anycl_mask_none : anycl_mask_all;
    return a[0] == '~' ? a + 1 : PRINT("~%s", a);
}

static const char *mask_pick(sql_kernel *kernel, const char *mask, const char *taken, const char *otherwise) {
    if (strcmp(taken, otherwise) == 0) return taken;
    if (taken == anycl_mask_all) return anycl_mask_or(kernel, mask, otherwise);
    if (otherwise == anycl_mask_all) return anycl_mask_or(kernel, mask_not(kernel, mask), taken);
    return DEFINE(TYPE_BOOLEAN, "pick_int(%s, %s, %s)", mask, taken, otherwise);
}

static sql_term pick(sql_kernel *kernel, anycl_data_type type, const char *mask, sql_term taken, sql_term otherwise) {
    sql_term result = taken.valid == anycl_mask_none ? otherwise : taken;
    if (taken.valid != anycl_mask_none && otherwise.valid != anycl_mask_none)
        result.value = DEFINE(type, "pick_%s(%s, %s, %s)", COMPUTE_TYPE(type), mask, taken.value, otherwise.value);
    result.valid = mask_pick(kernel, mask, taken.valid, otherwise.valid);
    result.failed = mask_pick(kernel, mask, taken.failed, otherwise.failed);
    return result;
}

/* The 64 bits in which a constant is passed. True is all ones, as in a mask. */
static uint64_t constant_bits(anycl_data_type type, anycl_datum value) {
    union {
        float f32;
        double f64;
        uint64_t bits;
    } constant = {.bits = 0};
    if (type == TYPE_F32)
        constant.f32 = (float)value.real;
    else if (type == TYPE_F64)
        constant.f64 = value.real;
    else
        constant.bits = (uint64_t)(type == TYPE_BOOLEAN ? -value.integer : value.integer);
    return constant.bits;
}

const char *anycl_generate_constant(sql_kernel *kernel, anycl_data_type type, anycl_datum value) {
    const char *scalar = anycl_sql_kernel_scalar(kernel, constant_bits(type, value));
    return PRINT("constant_%s(%s)", COMPUTE_TYPE(type), scalar);
}

/* A number that depends only on a type, such as its least value. Unlike a query's constants, it can be written into the
 * source. */
static const char *fixed(sql_kernel *kernel, anycl_data_type type, anycl_int128 number) {
    if (type == TYPE_F32 || type == TYPE_F64)
        return PRINT("(%sv)(%.0f.0%s)", COMPUTE_TYPE(type), (double)number, type == TYPE_F32 ? "f" : "");
    if (number == INT64_MIN) return "(longv)(LONG_MIN)";
    if (number < 0) return PRINT("(%sv)((%s)%" PRId64 "l)", COMPUTE_TYPE(type), COMPUTE_TYPE(type), (int64_t)number);
    return PRINT("(%sv)((%s)%" PRIu64 "ul)", COMPUTE_TYPE(type), COMPUTE_TYPE(type), (uint64_t)number);
}

/* The mask of where an integer of type `from` does not fit `to`. */
static const char *does_not_fit(sql_kernel *kernel, const char *value, anycl_data_type from, anycl_data_type to) {
    anycl_int128 least = anycl_data_type_min(to), greatest = anycl_data_type_max(to);
    if (least <= anycl_data_type_min(from) && greatest >= anycl_data_type_max(from)) return anycl_mask_none;
    if (least < anycl_data_type_min(from)) least = anycl_data_type_min(from);
    if (greatest > anycl_data_type_max(from)) greatest = anycl_data_type_max(from);
    return DEFINE(TYPE_BOOLEAN, "outside_%s(%s, %s, %s)", COMPUTE_TYPE(from), value, fixed(kernel, from, least),
                  fixed(kernel, from, greatest));
}

/* The functions from here to `operate` return the value of an operation and the mask of where it fails. They ignore
 * NULLs, which `strict` handles. */

static sql_term cast(sql_kernel *kernel, anycl_data_type from, anycl_data_type to, const char *value) {
    sql_term result = {.failed = anycl_mask_none};
    if (to == TYPE_BOOLEAN) {
        result.value = DEFINE(to, "~equal_%s(%s, %s)", COMPUTE_TYPE(from), value, fixed(kernel, from, 0));
        return result;
    }
    if (from == TYPE_F32 && to == TYPE_F64) {
        result.value = DEFINE(to, "widen_float(%s)", value);
        return result;
    }
    if (from == TYPE_BOOLEAN) {
        value = DEFINE(TYPE_I32, "%s & 1", value);
    } else if (type_is_float(from) && !type_is_float(to)) {
        const char *rounded = DEFINE(from, "rint(%s)", value);
        const char *fits = DEFINE(TYPE_BOOLEAN, "less_equal_%s(%s, %s) & MASK(%s < %s)", COMPUTE_TYPE(from),
                                  fixed(kernel, from, anycl_data_type_min(to)), value, rounded,
                                  fixed(kernel, from, anycl_data_type_max(to) + 1));
        value = DEFINE(from, "pick_%s(%s, %s, %s)", COMPUTE_TYPE(from), fits, rounded, fixed(kernel, from, 0));
        result.failed = mask_not(kernel, fits);
    } else if (!type_is_float(to)) {
        result.failed = does_not_fit(kernel, value, from, to);
    }
    result.value = DEFINE(to, "CONVERT(%s, %s)", COMPUTE_TYPE(to), value);
    if (from == TYPE_F64 && to == TYPE_F32)
        result.failed = DEFINE(TYPE_BOOLEAN, "infinite_float(%s) & ~infinite_double(%s)", result.value, value);
    return result;
}

/* If one factor is constant, the host can work out the range that the other must lie in. Checking for overflow then
 * takes two comparisons instead of a wide product. */
static const char *product_fails(sql_kernel *kernel, anycl_data_type type, const char *other, anycl_int128 factor) {
    anycl_int128 least = anycl_data_type_min(type), greatest = anycl_data_type_max(type), low = least, high = greatest;
    if (factor != 0) {
        low = (factor > 0 ? least : greatest) / factor;
        high = (factor > 0 ? greatest : least) / factor;
    }
    const char *lowest = anycl_generate_constant(kernel, type, (anycl_datum){.integer = low});
    const char *highest =
        anycl_generate_constant(kernel, type, (anycl_datum){.integer = high < greatest ? high : greatest});
    return DEFINE(TYPE_BOOLEAN, "outside_%s(%s, %s, %s)", COMPUTE_TYPE(type), other, lowest, highest);
}

static sql_term integer_operation(sql_kernel *kernel, const sql_node *node, const char *a, const char *b) {
    static const char *const names[] = {
        [OP_NEGATE] = "negate",      [OP_ABS] = "abs",           [OP_ADD] = "add",
        [OP_SUBTRACT] = "subtract",  [OP_MULTIPLY] = "multiply", [OP_QUOTIENT] = "quotient",
        [OP_REMAINDER] = "remainder"};
    anycl_data_type type = node->type;
    const char *name = names[node->operation], *compute_type = COMPUTE_TYPE(type),
               *least = fixed(kernel, type, anycl_data_type_min(type));
    if (node->count == 1) {
        return (sql_term){DEFINE(type, "%s_%s(%s)", name, compute_type, a),
                          .failed = DEFINE(TYPE_BOOLEAN, "%sequal_%s(%s, %s)", type_is_signed(type) ? "" : "~",
                                           compute_type, a, least)};
    }
    sql_term result = {.value = DEFINE(type, "%s_%s(%s, %s)", name, compute_type, a, b)};
    const sql_node *factor = node->operands[node->operands[1]->operation == OP_CONSTANT];
    if (node->operation == OP_QUOTIENT || node->operation == OP_REMAINDER)
        result.failed = DEFINE(TYPE_BOOLEAN, "division_fails_%s(%s, %s, (%s).s0)", compute_type, a, b, least);
    else if (anycl_data_type_size(type) < 4)
        result.failed = does_not_fit(kernel, result.value, TYPE_I32, type);
    else if (node->operation == OP_MULTIPLY && factor->operation == OP_CONSTANT && !factor->value.null)
        result.failed = product_fails(kernel, type, factor == node->operands[1] ? a : b, factor->value.integer);
    else
        result.failed = DEFINE(TYPE_BOOLEAN, "%s_fails_%s(%s, %s)", name, compute_type, a, b);
    return result;
}

static sql_term math(sql_kernel *kernel, const sql_node *node, const char *a, const char *b) {
    static const char *const misfits[] = {
        [NEGATIVES] = "< 0.0", [NON_POSITIVES] = "<= 0.0", [INFINITIES] = "== INFINITY", [BEYOND_ONE] = "> 1.0"};
    const sql_math *function = &anycl_sql_math[node->variant];
    const char *suffix = node->variant > MATH_SQRT ? "_of" : "";
    sql_term result = {.failed = anycl_mask_none};
    result.value = node->count == 2 ? DEFINE(node->type, "%s%s(%s, %s)", function->name, suffix, a, b)
                                    : DEFINE(node->type, "%s%s(%s)", function->name, suffix, a);
    if (function->misfits)
        result.failed = DEFINE(TYPE_BOOLEAN, "MASK(%s(%s) %s)", function->misfits >= INFINITIES ? "fabs" : "", a,
                               misfits[function->misfits]);
    return result;
}

static const char *float_operation(sql_kernel *kernel, const sql_node *node, const char *a, const char *b) {
    static const char *const symbols[] = {[OP_ADD] = "+", [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*"};
    sql_operation operation = node->operation;
    if (node->count == 1) return DEFINE(node->type, "%s(%s)", operation == OP_ABS ? "fabs" : "-", a);
    if (operation <= OP_MULTIPLY) return DEFINE(node->type, "%s %s %s", a, symbols[operation], b);
    return DEFINE(node->type, "%s_%s(%s, %s)", operation == OP_DIVIDE ? "quotient" : "remainder",
                  COMPUTE_TYPE(node->type), a, b);
}

/* The divisor is part of the query's structure, so it goes into the source, where a compiler makes it a multiplication.
 */
static const char *floor_division(sql_kernel *kernel, const sql_node *node, const char *a) {
    bool remains = node->operation == OP_FLOOR_REMAINDER;
    if (node->variant & (node->variant - 1))
        return DEFINE(node->type, "floor_%s(%s, %" PRId64 "l)", remains ? "remainder" : "quotient", a, node->variant);
    return remains ? DEFINE(node->type, "%s & %s", a, fixed(kernel, node->type, node->variant - 1))
                   : DEFINE(node->type, "%s >> %d", a, __builtin_ctzll((uint64_t)node->variant));
}

static sql_term whole_sum(sql_kernel *kernel, anycl_data_type type, const char *high, const char *low) {
    return (sql_term){DEFINE(type, "BITS_AS(%s, %s << 32 | %s)", COMPUTE_TYPE(type), high, low),
                      .failed = does_not_fit(kernel, high, TYPE_I64, type == TYPE_U64 ? TYPE_U32 : TYPE_I32)};
}

static int by_key(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Generates IN as a binary search of sort keys. A float's two zeros have different keys, so -0 becomes +0 on both
 * sides. */
static const char *search(sql_kernel *kernel, const sql_node *node, const char *value) {
    anycl_data_type type = node->operands[0]->type;
    size_t start = 0, count = node->count - 1;
    uint64_t *sort_keys = anycl_sql_kernel_table(kernel, count * sizeof *sort_keys, &start);
    if (!sort_keys) return "";
    for (size_t i = 1; i < node->count; i++) {
        anycl_datum item = node->operands[i]->value;
        if (type_is_float(type)) item.real += 0.0;
        sort_keys[i - 1] = anycl_datum_to_sort_key(type, item);
    }
    if (type == TYPE_BOOLEAN) value = DEFINE(TYPE_I32, "%s & 1", value);
    if (type_is_float(type)) value = DEFINE(type, "unsigned_zero_%s(%s)", COMPUTE_TYPE(type), value);
    qsort(sort_keys, count, sizeof *sort_keys, by_key);
    const char *first = anycl_sql_kernel_scalar(kernel, start), *length = anycl_sql_kernel_scalar(kernel, count);
    return DEFINE(TYPE_BOOLEAN, "is_listed(arguments->pool, %s, %s, rank_%s(%s))", first, length, COMPUTE_TYPE(type),
                  value);
}

/* True is -1 in a kernel, so booleans compare in the opposite order. */
static const char *compare(sql_kernel *kernel, sql_operation operation, anycl_data_type type, const char *a,
                           const char *b) {
    const char *name = operation == OP_LESS ? "less" : "less_equal";
    bool swapped = type == TYPE_BOOLEAN;
    return DEFINE(TYPE_BOOLEAN, "%s_%s(%s, %s)", operation == OP_EQUAL ? "equal" : name, COMPUTE_TYPE(type),
                  swapped ? b : a, swapped ? a : b);
}

static sql_term operate(sql_kernel *kernel, const sql_node *node, const char *const operands[3]) {
    anycl_data_type working = node->operands[0]->type;
    const char *a = operands[0], *b = operands[1], *value = NULL;
    switch (node->operation) {
    case OP_CAST: return cast(kernel, working, node->type, a);
    case OP_NOT: value = mask_not(kernel, a); break;
    case OP_EQUAL:
    case OP_LESS:
    case OP_LESS_EQUAL: value = compare(kernel, node->operation, working, a, b); break;
    case OP_IN: value = search(kernel, node, a); break;
    case OP_MATH: return math(kernel, node, a, b);
    case OP_FLOOR_QUOTIENT:
    case OP_FLOOR_REMAINDER: value = floor_division(kernel, node, a); break;
    case OP_MONTH_COUNT: value = DEFINE(TYPE_I64, "month_count(%s)", a); break;
    case OP_MONTH_START: value = DEFINE(TYPE_I64, "month_start(%s)", a); break;
    case OP_WHOLE_SUM: return whole_sum(kernel, node->type, a, b);
    case OP_MEAN: value = DEFINE(TYPE_F64, "mean_of(%s, %s, %s)", a, b, operands[2]); break;
    default:
        if (!type_is_float(working)) return integer_operation(kernel, node, a, b);
        value = float_operation(kernel, node, a, b);
    }
    return (sql_term){value, .failed = anycl_mask_none};
}

bool anycl_require_doubles(sql_kernel *kernel, const sql_node *node) {
    if (kernel->ctx->traits->fp64) return true;
    return anycl_sql_fail(kernel->task->place.plan->sql, node->span, kernel->err, ANYCL_ERROR_UNSUPPORTED,
                          "this is computed as DOUBLE, and %s has no fp64: CAST to FLOAT or an integer, or choose a "
                          "device with the selector has=fp64",
                          kernel->ctx->device->info.name);
}

/* An operation that is NULL where any operand is. */
static sql_term strict(sql_kernel *kernel, const sql_node *node) {
    if (node->type == TYPE_F64 || node->operands[0]->type == TYPE_F64) anycl_require_doubles(kernel, node);
    if (node->operands[0]->type == TYPE_STRING) return anycl_generate_string_comparison(kernel, node);
    const char *values[3] = {"", "", ""}, *valid = anycl_mask_all, *failed = anycl_mask_none;
    for (size_t i = 0; i < (node->operation == OP_IN ? 1 : node->count); i++) {
        sql_term operand = anycl_generate(kernel, node->operands[i]);
        values[i] = operand.value;
        valid = anycl_mask_and(kernel, valid, operand.valid);
        failed = anycl_mask_or(kernel, failed, operand.failed);
    }
    sql_term result = operate(kernel, node, values);
    result.valid = valid;
    result.failed = anycl_mask_or(kernel, failed, anycl_mask_and(kernel, result.failed, valid));
    return result;
}

/* AND and OR. `decided` is the lanes where an earlier operand was false, or true for OR. A failure of a later operand
 * does not count there. */
static sql_term connective(sql_kernel *kernel, const sql_node *node) {
    if (node->count > 2 * MANY_ARMS && !kernel->arm) return anycl_generate_long_case(kernel, node, NULL);
    const char *decided = anycl_mask_none, *known = anycl_mask_all, *failed = anycl_mask_none;
    for (size_t i = 0; i < node->count; i++) {
        sql_term operand = anycl_generate(kernel, node->operands[i]);
        const char *decisive = node->operation == OP_OR ? operand.value : mask_not(kernel, operand.value);
        failed = anycl_mask_or(kernel, failed, anycl_mask_and(kernel, operand.failed, mask_not(kernel, decided)));
        decided = anycl_mask_or(kernel, decided, anycl_mask_and(kernel, decisive, operand.valid));
        known = anycl_mask_and(kernel, known, operand.valid);
    }
    return (sql_term){node->operation == OP_OR ? decided : mask_not(kernel, decided),
                      anycl_mask_or(kernel, decided, known), failed, NULL};
}

/* CASE and COALESCE are generated from the last arm to the first, and each arm overwrites the lanes where it applies.
 */
static sql_term choose(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    if (node->count / 2 > MANY_ARMS && !kernel->arm) return anycl_generate_long_case(kernel, node, dictionary);
    sql_term result = anycl_generate_in(kernel, node->operands[node->count - 1], dictionary);
    for (size_t i = node->count - 1; i >= 2; i -= 2) {
        sql_term condition = anycl_generate(kernel, node->operands[i - 2]);
        const char *taken = anycl_mask_and(kernel, condition.value, condition.valid);
        result = pick(kernel, node->type, taken, anycl_generate_in(kernel, node->operands[i - 1], dictionary), result);
        result.failed = anycl_mask_or(kernel, condition.failed, result.failed);
    }
    return result;
}

static sql_term coalesce(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    sql_term result = anycl_generate_in(kernel, node->operands[node->count - 1], dictionary);
    for (size_t i = node->count - 1; i-- > 0;) {
        sql_term operand = anycl_generate_in(kernel, node->operands[i], dictionary);
        result = pick(kernel, node->type, operand.valid,
                      (sql_term){operand.value, anycl_mask_all, anycl_mask_none, NULL}, result);
        result.failed = anycl_mask_or(kernel, operand.failed, result.failed);
    }
    return result;
}

static sql_term extreme(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    if (node->type == TYPE_F64) anycl_require_doubles(kernel, node);
    sql_term best = anycl_generate_in(kernel, node->operands[0], dictionary);
    for (size_t i = 1; i < node->count; i++) {
        sql_term next = anycl_generate_in(kernel, node->operands[i], dictionary);
        bool least = node->operation == OP_LEAST;
        const char *better =
            compare(kernel, OP_LESS, node->type, least ? next.value : best.value, least ? best.value : next.value);
        better = anycl_mask_and(kernel, next.valid, anycl_mask_or(kernel, better, mask_not(kernel, best.valid)));
        best.value =
            DEFINE(node->type, "pick_%s(%s, %s, %s)", COMPUTE_TYPE(node->type), better, next.value, best.value);
        best.valid = anycl_mask_or(kernel, best.valid, next.valid);
        best.failed = anycl_mask_or(kernel, best.failed, next.failed);
    }
    return best;
}

static sql_term constant(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    if (dictionary) return anycl_generate_in(kernel, node, dictionary);
    if (node->value.null)
        return (sql_term){PRINT("constant_%s(0)", COMPUTE_TYPE(node->type)), anycl_mask_none, anycl_mask_none, NULL};
    return (sql_term){anycl_generate_constant(kernel, node->type, node->value), anycl_mask_all, anycl_mask_none, NULL};
}

static sql_term dispatch(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    if (node->needs_text) return anycl_generate_lookup(kernel, node);
    switch (node->operation) {
    case OP_CONSTANT: return constant(kernel, node, dictionary);
    case OP_AND:
    case OP_OR: return connective(kernel, node);
    case OP_CASE: return choose(kernel, node, dictionary);
    case OP_COALESCE: return coalesce(kernel, node, dictionary);
    case OP_LEAST:
    case OP_GREATEST: return extreme(kernel, node, dictionary);
    case OP_IS_NULL: {
        sql_term operand = anycl_generate(kernel, node->operands[0]);
        return (sql_term){mask_not(kernel, operand.valid), anycl_mask_all, operand.failed, NULL};
    }
    default: return strict(kernel, node);
    }
}

sql_term anycl_generate(sql_kernel *kernel, const sql_node *node) {
    static const sql_term nothing = {"", "", "", NULL};
    if (kernel->err->code) return nothing;
    node = anycl_sql_kernel_resolve(kernel, node);
    if (node->operation == OP_COLUMN) return anycl_sql_kernel_column(kernel, (size_t)node->variant);
    if (node->operation == OP_WINDOW)
        return anycl_sql_kernel_column(kernel, kernel->task->first_window + (size_t)node->variant);
    sql_term *term = &kernel->notes[node->id].term;
    /* Each arm of a loop passes its own constants, even those that it shares with the code outside. */
    if (term->value && !(kernel->arm && sql_is_constant(node))) return *term;
    anycl_dictionary *dictionary = node->type == TYPE_STRING ? anycl_dictionary_for(kernel, node) : NULL;
    if (kernel->arm) (void)ANYCL_APPEND(&kernel->arm->nodes, node->id, kernel->err);
    if (kernel->err->code) return nothing;
    *term = dispatch(kernel, node, dictionary);
    term->dictionary = dictionary;
    return kernel->err->code ? nothing : *term;
}

void anycl_generate_filter(sql_kernel *kernel) {
    const sql_node *filter = kernel->task->projection ? kernel->task->projection->filter : NULL;
    anycl_text_print(&kernel->functions, "ANYCL_INLINE intv query_filter(const query_arguments *arguments, "
                                         "const query_inputs *inputs, intv *failed) {\n");
    sql_term kept =
        filter ? anycl_generate(kernel, filter) : (sql_term){anycl_mask_all, anycl_mask_all, anycl_mask_none, NULL};
    kernel->can_fail |= kept.failed != anycl_mask_none;
    const char *mask = anycl_mask_and(kernel, kept.value, kept.valid);
    anycl_text_print(&kernel->functions, "    *failed = %s;\n    return %s;\n}\n\n", kept.failed, mask);
}
