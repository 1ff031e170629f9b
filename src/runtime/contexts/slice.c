/* Slices grow or shrink with the time that the last one took. */
#include "runtime/contexts/slice.h"
#include "base/system.h"

/* Growth is bounded because the cost of a unit can rise sharply, as at the edge of the mandelbrot set. */
enum { DEFAULT_SLICE_MS = 100, MAX_GROWTH = 4 };

anycl_code anycl_set_slicing(anycl_context *ctx, double target_ms, anycl_progress progress, void *user,
                             anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return err->code;
    if (target_ms >= 0) {
        ctx->slice_ms = target_ms;
        ctx->progress = progress;
        ctx->progress_user = user;
    } else {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a slice cannot last %g ms: give a duration, or 0 for the default",
                   target_ms);
    }
    return anycl_leave(ctx, err);
}

/* Launches slices of `*granules` granules, waits for each, and adjusts that number to the time that it took. */
static bool run_timed(anycl_context *ctx, uint64_t total, uint64_t granule, uint64_t *granules, anycl_progress progress,
                      anycl_slice_launch launch, void *work, anycl_error *err) {
    double target_ms = ctx->slice_ms > 0 ? ctx->slice_ms : DEFAULT_SLICE_MS;
    if (!anycl_queue_wait(ctx->queue, err)) return false;
    for (uint64_t done = 0; done < total;) {
        uint64_t count = anycl_min(*granules * granule, total - done);
        double start_ms = anycl_now_ms();
        if (!launch(work, done, count, err) || !anycl_queue_wait(ctx->queue, err)) return false;
        double elapsed_ms = anycl_now_ms() - start_ms;
        double growth = elapsed_ms * MAX_GROWTH > target_ms ? target_ms / elapsed_ms : MAX_GROWTH;
        uint64_t fitting = anycl_max(1, (uint64_t)((double)count / (double)granule * growth));
        /* A last slice that was short and quick says nothing against longer ones. */
        *granules = growth < 1 ? fitting : anycl_max(*granules, fitting);
        done += count;
        if (progress && !progress((double)done / (double)total, ctx->progress_user))
            return anycl_fail(err, ANYCL_ERROR_CANCELLED, "cancelled by the progress callback");
    }
    return true;
}

bool anycl_run_sliced(anycl_context *ctx, uint64_t total, uint64_t granule, anycl_slice_launch launch, void *work,
                      anycl_error *err) {
    if (err->code || !total) return !err->code;
    if (ctx->slice_ms == 0 && !ctx->progress && !ctx->traits->watchdog) return launch(work, 0, total, err);
    /* With one slice and nobody to tell, there is no reason to wait for it. */
    if (total <= granule && !ctx->progress) return launch(work, 0, total, err);
    return run_timed(ctx, total, granule, &(uint64_t){1}, ctx->progress, launch, work, err);
}

bool anycl_run_within_watchdog(anycl_context *ctx, uint64_t total, uint64_t granule, uint64_t *safe_granules,
                               anycl_slice_launch launch, void *work, anycl_error *err) {
    *safe_granules = anycl_max(*safe_granules, 1);
    if (!ctx->traits->watchdog || total <= *safe_granules * granule) return launch(work, 0, total, err);
    return run_timed(ctx, total, granule, safe_granules, NULL, launch, work, err);
}
