/* What the property checks leave out about gather and scatter: extreme indices, and wrong arguments. */
#include "support/support.h"

Test(gather, names_the_first_index_that_is_out_of_range_however_far) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    const uint16_t before[] = {7, 8, 9};
    anycl_buffer *target = anycl_buffer_from(ctx, ANYCL_U16, before, 3, &err);
    anycl_buffer *listed = anycl_buffer_new(ctx, ANYCL_U16, 3, &err);
    anycl_buffer *indices = anycl_buffer_from(ctx, ANYCL_I64, (int64_t[]){-3, INT64_MIN, INT64_MAX}, 3, &err);
    anycl_index_options from_end = ANYCL_INDEX_OPTIONS_INIT;
    from_end.from_end = true;
    anycl_scatter(listed, indices, target, &from_end, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the index -9223372036854775808, at position 1, is out of range for 3");
    ASSERT_HOLDS(target, before);
    anycl_gather(anycl_buffer_new(ctx, ANYCL_U16, 0, &err), indices, listed, &from_end, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the index -3, at position 0, is out of range for 0");
    anycl_close(ctx);
}

Test(gather, refuses_buffers_that_do_not_fit_together) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *four = anycl_buffer_new(ctx, ANYCL_U32, 4, &err), *other = anycl_buffer_new(ctx, ANYCL_U32, 4, &err);
    anycl_buffer *two = anycl_buffer_new(ctx, ANYCL_U32, 2, &err), *floats = anycl_buffer_new(ctx, ANYCL_F32, 4, &err);
    anycl_gather(four, floats, other, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "indices must be integers, not f32");
    anycl_gather(four, two, other, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the output must have 2 elements, not 4");
    anycl_scatter(four, two, other, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of indices must have 4 elements, not 2");
    anycl_scatter(four, other, floats, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the output must be of u32, not f32");
    anycl_gather(four, other, four, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the input and the output overlap");
    anycl_scatter(four, other, other, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the indices and the output overlap");
    anycl_close(ctx);
}
