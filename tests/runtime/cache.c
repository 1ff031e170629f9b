/* The limit on the size of the cache on disk. */
#include "base/cache.h"
#include "base/system.h"
#include "support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAYLOAD_BYTES = 100 << 10 };

static anycl_error err;

/* File times advance only with the kernel's timer tick. */
static void let_time_pass(void) { nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL); }

static void store(const anycl_cache *cache, anycl_cache_kind kind, uint64_t number) {
    static const char payload[PAYLOAD_BYTES];
    let_time_pass();
    anycl_cache_store(cache, kind, (anycl_hash){number, 0}, payload, sizeof payload, &err);
    ASSERT_OK(err);
}

static bool holds(const anycl_cache *cache, anycl_cache_kind kind, uint64_t number) {
    size_t size = 0;
    let_time_pass();
    void *payload = anycl_cache_load(cache, kind, (anycl_hash){number, 0}, &size);
    bool found = payload != NULL;
    free(payload);
    return found;
}

Test(cache, past_its_limit_it_deletes_the_entries_used_least_recently) {
    anycl_cache cache = {(char *)test_folder(), PAYLOAD_BYTES * 7 / 2};
    for (uint64_t number = 1; number <= 3; number++) store(&cache, ANYCL_CACHE_MODULE, number);
    cr_assert(holds(&cache, ANYCL_CACHE_MODULE, 1));
    store(&cache, ANYCL_CACHE_PROGRAM, 4);
    cr_assert_not(holds(&cache, ANYCL_CACHE_MODULE, 2));
    cr_assert(holds(&cache, ANYCL_CACHE_MODULE, 1) && holds(&cache, ANYCL_CACHE_MODULE, 3) &&
              holds(&cache, ANYCL_CACHE_PROGRAM, 4));
}

Test(cache, every_kind_of_entry_is_deleted_but_tuning_and_never_a_file_of_the_user) {
    char path[4096];
    snprintf(path, sizeof path, "%s/0123456789abcdef0123456789abcdef.jpg", test_folder());
    anycl_replace_file(path, "photo", 5, &err);
    anycl_cache cache = {(char *)test_folder(), 1};
    for (anycl_cache_kind kind = 0; kind < ANYCL_CACHE_KINDS; kind++) store(&cache, kind, 1);
    for (anycl_cache_kind kind = 0; kind < ANYCL_CACHE_KINDS; kind++)
        cr_assert_eq(holds(&cache, kind, 1), kind == ANYCL_CACHE_TUNING, "kind %d", kind);
    cr_assert(anycl_is_file(path));
}

Test(cache, a_size_that_is_no_number_is_refused) {
    setenv("ANYCL_CACHE_SIZE", "lots", 1);
    cr_assert_null(anycl_open(NULL, NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "ANYCL_CACHE_SIZE");
}
