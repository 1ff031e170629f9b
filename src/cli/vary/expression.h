/* Integer expressions, as in `--global 4096//W` and `--restrict 'W*L<=256'`. They mean what they do in Python, but
 * that `/` is `//`, and that C's `&&`, `||` and `!` are accepted too. docs/tuning.md lists the operators. */
#ifndef ANYCL_CLI_VARY_EXPRESSION_H
#define ANYCL_CLI_VARY_EXPRESSION_H

#include "base/array.h"
#include "base/text.h"

/* A name that an expression may use. Its position among the names is that of its value among the values. */
typedef struct vary_name {
    anycl_string text;
    bool is_integer; /* otherwise, using it is an error */
} vary_name;

typedef ANYCL_ARRAY(vary_name) vary_names;

/* One expression, or up to three that are split by `x` or commas. Start as {0}; `nodes.items` is released with free().
 */
typedef struct vary_expression {
    ANYCL_ARRAY(struct vary_node) nodes;
    size_t roots[3], part_count;
    size_t names_needed; /* it uses none of the names from this position on */
} vary_expression;

/* An error says what is wrong with the text, without quoting all of it. */
bool vary_expression_parse(vary_expression *expression, const char *text, size_t most_parts, const vary_names *names,
                           anycl_error *err);

/* Division by zero and overflow are errors. */
int64_t vary_expression_evaluate(const vary_expression *expression, size_t part, const int64_t *values,
                                 anycl_error *err);

#endif
