/* Collatz against published step counts. */
#include "support/support.h"
#include <stdlib.h>

static uint32_t *steps_of(anycl_context *ctx, anycl_type type, const void *numbers, size_t count) {
    anycl_error err = {0};
    anycl_buffer *steps = anycl_buffer_new(ctx, ANYCL_U32, count, &err);
    anycl_collatz(anycl_buffer_from(ctx, type, numbers, count, &err), steps, &err);
    ASSERT_OK(err);
    return test_read(steps);
}

Test(collatz, known_numbers_take_their_known_steps) {
    const uint32_t numbers[] = {0, 1, 2, 3, 27, 97, 871, 6171, 77031, 159487, 0x55555555, 0x80000000, 0xFFFFFFFF};
    const uint32_t expected[] = {0,
                                 0,
                                 1,
                                 7,
                                 111,
                                 118,
                                 178,
                                 261,
                                 350,
                                 ANYCL_COLLATZ_OVERFLOW,
                                 ANYCL_COLLATZ_OVERFLOW,
                                 31,
                                 ANYCL_COLLATZ_OVERFLOW};
    anycl_context *ctx = test_open(NULL);
    uint32_t *steps = steps_of(ctx, ANYCL_U32, numbers, sizeof numbers / sizeof *numbers);
    cr_assert_arr_eq(steps, expected, sizeof expected);
    free(steps);
    anycl_close(ctx);
}

Test(collatz, sixty_four_bits_go_where_thirty_two_overflow) {
    const uint64_t numbers[] = {837799, 63728127, 9780657630, UINT64_C(1) << 63, UINT64_MAX};
    const uint32_t expected[] = {524, 949, 1132, 63, ANYCL_COLLATZ_OVERFLOW};
    anycl_context *ctx = test_open(NULL);
    uint32_t *steps = steps_of(ctx, ANYCL_U64, numbers, sizeof numbers / sizeof *numbers);
    cr_assert_arr_eq(steps, expected, sizeof expected);
    free(steps);
    anycl_close(ctx);
}

Test(collatz_large, the_first_overflow_is_159487) {
    enum { COUNT = 200000 };
    static uint32_t numbers[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) numbers[i] = i;
    anycl_context *ctx = test_open(NULL);
    uint32_t *steps = steps_of(ctx, ANYCL_U32, numbers, COUNT), first = 0;
    while (first < COUNT && steps[first] != ANYCL_COLLATZ_OVERFLOW) first++;
    cr_assert_eq(first, 159487);
    cr_assert_eq(steps[77031], 350);
    free(steps);
    anycl_close(ctx);
}
