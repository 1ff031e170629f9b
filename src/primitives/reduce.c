/* The host's side of cl/reduce/. */
#include "primitives/scan.h"
#include "runtime/memory/lookback.h"

/* These two bound the chains of additions in a float sum. */
enum { PARTIALS_PER_ITEM = 32, ROUNDING_TILES_PER_GROUP = 64 };

/* With GROUPS_PER_UNIT, the partials fit one group on the largest cards. */
enum { PARTIAL_BYTES = 16, GROUPS_PER_UNIT = 32 };

static bool finds_index(anycl_op op) { return op == ANYCL_ARGMIN || op == ANYCL_ARGMAX; }

anycl_type anycl_reduce_type(anycl_type type, anycl_op op) {
    if (finds_index(op)) return ANYCL_U64;
    if (op != ANYCL_SUM || anycl_type_is_float(type) || type == ANYCL_RECORD) return type;
    return anycl_type_is_signed(type) ? ANYCL_I64 : ANYCL_U64;
}

/* Integer sums wrap in unsigned 64 bits. Narrow types are widened, since the collectives need at least 4 bytes. */
static anycl_type accumulator_type(anycl_type type, anycl_op op) {
    if (anycl_type_is_float(type)) return type;
    if (op == ANYCL_SUM) return ANYCL_U64;
    return anycl_type_size(type) < 4 ? ANYCL_I32 : type;
}

static anycl_tiled get_module(const anycl_input *input, anycl_op op, bool single_pass, anycl_error *err) {
    anycl_tiled_spec spec = {.file = "reduce",
                             .input = input,
                             .type = input->type,
                             .element_size = input->element_size,
                             .group = ANYCL_TUNE_REDUCE_GROUP,
                             .vectors = ANYCL_TUNE_REDUCE_VECTORS,
                             .local_per_item = PARTIAL_BYTES};
    anycl_define_op(&spec.preamble, op);
    anycl_text_print(
        &spec.preamble,
        "#define ACCUMULATOR %s\n#define RESULT %s\n#define FINDS_INDEX %d\n#define PARTIALS_PER_ITEM %d\n",
        anycl_type_cl_name(accumulator_type(input->type, op)), anycl_type_cl_name(anycl_reduce_type(input->type, op)),
        finds_index(op), PARTIALS_PER_ITEM);
    anycl_text_print(&spec.preamble, "#define SINGLE_PASS %d\n", single_pass);
    return anycl_tiled_get(input->ctx, &spec, err);
}

static anycl_buffer *partials_for(anycl_context *ctx, uint64_t groups, anycl_error *err) {
    return groups > 1 ? anycl_scratch_records(ctx, PARTIAL_BYTES, groups, err) : NULL;
}

static uint64_t tiles_per_group(const anycl_input *input, anycl_op op, anycl_tiled tiled) {
    const anycl_context *ctx = input->ctx;
    uint64_t busy = anycl_max((uint64_t)ctx->device->units * GROUPS_PER_UNIT,
                              anycl_fewest_groups(ctx, 2 * input->count / anycl_module_group(tiled.module)));
    uint64_t tiles = anycl_max(1, anycl_divide_up(input->count, tiled.tile * busy));
    if (op != ANYCL_SUM || !anycl_type_is_float(input->type)) return tiles;
    return ctx->traits->shape == ANYCL_SHAPE_CPU ? 1 : anycl_min(tiles, ROUNDING_TILES_PER_GROUP);
}

static void run(anycl_context *ctx, const anycl_input *input, const anycl_buffer *result, anycl_op op,
                anycl_error *err) {
    bool single_pass = ctx->traits->shape == ANYCL_SHAPE_GPU;
    anycl_tiled tiled = get_module(input, op, single_pass, err);
    uint64_t tiles = tiles_per_group(input, op, tiled);
    uint64_t groups = anycl_max(1, anycl_divide_up(input->count, tiles * tiled.tile));
    if (single_pass && groups > (uint64_t)anycl_module_group(tiled.module) * PARTIALS_PER_ITEM) {
        single_pass = false;
        tiled = get_module(input, op, false, err);
        groups = anycl_divide_up(input->count, tiles * tiled.tile);
    }
    anycl_lookback lookback = single_pass ? anycl_lookback_next(ctx, groups, PARTIAL_BYTES, err) : (anycl_lookback){0};
    anycl_buffer *partials = single_pass ? NULL : partials_for(ctx, groups, err);
    ANYCL_LAUNCH_ON(input, tiled.module, "reduce", groups, err, ANYCL_VALUE(uint32_t, (uint32_t)tiles),
                    ANYCL_BUFFER(single_pass ? lookback.state : partials), ANYCL_VALUE(uint32_t, lookback.epoch),
                    ANYCL_BUFFER(result));
    while (partials) {
        groups = anycl_divide_up(partials->count, (uint64_t)anycl_module_group(tiled.module) * PARTIALS_PER_ITEM);
        anycl_buffer *fewer = partials_for(ctx, groups, err);
        ANYCL_LAUNCH(tiled.module, "reduce_partials", groups, err, ANYCL_BUFFER(partials),
                     ANYCL_VALUE(uint64_t, partials->count), ANYCL_BUFFER(fewer), ANYCL_BUFFER(result));
        anycl_buffer_free(partials);
        partials = fewer;
    }
}

static void check_and_run(const anycl_input *input, const anycl_buffer *result, anycl_reduce_options options,
                          anycl_error *err) {
    anycl_context *ctx = input->ctx;
    if (options.combine || options.identity || input->type == ANYCL_RECORD) {
        anycl_scan_options own = {
            .combine = options.combine, .identity = options.identity, .definitions = options.definitions};
        if (anycl_buffer_expect(ctx, result, "the result", input->type, 1, err) &&
            result->element_size != input->element_size)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the result must be a record of %zu bytes, not %zu",
                       input->element_size, result->element_size);
        anycl_reduce_in_order(input, result, &own, err);
    } else if ((unsigned)options.op > ANYCL_ARGMAX) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a reduction's op is sum, min, max, argmin or argmax");
    } else if (anycl_check_elements(input, "a reduction", err) &&
               anycl_buffer_expect(ctx, result, "the result", anycl_reduce_type(input->type, options.op), 1, err)) {
        run(ctx, input, result, options.op, err);
    }
}

anycl_code anycl_reduce(anycl_buffer *buffer, anycl_buffer *result, const anycl_reduce_options *given,
                        anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_input input;
    if (!anycl_enter_input(&input, buffer, err)) return err->code;
    check_and_run(&input, result, options, err);
    return anycl_leave(input.ctx, err);
}

anycl_code anycl_transform_reduce(const anycl_expression *expression, anycl_buffer *result,
                                  const anycl_reduce_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_output_gives gives = finds_index(options.op) && !options.combine ? ANYCL_GIVES_NOTHING : ANYCL_GIVES_TYPE;
    anycl_input input;
    if (!anycl_enter_expression(&input, expression, result, "the result", gives, err)) return err->code;
    check_and_run(&input, result, options, err);
    return anycl_leave(input.ctx, err);
}
