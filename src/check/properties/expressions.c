/* Checks of the calls that take an expression. One expression serves them all. It mixes types of every width, a table,
 * a scalar and the index, and its comparisons and `?:` would give other values if they were applied to vectors. */
#include "check/properties/data.h"
#include "primitives/reference.h"
#include <stdio.h>
#include <string.h>

enum { TABLE_LENGTH = 16, OPERAND_COUNT = 5, BINS = 64 };

static const char definitions[] = "int sign_of(float value) { return (value > 0) - (value < 0); }";
static const char text[] = "(k < 128 ? x * scale : -x) + table[k % 16] * sign_of(x) + (w > 0) - (char)(index % 3 == 0)";
static const char predicate[] = "(k ^ index) % 3 == 0 || w < 0 && x > scale";

/* The operands, and the expression's values as the host computes them, which are small whole numbers. */
typedef struct evaluated {
    check_array x, k, w, table, values;
    int32_t scale;
    anycl_operand operands[OPERAND_COUNT];
    anycl_expression expression;
} evaluated;

static double value_at(const evaluated *input, uint64_t index) {
    float x = ((const float *)input->x.host)[index];
    uint8_t k = ((const uint8_t *)input->k.host)[index];
    int16_t entry = ((const int16_t *)input->table.host)[k % TABLE_LENGTH];
    int whole = entry * ((x > 0) - (x < 0)) + (((const int64_t *)input->w.host)[index] > 0) - (index % 3 == 0);
    return (k < 128 ? (double)x * input->scale : -x) + whole;
}

static bool passes_at(const evaluated *input, uint64_t index) {
    return (((const uint8_t *)input->k.host)[index] ^ index) % 3 == 0 ||
           (((const int64_t *)input->w.host)[index] < 0 && ((const float *)input->x.host)[index] > (float)input->scale);
}

/* A tile is read in vectors only if every array is aligned, which independent draws would seldom give. */
static check_array new_operand(check_run *run, anycl_type type, bool aligned) {
    check_array array = check_array_new(run, type, 0, run->count);
    while (aligned && array.lead % 4 && !run->err->code) {
        check_array_free(&array);
        array = check_array_new(run, type, 0, run->count);
    }
    return array;
}

static void evaluate(check_run *run, evaluated *input, anycl_type type) {
    bool aligned = check_below(run, 2);
    input->x = new_operand(run, ANYCL_F32, aligned);
    input->k = new_operand(run, ANYCL_U8, aligned);
    input->w = new_operand(run, ANYCL_I64, aligned);
    input->table = check_array_new(run, ANYCL_I16, 0, TABLE_LENGTH);
    input->values = check_array_new(run, type, 0, run->count);
    input->scale = (int32_t)check_below(run, 7) - 3;
    check_fill_small_wholes(run, &input->x);
    check_fill_small_wholes(run, &input->table);
    for (uint64_t i = 0; i < run->count && !run->err->code; i++) check_set(&input->values, i, value_at(input, i));
    check_upload(run, &input->x);
    check_upload(run, &input->k);
    check_upload(run, &input->w);
    check_upload(run, &input->table);
    input->operands[0] = (anycl_operand){.name = "scale", .type = ANYCL_I32, .value = &input->scale};
    input->operands[1] = (anycl_operand){.name = "x", .buffer = input->x.view};
    input->operands[2] = (anycl_operand){.name = "table", .buffer = input->table.view, .whole = true};
    input->operands[3] = (anycl_operand){.name = "k", .buffer = input->k.view};
    input->operands[4] = (anycl_operand){.name = "w", .buffer = input->w.view};
    input->expression =
        (anycl_expression){sizeof(anycl_expression), text, definitions, input->operands, OPERAND_COUNT, 0, type};
}

static void free_evaluated(evaluated *input) {
    check_array_free(&input->values);
    check_array_free(&input->table);
    check_array_free(&input->w);
    check_array_free(&input->k);
    check_array_free(&input->x);
}

/* Now and then the operand that has the values' type, if one does, and otherwise `spare`, which it makes. */
static check_array *output_for(check_run *run, evaluated *input, check_array *spare) {
    anycl_type type = input->values.type;
    if (type == ANYCL_F32) return check_output_for(run, &input->x, spare);
    if (type == ANYCL_I64) return check_output_for(run, &input->w, spare);
    *spare = check_array_new(run, type, 0, run->count);
    check_upload(run, spare);
    return spare;
}

static void run_scan(check_run *run, evaluated *input, int op) {
    check_array spare, *output = output_for(run, input, &spare);
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    options.op = (anycl_op)op;
    options.exclusive = check_below(run, 2);
    if (!anycl_transform_scan(&input->expression, output->view, &options, run->err))
        anycl_reference_scan(output->type, options.op, options.exclusive, input->values.host, NULL, NULL, output->host,
                             run->count);
    check_compare(run, output, "output", false);
    check_array_free(&spare);
}

static void run_reduce(check_run *run, evaluated *input, int op) {
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    options.op = (anycl_op)op;
    check_array result = check_array_new(run, anycl_reduce_type(input->values.type, options.op), 0, 1);
    check_upload(run, &result);
    if (!anycl_transform_reduce(&input->expression, result.view, &options, run->err))
        anycl_reference_reduce(input->values.type, options.op, input->values.host, run->count, result.host);
    check_compare(run, &result, "result", false);
    check_array_free(&result);
}

enum rule { BY_PREDICATE, UNIQUE_PARTITION };

static void run_select(check_run *run, evaluated *input, int rule) {
    check_array spare, *output = output_for(run, input, &spare), *values = &input->values;
    check_array kept = check_array_new(run, ANYCL_U64, 0, 1), flags = check_array_new(run, ANYCL_U8, 0, run->count);
    check_upload(run, &kept);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.predicate = rule == BY_PREDICATE ? predicate : NULL;
    options.unique = options.partition = rule == UNIQUE_PARTITION;
    if (!anycl_transform_select(&input->expression, output->view, kept.view, &options, run->err)) {
        if (options.unique) anycl_reference_run_starts(values->type, values->host, (uint8_t *)flags.host, run->count);
        for (uint64_t i = 0; options.predicate && i < run->count; i++) flags.host[i] = (char)passes_at(input, i);
        *(uint64_t *)kept.host = anycl_reference_select(values->size, values->host, (uint8_t *)flags.host,
                                                        options.partition, output->host, run->count);
    }
    check_compare(run, &kept, "count", true);
    check_compare(run, output, "output", false);
    check_array_free(&flags);
    check_array_free(&kept);
    check_array_free(&spare);
}

static void run_histogram(check_run *run, evaluated *input, int bins) {
    const double low = -32, high = 32;
    check_array counts = check_array_new(run, ANYCL_U64, 0, (uint64_t)bins);
    check_upload(run, &counts);
    if (!anycl_transform_histogram(&input->expression, counts.view, low, high, run->err))
        anycl_reference_histogram(input->values.type, input->values.host, run->count, low, high,
                                  (uint64_t *)counts.host, counts.count);
    check_compare(run, &counts, "counts", true);
    check_array_free(&counts);
}

/* Each name is one word, which keeps these builds few in the tests' sample. */
static const struct variant {
    const char *name;
    void (*run)(check_run *run, evaluated *input, int option);
    anycl_type type;
    int option;
} variants[] = {
    {"sum", run_reduce, ANYCL_F32, ANYCL_SUM},
    {"argmax", run_reduce, ANYCL_I16, ANYCL_ARGMAX},
    {"scan", run_scan, ANYCL_I64, ANYCL_SUM},
    {"select", run_select, ANYCL_F32, BY_PREDICATE},
    {"unique", run_select, ANYCL_I32, UNIQUE_PARTITION},
    {"histogram", run_histogram, ANYCL_I32, BINS},
};

static void describe_variant(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", variants[variant].name);
}

static void run_variant(check_run *run) {
    const struct variant *which = &variants[run->variant];
    evaluated input;
    evaluate(run, &input, which->type);
    if (!run->err->code) which->run(run, &input, which->option);
    free_evaluated(&input);
}

const check_family check_fused = {"fused", ANYCL_COUNT_OF(variants), describe_variant, run_variant, 4};

static const anycl_type transformed_types[] = {ANYCL_F32, ANYCL_I64, ANYCL_I8};

static void describe_transform(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", anycl_type_name(transformed_types[variant]));
}

static void run_transform(check_run *run) {
    evaluated input;
    evaluate(run, &input, transformed_types[run->variant]);
    check_array spare, *output = output_for(run, &input, &spare);
    if (!anycl_transform(&input.expression, output->view, run->err))
        memcpy(output->host, input.values.host, output->count * output->size);
    check_compare(run, output, "output", false);
    check_array_free(&spare);
    free_evaluated(&input);
}

const check_family check_transform = {"transform", ANYCL_COUNT_OF(transformed_types), describe_transform, run_transform,
                                      4};
