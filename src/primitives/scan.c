/* The host's side of cl/scan/. */
#include "primitives/scan.h"
#include "runtime/memory/lookback.h"

/* An upper bound, since the flag of a segmented scan is padded to the element's alignment. */
static size_t partial_bytes(const anycl_input *input, const anycl_scan_options *options) {
    return input->element_size * (options->heads ? 2 : 1);
}

/* Whether the operator gives the same result however its operands are grouped. */
static bool is_exact(anycl_type type, const anycl_scan_options *options) {
    return type != ANYCL_RECORD && (!anycl_type_is_float(type) || (!options->combine && options->op != ANYCL_SUM));
}

static anycl_tiled get_module(const anycl_input *input, const anycl_scan_options *options, bool single_pass,
                              bool in_place, anycl_error *err) {
    size_t partial = partial_bytes(input, options);
    anycl_tiled_spec spec = {.file = "scan",
                             .input = input,
                             .type = input->type,
                             .element_size = input->element_size,
                             .definitions = options->definitions,
                             .group = ANYCL_TUNE_SCAN_GROUP,
                             .vectors = ANYCL_TUNE_SCAN_VECTORS,
                             .local_per_vector = partial,
                             .local_per_item = partial * (single_pass ? 2 : 1)};
    /* The limit is tuned for the plain scans. The others would spill under it. */
    if (!options->combine && !options->heads && !input->text)
        spec.registers = anycl_tuned(input->ctx, ANYCL_TUNE_SCAN_REGISTERS);
    /* A look-back takes longer for values of two words, so a long array of them is better served by fewer tiles. */
    spec.doubles_tile = spec.registers && input->ctx->traits->warps && partial == 8 && input->count >= 1 << 22;
    if (options->combine) {
        anycl_define_expression(&spec, "element anycl_user_combine(element a, element b)", "combine", options->combine);
        anycl_define_expression(&spec, "element anycl_user_identity(void)", "identity", options->identity);
        anycl_text_print(&spec.preamble,
                         "#define COMBINE anycl_user_combine\n#define IDENTITY anycl_user_identity()\n");
    } else {
        /* Signed overflow is undefined in OpenCL C, and unsigned sums have the same bits. */
        if (options->op == ANYCL_SUM && anycl_type_is_signed(input->type))
            spec.type = input->type == ANYCL_I32 ? ANYCL_U32 : ANYCL_U64;
        anycl_define_op(&spec.preamble, options->op);
    }
    anycl_text_print(&spec.preamble,
                     "#define SINGLE_PASS %d\n#define IN_PLACE %d\n#define SEGMENTED %d\n#define VECTORIZED %d\n",
                     single_pass, in_place, options->heads != NULL, !options->combine && !options->heads);
    return anycl_tiled_get(input->ctx, &spec, err);
}

/* Scratch that holds what precedes each tile. `result`, if given, gets the total. */
static anycl_buffer *find_carries(anycl_tiled tiled, const anycl_input *input, const anycl_scan_options *options,
                                  const anycl_buffer *result, anycl_error *err) {
    uint64_t tiles = anycl_divide_up(input->count, tiled.tile);
    anycl_buffer *carries = anycl_scratch_records(input->ctx, partial_bytes(input, options), tiles, err);
    ANYCL_LAUNCH_ON(input, tiled.module, "scan_totals", tiles, err, ANYCL_BUFFER(options->heads),
                    ANYCL_BUFFER(carries));
    ANYCL_LAUNCH(tiled.module, "scan_carries", 1, err, ANYCL_BUFFER(carries), ANYCL_VALUE(uint32_t, (uint32_t)tiles),
                 ANYCL_BUFFER(result));
    return carries;
}

static void run(anycl_context *ctx, const anycl_input *input, const anycl_buffer *output,
                const anycl_scan_options *options, anycl_error *err) {
    static const char no_initial[ANYCL_MAX_RECORD_BYTES];
    bool on_gpu = ctx->traits->shape == ANYCL_SHAPE_GPU, in_place = on_gpu && anycl_input_overlaps(input, output);
    /* In the CPU shape, the look-back groups its operands in a way that depends on timing. */
    bool single_pass = anycl_can_look_back(ctx, in_place) && (on_gpu || is_exact(input->type, options));
    anycl_tiled tiled = get_module(input, options, single_pass, single_pass && in_place, err);
    uint64_t tiles = anycl_divide_up(input->count, tiled.tile), groups = tiles;
    anycl_lookback lookback = {0};
    anycl_buffer *carries = NULL;
    if (single_pass)
        lookback = anycl_lookback_for_scan(ctx, tiles, partial_bytes(input, options), err);
    else
        carries = find_carries(tiled, input, options, NULL, err);
    if (single_pass && !on_gpu) groups = anycl_min(tiles, ctx->device->units);
    ANYCL_LAUNCH_ON(input, tiled.module, "scan", groups, err, ANYCL_BUFFER(options->heads),
                    ANYCL_BUFFER(single_pass ? lookback.state : carries), ANYCL_VALUE(uint32_t, lookback.epoch),
                    ANYCL_BUFFER(output), ANYCL_VALUE(uint32_t, options->exclusive),
                    ANYCL_VALUE(uint32_t, options->initial != NULL),
                    ANYCL_BYTES(options->initial ? options->initial : no_initial, input->element_size));
    anycl_buffer_free(carries);
}

static bool check_operator(const anycl_input *input, const anycl_scan_options *options, const char *what,
                           anycl_error *err) {
    if (!options->combine != !options->identity)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an operator of your own needs both `combine` and `identity`");
    if (input->type == ANYCL_RECORD && (!options->combine || !(options->definitions || input->definitions)))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "%s of records needs `combine`, `identity`, and `definitions` that declare `element`", what);
    if (input->type == ANYCL_RECORD && input->element_size % 4)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s takes records of a multiple of 4 bytes, not %zu", what,
                          input->element_size);
    if (input->element_size < 4)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s takes 32- or 64-bit elements, not %s", what,
                          anycl_type_name(input->type));
    if (!options->combine && (unsigned)options->op > ANYCL_MAX)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a scan's op is sum, min or max");
    return anycl_check_elements(input, what, err);
}

void anycl_reduce_in_order(const anycl_input *input, const anycl_buffer *result, const anycl_scan_options *options,
                           anycl_error *err) {
    if (check_operator(input, options, "a reduction with its own operator", err))
        anycl_buffer_free(find_carries(get_module(input, options, false, false, err), input, options, result, err));
}

static void check_and_run(const anycl_input *input, const anycl_buffer *output, const anycl_scan_options *given,
                          anycl_error *err) {
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    if (!anycl_take_options(&options, given, err)) return;
    check_operator(input, &options, "a scan", err);
    anycl_input_check_output(input, output, err);
    if (options.heads) anycl_check_flags(input, options.heads, "the buffer of heads", err);
    if (anycl_check_apart(options.heads, output, "the heads and the output", err) && input->count)
        run(input->ctx, input, output, &options, err);
}

anycl_code anycl_scan(anycl_buffer *buffer, anycl_buffer *output, const anycl_scan_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_input(&input, buffer, err)) return err->code;
    check_and_run(&input, output, options, err);
    return anycl_leave(input.ctx, err);
}

anycl_code anycl_transform_scan(const anycl_expression *expression, anycl_buffer *output,
                                const anycl_scan_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_expression(&input, expression, output, "the output", ANYCL_GIVES_TYPE_AND_COUNT, err))
        return err->code;
    check_and_run(&input, output, options, err);
    return anycl_leave(input.ctx, err);
}
