/* Entries of the cache, in the folder cache-entries: the input as a whole file, and as the stored winners of tuning. */
#include "base/system.h"
#include "fuzz.h"
#include "runtime/contexts/tuning.h"
#include <glob.h>
#include <inttypes.h>

#define FOLDER "cache-entries"

static anycl_device device;
static anycl_context ctx = {.device = &device, .traits = &device.traits, .cache = {FOLDER, UINT64_MAX}};
static anycl_hash key;
static glob_t entries;

/* An entry's name is its key. */
static void find_entry(void) {
    fuzz_pose(&device);
    REQUIRE(anycl_tuning_store(&ctx, &(anycl_error){0}));
    REQUIRE(glob(FOLDER "/*.tuning", 0, NULL, &entries) == 0 && entries.gl_pathc == 1);
    REQUIRE(sscanf(entries.gl_pathv[0], FOLDER "/%16" SCNx64 "%16" SCNx64, &key.high, &key.low) == 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!entries.gl_pathc) find_entry();
    anycl_error err = {0};
    size_t loaded_size = 0;
    REQUIRE(anycl_replace_file(entries.gl_pathv[0], data, size, &err));
    REQUIRE(!anycl_cache_load(&ctx.cache, ANYCL_CACHE_TUNING, key, &loaded_size));

    REQUIRE(anycl_cache_store(&ctx.cache, ANYCL_CACHE_TUNING, key, data, size, &err));
    void *loaded = anycl_cache_load(&ctx.cache, ANYCL_CACHE_TUNING, key, &loaded_size);
    REQUIRE(loaded && loaded_size == size && memcmp(loaded, data, size) == 0);
    free(loaded);

    ctx.tuning = (anycl_tuning){0};
    anycl_tuning_load(&ctx);
    for (anycl_tunable tunable = 0; tunable < ANYCL_TUNABLE_COUNT; tunable++)
        REQUIRE(anycl_tuning_set(&(anycl_tuning){0}, anycl_tunable_name(tunable), anycl_tuned(&ctx, tunable)));
    return 0;
}
