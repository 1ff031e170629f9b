/* Inputs that steer the GPU shape's radix sort down each of its paths. The tiles are small, so that modest arrays have
 * enough of them for the short cut of cl/sort/ties.cl. */
#include "base/random.h"
#include "primitives/reference.h"
#include "runtime/contexts/context.h"
#include "support/support.h"
#include <stdlib.h>

#define SMALL_TILES "shape=gpu,max_group=32,sort_pairs.items=4,sort.comparisons=1"
enum { TILE = 64, TILES_PER_UNIT = 9, FEWEST_KEYS = 5003 };

/* Each of these rewrites random keys. */
static void leave_random(int64_t *keys, size_t count) { (void)keys, (void)count; }

static void share_high_bits(int64_t *keys, size_t first, size_t length, int64_t low_bits) {
    for (size_t i = first; i < first + length; i++) keys[i] = (keys[first] & ~low_bits) | (keys[i] & low_bits);
}

/* Runs of up to 16 ties can be settled, and so can longer ones whose keys are equal. */
static void tie_briefly(int64_t *keys, size_t count) {
    for (size_t length = 2; length <= 16; length++) share_high_bits(keys, length * 16, length, length % 2 ? 3 : 0xFFFF);
    share_high_bits(keys, count - 40, 40, 0);
}

static void tie_once_too_often(int64_t *keys, size_t count) { share_high_bits(keys, count / 2, 17, 0xFFFF); }

/* The sort starts over, with an odd number of digits that vary. */
static void tie_at_length(int64_t *keys, size_t count) {
    share_high_bits(keys, count / 2, 50, 0xFFFFFF);
    for (size_t i = 0; i < count; i++) keys[i] &= ~INT64_C(0xFF00);
}

static void gather_round_zero(int64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) keys[i] %= 1000;
}

static void stray_from_zero(int64_t *keys, size_t count) {
    gather_round_zero(keys, count);
    keys[count - 1] = -(INT64_C(1) << 32) - 1;
}

static void vary_one_digit(int64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) keys[i] &= 0xFF0000;
}

static void put_in_order(int64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) keys[i] = (int64_t)i / 3 - 100;
}

/* The only fall is between the parts that two groups survey. */
static void fall_once(int64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) keys[i] = (int64_t)(i < 1024 ? i + 7 : i);
}

static void (*const patterns[])(int64_t *, size_t) = {leave_random,   tie_briefly,       tie_once_too_often,
                                                      tie_at_length,  gather_round_zero, stray_from_zero,
                                                      vary_one_digit, put_in_order,      fall_once};

/* An argsort that drops its keys, and then a sort of pairs in place. */
static void check_sorts(anycl_context *ctx, int64_t *keys, uint32_t *indices, size_t count) {
    anycl_error err = {0};
    for (size_t i = 0; i < count; i++) indices[i] = (uint32_t)i;
    anycl_buffer *on_device = anycl_buffer_from(ctx, ANYCL_I64, keys, count, &err);
    anycl_buffer *values = anycl_buffer_from(ctx, ANYCL_U32, indices, count, &err);
    anycl_buffer *order = anycl_buffer_new(ctx, ANYCL_U32, count, &err);
    anycl_argsort(on_device, order, NULL, &err);
    anycl_sort(on_device, on_device, &(anycl_sort_options){sizeof(anycl_sort_options), false, values, values}, &err);
    anycl_reference_argsort(ANYCL_I64, keys, indices, sizeof *indices, count, false, &err);
    ASSERT_OK(err);
    test_assert_holds(order, indices, count * sizeof *indices);
    test_assert_holds(values, indices, count * sizeof *indices);
    test_assert_holds(on_device, keys, count * sizeof *keys);
    anycl_buffer_free(order);
    anycl_buffer_free(values);
    anycl_buffer_free(on_device);
}

static void check_patterns(const char *traits) {
    anycl_context *ctx = test_open(traits);
    size_t count = FEWEST_KEYS + (size_t)anycl_context_device(ctx)->compute_units * TILES_PER_UNIT * TILE;
    int64_t *keys = malloc(count * sizeof *keys);
    uint32_t *indices = malloc(count * sizeof *indices);
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        anycl_random_bytes(&seed, keys, count * sizeof *keys);
        patterns[i](keys, count);
        check_sorts(ctx, keys, indices, count);
    }
    free(indices);
    free(keys);
    anycl_close(ctx);
}

Test(radix_sort_large, is_right_whichever_passes_it_leaves_out) { check_patterns(SMALL_TILES); }
Test(radix_sort_large, is_right_with_late_tiles_and_little_local_memory) {
    check_patterns(SMALL_TILES ",lookback.late=100,local_mem=8K");
}

/* In groups of two, a work-item looks after 128 digits, and could wait for each of them. */
Test(radix_sort_large, late_tiles_do_not_use_up_the_iterations_that_a_driver_allows) {
    enum { COUNT = 500 };
    anycl_context *ctx = test_open("shape=gpu,max_group=2,sort.comparisons=1,lookback.late=2");
    if (!ctx->device->loop_limit) {
        anycl_close(ctx);
        cr_skip_test("needs a driver that limits loops");
    }
    int64_t keys[COUNT];
    uint32_t indices[COUNT];
    anycl_random_bytes(&(uint64_t){1}, keys, sizeof keys);
    check_sorts(ctx, keys, indices, COUNT);
    anycl_close(ctx);
}
