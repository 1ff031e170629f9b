/* Float sums repeat exactly, and keep to the bounds of docs/primitives.md. */
#include "base/random.h"
#include "support/support.h"
#include <math.h>
#include <stdlib.h>

enum { COUNT = (1 << 22) + 77, REPEATS = 5 };
static const double ROUNDING = 0x1p-24;

/* All near 0.1, where a running f32 sum of so many would drift by far more than either bound. */
static float *tenths(void) {
    float *values = malloc(COUNT * sizeof *values);
    uint64_t state = 1;
    for (size_t i = 0; i < COUNT; i++) values[i] = 0.1f + (float)(anycl_random(&state) % 1000) * 1e-6f;
    return values;
}

/* Runs a sum or a scan several times, and returns the result that all of them gave. */
static float *repeated(anycl_context *ctx, const float *values, bool scans) {
    anycl_error err = {0};
    anycl_buffer *input = anycl_buffer_from(ctx, ANYCL_F32, values, COUNT, &err);
    anycl_buffer *output = anycl_buffer_new(ctx, ANYCL_F32, scans ? COUNT : 1, &err);
    float *first = NULL;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (scans)
            anycl_scan(input, output, NULL, &err);
        else
            anycl_reduce(input, output, NULL, &err);
        ASSERT_OK(err);
        float *result = test_read(output);
        cr_assert(!first || memcmp((void *)first, (void *)result, anycl_buffer_count(output) * sizeof *result) == 0);
        free(first);
        first = result;
    }
    return first;
}

Test(floats_large, a_sum_repeats_and_its_error_grows_as_log_n) {
    anycl_context *ctx = test_open(NULL);
    float *values = tenths(), *sum = repeated(ctx, values, false), running = 0;
    double exact = 0;
    for (size_t i = 0; i < COUNT; i++) {
        exact += values[i];
        running += values[i];
    }
    double bound = (256 + 7 * log2(COUNT)) * ROUNDING * exact;
    cr_assert_leq(fabs(*sum - exact), bound);
    cr_assert_gt(fabs(running - exact), bound, "the data would not tell a good sum from a plain loop");
    free(sum);
    free(values);
    anycl_close(ctx);
}

Test(floats_large, a_scan_repeats_and_keeps_to_its_bound) {
    anycl_context *ctx = test_open(NULL);
    float *values = tenths(), *sums = repeated(ctx, values, true);
    double exact = 0, worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        exact += values[i];
        worst = fmax(worst, fabs(sums[i] - exact) / exact);
    }
    cr_assert_leq(worst, (32768 + COUNT / 4096.0) * ROUNDING);
    free(sums);
    free(values);
    anycl_close(ctx);
}
