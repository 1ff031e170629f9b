/* Buffers, views, records, filling and copying. */
#include "support/support.h"

static anycl_context *ctx;
static anycl_error err;
static const uint32_t digits[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};

static void open_context(void) { ctx = test_open(NULL); }
static void close_context(void) { anycl_close(ctx); }

TestSuite(buffer, .init = open_context, .fini = close_context);

Test(buffer, new_memory_of_every_type_reads_as_zero_where_other_data_was) {
    enum { COUNT = 1009 };
    static const char zeros[COUNT * 8];
    for (anycl_type type = ANYCL_I8; type <= ANYCL_F64; type++) {
        for (int round = 0; round < 3; round++) {
            anycl_buffer *buffer = anycl_buffer_new(ctx, type, COUNT, &err);
            cr_assert(anycl_buffer_type(buffer) == type && anycl_buffer_count(buffer) == COUNT, "%s", err.message);
            cr_assert_eq(anycl_buffer_element_size(buffer), anycl_type_size(type));
            test_assert_holds(buffer, zeros, COUNT * anycl_type_size(type));
            anycl_fill(buffer, &(uint64_t){UINT64_MAX}, &err);
            anycl_finish(ctx, &err);
            anycl_buffer_free(buffer);
        }
    }
}

Test(buffer, a_call_is_done_with_the_callers_memory_when_it_returns) {
    uint32_t host[] = {1, 2, 3, 4};
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_U32, host, 4, &err);
    host[0] = host[1] = host[2] = host[3] = 7;
    anycl_write(buffer, host, 2, &err);
    host[0] = host[1] = host[2] = host[3] = 8;
    anycl_read(buffer, host, 3, &err);
    ASSERT_OK(err);
    cr_assert_arr_eq(host, ((uint32_t[]){7, 7, 3, 8}), sizeof host);
}

Test(buffer, a_view_of_a_view_shares_the_memory_and_keeps_it_alive) {
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_U32, digits, 10, &err);
    anycl_buffer *middle = anycl_buffer_view(whole, 3, 5, &err), *inner = anycl_buffer_view(middle, 1, 2, &err);
    anycl_write(inner, (uint32_t[]){40, 50}, 2, &err);
    ASSERT_HOLDS(whole, ((uint32_t[]){0, 1, 2, 3, 40, 50, 6, 7, 8, 9}));
    anycl_buffer_free(whole);
    anycl_fill(inner, &(uint32_t){1}, &err);
    anycl_buffer_free(inner);
    ASSERT_HOLDS(middle, ((uint32_t[]){3, 1, 1, 6, 7}));
}

Test(buffer, ranges_past_the_end_and_sizes_that_would_wrap_are_refused) {
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_U32, digits, 10, &err);
    anycl_buffer *view = anycl_buffer_view(whole, 2, 4, &err);
    static const uint64_t ranges[][2] = {{0, 5}, {4, 1}, {5, 0}, {1, UINT64_MAX}, {UINT64_MAX, 2}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        cr_assert_null(anycl_buffer_view(view, ranges[i][0], ranges[i][1], &err));
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "a buffer of 4");
    }
    anycl_write(view, digits, 5, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer has 4");
    anycl_read(view, (uint32_t[1]){0}, (UINT64_C(1) << 62) + 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer has 4");
    cr_assert_null(anycl_buffer_new(ctx, ANYCL_U64, (UINT64_C(1) << 61) + 1, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "largest allocation");
    cr_assert_null(test_records(ctx, (size_t)1 << 32, UINT64_C(1) << 32, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "largest allocation");
    cr_assert_null(anycl_buffer_new(ctx, ANYCL_RECORD, 1, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "record_size");
    cr_assert_null(anycl_buffer_new(ctx, 99, 1, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "99 is not an element type");
    ASSERT_HOLDS(whole, digits);
}

/* Fills all but the first and the last of `count` records. */
static void check_fill(size_t size, size_t count) {
    unsigned char element[256], *expected = calloc(count, size);
    for (size_t i = 0; i < size; i++) element[i] = (unsigned char)(i + 1);
    for (size_t i = 1; i + 1 < count; i++) memcpy(expected + i * size, element, size);
    anycl_buffer *whole = test_records(ctx, size, count, &err), *inner = anycl_buffer_view(whole, 1, count - 2, &err);
    anycl_fill(inner, element, &err);
    memset(element, 0, sizeof element);
    ASSERT_OK(err);
    test_assert_holds(whole, expected, count * size);
    anycl_buffer_free(inner);
    anycl_buffer_free(whole);
    free(expected);
}

Test(buffer, filling_sets_exactly_its_range_for_any_record_size) {
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 128, 129, 256}, counts[] = {2, 3, 18, 103};
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++)
        for (size_t count = 0; count < sizeof counts / sizeof *counts; count++) check_fill(sizes[size], counts[count]);
    if (!test_is_simulated(ctx)) check_fill(8, 5000011); /* more than one command's worth */
}

Test(buffer, a_copy_is_between_like_buffers_that_are_the_same_or_disjoint) {
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_U32, digits, 10, &err);
    anycl_buffer *front = anycl_buffer_view(whole, 1, 3, &err);
    anycl_copy(front, anycl_buffer_view(whole, 4, 3, &err), &err);
    anycl_copy(front, anycl_buffer_view(whole, 1, 3, &err), &err);
    ASSERT_OK(err);
    anycl_copy(front, anycl_buffer_view(whole, 3, 3, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "overlap");
    anycl_copy(front, whole, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "3 elements, not 10");
    anycl_copy(anycl_buffer_new(ctx, ANYCL_F32, 3, &err), front, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f32, not u32");
    anycl_copy(test_records(ctx, 3, 2, &err), test_records(ctx, 5, 2, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "3 bytes");
    anycl_context *other = test_open(NULL);
    anycl_copy(anycl_buffer_new(other, ANYCL_U32, 3, &err), front, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "another context");
    anycl_close(other);
    ASSERT_HOLDS(whole, ((uint32_t[]){0, 1, 2, 3, 1, 2, 3, 7, 8, 9}));
}

Test(buffer, freeing_what_queued_work_uses_is_safe) {
    anycl_buffer *output = anycl_buffer_new(ctx, ANYCL_U32, 10, &err), *link = NULL;
    for (int round = 0; round < 3000; round++) { /* more than the queue keeps in flight */
        anycl_buffer *next =
            round ? anycl_buffer_new(ctx, ANYCL_U32, 10, &err) : anycl_buffer_from(ctx, ANYCL_U32, digits, 10, &err);
        if (link) anycl_copy(link, next, &err);
        anycl_buffer_free(link);
        link = next;
    }
    anycl_copy(link, output, &err);
    anycl_buffer_free(link);
    ASSERT_OK(err);
    ASSERT_HOLDS(output, digits);
}

Test(buffer, length_zero_works_everywhere) {
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_U32, digits, 10, &err);
    anycl_buffer *empties[] = {anycl_buffer_new(ctx, ANYCL_U32, 0, &err),
                               anycl_buffer_from(ctx, ANYCL_U32, NULL, 0, &err),
                               anycl_buffer_wrap(ctx, ANYCL_U32, NULL, 0, &err), anycl_buffer_view(whole, 10, 0, &err),
                               anycl_buffer_view(whole, 3, 0, &err)};
    for (size_t i = 0; i < sizeof empties / sizeof *empties; i++) {
        anycl_buffer *empty = empties[i];
        anycl_write(empty, NULL, 0, &err);
        anycl_read(empty, NULL, 0, &err);
        anycl_fill(empty, &(uint32_t){77}, &err);
        anycl_copy(empties[0], empty, &err);
        anycl_fence_wait(anycl_read_async(empty, NULL, 0, &err), &err);
        cr_assert_not_null(anycl_map(empty, ANYCL_READ_WRITE, &err), "%zu: %s", i, err.message);
        anycl_unmap(empty, &err);
        ASSERT_OK(err);
    }
    cr_assert_not_null(anycl_pinned_new(ctx, 0, &err));
    ASSERT_HOLDS(whole, digits);
}
