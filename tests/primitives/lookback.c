/* The look-back of the GPU shape when tiles are late. `lookback.late` gives tiles to groups in reverse, so on a device
 * that runs fewer groups at once than that, a group that only waited would wait for ever. */
#include "base/random.h"
#include "check/properties/checks.h"
#include "runtime/contexts/context.h"
#include "support/support.h"

/* Tiles of 32 elements in blocks of 2, so that a group has to go back over many windows. */
#define SMALL_TILES "shape=gpu,max_group=8,scan.vectors=1,select.vectors=1"
#define ALL_LATE SMALL_TILES ",lookback.late=65536"
enum { COUNT = 2500 };

static void require_long_loops(void) {
    anycl_context *ctx = test_open(NULL);
    bool limited = ctx->device->loop_limit;
    anycl_close(ctx);
    if (limited) cr_skip_test("needs loops of any length");
}

TestSuite(lookback, .init = require_long_loops, .timeout = 120);

/* Scans floats of very different sizes, whose sum any change of order would alter. Returns how many kernels ran. */
static uint64_t scan_floats(const char *traits, bool in_place, float sums[COUNT]) {
    anycl_context *ctx = test_open(traits);
    anycl_error err = {0};
    float values[COUNT];
    uint64_t state = 1;
    for (size_t i = 0; i < COUNT; i++) values[i] = 1.0f / (float)(1 + anycl_random(&state) % 1000);
    anycl_buffer *input = anycl_buffer_from(ctx, ANYCL_F32, values, COUNT, &err);
    anycl_buffer *output = anycl_buffer_new(ctx, ANYCL_F32, COUNT, &err);
    anycl_scan(input, output, NULL, &err); /* the first also clears the look-back's state */
    test_phase(ctx, ANYCL_PHASE_COMPUTE);
    anycl_scan(input, in_place ? input : output, NULL, &err);
    uint64_t kernels = test_phase(ctx, ANYCL_PHASE_COMPUTE).count;
    anycl_read(in_place ? input : output, sums, COUNT, &err);
    ASSERT_OK(err);
    double exact = 0;
    for (size_t i = 0; i < COUNT; i++) {
        exact += values[i];
        cr_assert_float_eq(sums[i], exact, exact * 1e-5, "%s: element %zu", traits, i);
    }
    anycl_close(ctx);
    return kernels;
}

Test(lookback, a_float_scan_is_one_pass_and_has_the_same_bits_however_late_its_tiles_are) {
    float in_order[COUNT], late[COUNT];
    cr_assert_eq(scan_floats(SMALL_TILES ",vendor=0", false, in_order), 1);
    cr_assert_eq(scan_floats(ALL_LATE ",vendor=0", false, late), 1);
    cr_assert_arr_eq(in_order, late, sizeof late);
    scan_floats(SMALL_TILES ",lookback.late=7", false, late);
    cr_assert_arr_eq(in_order, late, sizeof late);
}

Test(lookback, a_scan_in_place_never_totals_a_tile_that_may_be_overwritten) {
    float sums[COUNT];
    scan_floats(ALL_LATE, true, sums);
    cr_assert_eq(scan_floats(ALL_LATE ",vendor=0", true, sums), 3);
}

static void check_late(const check_family *family, size_t variant, const char *traits) {
    anycl_error err = {0};
    check_run run = {.ctx = test_open(traits), .variant = variant, .count = COUNT, .random = 1, .err = &err};
    for (int round = 0; round < 3; round++) family->run(&run);
    ASSERT_OK(err);
    anycl_close(run.ctx);
}

Test(lookback, late_tiles_of_an_own_operator_keep_their_order) { check_late(&check_own_operator, 2, ALL_LATE); }
Test(lookback, late_tiles_of_a_selection_are_counted) { check_late(&check_select, 0, ALL_LATE ",vendor=0"); }

Test(lookback, a_short_partition_gets_the_grand_total_from_tiles_that_have_not_started) {
    enum { LENGTH = 2048 }; /* the last tile ends a block */
    anycl_context *ctx = test_open(SMALL_TILES ",lookback.late=3");
    anycl_error err = {0};
    uint32_t numbers[LENGTH], expected[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++) numbers[i] = expected[i / 2 + (i % 2 ? 0 : LENGTH / 2)] = i;
    anycl_buffer *input = anycl_buffer_from(ctx, ANYCL_U32, numbers, LENGTH, &err);
    anycl_buffer *output = anycl_buffer_new(ctx, ANYCL_U32, LENGTH, &err),
                 *kept = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.predicate = "x & 1";
    options.partition = true;
    anycl_select(input, output, kept, &options, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(output, expected);
    anycl_close(ctx);
}

/* The state is cleared after 16,383 launches. Here the launch of the same epoch before that left other totals. */
Test(lookback_large, totals_from_before_the_epochs_ran_out_are_not_taken) {
    enum { EPOCHS = 1 << 14, LENGTH = 100 };
    anycl_context *ctx = test_open(ALL_LATE);
    anycl_error err = {0};
    anycl_buffer *input = anycl_buffer_new(ctx, ANYCL_U32, LENGTH, &err),
                 *output = anycl_buffer_new(ctx, ANYCL_U32, LENGTH, &err);
    anycl_buffer *one = anycl_buffer_new(ctx, ANYCL_U32, 1, &err), *sum = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_scan(input, output, NULL, &err);
    for (int launch = 2; launch < EPOCHS; launch++) anycl_scan(one, sum, NULL, &err);
    anycl_fill(input, &(uint32_t){1}, &err);
    anycl_scan(input, output, NULL, &err);
    ASSERT_OK(err);
    uint32_t expected[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++) expected[i] = i + 1;
    ASSERT_HOLDS(output, expected);
    anycl_close(ctx);
}
