/* The host's side of cl/mandelbrot/. */
#include "runtime/contexts/slice.h"
#include "runtime/programs/module.h"
#include "workloads/reference.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    GPU_PATCH_COLUMNS = 8,
    GPU_PATCH_ROWS = 4,
    CPU_PATCH_COLUMNS = 256,
    PIXELS_PER_UNIT = 2048,
    MAX_LAUNCH_PATCHES = 1 << 25
};

typedef struct mandelbrot_work {
    anycl_module *module;
    const anycl_buffer *counts;
    const anycl_mandelbrot_options *view;
    uint64_t patches_across, items_per_patch;
} mandelbrot_work;

bool anycl_mandelbrot_check(const anycl_mandelbrot_options *view, anycl_error *err) {
    if (view->precision != ANYCL_F32 && view->precision != ANYCL_F64)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "mandelbrot computes in f32 or f64, not %s",
                          anycl_type_name(view->precision));
    if (!(view->width > 0))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the picture's width must be above 0, not %g", view->width);
    double height = view->columns ? view->width / view->columns * view->rows : 0;
    double reach = fabs(view->center_real) + fabs(view->center_imaginary) + view->width + height;
    if (!(reach <= (view->precision == ANYCL_F32 ? FLT_MAX : DBL_MAX)))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the picture's centre and edges must be finite in %s",
                          anycl_type_name(view->precision));
    return !err->code;
}

static bool launch(void *state, uint64_t first, uint64_t count, anycl_error *err) {
    const mandelbrot_work *work = state;
    const anycl_mandelbrot_options *view = work->view;
    double wide[] = {view->center_real, view->center_imaginary, anycl_mandelbrot_half_step(view)};
    float narrow[] = {(float)wide[0], (float)wide[1], (float)wide[2]};
    anycl_argument reals[3];
    for (size_t i = 0; i < 3; i++)
        reals[i] = view->precision == ANYCL_F32 ? ANYCL_BYTES(&narrow[i], sizeof(float))
                                                : ANYCL_BYTES(&wide[i], sizeof(double));
    for (uint64_t end = first + count; first < end && !err->code; first += MAX_LAUNCH_PATCHES) {
        uint64_t patches = anycl_min(end - first, MAX_LAUNCH_PATCHES);
        ANYCL_LAUNCH(work->module, "mandelbrot",
                     anycl_divide_up(patches * work->items_per_patch, anycl_module_group(work->module)), err,
                     ANYCL_BUFFER(work->counts), reals[0], reals[1], reals[2], ANYCL_VALUE(uint32_t, view->columns),
                     ANYCL_VALUE(uint32_t, view->rows), ANYCL_VALUE(uint32_t, view->iterations),
                     ANYCL_VALUE(uint64_t, view->first_row), ANYCL_VALUE(uint64_t, work->counts->count / view->columns),
                     ANYCL_VALUE(uint32_t, (uint32_t)(first % work->patches_across)),
                     ANYCL_VALUE(uint32_t, (uint32_t)(first / work->patches_across)),
                     ANYCL_VALUE(uint32_t, (uint32_t)patches));
    }
    return !err->code;
}

static void run(anycl_context *ctx, const anycl_buffer *counts, const anycl_mandelbrot_options *view,
                anycl_error *err) {
    bool on_cpu = ctx->traits->shape == ANYCL_SHAPE_CPU, wide = view->precision == ANYCL_F64;
    uint32_t patch_columns = on_cpu ? CPU_PATCH_COLUMNS : GPU_PATCH_COLUMNS;
    uint32_t patch_rows = on_cpu ? anycl_tuned(ctx, ANYCL_TUNE_MANDELBROT_VECTORS) : GPU_PATCH_ROWS;
    anycl_check_loops(ctx, view->iterations / anycl_tuned(ctx, ANYCL_TUNE_MANDELBROT_STEPS),
                      "a picture of so many iterations", err);
    char preamble[256];
    snprintf(preamble, sizeof preamble,
             "#define REAL %s\n#define MASK %s\n#define STEPS %u\n#define PATCH_COLUMNS %u\n#define PATCH_ROWS %u\n",
             wide ? "double" : "float", wide ? "long" : "int", anycl_tuned(ctx, ANYCL_TUNE_MANDELBROT_STEPS),
             patch_columns, patch_rows);
    anycl_module_spec spec = {"mandelbrot", preamble, NULL, on_cpu ? 1 : anycl_tuned(ctx, ANYCL_TUNE_MANDELBROT_GROUP)};
    uint64_t patch_pixels = (uint64_t)patch_columns * patch_rows;
    mandelbrot_work work = {anycl_module_get(ctx, &spec, err), counts, view,
                            anycl_divide_up(view->columns, patch_columns), on_cpu ? 1 : patch_pixels};
    uint64_t patches = work.patches_across * anycl_divide_up(counts->count / view->columns, patch_rows);
    anycl_run_sliced(ctx, patches, anycl_divide_up((uint64_t)ctx->device->units * PIXELS_PER_UNIT, patch_pixels),
                     launch, &work, err);
}

static bool check_band(const anycl_buffer *counts, const anycl_mandelbrot_options *view, anycl_error *err) {
    uint64_t rows = view->columns ? counts->count / view->columns : 0;
    if (rows * view->columns != counts->count)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%" PRIu64 " counts are not a whole number of rows of %u",
                          counts->count, view->columns);
    if (view->first_row > view->rows || rows > view->rows - view->first_row)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "%" PRIu64 " rows from row %" PRIu64 " pass the end of a picture of %u", rows,
                          view->first_row, view->rows);
    return true;
}

anycl_code anycl_mandelbrot(anycl_buffer *counts, const anycl_mandelbrot_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    anycl_take_options(&view, given, err);
    anycl_context *ctx = anycl_enter_buffer(counts, "the buffer of counts", err);
    if (!ctx) return err->code;
    if (view.precision == ANYCL_F64) anycl_require_fp64(ctx, "mandelbrot in f64", err);
    if (anycl_mandelbrot_check(&view, err) &&
        anycl_buffer_expect(ctx, counts, "the buffer of counts", ANYCL_U32, counts->count, err) &&
        check_band(counts, &view, err) && counts->count)
        run(ctx, counts, &view, err);
    return anycl_leave(ctx, err);
}
