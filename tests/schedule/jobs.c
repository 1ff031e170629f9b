/* Each built-in job gives what its C reference gives for the whole array, however it is cut and shared. */
#include "primitives/reference.h"
#include "schedule/setups.h"
#include "workloads/reference.h"
#include <math.h>
#include <stdlib.h>

TestSuite(schedule_jobs, .init = setup_two_devices);
TestSuite(schedule_jobs_large, .init = setup_two_devices);

static void assert_same(const void *found, const void *expected, uint64_t count, size_t size) {
    uint64_t i = 0;
    while (i < count && memcmp((const char *)found + i * size, (const char *)expected + i * size, size) == 0) i++;
    cr_assert_eq(i, count, "element %lu of %lu differs", i, count);
}

static void check_collatz(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    uint32_t *numbers = setup_random(count * 4, 1), *steps = setup_random(count * 4, 2), *expected = malloc(count * 4);
    /* One in sixteen is large, and most of those overflow. */
    for (uint64_t i = 0; i < count; i++) numbers[i] >>= i % 16 ? 26 : 0;
    anycl_reference_collatz(ANYCL_U32, numbers, expected, count);
    anycl_host_collatz(scheduler, ANYCL_U32, numbers, steps, count, &err);
    anycl_host_collatz(scheduler, ANYCL_U32, numbers, numbers, count, &err);
    ASSERT_OK(err);
    assert_same(steps, expected, count, 4);
    assert_same(numbers, expected, count, 4);
    cr_assert_eq(setup_total(scheduler).items, 2 * count);
    free(numbers), free(steps), free(expected);
}

static void check_mandelbrot(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = (uint32_t)sqrt((double)count) / 2;
    picture.first_row = 3;
    picture.iterations = 20;
    uint64_t rows = count / picture.columns;
    picture.rows = rows + 5;
    picture.width = 1.5;
    uint32_t *counts = setup_random(count * 4, 1), *expected = malloc(count * 4);
    anycl_reference_mandelbrot(&picture, expected, rows);
    anycl_host_mandelbrot(scheduler, counts, rows, &picture, &err);
    ASSERT_OK(err);
    assert_same(counts, expected, rows * picture.columns, 4);
    free(counts), free(expected);
}

/* Scans in two calls, the second from the first one's total, both apart and in place. */
static void compare_scan(anycl_scheduler *scheduler, anycl_type type, uint64_t count, anycl_host_scan_options options) {
    anycl_error err = {0};
    size_t size = anycl_type_size(type);
    char *input = setup_random(count * size, 3), *apart = setup_random(count * size, 4);
    char *expected = malloc(count * size);
    anycl_reference_scan(type, options.op, options.exclusive, input, options.heads, options.initial, expected, count);
    for (char **output = (char *[]){apart, input, NULL}; *output; output++) {
        anycl_host_scan_options part = options;
        uint64_t total = 0, cut = count - count / 7;
        part.total = &total;
        anycl_host_scan(scheduler, type, input, *output, cut, &part, &err);
        part.initial = &total;
        if (part.heads) part.heads += cut;
        anycl_host_scan(scheduler, type, input + cut * size, *output + cut * size, count - cut, &part, &err);
        ASSERT_OK(err);
        assert_same(*output, expected, count, size);
    }
    free(input), free(apart), free(expected);
}

static void check_scan(anycl_scheduler *scheduler, uint64_t count) {
    anycl_host_scan_options options = ANYCL_HOST_SCAN_OPTIONS_INIT;
    compare_scan(scheduler, ANYCL_U32, count, options);
    options.exclusive = true;
    options.initial = &(int32_t){-7};
    compare_scan(scheduler, ANYCL_I32, count, options);
}

static void check_segmented_scan(anycl_scheduler *scheduler, uint64_t count) {
    anycl_host_scan_options options = ANYCL_HOST_SCAN_OPTIONS_INIT;
    uint8_t *heads = setup_random(count, 5);
    /* Short segments, which start and end on the edges of chunks, and then one that spans several. */
    for (uint64_t i = 0; i < count; i++) heads[i] &= i < count / 2 ? 2 : 0;
    options.heads = heads;
    options.op = ANYCL_MIN;
    compare_scan(scheduler, ANYCL_I64, count, options);
    options.exclusive = true;
    compare_scan(scheduler, ANYCL_I64, count, options);
    free(heads);
}

static void check_sum(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    int32_t *numbers = setup_random(count * 4, 6);
    int64_t sum = 1, expected = 0;
    for (uint64_t i = 0; i < count; i++) expected += numbers[i];
    anycl_host_reduce(scheduler, ANYCL_I32, numbers, count, &sum, ANYCL_SUM, &err);
    ASSERT_OK(err);
    cr_assert_eq(sum, expected);
    free(numbers);
}

static void check_argmax(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    float *numbers = malloc(count * 4);
    for (uint64_t i = 0; i < count; i++) numbers[i] = (float)(i % 100);
    uint64_t tied = 0, nan = 0;
    numbers[count / 2] = numbers[count - 1] = INFINITY;
    anycl_host_reduce(scheduler, ANYCL_F32, numbers, count, &tied, ANYCL_ARGMAX, &err);
    numbers[count - 2] = NAN;
    anycl_host_reduce(scheduler, ANYCL_F32, numbers, count, &nan, ANYCL_ARGMAX, &err);
    ASSERT_OK(err);
    cr_assert_eq(tied, count / 2);
    cr_assert_eq(nan, count - 2);
    free(numbers);
}

static void check_histogram(anycl_scheduler *scheduler, uint64_t count) {
    enum { BINS = 16, WIDTH = 1 << 27 };
    anycl_error err = {0};
    uint32_t *numbers = setup_random(count * 4, 7);
    uint64_t counts[BINS] = {99}, expected[BINS] = {0};
    for (uint64_t i = 0; i < count; i++)
        if (numbers[i] / WIDTH < BINS) expected[numbers[i] / WIDTH]++;
    anycl_host_histogram(scheduler, ANYCL_U32, numbers, count, counts, BINS, 0, (double)BINS * WIDTH, &err);
    ASSERT_OK(err);
    assert_same(counts, expected, BINS, 8);
    free(numbers);
}

Test(schedule_jobs, collatz_matches_on_one_device) { setup_on_one_device(check_collatz); }
Test(schedule_jobs, collatz_matches_on_all_devices) { setup_on_all_devices(check_collatz); }
Test(schedule_jobs, mandelbrot_matches_on_one_device) { setup_on_one_device(check_mandelbrot); }
Test(schedule_jobs, mandelbrot_matches_on_all_devices) { setup_on_all_devices(check_mandelbrot); }
Test(schedule_jobs_large, scans_carry_their_total_on_one_device) { setup_on_one_device(check_scan); }
Test(schedule_jobs, scans_carry_their_total_between_devices) { setup_on_all_devices(check_scan); }
Test(schedule_jobs_large, segments_cross_chunks) { setup_on_one_device(check_segmented_scan); }
Test(schedule_jobs, sums_merge_on_one_device) { setup_on_one_device(check_sum); }
Test(schedule_jobs, sums_merge_between_devices) { setup_on_all_devices(check_sum); }
Test(schedule_jobs_large, ties_go_to_the_first_chunk_and_nan_is_largest) { setup_on_one_device(check_argmax); }
Test(schedule_jobs, histograms_merge_on_one_device) { setup_on_one_device(check_histogram); }
Test(schedule_jobs, histograms_merge_between_devices) { setup_on_all_devices(check_histogram); }

Test(schedule_jobs, many_bins_merge) {
    enum { BINS = 1000 };
    anycl_error err = {0};
    anycl_scheduler *scheduler = setup_open(NULL, "unified=0", setup_chunks_of(1000));
    uint32_t numbers[2 * BINS];
    uint64_t counts[BINS];
    for (uint32_t i = 0; i < 2 * BINS; i++) numbers[i] = i % BINS;
    anycl_host_histogram(scheduler, ANYCL_U32, numbers, 2 * BINS, counts, BINS, 0, BINS, &err);
    ASSERT_OK(err);
    for (size_t bin = 0; bin < BINS; bin++) cr_assert_eq(counts[bin], 2);
    anycl_scheduler_free(scheduler);
}

static void check_float_sums(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    uint32_t *bits = setup_random(count * 4, 8);
    float *numbers = malloc(count * 4), *scans = malloc(count * 8), sums[2];
    for (uint64_t i = 0; i < count; i++) numbers[i] = (float)bits[i] / 0x1p32f;
    for (size_t run = 0; run < 2; run++) {
        anycl_host_reduce(scheduler, ANYCL_F32, numbers, count, &sums[run], ANYCL_SUM, &err);
        anycl_host_scan(scheduler, ANYCL_F32, numbers, scans + run * count, count, NULL, &err);
    }
    ASSERT_OK(err);
    cr_assert_eq(sums[0], sums[1]);
    assert_same(scans, scans + count, count, 4);
    double sum = 0, worst = 0;
    for (uint64_t i = 0; i < count; i++) sum += numbers[i], worst = fmax(worst, fabs(scans[i] - sum) / sum);
    cr_assert_lt(worst, 64 * 0x1p-24);
    cr_assert_lt(fabs(sums[0] - sum) / sum, 32 * 0x1p-24);
    free(bits), free(numbers), free(scans);
}

Test(schedule_jobs_large, float_sums_are_close_and_repeat_on_one_device) { setup_on_one_device(check_float_sums); }

Test(schedule_jobs, pinned_arrays_are_not_staged) {
    anycl_error err = {0};
    uint64_t count = setup_size(1 << 20);
    anycl_scheduler *scheduler = setup_open(NULL, "unified=0", setup_chunks_of(count / 2));
    uint32_t *numbers = anycl_pinned_new(anycl_scheduler_context(scheduler, &err), count * 4, &err);
    anycl_profile_free(anycl_scheduler_profile(scheduler, 0, &err));
    ASSERT_OK(err);
    for (uint64_t i = 0; i < count; i++) numbers[i] = 3;
    anycl_host_scan(scheduler, ANYCL_U32, numbers, numbers, count, NULL, &err);
    anycl_profile *profile = anycl_scheduler_profile(scheduler, 0, &err);
    ASSERT_OK(err);
    uint64_t wrong = 0, pinned_bytes = 0;
    for (uint64_t i = 0; i < count; i++) wrong += numbers[i] != 3 * (i + 1);
    cr_assert_eq(wrong, 0);
    const anycl_event *total = NULL;
    for (size_t i = 0; (total = anycl_profile_total(profile, i)); i++)
        if (strcmp(total->name, "pin") == 0) pinned_bytes += total->bytes;
    cr_assert_leq(pinned_bytes, 4 * 4096, "only each queue's page for carries is pinned");
    cr_assert_eq(anycl_profile_phase(profile, ANYCL_PHASE_UPLOAD)->bytes, count * 4);
    anycl_profile_free(profile);
    anycl_scheduler_free(scheduler);
}

Test(schedule_jobs_large, a_repeated_job_allocates_and_pins_nothing) {
    anycl_error err = {0};
    uint64_t count = setup_size(1 << 20) / 8 * 8, allocations[2];
    anycl_scheduler_options options = setup_chunks_of(count / 2);
    options.queues = 1;
    anycl_scheduler *scheduler = setup_open(NULL, "unified=0", options);
    uint32_t *numbers = setup_random(count * 4, 9);
    for (size_t run = 0; run < 2; run++) {
        anycl_host_scan(scheduler, ANYCL_U32, numbers, numbers, count, NULL, &err);
        anycl_profile *profile = anycl_scheduler_profile(scheduler, 0, &err);
        ASSERT_OK(err);
        allocations[run] = anycl_profile_phase(profile, ANYCL_PHASE_ALLOC)->count;
        anycl_profile_free(profile);
    }
    cr_assert_gt(allocations[0], 0);
    cr_assert_eq(allocations[1], 0);
    free(numbers);
    anycl_scheduler_free(scheduler);
}

Test(schedule_jobs_large, chunks_shrink_to_the_memory_that_is_left) {
    anycl_error err = {0};
    uint64_t count = setup_size(600011);
    anycl_scheduler *scheduler = setup_open(NULL, "unified=0,global_mem=8M", SETUP_DEFAULTS);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    anycl_context *ctx = anycl_scheduler_context(scheduler, &err);
    /* Look-back keeps 8 KiB. */
    uint64_t taken = (8 << 20) - (9 << 10) - count / 16;
    for (size_t i = 0; i < 8; i++) anycl_buffer_create(ctx, ANYCL_U8, taken / 8, &options, &err);
    ASSERT_OK(err);
    check_scan(scheduler, count);
    check_sum(scheduler, count);
    cr_assert_eq(setup_total(scheduler).items, 5 * count);
    anycl_scheduler_free(scheduler);
}

Test(schedule_jobs, with_no_device_auto_runs_plain_c) {
    setenv("OCL_ICD_VENDORS", test_folder(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    anycl_error err = {0};
    anycl_scheduler *scheduler = anycl_scheduler_new("all", NULL, &err);
    anycl_scheduler_free(scheduler);
    if (scheduler) cr_skip_test("needs the ICD loader, to hide the devices");
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "install");
    const setup_check checks[] = {check_collatz, check_mandelbrot, check_scan,      check_segmented_scan,
                                  check_sum,     check_argmax,     check_histogram, check_float_sums};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        scheduler = setup_open("auto", NULL, setup_chunks_of(4000));
        checks[i](scheduler, 10007);
        cr_assert_null(anycl_scheduler_share(scheduler, 0)->device);
        cr_assert_gt(anycl_scheduler_share(scheduler, 0)->chunks, 1);
        cr_assert_null(anycl_scheduler_context(scheduler, &err));
        ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "install");
        anycl_scheduler_free(scheduler);
    }
}

Test(schedule_jobs, empty_arrays_give_identities) {
    anycl_error err = {0};
    anycl_scheduler *scheduler = setup_open(NULL, NULL, SETUP_DEFAULTS);
    uint64_t sum = 1, index = 1, counts[2] = {1, 1};
    anycl_host_collatz(scheduler, ANYCL_U32, NULL, NULL, 0, &err);
    anycl_host_mandelbrot(scheduler, NULL, 0, NULL, &err);
    anycl_host_scan(scheduler, ANYCL_U32, NULL, NULL, 0, NULL, &err);
    anycl_host_reduce(scheduler, ANYCL_U8, NULL, 0, &sum, ANYCL_SUM, &err);
    anycl_host_reduce(scheduler, ANYCL_U8, NULL, 0, &index, ANYCL_ARGMIN, &err);
    anycl_host_histogram(scheduler, ANYCL_U8, NULL, 0, counts, 2, 0, 1, &err);
    ASSERT_OK(err);
    cr_assert(sum == 0 && index == UINT64_MAX && counts[0] == 0 && counts[1] == 0);
    anycl_scheduler_free(scheduler);
}

Test(schedule_jobs, bad_arguments_are_named_and_leave_the_scheduler_usable) {
    anycl_error err = {0};
    anycl_scheduler *scheduler = setup_open(NULL, NULL, SETUP_DEFAULTS);
    uint32_t numbers[8] = {27};
    uint64_t result[2];
    anycl_host_scan(NULL, ANYCL_U32, numbers, numbers, 4, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the scheduler is NULL");
    anycl_host_scan(scheduler, ANYCL_U32, numbers, numbers + 1, 4, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the input and the output overlap");
    anycl_host_scan(scheduler, ANYCL_U32, NULL, numbers, 4, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the input is NULL");
    anycl_host_scan(scheduler, ANYCL_U16, numbers, numbers, 4, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not u16");
    anycl_host_scan(scheduler, ANYCL_U32, numbers, numbers, UINT64_C(1) << 62, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "no memory is so large");
    anycl_host_collatz(scheduler, ANYCL_I32, numbers, numbers, 4, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not i32");
    anycl_host_reduce(scheduler, ANYCL_U32, (char *)numbers + 1, 4, result, ANYCL_SUM, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "aligned to 4 bytes");
    anycl_host_reduce(scheduler, ANYCL_RECORD, numbers, 4, result, ANYCL_SUM, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "no element type");
    anycl_host_histogram(scheduler, ANYCL_U32, numbers, 4, result, 2, 1, 0, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "range");
    anycl_host_mandelbrot(scheduler, numbers, 1081, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "pass the end");
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.queues = 17;
    cr_assert_null(anycl_scheduler_new(NULL, &options, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "16 queues");
    cr_assert_null(anycl_scheduler_new("auto+name=no such device", NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_NO_DEVICE, "The devices are");
    cr_assert_eq(anycl_host_collatz(scheduler, ANYCL_U32, numbers, numbers, 1, NULL), ANYCL_OK);
    cr_assert_eq(numbers[0], 111);
    anycl_scheduler_free(scheduler);
}
