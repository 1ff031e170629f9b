/* pocl 3.1 aborts if a kernel starts at a larger size than ever before while it is running at another. Here two queues
 * bring that about: the first chunk of each job is short and slow, and the second is the longest yet. */
#include "schedule/scheduler.h"
#include "schedule/setups.h"
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 12, COLUMNS = 256, ROWS = 4 };

static void draw(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    uint32_t round = *(const uint32_t *)job->state, last = 0;
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = COLUMNS;
    picture.rows = chunk->first ? ROWS * (round + 2) : ROWS;
    /* Orbits this near the cusp do not settle, so each takes all its steps. */
    picture.center_real = 0.25;
    picture.width = 1e-12;
    picture.iterations = 20000;
    anycl_buffer *counts = anycl_scratch(chunk->ctx, ANYCL_U32, (uint64_t)picture.rows * COLUMNS, err);
    if (chunk->first) usleep(300);
    anycl_mandelbrot(counts, &picture, err);
    anycl_read(counts, &last, 1, err);
    anycl_buffer_free(counts);
    if (last != picture.iterations) anycl_fail(err, ANYCL_ERROR_DEVICE, "a point of the set took %u steps", last);
}

static void run_rounds(anycl_scheduler *scheduler) {
    anycl_error err = {0};
    uint32_t round = 0;
    anycl_job job = {.count = 2, .own_item_bytes = 1, .item_work = 1, .state = &round, .compute = draw};
    for (; round < ROUNDS; round++) anycl_job_run(scheduler, &job, &err);
    ASSERT_OK(err);
    anycl_scheduler_free(scheduler);
}

Test(schedule_large, equal_devices_run_one_kernel_at_different_sizes) {
    setenv("POCL_DEVICES", "basic basic", 1);
    run_rounds(setup_open_all(NULL, setup_chunks_of(1)));
}

Test(schedule_large, queues_of_a_device_run_one_kernel_at_different_sizes) {
    setenv("POCL_DEVICES", "basic", 1);
    anycl_scheduler_options options = setup_chunks_of(1);
    options.queues = 2;
    run_rounds(setup_open(NULL, NULL, options));
}
