/* Collatz and mandelbrot as jobs. Their chunks are independent of each other. */
#include "schedule/model.h"
#include "workloads/reference.h"
#include <inttypes.h>

/* The numbers are the job's first array and the step counts its last. Working in place, those are the same array. */
static void compute_collatz(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    anycl_collatz(chunk->buffers[0], chunk->buffers[job->array_count - 1], err);
}

static void plain_collatz(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    anycl_reference_collatz(job->arrays->type, anycl_job_host(job, 0, chunk->first),
                            anycl_job_host(job, job->array_count - 1, chunk->first), chunk->count);
}

anycl_code anycl_host_collatz(anycl_scheduler *scheduler, anycl_type type, const void *numbers, uint32_t *steps,
                              uint64_t count, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (type != ANYCL_U32 && type != ANYCL_U64)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "collatz takes u32 or u64 numbers, not %s", anycl_type_name(type));
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_COLLATZ,
                     .item_work = type == ANYCL_U64 ? 2 * ANYCL_COLLATZ_WORK : ANYCL_COLLATZ_WORK,
                     .variant = type,
                     .compute = compute_collatz,
                     .plain = plain_collatz};
    anycl_job_add(&job, "the input", type, anycl_type_size(type), 1, numbers, ANYCL_READ, err);
    anycl_job_add(&job, "the output", ANYCL_U32, sizeof *steps, 1, steps, ANYCL_WRITE, err);
    return anycl_job_run(scheduler, &job, err);
}

static anycl_mandelbrot_options band_of(const anycl_job *job, const anycl_chunk *chunk) {
    anycl_mandelbrot_options band = *(const anycl_mandelbrot_options *)job->state;
    band.first_row += chunk->first;
    return band;
}

static void compute_mandelbrot(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    anycl_mandelbrot_options band = band_of(job, chunk);
    anycl_mandelbrot(chunk->buffers[0], &band, err);
}

static void plain_mandelbrot(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    anycl_mandelbrot_options band = band_of(job, chunk);
    anycl_reference_mandelbrot(&band, anycl_job_host(job, 0, chunk->first), chunk->count);
}

anycl_code anycl_host_mandelbrot(anycl_scheduler *scheduler, uint32_t *counts, uint64_t rows,
                                 const anycl_mandelbrot_options *options, anycl_error *err) {
    /* What a pixel costs to set up and to store, in iterations. */
    enum { LEAST_PIXEL_WORK = 16 };
    enum { PATCH_ROWS = 4 };
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    if (!anycl_take_options(&picture, options, err) || !anycl_mandelbrot_check(&picture, err)) return err->code;
    if (picture.first_row > picture.rows || rows > picture.rows - picture.first_row)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%" PRIu64 " rows from row %" PRIu64 " pass the end of a picture of %u",
                   rows, picture.first_row, picture.rows);
    bool doubles = picture.precision == ANYCL_F64;
    anycl_job job = {.count = rows,
                     .workload = ANYCL_WORKLOAD_MANDELBROT,
                     .item_work = (double)picture.columns * (double)anycl_max(picture.iterations, LEAST_PIXEL_WORK) *
                                  (doubles ? 2 : 1),
                     .variant = (uint64_t)picture.iterations << 1 | doubles,
                     .min_items = PATCH_ROWS,
                     .granularity = PATCH_ROWS,
                     .uneven = true,
                     .needs_fp64 = doubles,
                     .state = &picture,
                     .compute = compute_mandelbrot,
                     .plain = plain_mandelbrot};
    anycl_job_add(&job, "the output", ANYCL_U32, sizeof *counts, picture.columns, counts, ANYCL_WRITE, err);
    return anycl_job_run(scheduler, &job, err);
}
