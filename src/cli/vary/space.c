/* Reading the options that define a space, and finding the variants in it. */
#include "cli/vary/space.h"
#include "base/random.h"
#include "io/number.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Listing stops at either of the first two limits, within about a second. The rest of the space is then sampled. */
enum { MOST_LISTED = 100000, MOST_LISTING_STEPS = 5000000, MOST_DRAWS = 1000000 };

static size_t identifier_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

/* As the compiler will read it, where a leading zero means octal. */
static bool parse_integer(const char *text, int64_t *integer) {
    const char *digits = text + (*text == '-');
    bool is_hexadecimal = strncasecmp(digits, "0x", 2) == 0;
    bool is_decimal = !digits[strspn(digits, "0123456789")] && (digits[0] != '0' || !digits[1]);
    return (is_hexadecimal || is_decimal) && io_parse_number(text, ANYCL_I64, integer) == IO_PARSED;
}

static void add_name(vary_space *space, vary_name name, int64_t value) {
    (void)ANYCL_APPEND(&space->names, name, space->call->err);
    (void)ANYCL_APPEND(&space->values, value, space->call->err);
}

static void add_define(vary_space *space, const char *text) {
    size_t length = strcspn(text, "=");
    int64_t value = 1;
    bool is_integer = !text[length] || parse_integer(text + length + 1, &value);
    add_name(space, (vary_name){{text, length}, is_integer}, value);
}

static void add_values(vary_parameter *parameter, char *list, cli_call *call) {
    for (const char *text; !call->err->code && (text = anycl_next_piece(&list, ','));) {
        if (!*text) cli_misuse(call, "--vary %s has an empty value", parameter->name);
        for (size_t i = 0; i < parameter->values.count; i++)
            if (strcmp(parameter->values.items[i].text, text) == 0)
                cli_misuse(call, "--vary %s has the value %s twice", parameter->name, text);
        vary_value value = {.text = text};
        parameter->is_integer &= parse_integer(text, &value.integer);
        (void)ANYCL_APPEND(&parameter->values, value, call->err);
    }
}

static void add_parameter(vary_space *space, const char *text) {
    cli_call *call = space->call;
    anycl_string name = {text, identifier_length(text)};
    if (!name.length || text[name.length] != '=' || !text[name.length + 1])
        cli_misuse(call, "--vary takes a name and its values, such as W=1,2,4, not '%s'", text);
    for (size_t i = 0; i < space->names.count; i++)
        if (anycl_string_compare(space->names.items[i].text, name) == 0)
            cli_misuse(call, "%.*s is given by --vary, and again by -D or --vary", (int)name.length, text);
    if (space->parameter_count == VARY_MOST_PARAMETERS)
        cli_misuse(call, "--vary can be given at most %d times", VARY_MOST_PARAMETERS);
    char *copy = anycl_duplicate(text, call->err);
    if (!copy) return;
    copy[name.length] = '\0';
    vary_parameter *parameter = &space->parameters[space->parameter_count++];
    *parameter = (vary_parameter){.name = copy, .is_integer = true};
    add_values(parameter, copy + name.length + 1, call);
    add_name(space, (vary_name){name, parameter->is_integer}, 0);
}

static void add_restriction(vary_space *space, const char *text) {
    if (!ANYCL_APPEND(&space->restrictions, (vary_restriction){.text = text}, space->call->err)) return;
    anycl_error cause = {0};
    vary_expression *expression = &space->restrictions.items[space->restrictions.count - 1].expression;
    if (!vary_expression_parse(expression, text, 1, &space->names, &cause))
        cli_misuse(space->call, "--restrict '%.200s': %s", text, cause.message);
}

static void add_each(vary_space *space, const char *option, void (*add)(vary_space *space, const char *text)) {
    const cli_call *call = space->call;
    for (size_t i = 0; i < call->setting_count && !call->err->code; i++)
        if (strcmp(call->settings[i].name, option) == 0) add(space, call->settings[i].value);
}

static size_t define_count(const vary_space *space) { return space->names.count - space->parameter_count; }

const int64_t *vary_space_values(vary_space *space, vary_variant variant) {
    for (size_t i = 0; i < space->parameter_count; i++)
        space->values.items[define_count(space) + i] = vary_value_of(space, variant, i)->integer;
    return space->values.items;
}

/* The first restriction that the variant breaks, or NULL. */
static const vary_restriction *broken_restriction(vary_space *space, vary_variant variant) {
    const int64_t *values = vary_space_values(space, variant);
    anycl_error cause;
    cause.code = ANYCL_OK; /* clearing the whole of it would take longer than the restrictions do */
    for (size_t i = 0; i < space->restrictions.count; i++) {
        const vary_restriction *restriction = &space->restrictions.items[i];
        bool holds = vary_expression_evaluate(&restriction->expression, 0, values, &cause);
        if (cause.code)
            cli_misuse(space->call, "--restrict '%.200s': with %s, %s", restriction->text,
                       vary_label(space, variant, (char[VARY_LABEL_LENGTH]){0}), cause.message);
        if (cause.code || !holds) return restriction;
    }
    return NULL;
}

bool vary_space_allows(vary_space *space, vary_variant variant) { return !broken_restriction(space, variant); }

/* A restriction that is broken stays so until a parameter that it uses changes, so those combinations are skipped. */
static void list_variants(vary_space *space) {
    anycl_error *err = space->call->err;
    vary_variant next = 0;
    for (size_t steps = 0; next < space->combinations && !err->code; steps++) {
        if (steps == MOST_LISTING_STEPS || space->listed.count == MOST_LISTED) return;
        const vary_restriction *broken = broken_restriction(space, next);
        if (broken) {
            size_t needed = broken->expression.names_needed, defines = define_count(space);
            uint64_t stride = needed > defines ? space->parameters[needed - defines - 1].stride : space->combinations;
            next += stride - next % stride;
        } else {
            (void)ANYCL_APPEND(&space->listed, next, err);
            next++;
        }
    }
    space->is_listed_whole = true;
}

bool vary_space_create(vary_space *space, cli_call *call) {
    *space = (vary_space){.call = call, .combinations = 1};
    add_each(space, "define", add_define);
    add_each(space, "vary", add_parameter);
    add_each(space, "restrict", add_restriction);
    for (size_t i = space->parameter_count; i-- > 0 && !call->err->code;) {
        space->parameters[i].stride = space->combinations;
        if (__builtin_mul_overflow(space->combinations, space->parameters[i].values.count, &space->combinations))
            cli_misuse(call, "the values of --vary have 2^64 combinations or more");
    }
    list_variants(space);
    vary_variant found = 0;
    if (call->err->code || space->listed.count) return !call->err->code;
    if (space->is_listed_whole) return cli_misuse(call, "no variant meets every --restrict");
    if (!vary_space_draw(space, &(uint64_t){0}, &found))
        return cli_misuse(call, "no variant was found that meets every --restrict; give --vary fewer values");
    return ANYCL_APPEND(&space->listed, found, call->err);
}

void vary_space_free(vary_space *space) {
    for (size_t i = 0; i < space->parameter_count; i++) {
        free(space->parameters[i].name);
        free(space->parameters[i].values.items);
    }
    for (size_t i = 0; i < space->restrictions.count; i++) free(space->restrictions.items[i].expression.nodes.items);
    free(space->restrictions.items);
    free(space->names.items);
    free(space->values.items);
    free(space->listed.items);
}

bool vary_space_draw(vary_space *space, uint64_t *random, vary_variant *variant) {
    if (space->is_listed_whole) {
        *variant = space->listed.items[anycl_random(random) % space->listed.count];
        return true;
    }
    for (size_t draws = 0; draws < MOST_DRAWS && !space->call->err->code; draws++) {
        *variant = anycl_random(random) % space->combinations;
        if (vary_space_allows(space, *variant)) return true;
    }
    return false;
}

const char *vary_label(const vary_space *space, vary_variant variant, char label[VARY_LABEL_LENGTH]) {
    label[0] = '\0';
    for (size_t i = 0, length = 0; i < space->parameter_count && length < VARY_LABEL_LENGTH; i++)
        length += (size_t)snprintf(label + length, VARY_LABEL_LENGTH - length, "%s%s=%s", i ? " " : "",
                                   space->parameters[i].name, vary_value_of(space, variant, i)->text);
    return label;
}
