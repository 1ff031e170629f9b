/* Checking an expression's operands, and describing them to a kernel. */
#include "primitives/input.h"
#include "base/types.h"
#include "runtime/programs/directive.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_OTHER_ARGUMENTS = 16, ROLE_LENGTH = 96 };

typedef enum operand_kind { ARRAY, TABLE, SCALAR, KIND_COUNT } operand_kind;

static operand_kind kind_of(const anycl_operand *operand) {
    if (!operand->buffer) return SCALAR;
    return operand->whole ? TABLE : ARRAY;
}

static anycl_type type_of(const anycl_operand *operand) {
    return operand->buffer ? operand->buffer->type : operand->type;
}

void anycl_input_of(anycl_input *input, anycl_buffer *buffer) {
    *input = (anycl_input){.ctx = buffer->ctx,
                           .type = buffer->type,
                           .element_size = buffer->element_size,
                           .count = buffer->count,
                           .operand_count = 1,
                           .operands = {{.buffer = buffer}}};
}

anycl_context *anycl_enter_input(anycl_input *input, anycl_buffer *buffer, anycl_error *err) {
    anycl_context *ctx = anycl_enter_buffer(buffer, "the input", err);
    if (ctx) anycl_input_of(input, buffer);
    return ctx;
}

/* The keywords here are those that someone who knows C could take for free names. The compiler finds the rest. */
static bool is_reserved(const char *name) {
    static const char *const words[] = {"index",   "global", "local", "constant", "private",
                                        "generic", "kernel", "half",  "pipe"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(words); i++)
        if (strcmp(name, words[i]) == 0) return true;
    return strncasecmp(name, "anycl_", strlen("anycl_")) == 0;
}

static bool check_name(const anycl_operand *operands, size_t place, anycl_error *err) {
    const char *name = operands[place].name;
    if (!name) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "operand %zu has no name", place);
    if (!*name || name[strspn(name, ANYCL_WORD_CHARACTERS)] || (*name >= '0' && *name <= '9'))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "the name of operand %zu must be of letters, digits and _, and not start with a digit",
                          place);
    if (is_reserved(name))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an operand cannot be named %s, which OpenCL C or anycl reserves",
                          name);
    for (size_t earlier = 0; earlier < place; earlier++)
        if (strcmp(name, operands[earlier].name) == 0)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "two operands are named %s", name);
    return true;
}

static bool check_operand(anycl_context *ctx, const anycl_operand *operand, anycl_error *err) {
    char role[ROLE_LENGTH] = "operand ";
    strncat(role, operand->name, sizeof role - strlen(role) - 1);
    if (!operand->buffer == !operand->value)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s needs exactly one of `buffer` and `value`", role);
    if (operand->buffer && !anycl_buffer_check(ctx, operand->buffer, role, err)) return false;
    if (!anycl_type_size(type_of(operand)))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must have the type of a scalar, such as f32", role);
    if (type_of(operand) == ANYCL_F64) anycl_require_fp64(ctx, "work on f64 operands", err);
    return anycl_refuse_half(type_of(operand), "an expression", err) && !err->code;
}

static bool take_operands(anycl_input *input, const anycl_expression *expression, anycl_error *err) {
    const anycl_operand *operands = expression->operands;
    size_t count = expression->operand_count;
    if (count > ANYCL_MAX_OPERANDS)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "an expression has at most %d operands, not %zu", ANYCL_MAX_OPERANDS,
                          count);
    if (count && !operands) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the expression's operands are NULL");
    for (size_t i = 0; i < count; i++)
        if (!check_name(operands, i, err) || !check_operand(input->ctx, &operands[i], err)) return false;
    for (operand_kind kind = ARRAY; kind < KIND_COUNT; kind++)
        for (size_t i = 0; i < count; i++)
            if (kind_of(&operands[i]) == kind) input->operands[input->operand_count++] = operands[i];
    return true;
}

static bool take_count(anycl_input *input, uint64_t stated, uint64_t otherwise, anycl_error *err) {
    const anycl_operand *first = input->operands, *end = first + input->operand_count;
    bool has_arrays = first < end && kind_of(first) == ARRAY;
    input->count = has_arrays ? first->buffer->count : stated ? stated : otherwise;
    if (stated && stated != input->count)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "the expression's count is %" PRIu64 ", but operand %s has %" PRIu64 " elements", stated,
                          first->name, input->count);
    for (const anycl_operand *other = first; other < end && kind_of(other) == ARRAY; other++)
        if (other->buffer->count != input->count)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                              "operands %s and %s must be equally long, but have %" PRIu64 " and %" PRIu64 " elements",
                              first->name, other->name, input->count, other->buffer->count);
    return true;
}

/* `like` is a buffer of the type to take if none is stated, or NULL. */
static bool take_type(anycl_input *input, anycl_type stated, const anycl_buffer *like, anycl_error *err) {
    input->type = stated == ANYCL_RECORD && like ? like->type : stated;
    input->element_size = stated == ANYCL_RECORD && like ? like->element_size : anycl_type_size(stated);
    if (!input->element_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the expression's `type` must be that of a scalar, such as f32");
    if (input->type == ANYCL_RECORD && !input->definitions)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "an expression that gives records needs `definitions` that declare `element`");
    return true;
}

anycl_context *anycl_enter_expression(anycl_input *input, const anycl_expression *given, const anycl_buffer *output,
                                      const char *role, anycl_output_gives gives, anycl_error *err) {
    anycl_expression expression = ANYCL_EXPRESSION_INIT;
    if (anycl_take_options(&expression, given, err) && !expression.text)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, given ? "the expression has no text" : "the expression is NULL");
    anycl_context *ctx = anycl_enter_buffer(output, role, err);
    if (!ctx) return NULL;
    *input = (anycl_input){.ctx = ctx, .text = expression.text, .definitions = expression.definitions};
    if (take_operands(input, &expression, err) &&
        take_count(input, expression.count, gives == ANYCL_GIVES_TYPE_AND_COUNT ? output->count : 0, err) &&
        take_type(input, expression.type, gives == ANYCL_GIVES_NOTHING ? NULL : output, err))
        return ctx;
    anycl_leave(ctx, err);
    return NULL;
}

bool anycl_input_check_output(const anycl_input *input, const anycl_buffer *output, anycl_error *err) {
    if (!anycl_buffer_expect(input->ctx, output, "the output", input->type, input->count, err)) return false;
    if (input->element_size != output->element_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the output must have records of %zu bytes, not %zu",
                          input->element_size, output->element_size);
    for (const anycl_operand *operand = input->operands; operand < input->operands + input->operand_count; operand++) {
        if (kind_of(operand) == ARRAY) anycl_buffers_same_or_disjoint(operand->buffer, output, err);
        if (kind_of(operand) == TABLE && anycl_buffers_overlap(operand->buffer, output))
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "operand %s is whole, and so must not overlap the output",
                       operand->name);
    }
    return !err->code;
}

bool anycl_input_overlaps(const anycl_input *input, const anycl_buffer *buffer) {
    for (size_t i = 0; i < input->operand_count; i++)
        if (input->operands[i].buffer && anycl_buffers_overlap(input->operands[i].buffer, buffer)) return true;
    return false;
}

bool anycl_input_check_apart(const anycl_input *input, const anycl_buffer *buffer, const char *roles,
                             anycl_error *err) {
    if (!err->code && anycl_input_overlaps(input, buffer))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s overlap, and must be disjoint", roles);
    return !err->code;
}

anycl_hash anycl_input_hash(anycl_hash hash, const anycl_input *input) {
    uint8_t codes[3 + 2 * ANYCL_MAX_OPERANDS] = {(uint8_t)input->type, input->text != NULL, input->definitions != NULL};
    size_t count = 3;
    for (size_t i = 0; input->text && i < input->operand_count; i++) {
        codes[count++] = (uint8_t)kind_of(&input->operands[i]);
        codes[count++] = (uint8_t)type_of(&input->operands[i]);
        hash = anycl_hash_string(hash, input->operands[i].name);
    }
    return anycl_hash_string(anycl_hash_string(anycl_hash_bytes(hash, codes, count), input->text), input->definitions);
}

void anycl_input_define(const anycl_input *input, anycl_text *preamble) {
    static const char *const lists[] = {[ARRAY] = "EACH_ARRAY", [TABLE] = "EACH_TABLE", [SCALAR] = "EACH_SCALAR"};
    if (!input->text) {
        anycl_text_print(preamble, "#define COMPUTED 0\n#define EACH_ARRAY(APPLY) APPLY(element, operand0)\n"
                                   "#define EACH_TABLE(APPLY)\n#define EACH_SCALAR(APPLY)\n");
        return;
    }
    anycl_text_print(preamble, "#define COMPUTED 1");
    size_t i = 0;
    for (operand_kind kind = ARRAY; kind < KIND_COUNT; kind++) {
        anycl_text_print(preamble, "\n#define %s(APPLY)", lists[kind]);
        for (; i < input->operand_count && kind_of(&input->operands[i]) == kind; i++)
            anycl_text_print(preamble, " APPLY(%s, operand%zu)", anycl_type_cl_name(type_of(&input->operands[i])), i);
    }
    anycl_text_print(preamble, "\n");
}

void anycl_input_define_function(const anycl_input *input, const char *declarator, const char *label, const char *text,
                                 anycl_text *code) {
    const anycl_operand *end = input->operands + input->operand_count;
    /* An operand hides a macro of its name, such as M_PI, as it does a function. */
    for (const anycl_operand *operand = input->operands; operand < end; operand++)
        anycl_text_print(code, "#undef %s\n", operand->name);
    anycl_text_print(code, "#line 1 \"operands\"\nANYCL_INLINE %s(ulong index", declarator);
    for (const anycl_operand *operand = input->operands; operand < end; operand++)
        anycl_text_print(code, kind_of(operand) == TABLE ? ", global const %s *%s" : ", %s %s",
                         anycl_type_cl_name(type_of(operand)), operand->name);
    anycl_text_print(code, ") { return (\n#line 1 \"%s\"\n%s\n); }\n", label, text);
}

bool anycl_input_launch(const anycl_input *input, anycl_module *module, const char *kernel, uint64_t groups,
                        const anycl_argument *rest, size_t rest_count, anycl_error *err) {
    anycl_argument arguments[ANYCL_MAX_OPERANDS + 1 + MAX_OTHER_ARGUMENTS];
    if (rest_count > MAX_OTHER_ARGUMENTS)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s has too many arguments", kernel);
    size_t count = 0;
    for (const anycl_operand *operand = input->operands; operand < input->operands + input->operand_count; operand++)
        arguments[count++] = operand->buffer ? ANYCL_BUFFER(operand->buffer)
                                             : ANYCL_BYTES(operand->value, anycl_type_size(operand->type));
    arguments[count++] = ANYCL_BYTES(&input->count, sizeof input->count);
    memcpy(arguments + count, rest, rest_count * sizeof *rest);
    return anycl_module_launch(module, kernel, groups, arguments, count + rest_count, err);
}
