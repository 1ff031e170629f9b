/* Handing out chunks, shown with a job that runs no kernel: it counts its visits to each item, and can be slow or fail
 * on demand. */
#include "schedule/scheduler.h"
#include "schedule/setups.h"
#include "support/pose.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(schedule_dispatch, .init = setup_two_devices, .timeout = 120);

enum { ITEMS = 20000, CHUNK = 100 };

typedef struct probe {
    _Atomic uint8_t visits[ITEMS];
    bool ordered;
    uint64_t next_in_order;
    _Atomic uint64_t out_of_order, attempts;
    /* Called first. It may fail the chunk. */
    void (*meddle)(struct probe *state, anycl_chunk *chunk, anycl_error *err);
    _Atomic uint64_t number; /* for `meddle` */
} probe;

static size_t position_of(const anycl_chunk *chunk) {
    const anycl_member *member = chunk->worker->member;
    return (size_t)(member - member->scheduler->members);
}

static void visit(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    probe *state = job->state;
    state->attempts++;
    if (state->meddle) state->meddle(state, chunk, err);
    if (err->code || (state->ordered && !anycl_turn_wait(chunk, err))) return;
    for (uint64_t i = 0; i < chunk->count; i++) state->visits[chunk->first + i]++;
    if (!state->ordered) return;
    state->out_of_order += chunk->first != state->next_in_order;
    state->next_in_order = chunk->first + chunk->count;
    anycl_turn_pass(chunk);
}

static anycl_error run(anycl_scheduler *scheduler, probe *state) {
    anycl_error err = {0};
    /* At this much work an item, anycl's own least chunk has a few dozen. */
    anycl_job job = {
        .count = ITEMS, .own_item_bytes = 1, .item_work = 1 << 15, .uneven = true, .state = state, .compute = visit};
    anycl_job_run(scheduler, &job, &err);
    return err;
}

static void assert_each_visited_once(anycl_scheduler *scheduler, probe *state) {
    uint64_t before = setup_total(scheduler).items, wrong = 0;
    anycl_error err = run(scheduler, state);
    ASSERT_OK(err);
    for (size_t i = 0; i < ITEMS; i++) wrong += state->visits[i] != 1;
    cr_assert_eq(wrong, 0);
    cr_assert_eq(state->out_of_order, 0);
    cr_assert_eq(setup_total(scheduler).items - before, ITEMS);
}

static anycl_scheduler *open_queues(const char *selector, anycl_scheduler_options options) {
    options.queues = 4;
    return setup_open(selector, NULL, options);
}

static void dawdle(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)state, (void)err;
    if (chunk->first / CHUNK % 7 == 0) usleep(50);
}

Test(schedule_dispatch, no_chunk_is_lost_doubled_or_out_of_turn) {
    for (uint64_t chunk_bytes = 0; chunk_bytes <= CHUNK; chunk_bytes += CHUNK) {
        anycl_scheduler *scheduler = open_queues("all", setup_chunks_of(chunk_bytes));
        for (int round = 0; round < 20; round++)
            assert_each_visited_once(scheduler, &(probe){.ordered = round % 2, .meddle = dawdle});
        anycl_scheduler_free(scheduler);
    }
}

/* The first chunk ends only when a later one has, which takes another queue. */
static void wait_for_a_later_chunk(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    anycl_worker_stop_computing(chunk->worker);
    while (!chunk->first && !state->visits[CHUNK]) usleep(100);
    anycl_worker_start_computing(chunk->worker);
}

Test(schedule_dispatch, queues_overlap) {
    anycl_scheduler *scheduler = setup_open(NULL, "unified=0", setup_chunks_of(CHUNK));
    if (scheduler->members->device->single_threaded) {
        anycl_scheduler_free(scheduler);
        cr_skip_test("needs a driver that takes several threads");
    }
    assert_each_visited_once(scheduler, &(probe){.meddle = wait_for_a_later_chunk});
    anycl_scheduler_free(scheduler);
}

/* The second device holds its first chunk until the others have done the last. */
static void stall_second_device(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    while (position_of(chunk) == 1 && !state->visits[ITEMS - 1] && chunk->first + chunk->count < ITEMS) usleep(100);
}

Test(schedule_dispatch, a_slow_device_gets_no_chunk_until_it_is_ready) {
    anycl_scheduler_options options = setup_chunks_of(CHUNK);
    options.queues = 1;
    anycl_scheduler *scheduler = setup_open_all(NULL, options);
    assert_each_visited_once(scheduler, &(probe){.meddle = stall_second_device});
    cr_assert_eq(anycl_scheduler_share(scheduler, 1)->items, CHUNK);
    anycl_scheduler_free(scheduler);
}

Test(schedule_dispatch, a_slow_device_takes_less_and_nothing_that_would_end_last) {
    anycl_scheduler *scheduler = setup_open_all(NULL, SETUP_DEFAULTS);
    anycl_run run = {.job = &(anycl_job){0}, .primary = scheduler->members, .shared = true, .end = 10000};
    for (size_t i = 0; i < 2; i++) {
        anycl_member *member = &scheduler->members[i];
        member->working = true;
        member->sizing = (anycl_sizing){.workers = 1, .least = 10, .most = 10000};
        member->workers->chunks_done = 2;
        member->workers->last_count = 10000;
        member->workers->rate = i ? 1 : 99;
    }
    const anycl_worker *fast = scheduler->members[0].workers, *slow = scheduler->members[1].workers;
    cr_assert_eq(anycl_size_chunk(fast, &run), 4950);
    cr_assert_eq(anycl_size_chunk(slow, &run), 50);
    /* Its least chunk takes 10 ms, and the other device needs 5 ms for all that is left. */
    run.next = run.end - 495;
    cr_assert_eq(anycl_size_chunk(slow, &run), 0);
    cr_assert_gt(anycl_size_chunk(fast, &run), 0);
    anycl_scheduler_free(scheduler);
}

/* The first device would need over two seconds for the job, until another helps. */
static void toil_until_helped(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)err;
    if (position_of(chunk)) state->number++;
    if (!state->number) usleep(110 * chunk->count);
}

Test(schedule_dispatch, a_cpu_helps_a_gpu_with_a_long_job) {
    test_pose("cpu;discrete,max_alloc=1K");
    anycl_scheduler_options options = SETUP_DEFAULTS;
    options.queues = 1;
    anycl_scheduler *scheduler = setup_open_all(NULL, options);
    cr_assert_eq(anycl_scheduler_share(scheduler, 1)->device->device_class, ANYCL_CPU);
    assert_each_visited_once(scheduler, &(probe){.meddle = toil_until_helped});
    cr_assert_gt(anycl_scheduler_share(scheduler, 1)->items, 0);
    anycl_scheduler_free(scheduler);
}

Test(schedule_dispatch, a_cpu_does_not_help_with_work_that_the_bus_holds_back) {
    test_pose("cpu;discrete;integrated");
    anycl_scheduler *scheduler = setup_open_all(NULL, SETUP_DEFAULTS);
    anycl_job job = {.own_item_bytes = 8};
    cr_assert_not(anycl_member_can_use_help(&scheduler->members[0], &job, 1e6), "that is 8 GB/s");
    cr_assert(anycl_member_can_use_help(&scheduler->members[0], &job, 1e4));
    cr_assert(anycl_member_can_use_help(&scheduler->members[1], &job, 1e6), "it has no bus");
    anycl_scheduler_free(scheduler);
}

static void lack_memory_above(probe *state, anycl_chunk *chunk, anycl_error *err) {
    if (chunk->count > state->number) anycl_fail(err, ANYCL_ERROR_MEMORY, "no room");
}

Test(schedule_dispatch, chunks_shrink_when_memory_runs_out) {
    anycl_scheduler *scheduler = open_queues("all", setup_chunks_of(ITEMS / 10));
    for (int ordered = 0; ordered < 2; ordered++)
        assert_each_visited_once(scheduler, &(probe){.ordered = ordered, .meddle = lack_memory_above, .number = 33});
    anycl_scheduler_free(scheduler);
}

static void lack_memory_at_first(probe *state, anycl_chunk *chunk, anycl_error *err) {
    if (!chunk->first && chunk->count > 1) anycl_fail(err, ANYCL_ERROR_MEMORY, "no room");
    (void)state;
}

Test(schedule_dispatch, chunks_grow_back_when_memory_returns) {
    anycl_scheduler *scheduler = open_queues(NULL, setup_chunks_of(ITEMS / 10));
    assert_each_visited_once(scheduler, &(probe){.ordered = true, .meddle = lack_memory_at_first});
    cr_assert_lt(setup_total(scheduler).chunks, 250);
    anycl_scheduler_free(scheduler);
}

/* There is room for one chunk of any size. */
static void lack_memory_for_two(probe *state, anycl_chunk *chunk, anycl_error *err) {
    if (state->number++) anycl_fail(err, ANYCL_ERROR_MEMORY, "no room");
    anycl_worker_stop_computing(chunk->worker);
    if (!err->code && !chunk->first) usleep(50000);
    anycl_worker_start_computing(chunk->worker);
    state->number--;
}

Test(schedule_dispatch, queues_take_turns_where_memory_serves_only_one) {
    anycl_scheduler *scheduler = open_queues(NULL, setup_chunks_of(CHUNK));
    assert_each_visited_once(scheduler, &(probe){.meddle = lack_memory_for_two});
    anycl_scheduler_free(scheduler);
}

Test(schedule_dispatch, no_memory_for_one_item_is_an_error_that_names_the_device) {
    anycl_scheduler *scheduler = open_queues(NULL, setup_chunks_of(CHUNK));
    anycl_error err = run(scheduler, &(probe){.ordered = true, .meddle = lack_memory_above});
    ASSERT_FAILED(err, ANYCL_ERROR_MEMORY, anycl_scheduler_share(scheduler, 0)->device->name);
    anycl_scheduler_free(scheduler);
}

static void lack_memory_too_late(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)state;
    chunk->committed = true;
    anycl_fail(err, ANYCL_ERROR_MEMORY, "no room");
}

Test(schedule_dispatch, a_chunk_that_changed_its_input_is_not_run_again) {
    anycl_scheduler *scheduler = setup_open(NULL, NULL, setup_chunks_of(ITEMS));
    probe state = {.meddle = lack_memory_too_late};
    anycl_error err = run(scheduler, &state);
    ASSERT_FAILED(err, ANYCL_ERROR_MEMORY, "no room");
    cr_assert_eq(state.attempts, 1);
    anycl_scheduler_free(scheduler);
}

static void fail_on_second_device(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)state;
    if (position_of(chunk) == 1) anycl_fail(err, ANYCL_ERROR_DEVICE, "it broke");
}

Test(schedule_dispatch, a_failing_device_stops_the_job_and_is_named) {
    anycl_scheduler_options options = setup_chunks_of(CHUNK);
    options.queues = 2;
    anycl_scheduler *scheduler = setup_open_all(NULL, options);
    const anycl_device_info *device = anycl_scheduler_share(scheduler, 1)->device;
    char expected[400];
    snprintf(expected, sizeof expected, "on device %zu (%s): it broke", device->index, device->name);
    probe state = {.ordered = true, .meddle = fail_on_second_device};
    anycl_error err = run(scheduler, &state);
    ASSERT_FAILED(err, ANYCL_ERROR_DEVICE, expected);
    cr_assert_eq(state.visits[ITEMS - 1], 0);
    assert_each_visited_once(scheduler, &(probe){.ordered = true});
    anycl_scheduler_free(scheduler);
}

static void fail_from_the_middle(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)state;
    anycl_worker_stop_computing(chunk->worker);
    if (chunk->first == ITEMS / 2) usleep(20000);
    anycl_worker_start_computing(chunk->worker);
    if (chunk->first >= ITEMS / 2) anycl_fail(err, ANYCL_ERROR_ARITHMETIC, "item %lu.", chunk->first);
}

Test(schedule_dispatch, the_error_is_the_earliest_chunks_whichever_came_first) {
    anycl_scheduler *scheduler = open_queues("all", setup_chunks_of(CHUNK));
    anycl_error err = run(scheduler, &(probe){.meddle = fail_from_the_middle});
    ASSERT_FAILED(err, ANYCL_ERROR_ARITHMETIC, "item 10000.");
    anycl_scheduler_free(scheduler);
}

typedef struct watcher {
    pthread_t thread;
    bool cancels;
    double last;
    int calls, faults;
} watcher;

static bool watch(double fraction, void *user) {
    watcher *seen = user;
    seen->faults += fraction < seen->last || fraction > 1 || !pthread_equal(seen->thread, pthread_self());
    seen->last = fraction;
    seen->calls++;
    return !seen->cancels;
}

static anycl_scheduler_options watched_by(watcher *seen) {
    anycl_scheduler_options options = setup_chunks_of(CHUNK);
    options.progress = watch;
    options.progress_user = seen;
    return options;
}

Test(schedule_dispatch, progress_rises_to_one_on_the_calling_thread) {
    for (uint32_t queues = 1; queues <= 4; queues += 3) {
        watcher seen = {.thread = pthread_self()};
        anycl_scheduler_options options = watched_by(&seen);
        options.queues = queues;
        anycl_scheduler *scheduler = setup_open(NULL, NULL, options);
        assert_each_visited_once(scheduler, &(probe){.ordered = true});
        cr_assert(seen.faults == 0 && seen.last == 1);
        if (queues == 1) cr_assert_eq(seen.calls, ITEMS / CHUNK);
        anycl_scheduler_free(scheduler);
    }
}

/* The calling thread has the first chunk, and so is told of progress while the other queues hold one chunk each. */
static void wait_for_the_end(probe *state, anycl_chunk *chunk, anycl_error *err) {
    (void)state, (void)err;
    anycl_scheduler *scheduler = chunk->worker->member->scheduler;
    anycl_worker_stop_computing(chunk->worker);
    for (bool ended = !chunk->first; !ended; usleep(100)) {
        pthread_mutex_lock(&scheduler->lock);
        ended = scheduler->run.failed_at != UINT64_MAX;
        pthread_mutex_unlock(&scheduler->lock);
    }
    anycl_worker_start_computing(chunk->worker);
}

Test(schedule_dispatch, cancelling_starts_no_further_chunk) {
    watcher seen = {.thread = pthread_self(), .cancels = true};
    anycl_scheduler *scheduler = open_queues(NULL, watched_by(&seen));
    probe state = {.ordered = true, .meddle = wait_for_the_end};
    anycl_error err = run(scheduler, &state);
    ASSERT_FAILED(err, ANYCL_ERROR_CANCELLED, "progress callback");
    cr_assert(seen.calls == 1 && state.attempts <= 4);
    seen.cancels = false;
    assert_each_visited_once(scheduler, &(probe){.ordered = true});
    anycl_scheduler_free(scheduler);
}

static void *run_jobs(void *scheduler) {
    uintptr_t wrong = 0;
    for (int round = 0; round < 5; round++) {
        probe state = {.ordered = true};
        wrong += run(scheduler, &state).code || state.out_of_order || state.next_in_order != ITEMS;
    }
    return (void *)wrong;
}

Test(schedule_dispatch, threads_may_share_a_scheduler) {
    anycl_scheduler *scheduler = open_queues("all", setup_chunks_of(CHUNK));
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) cr_assert_eq(pthread_create(&threads[i], NULL, run_jobs, scheduler), 0);
    for (size_t i = 0; i < 4; i++) {
        void *wrong = NULL;
        pthread_join(threads[i], &wrong);
        cr_assert_null(wrong);
    }
    cr_assert_eq(setup_total(scheduler).items, 4 * 5 * ITEMS);
    anycl_scheduler_free(scheduler);
}
