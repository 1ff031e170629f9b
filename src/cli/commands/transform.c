/* anycl transform */
#include "base/text.h"
#include "cli/session.h"
#include "io/array.h"
#include "io/number.h"
#include <stdlib.h>
#include <string.h>

enum { NO_REDUCTION = -1 };
static const char *const ops[] = {"sum", "min", "max", "argmin", "argmax", NULL};

/* The command's operands. Operand i has its name in `texts[i]`, and its data in `arrays[i]` or `scalars[i]`. */
typedef struct named_data {
    size_t count;
    anycl_operand operands[ANYCL_MAX_OPERANDS];
    char *texts[ANYCL_MAX_OPERANDS];
    io_array arrays[ANYCL_MAX_OPERANDS];
    uint64_t scalars[ANYCL_MAX_OPERANDS];
    const io_array *model; /* the first array that is not whole, whose shape the result has; or NULL */
} named_data;

/* The type that OpenCL C would give this literal, or ANYCL_RECORD if it is no number. */
static anycl_type type_of_literal(const char *text) {
    static const anycl_type integers[] = {ANYCL_I32, ANYCL_I64, ANYCL_U64};
    uint64_t unused = 0;
    if (io_parse_number(text, ANYCL_F64, &unused) == IO_NOT_A_NUMBER) return ANYCL_RECORD;
    bool has_fraction = strpbrk(text, ".eE") && !strpbrk(text, "xX");
    for (size_t i = 0; !has_fraction && i < ANYCL_COUNT_OF(integers); i++)
        if (io_parse_number(text, integers[i], &unused) == IO_PARSED) return integers[i];
    return ANYCL_F64;
}

static bool same_shape(const io_array *a, const io_array *b) {
    return a->dimensions < 2 || b->dimensions < 2 ||
           (a->dimensions == b->dimensions && memcmp(a->shape, b->shape, a->dimensions * sizeof *a->shape) == 0);
}

static void read_array(named_data *data, size_t place, const char *path, anycl_error *err) {
    io_array *array = &data->arrays[place];
    if (!io_array_read(array, path, data->operands[place].type, &cli_warnings, err) || data->operands[place].whole)
        return;
    if (!data->model) data->model = array;
    if (!same_shape(data->model, array))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has another shape than the arrays before it", path);
}

/* NAME[:TYPE]=VALUE, where the name may end in []. */
static void read_operand(cli_call *call, named_data *data, const char *given) {
    size_t place = data->count++;
    char *name = data->texts[place] = anycl_duplicate(given, call->err), *value = name ? strchr(name, '=') : NULL;
    if (!value) {
        cli_misuse(call, "an operand is NAME=FILE or NAME=NUMBER, not '%s'", given);
        return;
    }
    *value++ = '\0';
    char *type_name = strchr(name, ':');
    if (type_name) *type_name++ = '\0';
    char *brackets = strstr(name, "[]");
    anycl_operand *operand = &data->operands[place];
    *operand = (anycl_operand){.name = name, .whole = brackets && strcmp(brackets, "[]") == 0};
    if (operand->whole) *brackets = '\0';
    if (type_name) operand->type = io_type_named(type_name);
    if (type_name && (operand->type == ANYCL_RECORD || operand->type == ANYCL_F16)) {
        cli_misuse(call, "the type of %s must be one of i8 to u64, f32 and f64, not '%s'", name, type_name);
        return;
    }
    anycl_type literal = operand->whole ? ANYCL_RECORD : type_of_literal(value);
    if (literal == ANYCL_RECORD) {
        read_array(data, place, value, call->err);
        return;
    }
    if (!type_name) operand->type = literal;
    operand->value = &data->scalars[place];
    io_parsed parsed = io_parse_number(value, operand->type, &data->scalars[place]);
    if (parsed != IO_PARSED)
        cli_misuse(call, "%s is %s for the %s %s", value, io_parse_problem(parsed), anycl_type_name(operand->type),
                   name);
}

/* Asks the compiler for the type that the expression has after C's promotions. The text is never evaluated, and so
 * scalars can stand in for the arrays, which may be empty. */
static anycl_type find_type(anycl_context *ctx, anycl_expression probe, anycl_error *err) {
    static const anycl_type types[] = {ANYCL_U32, ANYCL_U64, ANYCL_I32, ANYCL_I64, ANYCL_F32, ANYCL_F64};
    static const uint64_t zero = 0;
    anycl_operand stand_ins[ANYCL_MAX_OPERANDS];
    for (size_t i = 0; i < probe.operand_count; i++) {
        stand_ins[i] = probe.operands[i];
        if (stand_ins[i].buffer && !stand_ins[i].whole)
            stand_ins[i] = (anycl_operand){
                .name = stand_ins[i].name, .type = anycl_buffer_type(stand_ins[i].buffer), .value = &zero};
    }
    anycl_text text = {0};
    /* The first copy has the user's own lines and columns, for the compiler's errors. */
    anycl_text_print(&text,
                     "(sizeof(\n#line 1 \"expression\"\n%s\n) == 8) + 2 * ((0 ? (%s\n) : -1) < 0) + "
                     "2 * ((0 ? (%s\n) : 1) / 2 != 0)",
                     probe.text, probe.text, probe.text);
    probe = (anycl_expression){
        sizeof probe, anycl_text_get(&text, err), probe.definitions, stand_ins, probe.operand_count, 1, ANYCL_U32};
    uint32_t found = 0;
    anycl_buffer *answer = anycl_buffer_new(ctx, ANYCL_U32, 1, err);
    anycl_transform(&probe, answer, err);
    anycl_read(answer, &found, 1, err);
    anycl_text_free(&text);
    return types[found % ANYCL_COUNT_OF(types)];
}

/* Each of these three makes `output`, and returns the buffer that holds its elements. */

static anycl_buffer *transform(anycl_context *ctx, const anycl_expression *expression, const io_array *model,
                               io_array *output, anycl_error *err) {
    io_array_like(output, model, expression->type, err);
    output->is_bool = false;
    anycl_buffer *values = io_array_output(ctx, output, err);
    anycl_transform(expression, values, err);
    return values;
}

static anycl_buffer *keep_where(anycl_context *ctx, const anycl_expression *expression, const char *predicate,
                                io_array *output, anycl_error *err) {
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.predicate = predicate;
    io_array_new(output, expression->type, expression->count, err);
    anycl_buffer *values = io_array_output(ctx, output, err), *count = anycl_buffer_new(ctx, ANYCL_U64, 1, err);
    anycl_transform_select(expression, values, count, &options, err);
    anycl_read(count, &output->count, 1, err);
    return anycl_buffer_view(values, 0, output->count, err);
}

static anycl_buffer *reduce(anycl_context *ctx, const anycl_expression *expression, anycl_op op, io_array *output,
                            anycl_error *err) {
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    options.op = op;
    io_array_new(output, anycl_reduce_type(expression->type, op), 1, err);
    anycl_buffer *result = io_array_output(ctx, output, err);
    anycl_transform_reduce(expression, result, &options, err);
    /* The library's identity would look like an element, or like an index. */
    output->count = expression->count || op == ANYCL_SUM;
    if (!err->code && !output->count) cli_message("the input is empty, so it has no %s", ops[op]);
    return result;
}

static void check_usage(cli_call *call) {
    if (!cli_flag(call, "expression")) cli_misuse(call, "give the expression with --expression");
    if (cli_flag(call, "where") && cli_flag(call, "reduce"))
        cli_misuse(call, "--where and --reduce do not go together; to sum some values, write CONDITION ? VALUE : 0");
    if (call->operand_count > ANYCL_MAX_OPERANDS)
        cli_misuse(call, "there can be %d operands at most", ANYCL_MAX_OPERANDS);
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    check_usage(call);
    int op = cli_choice(call, "reduce", ops, NO_REDUCTION);
    named_data data = {0};
    io_array counted = {.count = cli_count(call, "count", 0, 0, INT64_MAX / 8)}, output = {0};
    anycl_type type = cli_type(call, "type", ANYCL_RECORD);
    for (size_t i = 0; i < call->operand_count && !err->code; i++) read_operand(call, &data, call->operands[i]);
    if (!data.model == !cli_flag(call, "count")) cli_misuse(call, "give either an array, as NAME=FILE, or --count");
    const io_array *model = data.model ? data.model : &counted;

    anycl_context *ctx = cli_open(call);
    for (size_t i = 0; i < data.count; i++)
        if (!data.operands[i].value) data.operands[i].buffer = io_array_input(ctx, &data.arrays[i], err);
    anycl_expression expression = {sizeof expression,
                                   cli_value(call, "expression"),
                                   cli_value(call, "definitions"),
                                   data.operands,
                                   data.count,
                                   model->count,
                                   type};
    if (type == ANYCL_RECORD && !err->code) expression.type = find_type(ctx, expression, err);
    anycl_buffer *result = NULL;
    if (op != NO_REDUCTION)
        result = reduce(ctx, &expression, (anycl_op)op, &output, err);
    else if (cli_flag(call, "where"))
        result = keep_where(ctx, &expression, cli_value(call, "where"), &output, err);
    else
        result = transform(ctx, &expression, model, &output, err);
    anycl_map(result, ANYCL_READ, err);
    io_array_write(&output, cli_value(call, "output"), err);
    cli_close(call, ctx);
    io_array_free(&output);
    for (size_t i = 0; i < data.count; i++) {
        io_array_free(&data.arrays[i]);
        free(data.texts[i]);
    }
}

const cli_command cli_command_transform = {
    .name = "transform",
    .summary = "evaluate an expression in OpenCL C for each element of some arrays",
    .operands = "NAME=FILE... [NAME=NUMBER...]",
    .details =
        "In the expression, an array's name stands for its element at `index`, which counts from 0 in C order. Files\n"
        "are .npy, or text with one number a line. NAME[]=FILE gives a whole array, to be indexed as NAME[i] within\n"
        "its bounds. A number has the type of that literal in C, so 2 is i32 and 2.5 is f64; NAME:f32=2.5 gives a\n"
        "number or a text file another type. Arithmetic is C's: 7 / 2 is 3, and overflow is not detected.",
    .example = "anycl transform --expression 'a * x + y' a:f32=2.5 x=x.npy y=y.npy --output z.npy",
    .options = (const cli_option[]){{"expression", "TEXT", "OpenCL C, as it would be written for scalars", 'e'},
                                    {"definitions", "TEXT", "functions and macros for it to use", 0},
                                    {"type", "TYPE", "convert the values to this (default: the expression's type)", 0},
                                    {"count", "N", "how many values, if no array says", 'n'},
                                    {"where", "TEXT", "keep only the values for which this expression is true", 0},
                                    {"reduce", "OP", "give their sum, min, max, argmin or argmax, in one pass", 0},
                                    {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
                                    {0}},
    .computes = true,
    .run = run,
};
