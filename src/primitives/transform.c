/* The host's side of cl/transform/. */
#include "primitives/elements.h"

static void run(const anycl_input *input, const anycl_buffer *output, anycl_error *err) {
    anycl_tiled_spec spec = {.file = "transform",
                             .input = input,
                             .type = input->type,
                             .element_size = input->element_size,
                             .group = ANYCL_TUNE_TRANSFORM_GROUP,
                             .vectors = ANYCL_TUNE_TRANSFORM_VECTORS};
    anycl_tiled tiled = anycl_tiled_get(input->ctx, &spec, err);
    ANYCL_LAUNCH_ON(input, tiled.module, "transform", anycl_divide_up(input->count, tiled.tile), err,
                    ANYCL_BUFFER(output));
}

anycl_code anycl_transform(const anycl_expression *expression, anycl_buffer *output, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_expression(&input, expression, output, "the output", ANYCL_GIVES_TYPE_AND_COUNT, err))
        return err->code;
    if (input.type == ANYCL_RECORD && input.element_size % 4)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a transform takes records of a multiple of 4 bytes, not %zu",
                   input.element_size);
    if (anycl_check_elements(&input, "a transform", err) && anycl_input_check_output(&input, output, err))
        run(&input, output, err);
    return anycl_leave(input.ctx, err);
}
