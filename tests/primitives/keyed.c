/* What the property checks leave out about top-k and runs: sums that round, and wrong arguments. */
#include "base/random.h"
#include "support/support.h"
#include <math.h>
#include <stdlib.h>

Test(runs, float_sums_repeat_exactly_and_stay_near_the_true_sum) {
    enum { COUNT = 1 << 20, RUN_LENGTH = 100003, RUN_COUNT = COUNT / RUN_LENGTH + 1, REPEATS = 10 };
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    int64_t *keys = malloc(COUNT * sizeof *keys);
    float *values = malloc(COUNT * sizeof *values), first[RUN_COUNT], again[RUN_COUNT];
    double exact[RUN_COUNT] = {0};
    for (uint64_t i = 0, state = 1; i < COUNT; i++) {
        keys[i] = (int64_t)(i / RUN_LENGTH);
        values[i] = (float)(anycl_random(&state) % 1000003) / 7;
        exact[keys[i]] += values[i];
    }
    anycl_buffer *key_buffer = anycl_buffer_from(ctx, ANYCL_I64, keys, COUNT, &err);
    anycl_buffer *value_buffer = anycl_buffer_from(ctx, ANYCL_F32, values, COUNT, &err);
    anycl_buffer *run_keys = anycl_buffer_new(ctx, ANYCL_I64, COUNT, &err);
    anycl_buffer *sums = anycl_buffer_new(ctx, ANYCL_F32, COUNT, &err);
    anycl_buffer *count = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        anycl_reduce_by_key(key_buffer, value_buffer, run_keys, sums, count, NULL, &err);
        cr_assert_eq(anycl_read(sums, repeat ? again : first, RUN_COUNT, &err), ANYCL_OK, "%s", err.message);
        if (repeat) cr_assert_arr_eq(again, first, sizeof first);
    }
    for (size_t run = 0; run < RUN_COUNT; run++) cr_assert_lt(fabs(first[run] / exact[run] - 1), 1e-4);
    free(values);
    free(keys);
    anycl_close(ctx);
}

Test(runs, refuse_buffers_that_do_not_fit_together) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *keys = anycl_buffer_new(ctx, ANYCL_U32, 4, &err), *two = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
    anycl_buffer *run_keys = anycl_buffer_new(ctx, ANYCL_U32, 4, &err);
    anycl_buffer *results = anycl_buffer_new(ctx, ANYCL_U32, 4, &err);
    anycl_buffer *floats = anycl_buffer_new(ctx, ANYCL_F32, 4, &err),
                 *count = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_reduce_by_key(keys, two, run_keys, results, count, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of values must have 4 elements, not 2");
    anycl_reduce_by_key(keys, NULL, run_keys, results, count, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of values is NULL");
    anycl_reduce_by_key(keys, keys, run_keys, floats, count, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of results must be of u64, not f32");
    anycl_reduce_by_key(keys, results, run_keys, results, count, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the values and the results overlap");
    anycl_reduce_by_key_options argmin = ANYCL_REDUCE_BY_KEY_OPTIONS_INIT;
    argmin.op = ANYCL_ARGMIN;
    anycl_reduce_by_key(keys, keys, run_keys, results, count, &argmin, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "is sum, min or max");
    anycl_run_lengths(keys, run_keys, floats, count, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "must be of 32- or 64-bit integers, not f32");
    anycl_run_lengths(keys, keys, results, count, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the keys and the runs' keys overlap");
    anycl_close(ctx);
}

Test(top, refuses_buffers_that_do_not_fit_together) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *four = anycl_buffer_new(ctx, ANYCL_U32, 4, &err), *two = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
    anycl_buffer *bytes = anycl_buffer_new(ctx, ANYCL_U8, 2, &err);
    anycl_top_k(two, four, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "there is room for 4 top keys, but only 2 keys");
    anycl_top_k(bytes, bytes, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "top-k takes 32- or 64-bit keys, not u8");
    anycl_top_k(four, anycl_buffer_view(four, 1, 2, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the keys and the top keys overlap");
    anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
    options.indices = bytes;
    anycl_top_k(four, two, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of indices must be of 32- or 64-bit integers, not u8");
    options.indices = NULL;
    options.values = four;
    anycl_top_k(four, two, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of top values is NULL");
    anycl_close(ctx);
}
