/* What a context keeps so as not to make it twice: scratch memory, programs, and binaries and tuning on disk. */
#include "runtime/contexts/tuning.h"
#include "support/support.h"
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

static anycl_error err;

static anycl_context *open_with(anycl_options options) {
    options.profile = true;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    ASSERT_OK(err);
    return ctx;
}

/* The allocations and builds of a call after the first. */
static uint64_t second_sort_costs(uint64_t scratch_limit) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = "";
    options.scratch_limit = scratch_limit;
    anycl_context *ctx = open_with(options);
    anycl_buffer *keys = anycl_buffer_new(ctx, ANYCL_U32, test_is_simulated(ctx) ? 100 : 100003, &err);
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_BUILD).count, 0, "nothing is built before it is needed");
    anycl_sort(keys, keys, NULL, &err);
    anycl_scan(keys, keys, NULL, &err);
    cr_assert_gt(test_phase(ctx, ANYCL_PHASE_ALLOC).count, 0);
    anycl_sort(keys, keys, NULL, &err);
    anycl_scan(keys, keys, NULL, &err);
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    cr_assert_eq(anycl_profile_phase(profile, ANYCL_PHASE_BUILD)->count, 0);
    uint64_t allocations = anycl_profile_phase(profile, ANYCL_PHASE_ALLOC)->count;
    anycl_profile_free(profile);
    anycl_close(ctx);
    return allocations;
}

Test(reuse, a_repeated_call_builds_nothing_and_allocates_nothing_unless_scratch_is_limited) {
    cr_assert_eq(second_sort_costs(UINT64_MAX), 0);
    cr_assert_gt(second_sort_costs(0), 0);
}

static void run_collatz(const char *cache_dir, bool ignore_environment) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = cache_dir;
    options.ignore_environment = ignore_environment;
    options.traits = "max_group=1"; /* a group that the kernel cannot have would cost a second build */
    anycl_context *ctx = open_with(options);
    anycl_buffer *numbers = anycl_buffer_from(ctx, ANYCL_U32, (uint32_t[]){1, 27}, 2, &err);
    anycl_collatz(numbers, numbers, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(numbers, ((uint32_t[]){0, 111}));
    anycl_close(ctx);
}

/* Valid until the next call. */
static const char *in_folder(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", test_folder(), name);
    return path;
}

/* The status of the one file that matches; all zeros if there is none. */
static struct stat entry(const char *pattern) {
    struct stat status = {0};
    glob_t found = {0};
    if (glob(in_folder(pattern), 0, NULL, &found) == 0) {
        cr_assert_eq(found.gl_pathc, 1);
        stat(found.gl_pathv[0], &status);
    }
    globfree(&found);
    return status;
}

Test(reuse, a_second_context_takes_the_binary_from_the_folder) {
    setenv("ANYCL_CACHE_DIR", in_folder("new/deep"), 1);
    run_collatz(NULL, false);
    struct stat first = entry("new/deep/*");
    cr_assert_gt(first.st_size, 1000);
    run_collatz(NULL, false);
    /* A build from source would have replaced the entry. */
    struct stat second = entry("new/deep/*");
    cr_assert_arr_eq(&first.st_mtim, &second.st_mtim, sizeof first.st_mtim);
}

Test(reuse, the_folder_is_the_options_or_the_variables_or_else_under_xdg) {
    anycl_close(test_open(NULL)); /* so that the driver has already chosen a folder for its own cache */
    setenv("ANYCL_CACHE_DIR", in_folder("variable"), 1);
    setenv("XDG_CACHE_HOME", in_folder("xdg"), 1);
    run_collatz("", false);
    cr_assert_eq(entry("xdg/anycl").st_ino, 0);
    run_collatz(in_folder("option"), false);
    cr_assert_gt(entry("option/*").st_size, 0);
    run_collatz(NULL, true);
    cr_assert_gt(entry("xdg/anycl/*").st_size, 0);
    cr_assert_eq(entry("variable").st_ino, 0);
}

Test(reuse, a_folder_that_cannot_be_written_changes_no_result) {
    /* Permissions would not stop root, but a file in the way does. */
    fclose(fopen(in_folder("file"), "w"));
    run_collatz(in_folder("file/cache"), false);
    cr_assert_eq(entry("*").st_size, 0);
}

static uint32_t scan_vectors_under(const char *traits, uint32_t winner) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = test_folder();
    options.traits = traits;
    anycl_context *ctx = open_with(options);
    uint32_t found = anycl_tuned(ctx, ANYCL_TUNE_SCAN_VECTORS);
    if (anycl_tuning_set(&ctx->tuning, "scan.vectors", winner)) anycl_tuning_store(ctx, &err);
    ASSERT_OK(err);
    anycl_close(ctx);
    return found;
}

Test(reuse, a_stored_winner_is_found_under_the_same_traits_unless_they_name_it) {
    test_require_cpu_shape();
    cr_assert_neq(scan_vectors_under("shape=cpu", 48), 48);
    cr_assert_eq(scan_vectors_under("shape=cpu", 0), 48);
    cr_assert_eq(scan_vectors_under("shape=cpu,scan.vectors=32", 0), 32);
    cr_assert_neq(scan_vectors_under("shape=gpu", 0), 48);
}
