/* Contexts, folders and read-backs for tests. */
#include "support/support.h"
#include "runtime/contexts/context.h"
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

anycl_context *test_open(const char *traits) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = traits;
    options.cache_dir = "";
    options.profile = true;
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    ASSERT_OK(err);
    return ctx;
}

bool test_is_simulated(const anycl_context *ctx) {
    return strcmp(anycl_context_device(ctx)->platform, "Oclgrind") == 0;
}

void test_require_cpu_shape(void) {
    anycl_context *ctx = test_open(NULL);
    bool limited = ctx->device->loop_limit;
    anycl_close(ctx);
    if (limited) cr_skip_test("needs loops of any length, for the CPU shape");
}

uint64_t test_setting(const char *variable, uint64_t otherwise) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static char folder[4096];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *test_folder(void) {
    if (*folder) return folder;
    snprintf(folder, sizeof folder, "%s/anycl-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    cr_assert_not_null(mkdtemp(folder));
    atexit(remove_folder);
    return folder;
}

anycl_buffer *test_records(anycl_context *ctx, size_t size, uint64_t count, anycl_error *err) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = size;
    return anycl_buffer_create(ctx, ANYCL_RECORD, count, &options, err);
}

void *test_read(anycl_buffer *buffer) {
    anycl_error err = {0};
    void *data = malloc(anycl_buffer_count(buffer) * anycl_buffer_element_size(buffer) + 1);
    cr_assert_not_null(data);
    anycl_read(buffer, data, anycl_buffer_count(buffer), &err);
    ASSERT_OK(err);
    return data;
}

void test_assert_holds(anycl_buffer *buffer, const void *expected, size_t size) {
    cr_assert_eq(anycl_buffer_count(buffer) * anycl_buffer_element_size(buffer), size);
    char *held = test_read(buffer);
    size_t same = 0;
    while (same < size && held[same] == ((const char *)expected)[same]) same++;
    free(held);
    cr_assert_eq(same, size, "element %zu differs", same / anycl_buffer_element_size(buffer));
}

anycl_event test_phase(anycl_context *ctx, anycl_phase phase) {
    anycl_error err = {0};
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    anycl_event total = *anycl_profile_phase(profile, phase);
    anycl_profile_free(profile);
    return total;
}
