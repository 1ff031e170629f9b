/* The host's side of cl/input/: a primitive's input, which is a buffer or a caller's expression. */
#ifndef ANYCL_PRIMITIVES_INPUT_H
#define ANYCL_PRIMITIVES_INPUT_H

#include "runtime/programs/module.h"
#include <anycl/transform.h>

/* It borrows all that it points to, and is for use within one call. */
typedef struct anycl_input {
    anycl_context *ctx;
    anycl_type type; /* of the values */
    size_t element_size;
    uint64_t count;
    const char *text, *definitions; /* both NULL for a buffer, which is then the only operand */
    size_t operand_count;
    anycl_operand operands[ANYCL_MAX_OPERANDS]; /* as kernels take them: arrays, then whole buffers, then scalars */
} anycl_input;

void anycl_input_of(anycl_input *input, anycl_buffer *buffer);

/* Both enter a context and return it, as anycl_enter_buffer does, or return NULL with an error. */
anycl_context *anycl_enter_input(anycl_input *input, anycl_buffer *buffer, anycl_error *err);

/* What an expression can learn from the buffer that a call writes, if it does not say so itself. */
typedef enum anycl_output_gives {
    ANYCL_GIVES_NOTHING,
    ANYCL_GIVES_TYPE,
    ANYCL_GIVES_TYPE_AND_COUNT
} anycl_output_gives;
anycl_context *anycl_enter_expression(anycl_input *input, const anycl_expression *expression,
                                      const anycl_buffer *output, const char *role, anycl_output_gives gives,
                                      anycl_error *err);

/* Checks that `output` is as the input in type and length, and that each operand is the same range or disjoint. */
bool anycl_input_check_output(const anycl_input *input, const anycl_buffer *output, anycl_error *err);

/* Whether any operand shares memory with `buffer`. */
bool anycl_input_overlaps(const anycl_input *input, const anycl_buffer *buffer);

/* Checks that none does. `roles` is "the input and the counts". */
bool anycl_input_check_apart(const anycl_input *input, const anycl_buffer *buffer, const char *roles, anycl_error *err);

/* Extends a hash with all of the input that reaches a kernel's source. */
anycl_hash anycl_input_hash(anycl_hash hash, const anycl_input *input);

/* Defines the macros that cl/input/common.cl needs. */
void anycl_input_define(const anycl_input *input, anycl_text *preamble);

/* Defines `declarator`, as in "bool anycl_user_test", as a function of the index and the operands that returns `text`.
 * Diagnostics call that `label`. */
void anycl_input_define_function(const anycl_input *input, const char *declarator, const char *label, const char *text,
                                 anycl_text *code);

/* As ANYCL_LAUNCH, for a kernel whose parameters start with INPUT_AND(ulong count). The rest may number up to 16. */
bool anycl_input_launch(const anycl_input *input, anycl_module *module, const char *kernel, uint64_t groups,
                        const anycl_argument *rest, size_t rest_count, anycl_error *err);

#define ANYCL_LAUNCH_ON(input, module, kernel, groups, err, ...)                                                       \
    anycl_input_launch(input, module, kernel, groups, (anycl_argument[]){__VA_ARGS__},                                 \
                       sizeof((anycl_argument[]){__VA_ARGS__}) / sizeof(anycl_argument), err)

#endif
