/* `auto`: calibration, its cache, and the choice that follows from it. */
#include "schedule/scheduler.h"
#include "schedule/setups.h"
#include <stdlib.h>
#include <unistd.h>

TestSuite(schedule_placement, .init = setup_two_devices);

static anycl_scheduler *open_cached(const char *traits) {
    anycl_error err = {0};
    anycl_options context = ANYCL_OPTIONS_INIT;
    context.cache_dir = test_folder();
    context.traits = traits;
    context.profile = true;
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = &context;
    options.predict = true;
    anycl_scheduler *scheduler = anycl_scheduler_new(NULL, &options, &err);
    ASSERT_OK(err);
    return scheduler;
}

/* Sums four numbers, and frees the scheduler. */
static bool calibrates(anycl_scheduler *scheduler, anycl_prediction *prediction) {
    anycl_error err = {0};
    uint64_t sum = 0;
    anycl_host_reduce(scheduler, ANYCL_U32, (uint32_t[]){1, 2, 3, 4}, 4, &sum, ANYCL_SUM, &err);
    anycl_profile *profile = anycl_scheduler_profile(scheduler, 0, &err);
    ASSERT_OK(err);
    cr_assert_eq(sum, 10);
    cr_assert_eq(setup_total(scheduler).items, 4, "samples are no part of the share");
    *prediction = *anycl_scheduler_share(scheduler, 0)->prediction;
    bool found = false;
    const anycl_event *total = NULL;
    for (size_t i = 0; (total = anycl_profile_total(profile, i)); i++) found |= strcmp(total->name, "calibrate") == 0;
    anycl_profile_free(profile);
    anycl_scheduler_free(scheduler);
    return found;
}

Test(schedule_large, calibration_is_cached_for_the_device_and_its_traits) {
    anycl_prediction first, second;
    cr_assert(calibrates(open_cached("unified=0"), &first));
    cr_assert(first.latency_ms > 0 && first.upload_ms > 0 && first.compute_ms > 0);
    cr_assert_gt(first.total_ms, first.latency_ms);
    cr_assert_not(calibrates(open_cached("unified=0"), &second));
    cr_assert_eq(second.total_ms, first.total_ms);
    cr_assert(calibrates(open_cached("unified=0,max_alloc=32K"), &second));
}

/* As calibration might find a GPU, which is the first device here, and CPUs. */
static anycl_scheduler *open_modelled(double gpu_startup_ms) {
    anycl_scheduler *scheduler = setup_open("auto", NULL, SETUP_DEFAULTS);
    if (scheduler->device_count < 2) {
        anycl_scheduler_free(scheduler);
        cr_skip_test("needs two devices");
    }
    for (size_t i = 0; i < scheduler->device_count; i++)
        scheduler->members[i].calibration = (anycl_calibration){.startup_ms = i ? 0.001 : gpu_startup_ms,
                                                                .upload_rate = {1e9, 1e9},
                                                                .download_rate = {1e9, 1e9},
                                                                .latency_ms = {i ? 1 : 1000},
                                                                .work_rate = {i ? 1 : 1000}};
    return scheduler;
}

static void take_time(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    const anycl_member *member = chunk->worker->member;
    if (job->state && member != member->scheduler->members) usleep(20000);
}

/* Whether the first device gets a job of this much work. With `surprise`, the others are slow at it. */
static bool goes_to_first(anycl_scheduler *scheduler, double work, bool surprise) {
    anycl_error err = {0};
    uint64_t before = anycl_scheduler_share(scheduler, 0)->items;
    anycl_job job = {.count = 1, .item_work = work, .state = surprise ? scheduler : NULL, .compute = take_time};
    anycl_job_run(scheduler, &job, &err);
    ASSERT_OK(err);
    return anycl_scheduler_share(scheduler, 0)->items > before;
}

Test(schedule_placement, small_jobs_go_where_latency_is_low_and_large_ones_where_the_rate_is_high) {
    anycl_scheduler *scheduler = open_modelled(5000);
    cr_assert_not(goes_to_first(scheduler, 100, false));
    cr_assert_null(scheduler->members->workers->ctx, "a device that is not chosen is not opened");
    cr_assert_float_eq(anycl_scheduler_share(scheduler, 0)->prediction->total_ms, 5000 + 1000 + 0.1, 1e-3);
    cr_assert(goes_to_first(scheduler, 10000, false));
    cr_assert(goes_to_first(scheduler, 2000, false), "start-up is paid only once");
    cr_assert_not(goes_to_first(scheduler, 500, false));
    anycl_scheduler_free(scheduler);
}

Test(schedule_placement, many_small_gains_repay_a_start) {
    anycl_scheduler *scheduler = open_modelled(5000);
    cr_assert_not(goes_to_first(scheduler, 3000, false));
    cr_assert_not(goes_to_first(scheduler, 3000, false));
    cr_assert(goes_to_first(scheduler, 3000, false));
    anycl_scheduler_free(scheduler);
}

Test(schedule_placement, measured_times_overrule_the_model) {
    anycl_scheduler *scheduler = open_modelled(0.001);
    scheduler->members->calibration.latency_ms[0] = 5;
    cr_assert_not(goes_to_first(scheduler, 1, true));
    int to_first = 0;
    for (int run = 0; run < 30; run++) to_first += goes_to_first(scheduler, 1, true);
    cr_assert_geq(to_first, 20);
    anycl_scheduler_free(scheduler);
}

/* Gives a device a past in which each of its jobs of unit work took this long. */
static void remember(anycl_member *member, int runs, double ms) {
    const anycl_job job = {.count = 1, .item_work = 1};
    anycl_timings *timings = anycl_history_find(&member->history, &job, false);
    *timings = (anycl_timings){.key = timings->key};
    for (int run = 0; run < runs; run++) anycl_timings_add(timings, &job, ms);
}

static bool is_tried_again(anycl_scheduler *scheduler, int runs, double ms, int runs_of_best) {
    remember(scheduler->members, runs, ms);
    for (size_t i = 1; i < scheduler->device_count; i++) remember(&scheduler->members[i], runs_of_best, 100);
    return goes_to_first(scheduler, 1, false);
}

Test(schedule_placement, a_close_second_is_tried_again_soon_and_then_seldom) {
    anycl_scheduler *scheduler = open_modelled(0.001);
    cr_assert_not(is_tried_again(scheduler, 4, 140, 4));
    cr_assert(is_tried_again(scheduler, 4, 140, 8));
    cr_assert_not(is_tried_again(scheduler, 6, 140, 8));
    cr_assert_not(is_tried_again(scheduler, 20, 140, 170));
    cr_assert(is_tried_again(scheduler, 20, 140, 176));
    cr_assert_not(is_tried_again(scheduler, 4, 200, 176), "it is not close");
    anycl_scheduler_free(scheduler);
}

Test(schedule_placement, disturbed_runs_do_not_count_against_a_device) {
    const anycl_job job = {.count = 1, .item_work = 1};
    const double times_ms[] = {50, 9, 1, 9, 2, 9};
    anycl_timings timings = {0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(times_ms); i++) anycl_timings_add(&timings, &job, times_ms[i]);
    cr_assert_eq(anycl_timings_expected_ms(&timings, &job), 1);
}

Test(schedule_placement, doubles_without_fp64_run_as_plain_c_under_auto_alone) {
    anycl_error err = {0};
    double sum = 0, numbers[] = {0.5, 0.25};
    anycl_scheduler *scheduler = setup_open("all", "fp64=0", SETUP_DEFAULTS);
    anycl_host_reduce(scheduler, ANYCL_F64, numbers, 2, &sum, ANYCL_SUM, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "needs fp64");
    anycl_scheduler_free(scheduler);
    scheduler = setup_open("auto", "fp64=0", SETUP_DEFAULTS);
    anycl_host_reduce(scheduler, ANYCL_F64, numbers, 2, &sum, ANYCL_SUM, &err);
    ASSERT_OK(err);
    cr_assert_eq(sum, 0.75);
    cr_assert_str_eq(anycl_scheduler_share(scheduler, 0)->excuse, "it lacks fp64");
    const anycl_share *plain = anycl_scheduler_share(scheduler, scheduler->device_count);
    cr_assert(!plain->device && plain->items == 2);
    anycl_scheduler_free(scheduler);
}
