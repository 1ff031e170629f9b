/* The build cache under a driver that aborts on a binary that is damaged or is not its own. Built-in programs and
 * users' programs are stored differently, so each test builds one of each. */
#include "base/error.h"
#include "faults/sweep.h"
#include "support/pose.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEITHER = 0, USERS = 1, BOTH = 2 };

/* Runs both programs, and returns how many were compiled from source. */
static uint64_t compiled(const char *pose, const char *traits, const char *define, const char *build_options) {
    const driver_controls *driver = test_pose(pose);
    uint64_t before = driver->counts().source_builds;
    anycl_error err = {0};
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = test_folder();
    options.traits = traits;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    anycl_program_options settings = ANYCL_PROGRAM_OPTIONS_INIT;
    settings.defines = (const char *[]){define, NULL};
    settings.build_options = build_options;
    anycl_program *program =
        anycl_program_from_text(ctx, "kernel void set(global uint *out) { *out = 27; }", &settings, &err);
    anycl_kernel *kernel = anycl_kernel_new(program, NULL, &err);
    anycl_buffer *word = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_bind_buffer(kernel, "out", word, &err);
    anycl_launch(kernel, 1, &err);
    anycl_collatz(word, word, &err);
    uint32_t steps = 0;
    anycl_read(word, &steps, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(steps, 111);
    anycl_close(ctx);
    return driver->counts().source_builds - before;
}

static uint64_t compiled_on(const char *pose) { return compiled(pose, NULL, NULL, NULL); }

Test(faults_cache, whatever_can_change_a_binary_is_in_the_key) {
    const char *poses[] = {DISCRETE, DISCRETE ",version=1.1", DISCRETE ",name=Another", DISCRETE ",vendor=Another",
                           DISCRETE ",platform=Another"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(poses); i++) cr_expect_eq(compiled_on(poses[i]), BOTH, "%s", poses[i]);
    for (size_t i = 0; i < ANYCL_COUNT_OF(poses); i++) cr_expect_eq(compiled_on(poses[i]), NEITHER, "%s", poses[i]);
    cr_expect_eq(compiled(DISCRETE, "images=0", NULL, NULL), BOTH);
    cr_expect_eq(compiled(DISCRETE, NULL, "FAST", NULL), USERS);
    cr_expect_eq(compiled(DISCRETE, NULL, NULL, "-cl-mad-enable"), USERS);
    const char *variables[] = {"POCL_EXTRA_BUILD_FLAGS", "POCL_WORK_GROUP_METHOD", "AMD_OCL_BUILD_OPTIONS_APPEND"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(variables); i++) {
        /* pocl compiles nothing more in this process, so it never reads the value. */
        setenv(variables[i], "changed", 1);
        cr_expect_eq(compiled_on(DISCRETE), BOTH, "%s", variables[i]);
    }
}

typedef enum damage { EMPTIED, CUT_SHORT, HALVED, FIRST_BYTE, MIDDLE_BYTE, LAST_BYTE, LENGTHENED, DAMAGE_COUNT } damage;

static void spoil(const char *path, damage kind) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    const off_t size = status.st_size, places[] = {0, size - 1, size / 2, 0, size / 2, size - 1, size};
    if (kind < FIRST_BYTE) {
        cr_assert_eq(truncate(path, places[kind]), 0);
        return;
    }
    FILE *file = fopen(path, "r+b");
    cr_assert(file && fseek(file, places[kind], SEEK_SET) == 0);
    int byte = fgetc(file);
    cr_assert(fseek(file, places[kind], SEEK_SET) == 0 && fputc((byte ^ 1) & 0xFF, file) != EOF && fclose(file) == 0);
}

static glob_t entries(void) {
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*", test_folder());
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, BOTH);
    return found;
}

Test(faults_cache, an_empty_cut_or_altered_entry_is_built_again_and_replaced) {
    cr_assert_eq(compiled_on(DISCRETE), BOTH);
    for (damage kind = 0; kind < DAMAGE_COUNT; kind++) {
        glob_t found = entries();
        for (size_t i = 0; i < found.gl_pathc; i++) spoil(found.gl_pathv[i], kind);
        globfree(&found);
        cr_expect_eq(compiled_on(DISCRETE), BOTH, "damage %d", kind);
        cr_expect_eq(compiled_on(DISCRETE), NEITHER, "damage %d", kind);
    }
}

Test(faults_cache, a_driver_that_refuses_its_binaries_or_gives_none_compiles_each_time) {
    cr_expect_eq(compiled_on(DISCRETE ",binaries=none"), BOTH);
    cr_expect_eq(compiled_on(DISCRETE), BOTH);
    cr_expect_eq(compiled_on(DISCRETE ",binaries=refused"), BOTH);
    cr_expect_eq(compiled_on(DISCRETE), NEITHER);
}
