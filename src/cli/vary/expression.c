/* Parsing integer expressions by precedence climbing, and evaluating them. */
#include "cli/vary/expression.h"
#include "io/number.h"
#include <ctype.h>
#include <string.h>

/* These bound the recursion, and the work of nested chains of comparisons. */
enum { MOST_CHARACTERS = 1000, MOST_PARENTHESES = 16 };

/* clang-format off */
typedef enum operation {
    NUMBER, NAME, OR, AND, EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, POWER, MINIMUM, MAXIMUM
} operation;
/* clang-format on */

typedef enum precedence { EITHER, BOTH, NEGATION, COMPARISON, SUM, PRODUCT, SIGN, EXPONENT } precedence;

typedef struct vary_node {
    operation operation;
    int64_t value;      /* a number, or the position of a name */
    size_t left, right; /* positions of nodes */
} vary_node;

/* A spelling comes before any other that it starts with. */
static const struct infix {
    const char *spelling;
    operation operation;
    precedence precedence;
} infixes[] = {{"or", OR, EITHER},
               {"||", OR, EITHER},
               {"and", AND, BOTH},
               {"&&", AND, BOTH},
               {"==", EQUAL, COMPARISON},
               {"!=", UNEQUAL, COMPARISON},
               {"<=", AT_MOST, COMPARISON},
               {">=", AT_LEAST, COMPARISON},
               {"<", LESS, COMPARISON},
               {">", GREATER, COMPARISON},
               {"+", ADD, SUM},
               {"-", SUBTRACT, SUM},
               {"**", POWER, EXPONENT},
               {"*", MULTIPLY, PRODUCT},
               {"//", DIVIDE, PRODUCT},
               {"/", DIVIDE, PRODUCT},
               {"%", REMAINDER, PRODUCT}};

typedef struct parser {
    vary_expression *expression;
    const vary_names *names;
    const char *at;
    bool has_axes; /* so that an x may end a name */
    size_t parentheses;
    anycl_error *err;
} parser;

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

static bool is_next(parser *input, const char *spelling) {
    while (isspace((unsigned char)*input->at)) input->at++;
    size_t length = strlen(spelling);
    return !input->err->code && strncmp(input->at, spelling, length) == 0 &&
           (!isalpha((unsigned char)*spelling) || word_length(input->at) == length);
}

static bool take(parser *input, const char *spelling) {
    bool found = is_next(input, spelling);
    if (found) input->at += strlen(spelling);
    return found;
}

static size_t fail_expecting(parser *input, const char *expected) {
    if (*input->at)
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "expected %s before '%s'", expected, input->at);
    else
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "expected %s at its end", expected);
    return 0;
}

static size_t add_node(parser *input, vary_node node) {
    return ANYCL_APPEND(&input->expression->nodes, node, input->err) ? input->expression->nodes.count - 1 : 0;
}

static size_t add_operation(parser *input, operation kind, size_t left, size_t right) {
    return add_node(input, (vary_node){.operation = kind, .left = left, .right = right});
}

/* number = digits ["e" digits] */
static size_t parse_number(parser *input) {
    size_t length = strspn(input->at, "0123456789e");
    char digits[IO_NUMBER_LENGTH] = {0};
    int64_t value = 0;
    io_parsed parsed = length < sizeof digits ? io_parse_number(memcpy(digits, input->at, length), ANYCL_I64, &value)
                                              : IO_OUT_OF_RANGE;
    if (parsed != IO_PARSED)
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "'%.*s' is %s", (int)length, input->at, io_parse_problem(parsed));
    input->at += length;
    return add_node(input, (vary_node){.operation = NUMBER, .value = value});
}

/* The longest name that fits is meant, so `size_x` is one name, and `WxH` is two unless it is a name itself. */
static size_t parse_name(parser *input) {
    size_t word = word_length(input->at), length = 0, position = 0;
    for (size_t i = 0; i < input->names->count; i++) {
        anycl_string name = input->names->items[i].text;
        if (name.length < length || name.length > word || memcmp(name.bytes, input->at, name.length) != 0) continue;
        if (name.length < word && !(input->has_axes && input->at[name.length] == 'x')) continue;
        length = name.length;
        position = i;
    }
    if (!length)
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "no --vary or -D gives '%.*s'", (int)word, input->at);
    else if (!input->names->items[position].is_integer)
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "'%.*s' has a value that is no integer", (int)length, input->at);
    input->at += length;
    input->expression->names_needed = anycl_max(input->expression->names_needed, position + 1);
    return add_node(input, (vary_node){.operation = NAME, .value = (int64_t)position});
}

static size_t parse_operations(parser *input, precedence least);

/* group = "(" operations ")", with more operations after commas for min and max. `combiner` is NUMBER for neither. */
static size_t parse_group(parser *input, operation combiner) {
    if (!take(input, "(")) return fail_expecting(input, "'('");
    if (++input->parentheses > MOST_PARENTHESES)
        anycl_fail(input->err, ANYCL_ERROR_ARGUMENT, "parentheses are nested more than %d deep", MOST_PARENTHESES);
    size_t node = parse_operations(input, EITHER);
    while (combiner != NUMBER && take(input, ","))
        node = add_operation(input, combiner, node, parse_operations(input, EITHER));
    input->parentheses--;
    return take(input, ")") ? node : fail_expecting(input, "')'");
}

/* "-a" is 0 - a, and "not a" is 0 == a. */
static size_t parse_prefixed(parser *input, operation kind, precedence least) {
    size_t zero = add_node(input, (vary_node){.operation = NUMBER});
    return add_operation(input, kind, zero, parse_operations(input, least));
}

/* operand = ("not" | "!" | "-") operations | ["min" | "max"] group | number | name */
static size_t parse_operand(parser *input) {
    if (take(input, "not")) return parse_prefixed(input, EQUAL, NEGATION);
    if (take(input, "!")) return parse_prefixed(input, EQUAL, SIGN);
    if (take(input, "-")) return parse_prefixed(input, SUBTRACT, SIGN);
    if (take(input, "min")) return parse_group(input, MINIMUM);
    if (take(input, "max")) return parse_group(input, MAXIMUM);
    if (is_next(input, "(")) return parse_group(input, NUMBER);
    if (isdigit((unsigned char)*input->at)) return parse_number(input);
    return word_length(input->at) ? parse_name(input) : fail_expecting(input, "a number or a name");
}

static const struct infix *take_infix(parser *input, precedence least) {
    for (const struct infix *infix = infixes; infix < infixes + ANYCL_COUNT_OF(infixes); infix++)
        if (is_next(input, infix->spelling))
            return infix->precedence >= least && take(input, infix->spelling) ? infix : NULL;
    return NULL;
}

/* operations = operand {infix operand}. A chain of comparisons, a < b < c, means a < b and b < c. */
static size_t parse_operations(parser *input, precedence least) {
    size_t left = parse_operand(input), last_compared = SIZE_MAX;
    for (const struct infix *infix; (infix = take_infix(input, least));) {
        size_t right = parse_operations(input, infix->operation == POWER ? EXPONENT : infix->precedence + 1);
        if (infix->precedence == COMPARISON && last_compared != SIZE_MAX)
            left = add_operation(input, AND, left, add_operation(input, infix->operation, last_compared, right));
        else
            left = add_operation(input, infix->operation, left, right);
        last_compared = infix->precedence == COMPARISON ? right : SIZE_MAX;
    }
    return left;
}

bool vary_expression_parse(vary_expression *expression, const char *text, size_t most_parts, const vary_names *names,
                           anycl_error *err) {
    if (strlen(text) > MOST_CHARACTERS)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "it has more than %d characters", MOST_CHARACTERS);
    parser input = {.expression = expression, .names = names, .at = text, .has_axes = most_parts > 1, .err = err};
    for (;; input.at++) {
        expression->roots[expression->part_count++] = parse_operations(&input, EITHER);
        if (err->code || !*input.at) return !err->code;
        if (expression->part_count == most_parts || !strchr("x,", *input.at))
            return fail_expecting(&input, "an operator or the end"), false;
    }
}

static int64_t overflow(anycl_error *err) {
    anycl_fail(err, ANYCL_ERROR_ARGUMENT, "it overflows 64 bits");
    return 0;
}

/* The quotient is rounded down, so the remainder has the sign of the divisor. */
static int64_t divide(operation kind, int64_t dividend, int64_t divisor, anycl_error *err) {
    if (!divisor) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "it divides by zero"), 0;
    if (dividend == INT64_MIN && divisor == -1) return overflow(err);
    int64_t remainder = dividend % divisor;
    bool rounded_up = remainder && (remainder < 0) != (divisor < 0);
    return kind == DIVIDE ? dividend / divisor - rounded_up : remainder + (rounded_up ? divisor : 0);
}

static int64_t power(int64_t base, int64_t exponent, anycl_error *err) {
    if (exponent < 0) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "it has a negative exponent"), 0;
    int64_t result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(result, base, &result)) return overflow(err);
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return overflow(err);
    }
    return result;
}

static int64_t apply(operation kind, int64_t a, int64_t b, anycl_error *err) {
    int64_t result = 0;
    switch (kind) {
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case LESS: return a < b;
    case AT_MOST: return a <= b;
    case GREATER: return a > b;
    case AT_LEAST: return a >= b;
    case ADD: return __builtin_add_overflow(a, b, &result) ? overflow(err) : result;
    case SUBTRACT: return __builtin_sub_overflow(a, b, &result) ? overflow(err) : result;
    case MULTIPLY: return __builtin_mul_overflow(a, b, &result) ? overflow(err) : result;
    case POWER: return power(a, b, err);
    case MINIMUM: return a < b ? a : b;
    case MAXIMUM: return a > b ? a : b;
    default: return divide(kind, a, b, err);
    }
}

static int64_t evaluate(const vary_node *nodes, size_t position, const int64_t *values, anycl_error *err) {
    const vary_node *node = &nodes[position];
    if (node->operation == NUMBER) return node->value;
    if (node->operation == NAME) return values[node->value];
    int64_t left = evaluate(nodes, node->left, values, err);
    if (node->operation == OR) return left ? left : evaluate(nodes, node->right, values, err);
    if (node->operation == AND) return left ? evaluate(nodes, node->right, values, err) : left;
    return apply(node->operation, left, evaluate(nodes, node->right, values, err), err);
}

int64_t vary_expression_evaluate(const vary_expression *expression, size_t part, const int64_t *values,
                                 anycl_error *err) {
    return evaluate(expression->nodes.items, expression->roots[part], values, err);
}
