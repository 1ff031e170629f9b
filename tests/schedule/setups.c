/* Opening schedulers for tests, and running a check under each. */
#include "schedule/setups.h"
#include "base/random.h"
#include <stdlib.h>

/* A prime, and more elements than two of the small device's allocations hold. */
enum { USUAL_COUNT = 600011, SIMULATED_COUNT = 1009 };

void setup_two_devices(void) { setenv("POCL_DEVICES", "pthread basic", 1); }

anycl_scheduler *setup_open(const char *selector, const char *traits, anycl_scheduler_options options) {
    anycl_options context = ANYCL_OPTIONS_INIT;
    context.traits = traits;
    context.cache_dir = "";
    context.profile = true;
    options.context = &context;
    anycl_error err = {0};
    anycl_scheduler *scheduler = anycl_scheduler_new(selector, &options, &err);
    ASSERT_OK(err);
    return scheduler;
}

anycl_scheduler *setup_open_all(const char *traits, anycl_scheduler_options options) {
    anycl_scheduler *scheduler = setup_open("all", traits, options);
    if (anycl_scheduler_share(scheduler, 1)) return scheduler;
    anycl_scheduler_free(scheduler);
    cr_skip_test("needs two devices");
    return NULL;
}

anycl_scheduler_options setup_chunks_of(uint64_t bytes) {
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.chunk_bytes = bytes;
    return options;
}

uint64_t setup_size(uint64_t usual) {
    anycl_context *ctx = test_open(NULL);
    bool simulated = test_is_simulated(ctx);
    anycl_close(ctx);
    return simulated && usual > SIMULATED_COUNT ? SIMULATED_COUNT : usual;
}

anycl_share setup_total(const anycl_scheduler *scheduler) {
    anycl_share total = {0};
    const anycl_share *share = NULL;
    for (size_t i = 0; (share = anycl_scheduler_share(scheduler, i)); i++) {
        total.chunks += share->chunks;
        total.items += share->items;
    }
    return total;
}

static void run_check(setup_check check, anycl_scheduler *scheduler, uint64_t count, bool chunked) {
    check(scheduler, count);
    anycl_share total = setup_total(scheduler), *second = (anycl_share *)anycl_scheduler_share(scheduler, 1);
    if (chunked) cr_assert_geq(total.chunks, 3);
    if (chunked && second) cr_assert(second->items > 0 && second->items < total.items);
    anycl_scheduler_free(scheduler);
}

void setup_on_one_device(setup_check check) {
    uint64_t count = setup_size(USUAL_COUNT);
    run_check(check, setup_open(NULL, NULL, SETUP_DEFAULTS), count, false);
    run_check(check, setup_open(NULL, SETUP_SMALL_BUS, SETUP_DEFAULTS), count, count == USUAL_COUNT);
    run_check(check, setup_open(NULL, NULL, setup_chunks_of(count / 16 * 8 + 8)), count, true);
    run_check(check, setup_open(NULL, "unified=0", setup_chunks_of(count / 64 * 8 + 8)), count, true);
}

void setup_on_all_devices(setup_check check) {
    uint64_t count = setup_size(USUAL_COUNT);
    run_check(check, setup_open_all(NULL, SETUP_DEFAULTS), count, false);
    run_check(check, setup_open_all(SETUP_SMALL_BUS, SETUP_DEFAULTS), count, false);
    run_check(check, setup_open_all(NULL, setup_chunks_of(count / 64 * 8 + 8)), count, true);
    run_check(check, setup_open_all("unified=0", setup_chunks_of(count / 64 * 8 + 8)), count, true);
}

void *setup_random(uint64_t bytes, uint64_t seed) {
    void *memory = malloc(bytes + 1);
    cr_assert_not_null(memory);
    anycl_random_bytes(&seed, memory, bytes);
    return memory;
}
