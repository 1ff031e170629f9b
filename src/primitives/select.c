/* The host's side of cl/select/. */
#include "primitives/elements.h"
#include "runtime/memory/lookback.h"

/* Where flags decide, elements are only moved, so their size is all that matters: doubles need no fp64. */
static bool only_moves(const anycl_input *input, const anycl_select_options *options) {
    return options->flags && !input->text;
}

static anycl_type moved_type(const anycl_input *input) {
    switch (input->type == ANYCL_RECORD ? 0 : input->element_size) {
    case 1: return ANYCL_U8;
    case 2: return ANYCL_U16;
    case 4: return ANYCL_U32;
    case 8: return ANYCL_U64;
    default: return ANYCL_RECORD;
    }
}

static anycl_tiled get_module(const anycl_input *input, const anycl_select_options *options, bool single_pass,
                              anycl_error *err) {
    size_t size = input->element_size;
    anycl_tiled_spec spec = {.file = "select",
                             .input = input,
                             .type = only_moves(input, options) ? moved_type(input) : input->type,
                             .element_size = size,
                             .definitions = options->predicate ? options->definitions : NULL,
                             .group = ANYCL_TUNE_SELECT_GROUP,
                             .vectors = ANYCL_TUNE_SELECT_VECTORS,
                             .local_per_vector = anycl_max(size * anycl_lanes(size), 4),
                             .local_per_item = 4 + (single_pass ? sizeof(uint64_t) : 0)};
    /* The limit is tuned for plain buffers. An expression would spill under it. */
    if (!input->text) spec.registers = anycl_tuned(input->ctx, ANYCL_TUNE_SELECT_REGISTERS);
    if (options->predicate && input->text)
        anycl_input_define_function(input, "bool anycl_user_predicate", "predicate", options->predicate,
                                    &spec.expressions);
    else if (options->predicate)
        anycl_define_expression(&spec, "bool anycl_user_predicate(element x, ulong index)", "predicate",
                                options->predicate);
    anycl_text_print(&spec.preamble, "#define BY_FLAGS %d\n#define UNIQUE %d\n", options->flags != NULL,
                     options->unique);
    anycl_text_print(&spec.preamble, "#define SINGLE_PASS %d\n#define PARTITION %d\n#define POSITION %s\n", single_pass,
                     options->partition, input->count > UINT32_MAX ? "ulong" : "uint");
    return anycl_tiled_get(input->ctx, &spec, err);
}

/* Whether the groups of a GPU will all be running together, so that each soon learns the grand total. A wrong guess
 * costs only time. NVIDIA's compute units hold two tiles or more, and other vendors' may be a fraction of that size. */
static bool runs_at_once(const anycl_input *input) {
    const anycl_context *ctx = input->ctx;
    uint64_t bytes_per_unit = ctx->traits->warps ? 64 << 10 : 8 << 10;
    return ctx->traits->shape == ANYCL_SHAPE_GPU &&
           input->count * anycl_max(input->element_size, 4) <= ctx->device->units * bytes_per_unit;
}

static void run(anycl_context *ctx, const anycl_input *input, const anycl_buffer *output, const anycl_buffer *count,
                const anycl_select_options *options, anycl_error *err) {
    bool single_pass = anycl_can_look_back(ctx, false) && (!options->partition || runs_at_once(input));
    anycl_tiled tiled = get_module(input, options, single_pass, err);
    uint64_t tiles = anycl_divide_up(input->count, tiled.tile);
    anycl_lookback lookback = {0};
    anycl_buffer *counts = NULL;
    if (single_pass) {
        lookback = anycl_lookback_for_scan(ctx, tiles, sizeof(uint64_t), err);
    } else {
        counts = anycl_scratch(ctx, ANYCL_U64, tiles, err);
        ANYCL_LAUNCH_ON(input, tiled.module, "select_count", tiles, err, ANYCL_BUFFER(options->flags),
                        ANYCL_BUFFER(counts));
        anycl_scan(counts, counts, NULL, err);
    }
    ANYCL_LAUNCH_ON(input, tiled.module, "select_elements", tiles, err, ANYCL_BUFFER(options->flags),
                    ANYCL_BUFFER(single_pass ? lookback.state : counts), ANYCL_VALUE(uint32_t, lookback.epoch),
                    ANYCL_BUFFER(output), ANYCL_BUFFER(count));
    anycl_buffer_free(counts);
}

/* One tile's output lands on another's input, so selecting in place goes through a copy. */
static void run_on_copy(anycl_input input, anycl_buffer *output, const anycl_buffer *count,
                        const anycl_select_options *options, anycl_error *err) {
    anycl_buffer *copy = anycl_scratch_records(input.ctx, output->element_size, output->count, err);
    if (!copy) return;
    copy->type = output->type;
    anycl_buffer retyped[ANYCL_MAX_OPERANDS]; /* an operand may wrap the output's memory as another type */
    for (size_t i = 0; i < input.operand_count; i++) {
        anycl_operand *operand = &input.operands[i];
        if (!operand->buffer || !anycl_buffers_overlap(operand->buffer, output)) continue;
        retyped[i] = *copy;
        retyped[i].type = operand->buffer->type;
        operand->buffer = &retyped[i];
    }
    if (anycl_copy(output, copy, err) == ANYCL_OK) run(input.ctx, &input, output, count, options, err);
    anycl_buffer_free(copy);
}

static bool check_rule(const anycl_input *input, const anycl_select_options *options, anycl_error *err) {
    if ((options->flags != NULL) + (options->predicate != NULL) + options->unique != 1)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "a selection needs exactly one of `flags`, `predicate` and `unique`");
    if (input->type == ANYCL_RECORD && options->unique)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "`unique` compares scalars, not records");
    if (input->type == ANYCL_RECORD && options->predicate && !options->definitions && !input->definitions)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "a predicate on records needs `definitions` that declare `element`");
    if (input->ctx->device->garbles_odd_structs && input->element_size > 2 && input->element_size % 4)
        return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                          "%s copies records of %zu bytes wrongly; pad them to a multiple of 4, or use another device",
                          input->ctx->device->info.name, input->element_size);
    if (options->flags && !anycl_check_flags(input, options->flags, "the buffer of flags", err)) return false;
    return (only_moves(input, options) && input->type == ANYCL_F64) || anycl_check_elements(input, "a selection", err);
}

static void check_and_run(const anycl_input *input, anycl_buffer *output, anycl_buffer *count,
                          const anycl_select_options *given, anycl_error *err) {
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err)) return;
    check_rule(input, &options, err);
    anycl_input_check_output(input, output, err);
    anycl_buffer_expect(input->ctx, count, "the count", ANYCL_U64, 1, err);
    anycl_check_apart(options.flags, output, "the flags and the output", err);
    anycl_input_check_apart(input, count, "the count and the input", err);
    if (!anycl_check_apart(count, output, "the count and the output", err)) return;
    if (!input->count)
        anycl_fill(count, &(uint64_t){0}, err);
    else if (anycl_input_overlaps(input, output))
        run_on_copy(*input, output, count, &options, err);
    else
        run(input->ctx, input, output, count, &options, err);
}

anycl_code anycl_select(anycl_buffer *buffer, anycl_buffer *output, anycl_buffer *count,
                        const anycl_select_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_input(&input, buffer, err)) return err->code;
    check_and_run(&input, output, count, options, err);
    return anycl_leave(input.ctx, err);
}

anycl_code anycl_transform_select(const anycl_expression *expression, anycl_buffer *output, anycl_buffer *count,
                                  const anycl_select_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_expression(&input, expression, output, "the output", ANYCL_GIVES_TYPE_AND_COUNT, err))
        return err->code;
    check_and_run(&input, output, count, options, err);
    return anycl_leave(input.ctx, err);
}
