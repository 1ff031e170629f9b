/* Machines and drivers that users have met: several GPUs, broken platforms, bad clocks, small limits. */
#include "faults/sweep.h"
#include "runtime/contexts/context.h"
#include "runtime/memory/lookback.h"
#include "support/pose.h"
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static anycl_error err;

Test(faults_devices, ranking_ignores_the_order_of_platforms_and_devices) {
    /* The lesser classes have more compute units. */
    const char *kinds[] = {"discrete", "integrated,units=24", "accelerator,units=64", "cpu,units=128"};
    for (int order = 0; order < 256; order++) {
        int at[] = {order & 3, order >> 2 & 3, order >> 4 & 3, order >> 6};
        int best = (int)anycl_min(anycl_min(at[0], at[1]), anycl_min(at[2], at[3]));
        char pose[128], name[32], joint = order % 3 ? ';' : '+';
        snprintf(pose, sizeof pose, "%s%c%s;%s%c%s", kinds[at[0]], joint, kinds[at[1]], kinds[at[2]], joint,
                 kinds[at[3]]);
        snprintf(name, sizeof name, "Posed %s", anycl_device_class_name(best));
        test_assert_chosen(pose, NULL, name);
    }
    test_assert_chosen("integrated;discrete", "gpu", "Posed discrete");
    test_assert_chosen("discrete,name=small;discrete,name=large,units=80", NULL, "large");
    test_assert_chosen("discrete,name=large,units=80;discrete,name=small", NULL, "large");
}

Test(faults_devices, an_empty_or_broken_platform_hides_no_other) {
    test_assert_chosen("empty;broken;mute;cpu", NULL, "Posed cpu");
    test_assert_chosen("mute+integrated;broken", "0", "Posed integrated");
}

Test(faults_devices, with_only_broken_platforms_the_error_gives_the_cause_and_what_to_install) {
    test_pose("empty;broken");
    anycl_open(NULL, NULL, &err);
    cr_expect_not_null(strstr(err.message, "CL_OUT_OF_RESOURCES"));
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "apt install pocl-opencl-icd");
}

Test(faults_devices, with_no_driver_the_error_says_what_to_install) {
    test_pose("cpu");
    setenv("OCL_ICD_VENDORS", test_folder(), 1);
    anycl_open(NULL, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "apt install pocl-opencl-icd");
}

static anycl_context *open_posed(const char *pose) {
    test_pose(pose);
    return test_open(NULL);
}

Test(faults_devices, bad_timestamps_are_flagged_and_left_out_of_totals) {
    const char *poses[] = {"discrete", "discrete,times=zero", "discrete,times=backwards", "discrete,times=huge",
                           "discrete,times=missing"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(poses); i++) {
        anycl_context *ctx = open_posed(poses[i]);
        anycl_buffer_from(ctx, ANYCL_U8, "abc", 3, &err);
        anycl_profile *profile = anycl_profile_take(ctx, &err);
        ASSERT_OK(err);
        const anycl_event *event = NULL, *total = anycl_profile_phase(profile, ANYCL_PHASE_UPLOAD);
        for (size_t at = 0; (event = anycl_profile_event(profile, at)) && event->phase != ANYCL_PHASE_UPLOAD;) at++;
        cr_assert(event && event->bad_time == (i > 0), "%s", poses[i]);
        cr_assert(total->count == (i == 0) && total->bytes == 3 * total->count, "%s", poses[i]);
        cr_assert(i == 0 || (event->elapsed_ms == 0 && total->elapsed_ms == 0), "%s", poses[i]);
        anycl_profile_free(profile);
        anycl_close(ctx);
    }
}

Test(faults_devices, only_work_on_doubles_needs_fp64) {
    anycl_context *ctx = open_posed("cpu,fp64=0");
    const float values[] = {0.5F, 2, 1.25F, 8};
    anycl_buffer *floats = anycl_buffer_from(ctx, ANYCL_F32, values, 4, &err),
                 *total = anycl_buffer_new(ctx, ANYCL_F32, 1, &err);
    anycl_buffer *bins = anycl_buffer_new(ctx, ANYCL_U64, 3, &err), *pixel = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = picture.rows = 1;
    anycl_mandelbrot(pixel, &picture, &err);
    anycl_histogram(floats, bins, 0, 3, &err);
    anycl_reduce(floats, total, NULL, &err);
    float sum = 0;
    uint64_t counts[3];
    uint32_t steps = 0;
    anycl_read(total, &sum, 1, &err);
    anycl_read(bins, counts, 3, &err);
    anycl_read(pixel, &steps, 1, &err);
    ASSERT_OK(err);
    cr_assert(sum == 11.75F && counts[0] == 1 && counts[1] == 1 && counts[2] == 1 && steps == picture.iterations);

    picture.precision = ANYCL_F64;
    anycl_mandelbrot(pixel, &picture, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "needs fp64");
    anycl_buffer *doubles = anycl_buffer_new(ctx, ANYCL_F64, 1, &err);
    anycl_reduce(doubles, doubles, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "needs fp64");
    anycl_close(ctx);
}

/* Returns the bytes that the profile counts as moved, which must be those that the driver moved. */
static uint64_t bytes_to_map_and_unmap(const char *pose, bool zero_copy) {
    static _Alignas(4096) uint32_t page[1024];
    const driver_controls *driver = test_pose(pose);
    anycl_context *ctx = test_open(NULL);
    uint64_t before = driver->counts().moved_bytes, counted = 0;
    anycl_buffer *buffer = anycl_buffer_wrap(ctx, ANYCL_U32, page, 1024, &err);
    cr_assert_eq(anycl_map(buffer, ANYCL_READ_WRITE, &err), page);
    anycl_unmap(buffer, &err);
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    const anycl_event *event = NULL;
    for (size_t i = 0; (event = anycl_profile_event(profile, i)); i++)
        if (event->phase >= ANYCL_PHASE_UPLOAD) cr_assert_eq(event->zero_copy, zero_copy, "%s", event->name);
    counted = anycl_profile_phase(profile, ANYCL_PHASE_UPLOAD)->bytes +
              anycl_profile_phase(profile, ANYCL_PHASE_DOWNLOAD)->bytes;
    cr_assert_eq(counted, driver->counts().moved_bytes - before);
    anycl_profile_free(profile);
    anycl_close(ctx);
    return counted;
}

Test(faults_devices, zero_copy_is_labelled_and_counts_no_bytes) {
    cr_assert_eq(bytes_to_map_and_unmap("integrated", true), 0);
    cr_assert_eq(bytes_to_map_and_unmap("discrete", false), 3 * 4096);
}

static void expect_scan(anycl_context *ctx) {
    uint32_t numbers[NUMBER_COUNT];
    anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_U32, NUMBER_COUNT, &err);
    anycl_fill(buffer, &(uint32_t){3}, &err);
    anycl_scan(buffer, buffer, NULL, &err);
    anycl_read(buffer, numbers, NUMBER_COUNT, &err);
    ASSERT_OK(err);
    for (uint32_t i = 0; i < NUMBER_COUNT; i++) cr_assert_eq(numbers[i], 3 * (i + 1));
}

/* Built-ins are built again for the lower limit; the property checks show them right at each. */
Test(faults_devices, a_kernels_group_limit_below_the_devices_is_kept) {
    const char *poses[] = {DISCRETE ",kernel_group=1", DISCRETE ",kernel_group=3"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(poses); i++) {
        anycl_context *ctx = open_posed(poses[i]);
        expect_scan(ctx);
        anycl_kernel *kernel =
            anycl_kernel_new(anycl_program_from_text(ctx, "kernel void idle(int unused) {}", NULL, &err), NULL, &err);
        cr_assert_eq(anycl_kernel_max_group(kernel), 1 + 2 * i);
        anycl_bind_i32(kernel, "unused", 0, &err);
        anycl_launch(kernel, 1024, &err);
        ASSERT_OK(err);
        anycl_launch_range(kernel, &(anycl_range){1, {8}, {4}, {0}}, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "this kernel's limit");
        anycl_close(ctx);
    }
}

Test(faults_devices, sizes_that_would_wrap_or_pass_a_limit_are_refused_by_name) {
    anycl_context *ctx = open_posed("discrete,max_alloc=1M,free_mem=1M");
    const uint64_t counts[] = {(1 << 17) + 1,     UINT64_C(1) << 29,       UINT64_C(1) << 32,
                               UINT64_C(1) << 61, (UINT64_C(1) << 61) + 1, UINT64_MAX};
    anycl_scheduler *scheduler = anycl_scheduler_new(NULL, NULL, &err);
    uint64_t word = 0;
    for (size_t i = 0; i < ANYCL_COUNT_OF(counts); i++) {
        anycl_buffer_new(ctx, ANYCL_U64, counts[i], &err);
        ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "1048576 bytes");
        if (counts[i] >> 61 == 0) continue;
        cr_assert_neq(anycl_host_reduce(scheduler, ANYCL_U64, &word, counts[i], &word, ANYCL_SUM, NULL), ANYCL_OK);
        cr_assert_neq(anycl_host_histogram(scheduler, ANYCL_U64, &word, 1, &word, counts[i], 0, 1, NULL), ANYCL_OK);
        cr_assert_neq(
            anycl_layout((uint32_t[]){0, 0}, counts[i], anycl_buffer_new(ctx, ANYCL_F32, 2, &err), NULL, NULL),
            ANYCL_OK);
        cr_assert_null(anycl_table_new(ctx, counts[i], NULL));
    }
    anycl_pinned_new(ctx, SIZE_MAX, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "1048576 bytes");
    anycl_buffer_new(ctx, ANYCL_U64, 1 << 17, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_MEMORY, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    anycl_scheduler_free(scheduler);
    anycl_close(ctx);
}

Test(faults_devices, a_failed_command_is_named_once_by_the_next_wait) {
    const char *poses[] = {DISCRETE, LATE_REPORTING};
    for (size_t i = 0; i < ANYCL_COUNT_OF(poses); i++) {
        const driver_controls *driver = test_pose(poses[i]);
        anycl_context *ctx = anycl_open(NULL, NULL, &err);
        anycl_buffer *from = anycl_buffer_from(ctx, ANYCL_U8, "a", 1, &err),
                     *to = anycl_buffer_from(ctx, ANYCL_U8, "b", 1, &err);
        driver->inject((driver_fault){DRIVER_COMMANDS, 1, false, CL_OUT_OF_RESOURCES});
        anycl_copy(from, to, &err);
        ASSERT_OK(err);
        anycl_finish(ctx, &err);
        cr_assert_eq(err.cl_status, CL_OUT_OF_RESOURCES);
        ASSERT_FAILED(err, ANYCL_ERROR_DEVICE, "the queued copy failed");
        cr_assert_eq(anycl_finish(ctx, NULL), ANYCL_OK);
        anycl_close(ctx);
    }
}

Test(faults_devices, a_scan_that_was_killed_half_way_does_not_spoil_the_next) {
    const driver_controls *driver = test_pose(LOOKING_BACK);
    anycl_context *ctx = test_open(NULL);
    expect_scan(ctx);
    /* What such a scan leaves: a ticket taken, and a failed command. */
    anycl_write((anycl_buffer *)anycl_lookback_next(ctx, 1, 4, &err).state, &(uint64_t){1000}, 1, &err);
    driver->inject((driver_fault){DRIVER_COMMANDS, 1, false, CL_OUT_OF_RESOURCES});
    anycl_buffer_new(ctx, ANYCL_U8, 1, &err);
    anycl_finish(ctx, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_DEVICE, "fill");
    expect_scan(ctx);
    anycl_close(ctx);
}

Test(faults_devices, a_driver_that_cuts_loops_short_gets_the_gpu_shape_and_no_long_loop) {
    test_pose("cpu,platform=rusticl");
    anycl_context *ctx = test_open("shape=cpu");
    cr_assert_eq(anycl_context_device(ctx)->traits->shape, ANYCL_SHAPE_GPU);
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = picture.rows = 1;
    picture.iterations = 1000000;
    anycl_mandelbrot(anycl_buffer_new(ctx, ANYCL_U32, 1, &err), &picture, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "after 65535 iterations");
    anycl_close(ctx);
}
