/* Mandelbrot against counts worked out by hand, and cut into slices. */
#include "support/support.h"
#include <stdlib.h>

static uint32_t *draw(anycl_context *ctx, const anycl_mandelbrot_options *view, anycl_error *err) {
    anycl_buffer *counts = anycl_buffer_new(ctx, ANYCL_U32, (uint64_t)view->columns * view->rows, err);
    return anycl_mandelbrot(counts, view, err) ? NULL : test_read(counts);
}

/* The pixels' centres are -2 to 3 along the rows i and 0. At 1: 1, 2, 5. At -1 + i: -1 + i, -1 - i, -1 + 3i. At -2 the
 * orbit stays on |z| = 2, which is not past it. */
Test(mandelbrot, pixels_are_sampled_at_their_centres_with_the_top_row_first) {
    anycl_mandelbrot_options view = {sizeof view, 6, 2, 0.5, 0.5, 6, 50, ANYCL_F32, 0};
    const uint32_t expected[] = {1, 3, 50, 2, 1, 1, 50, 50, 50, 3, 2, 1};
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    uint32_t *counts = draw(ctx, &view, &err);
    ASSERT_OK(err);
    cr_assert_arr_eq(counts, expected, sizeof expected);
    free(counts);
    anycl_close(ctx);
}

Test(mandelbrot, an_impossible_picture_is_refused) {
    anycl_context *ctx = test_open("fp64=0");
    anycl_error err = {0};
    const struct {
        anycl_mandelbrot_options view;
        anycl_code code;
        const char *cause;
    } cases[] = {{{0, 4, 4, 0, 0, 0, 9, ANYCL_F32, 0}, ANYCL_ERROR_ARGUMENT, "width"},
                 {{0, 4, 4, 1e300, 0, 1, 9, ANYCL_F32, 0}, ANYCL_ERROR_ARGUMENT, "finite"},
                 {{0, 4, 4, 0, 0, 1, 9, ANYCL_I32, 0}, ANYCL_ERROR_ARGUMENT, "f32 or f64"},
                 {{0, 4, 4, 0, 0, 1, 9, ANYCL_F32, 1}, ANYCL_ERROR_ARGUMENT, "pass the end"},
                 {{0, 4, 4, 0, 0, 1, 9, ANYCL_F64, 0}, ANYCL_ERROR_UNSUPPORTED, "fp64"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        anycl_mandelbrot_options view = cases[i].view;
        view.struct_size = sizeof view;
        free(draw(ctx, &view, &err));
        ASSERT_FAILED(err, cases[i].code, cases[i].cause);
    }
    anycl_close(ctx);
}

typedef struct watcher {
    int calls, allowed;
    double fraction;
} watcher;

static bool watch(double fraction, void *user) {
    watcher *seen = user;
    cr_expect_geq(fraction, seen->fraction);
    seen->fraction = fraction;
    return ++seen->calls < seen->allowed;
}

Test(mandelbrot_large, slices_give_the_same_picture_and_can_be_cancelled) {
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    view.iterations = 100;
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    uint32_t *whole = draw(ctx, &view, &err);
    watcher seen = {.allowed = INT32_MAX};
    anycl_set_slicing(ctx, 0.001, watch, &seen, &err);
    uint32_t *sliced = draw(ctx, &view, &err);
    ASSERT_OK(err);
    cr_assert_gt(seen.calls, 2);
    cr_assert_eq(seen.fraction, 1);
    cr_assert_arr_eq(sliced, whole, (size_t)view.columns * view.rows * sizeof *whole);
    seen = (watcher){.allowed = 2};
    free(draw(ctx, &view, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_CANCELLED, "cancel");
    cr_assert_eq(seen.calls, 2);
    free(sliced);
    free(whole);
    anycl_close(ctx);
}
