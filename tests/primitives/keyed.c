/* What the property checks leave out about top-k and runs: sums that round, and wrong arguments. */
#include "base/random.h"
#include "support/support.h"
#include <math.h>
#include <stdlib.h>

enum { RUN_COUNT = 10 };

/* Sums runs of floats that any change of order would round differently, and checks them against sums of doubles. */
static void sum_runs(anycl_context *ctx, uint64_t run_length, float sums[RUN_COUNT]) {
    anycl_error err = {0};
    uint64_t length = RUN_COUNT * run_length;
    int64_t *keys = malloc(length * sizeof *keys);
    float *values = malloc(length * sizeof *values);
    double exact[RUN_COUNT] = {0};
    for (uint64_t i = 0, state = 1; i < length; i++) {
        keys[i] = (int64_t)(i / run_length);
        values[i] = 1.0F / (float)(1 + anycl_random(&state) % 1000);
        exact[keys[i]] += values[i];
    }
    anycl_buffer *key_buffer = anycl_buffer_from(ctx, ANYCL_I64, keys, length, &err);
    anycl_buffer *value_buffer = anycl_buffer_from(ctx, ANYCL_F32, values, length, &err);
    anycl_buffer *run_keys = anycl_buffer_new(ctx, ANYCL_I64, length, &err);
    anycl_buffer *results = anycl_buffer_new(ctx, ANYCL_F32, length, &err);
    anycl_buffer *count = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    free(values);
    free(keys);
    anycl_reduce_by_key(key_buffer, value_buffer, run_keys, results, count, NULL, &err);
    anycl_read(results, sums, RUN_COUNT, &err);
    ASSERT_OK(err);
    for (size_t run = 0; run < RUN_COUNT; run++) cr_assert_lt(fabs(sums[run] / exact[run] - 1), 1e-4);
}

Test(runs_large, float_sums_over_many_tiles_repeat_exactly) {
    enum { RUN_LENGTH = 100003, REPEATS = 5 };
    anycl_context *ctx = test_open(NULL);
    float first[RUN_COUNT], again[RUN_COUNT];
    sum_runs(ctx, RUN_LENGTH, first);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        sum_runs(ctx, RUN_LENGTH, again);
        cr_assert_arr_eq(again, first, sizeof first);
    }
    anycl_close(ctx);
}

Test(runs, float_sums_have_the_same_bits_however_late_their_tiles_are) {
    enum { RUN_LENGTH = 131 };
    static const char *const traits[] = {"shape=gpu,max_group=8,runs.items=3",
                                         "shape=gpu,max_group=8,runs.items=3,lookback.late=65536"};
    float sums[2][RUN_COUNT];
    for (size_t i = 0; i < 2; i++) {
        anycl_context *ctx = test_open(traits[i]);
        sum_runs(ctx, RUN_LENGTH, sums[i]);
        anycl_close(ctx);
    }
    cr_assert_arr_eq(sums[0], sums[1], sizeof sums[0]);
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
