/* The space of variants: every choice of one value for each --vary that meets every --restrict. Without --vary there
 * is one variant, number 0. */
#ifndef ANYCL_CLI_VARY_SPACE_H
#define ANYCL_CLI_VARY_SPACE_H

#include "cli/command.h"
#include "cli/vary/expression.h"

enum { VARY_MOST_PARAMETERS = 32, VARY_LABEL_LENGTH = 512 };

/* A variant is a number whose digits are the positions of its values. The first parameter's is the highest digit. */
typedef uint64_t vary_variant;
typedef ANYCL_ARRAY(vary_variant) vary_variants;

typedef struct vary_value {
    const char *text;
    int64_t integer; /* if the parameter's values are all integers */
} vary_value;

typedef struct vary_parameter {
    char *name; /* owns the text of the values too */
    ANYCL_ARRAY(vary_value) values;
    bool is_integer;
    uint64_t stride; /* what its digit is worth */
} vary_parameter;

typedef struct vary_restriction {
    const char *text;
    vary_expression expression;
} vary_restriction;

typedef struct vary_space {
    cli_call *call;
    vary_parameter parameters[VARY_MOST_PARAMETERS];
    size_t parameter_count;
    uint64_t combinations; /* before the restrictions */
    ANYCL_ARRAY(vary_restriction) restrictions;
    vary_names names;            /* the -D defines, and then the parameters */
    ANYCL_ARRAY(int64_t) values; /* of the names; see vary_space_values */
    vary_variants listed;        /* in order: all the variants, or else only the first ones */
    bool is_listed_whole;
} vary_space;

/* Reads -D, --vary and --restrict, and lists the variants. Errors are the call's. Free the space even after one. */
bool vary_space_create(vary_space *space, cli_call *call);
void vary_space_free(vary_space *space);

static inline size_t vary_position(const vary_space *space, vary_variant variant, size_t parameter) {
    return variant / space->parameters[parameter].stride % space->parameters[parameter].values.count;
}

static inline const vary_value *vary_value_of(const vary_space *space, vary_variant variant, size_t parameter) {
    return &space->parameters[parameter].values.items[vary_position(space, variant, parameter)];
}

/* The values of all the names in a variant, for vary_expression_evaluate. They last until the space is next used. */
const int64_t *vary_space_values(vary_space *space, vary_variant variant);

/* Whether a combination meets the restrictions. One that cannot be evaluated is wrong usage. */
bool vary_space_allows(vary_space *space, vary_variant variant);

/* A random variant, each as likely as any other. False if it found none, where they are very sparse. */
bool vary_space_draw(vary_space *space, uint64_t *random, vary_variant *variant);

/* "W=4 L=64". Returns `label`. */
const char *vary_label(const vary_space *space, vary_variant variant, char label[VARY_LABEL_LENGTH]);

#endif
