/* The error convention: one check for a sequence, NULL anywhere, and options that can grow. */
#include "support/support.h"
#include <stddef.h>

static const uint32_t numbers[] = {1, 2, 3, 27};

Test(errors, a_call_does_nothing_once_there_is_an_error) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_U32, numbers, 4, &err);
    anycl_buffer *other = anycl_buffer_new(ctx, ANYCL_U32, 4, &err);
    anycl_fence *fence = anycl_fence_new(ctx, &err);
    ASSERT_OK(err);
    test_phase(ctx, ANYCL_PHASE_SETUP);

    static const anycl_error first = {.code = ANYCL_ERROR_IO, .cl_status = -5, .message = "the first"};
    err = first;
    uint32_t host[4] = {9, 9, 9, 9};
    const void *objects[] = {anycl_open(NULL, NULL, &err),
                             anycl_devices("all", NULL, &err),
                             anycl_buffer_new(ctx, ANYCL_U32, 4, &err),
                             anycl_buffer_from(ctx, ANYCL_U32, host, 4, &err),
                             anycl_buffer_wrap(ctx, ANYCL_U32, host, 4, &err),
                             anycl_buffer_view(buffer, 0, 1, &err),
                             anycl_map(buffer, ANYCL_READ, &err),
                             anycl_pinned_new(ctx, 16, &err),
                             anycl_write_async(buffer, host, 4, &err),
                             anycl_read_async(buffer, host, 4, &err),
                             anycl_fence_new(ctx, &err),
                             anycl_profile_take(ctx, &err)};
    const anycl_code codes[] = {anycl_write(buffer, host, 4, &err),
                                anycl_read(buffer, host, 4, &err),
                                anycl_fill(buffer, host, &err),
                                anycl_copy(other, buffer, &err),
                                anycl_unmap(buffer, &err),
                                anycl_fence_wait(fence, &err),
                                anycl_finish(ctx, &err),
                                anycl_set_slicing(ctx, 1, NULL, NULL, &err),
                                anycl_collatz(buffer, buffer, &err),
                                anycl_scan(buffer, buffer, NULL, &err),
                                anycl_sort(buffer, buffer, NULL, &err),
                                anycl_read(NULL, NULL, 1, &err)};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) cr_assert_null(objects[i], "constructor %zu", i);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) cr_assert_eq(codes[i], ANYCL_ERROR_IO, "call %zu", i);
    cr_assert_arr_eq(&err, &first, sizeof err);
    cr_assert_eq(host[0], 9);

    err.code = ANYCL_OK;
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    cr_assert_null(anycl_profile_event(profile, 0));
    anycl_profile_free(profile);
    ASSERT_HOLDS(buffer, numbers);
    anycl_close(ctx);
}

Test(errors, the_error_pointer_may_be_null_and_a_refusal_leaves_the_context_usable) {
    anycl_context *ctx = anycl_open(NULL, NULL, NULL);
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_U32, numbers, 4, NULL);
    uint32_t host[5] = {0};
    cr_assert_eq(anycl_read(buffer, host, 5, NULL), ANYCL_ERROR_ARGUMENT);
    cr_assert_null(anycl_buffer_new(ctx, ANYCL_U64, UINT64_MAX, NULL));
    cr_assert_null(anycl_open("name=no such device", NULL, NULL));
    cr_assert_eq(anycl_read(buffer, host, 4, NULL), ANYCL_OK);
    cr_assert_arr_eq(host, numbers, sizeof numbers);
    anycl_close(ctx);
}

#define ASSERT_REFUSES_NULL(call)                                                                                      \
    do {                                                                                                               \
        call;                                                                                                          \
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "NULL");                                                              \
    } while (0)

Test(errors, a_null_context_or_fence_is_an_error) {
    anycl_error err = {0};
    uint32_t host[4] = {0};
    ASSERT_REFUSES_NULL(anycl_buffer_new(NULL, ANYCL_U32, 4, &err));
    ASSERT_REFUSES_NULL(anycl_buffer_from(NULL, ANYCL_U32, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_buffer_wrap(NULL, ANYCL_U32, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_pinned_new(NULL, 4, &err));
    ASSERT_REFUSES_NULL(anycl_fence_new(NULL, &err));
    ASSERT_REFUSES_NULL(anycl_fence_wait(NULL, &err));
    ASSERT_REFUSES_NULL(anycl_finish(NULL, &err));
    ASSERT_REFUSES_NULL(anycl_set_slicing(NULL, 0, NULL, NULL, &err));
    ASSERT_REFUSES_NULL(anycl_profile_take(NULL, &err));
}

Test(errors, a_null_buffer_is_an_error) {
    anycl_error err = {0};
    uint32_t host[4] = {0};
    ASSERT_REFUSES_NULL(anycl_buffer_view(NULL, 0, 0, &err));
    ASSERT_REFUSES_NULL(anycl_write(NULL, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_read(NULL, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_write_async(NULL, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_read_async(NULL, host, 4, &err));
    ASSERT_REFUSES_NULL(anycl_fill(NULL, host, &err));
    ASSERT_REFUSES_NULL(anycl_map(NULL, ANYCL_READ, &err));
    ASSERT_REFUSES_NULL(anycl_unmap(NULL, &err));
    ASSERT_REFUSES_NULL(anycl_mandelbrot(NULL, NULL, &err));
    ASSERT_REFUSES_NULL(anycl_layout(NULL, 0, NULL, NULL, &err));
}

Test(errors, either_buffer_of_a_pair_or_the_host_memory_being_null_is_an_error) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_U32, 4, &err);
    for (int side = 0; side < 2; side++) {
        anycl_buffer *input = side ? buffer : NULL, *output = side ? NULL : buffer;
        ASSERT_REFUSES_NULL(anycl_copy(input, output, &err));
        ASSERT_REFUSES_NULL(anycl_collatz(input, output, &err));
        ASSERT_REFUSES_NULL(anycl_scan(input, output, NULL, &err));
        ASSERT_REFUSES_NULL(anycl_reduce(input, output, NULL, &err));
        ASSERT_REFUSES_NULL(anycl_histogram(input, output, 0, 1, &err));
        ASSERT_REFUSES_NULL(anycl_sort(input, output, NULL, &err));
    }
    ASSERT_REFUSES_NULL(anycl_buffer_from(ctx, ANYCL_U32, NULL, 4, &err));
    ASSERT_REFUSES_NULL(anycl_buffer_wrap(ctx, ANYCL_U32, NULL, 4, &err));
    ASSERT_REFUSES_NULL(anycl_write(buffer, NULL, 4, &err));
    ASSERT_REFUSES_NULL(anycl_read(buffer, NULL, 4, &err));
    ASSERT_REFUSES_NULL(anycl_fill(buffer, NULL, &err));
    anycl_close(ctx);
}

Test(errors, frees_and_accessors_accept_null) {
    anycl_close(NULL);
    anycl_buffer_free(NULL);
    anycl_pinned_free(NULL, NULL);
    anycl_fence_free(NULL);
    anycl_profile_free(NULL);
    anycl_device_list_free(NULL);
    cr_assert_eq(anycl_buffer_count(NULL) + anycl_buffer_element_size(NULL) + anycl_device_count(NULL), 0);
    cr_assert_eq(anycl_buffer_type(NULL), ANYCL_RECORD);
    cr_assert_null(anycl_device_at(NULL, 0));
    cr_assert_null(anycl_context_device(NULL));
    cr_assert_null(anycl_profile_event(NULL, 0));
    cr_assert_null(anycl_profile_total(NULL, 0));
    cr_assert_null(anycl_profile_phase(NULL, ANYCL_PHASE_SETUP));
    cr_assert_str_empty(anycl_build_log(NULL));
    cr_assert(anycl_fence_reached(NULL));
}

/* Programs that were compiled against this release rely on these numbers. */
Test(errors, codes_types_and_the_errors_size_are_fixed) {
    static const char *const codes[] = {"ok",     "argument",   "no_device", "unsupported", "limit",
                                        "memory", "build",      "device",    "io",          "format",
                                        "query",  "arithmetic", "cancelled", "forked"};
    for (size_t code = 0; code < sizeof codes / sizeof *codes; code++)
        cr_assert_str_eq(anycl_code_name(code), codes[code]);
    static const char *const types[] = {"record", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"};
    for (size_t type = 0; type < sizeof types / sizeof *types; type++) {
        cr_assert_str_eq(anycl_type_name(type), types[type]);
        cr_assert_eq(8 * anycl_type_size(type), strtoul(types[type] + 1, NULL, 10));
    }
    cr_assert(anycl_code_name(-1) && anycl_type_name(99) && anycl_device_class_name(99));
    cr_assert_eq(anycl_type_size(99), 0);
    cr_assert_eq(sizeof(anycl_error), 2048);
    cr_assert_str_eq(anycl_version(), ANYCL_VERSION);
}

Test(errors, options_of_an_earlier_release_work_and_those_of_a_later_one_are_refused) {
    anycl_error err = {0};
    cr_assert_null(anycl_open(NULL, &(anycl_options){0}, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "_INIT");

    anycl_options earlier = ANYCL_OPTIONS_INIT;
    earlier.struct_size = offsetof(anycl_options, profile);
    earlier.profile = true; /* past its end */
    anycl_context *ctx = anycl_open(NULL, &earlier, &err);
    cr_assert_null(anycl_profile_take(ctx, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not profiling");
    anycl_close(ctx);

    struct {
        anycl_options known;
        uint64_t added;
    } later = {ANYCL_OPTIONS_INIT, 0};
    later.known.struct_size = sizeof later;
    cr_assert_null(anycl_open(NULL, &later.known, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "a later anycl");
}
