/* Profiling events, their totals, and the bounds on both. */
#include "runtime/profiling/profile.h"
#include "support/support.h"
#include <stdio.h>

static anycl_error err;

Test(profile, each_transfer_and_kernel_has_a_name_its_bytes_and_its_place_in_time) {
    anycl_context *ctx = test_open(NULL);
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_SETUP).count, 1);
    uint32_t host[100] = {27};
    anycl_buffer *numbers = anycl_buffer_from(ctx, ANYCL_U32, host, 100, &err);
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    anycl_buffer *steps = anycl_buffer_create(ctx, ANYCL_U32, 100, &options, &err);
    anycl_collatz(numbers, steps, &err);
    anycl_read(steps, host, 10, &err);
    anycl_read(steps, host, 5, &err);
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_DOWNLOAD).count, 0, "a take starts afresh");
    anycl_close(ctx);

    char seen[1024] = "";
    const anycl_event *event = NULL;
    double download_ms = 0, first_ms = anycl_profile_event(profile, 0)->start_ms;
    for (size_t i = 0; (event = anycl_profile_event(profile, i)); i++) {
        cr_assert(event->count == 1 && event->elapsed_ms >= 0 && event->start_ms >= first_ms && !event->zero_copy);
        if (event->phase == ANYCL_PHASE_DOWNLOAD) download_ms += event->elapsed_ms;
        if (event->phase == ANYCL_PHASE_BUILD) continue;
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s %s %d, ",
                 anycl_profile_phase(profile, event->phase)->name, event->name, (int)event->bytes);
    }
    cr_assert_str_eq(seen,
                     "alloc buffer 400, upload write 400, alloc buffer 400, compute collatz 800, "
                     "download read 40, download read 20, ",
                     "%s", seen);
    cr_assert_gt(anycl_profile_phase(profile, ANYCL_PHASE_BUILD)->elapsed_ms, 0);
    const anycl_event *total = NULL;
    for (size_t i = 0; (event = anycl_profile_total(profile, i)); i++) total = event;
    cr_assert(total && strcmp(total->name, "read") == 0 && total->count == 2 && total->bytes == 60);
    cr_assert_eq(total->elapsed_ms, download_ms);
    cr_assert_null(anycl_profile_phase(profile, ANYCL_PHASE_DOWNLOAD + 1));
    anycl_profile_free(profile);
}

Test(profile, past_its_bounds_events_still_count_in_the_totals) {
    anycl_profile *profile = anycl_profile_new(&err);
    for (int i = 0; i < 70000; i++) {
        anycl_event event = {.phase = ANYCL_PHASE_COMPUTE, .count = 1, .bytes = 2, .elapsed_ms = 0.5};
        snprintf(event.name, sizeof event.name, "kernel%d", i < 300 ? i : 0);
        anycl_profile_add(profile, &event);
    }
    cr_assert(anycl_profile_event(profile, 65535) && !anycl_profile_event(profile, 65536));
    const anycl_event *phase = anycl_profile_phase(profile, ANYCL_PHASE_COMPUTE);
    cr_assert(phase->count == 70000 && phase->bytes == 140000 && phase->elapsed_ms == 35000);
    cr_assert_str_eq(anycl_profile_total(profile, 256)->name, "(other)");
    cr_assert_eq(anycl_profile_total(profile, 256)->count, 44);
    cr_assert_null(anycl_profile_total(profile, 257));
    anycl_profile_free(profile);
}
