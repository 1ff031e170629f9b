/* Ranges, groups, slices and iteration. */
#include "support/support.h"
#include <stdlib.h>

/* `visit` counts each work-item in its own cell, and those outside the box in the last. */
static const char source[] =
    "kernel void visit(global uint *cells, uint4 size, uint4 first) {\n"
    "    uint x = get_global_id(0) - first.x, y = get_global_id(1) - first.y, z = get_global_id(2) - first.z;\n"
    "    bool inside = x < size.x && y < size.y && z < size.z;\n"
    "    atomic_inc(cells + (inside ? (z * size.y + y) * size.x + x : size.x * size.y * size.z));\n"
    "}\n"
    "kernel void group_size(global uint *out) { if (!get_global_id(0)) *out = get_local_size(0); }\n"
    "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(global uint *out, local uint *a, local uint *b) "
    "{\n"
    "    if (!get_global_id(0)) *out = get_local_size(0);\n"
    "}\n"
    "kernel void affine(global const uint *in, global uint *out, uint add) {\n"
    "    out[get_global_id(0)] = 3 * in[get_global_id(0)] + add;\n"
    "}\n";

static anycl_error err;
static anycl_context *ctx;
static anycl_program *program;

static void open_program(void) {
    ctx = test_open(NULL);
    program = anycl_program_from_text(ctx, source, NULL, &err);
    ASSERT_OK(err);
}

static void close_context(void) { anycl_close(ctx); }

TestSuite(launch, .init = open_program, .fini = close_context);

/* Gives the number of launches that it took. */
static uint64_t expect_each_visited_once(anycl_range range, bool independent) {
    uint32_t size[4] = {1, 1, 1}, first[4] = {0};
    for (uint32_t axis = 0; axis < range.dimensions; axis++) {
        size[axis] = range.global[axis];
        first[axis] = range.offset[axis];
    }
    uint32_t count = size[0] * size[1] * size[2];
    anycl_kernel *kernel = anycl_kernel_new(program, "visit", &err);
    anycl_buffer *cells = anycl_buffer_new(ctx, ANYCL_U32, count + 1, &err);
    anycl_bind_buffer(kernel, "cells", cells, &err);
    anycl_bind_value(kernel, "size", ANYCL_U32, size, sizeof size, &err);
    anycl_bind_value(kernel, "first", ANYCL_U32, first, sizeof first, &err);
    anycl_set_independent(kernel, independent, &err);
    test_phase(ctx, ANYCL_PHASE_COMPUTE);
    anycl_launch_range(kernel, &range, &err);
    ASSERT_OK(err);
    uint64_t launches = test_phase(ctx, ANYCL_PHASE_COMPUTE).count;
    uint32_t *visits = test_read(cells), wrong = 0;
    for (uint32_t i = 0; i <= count; i++) wrong += visits[i] != (i < count);
    cr_assert_eq(wrong, 0, "%u cells of %ux%ux%u are wrong", wrong, size[0], size[1], size[2]);
    free(visits);
    return launches;
}

Test(launch, any_range_runs_each_work_item_once_and_no_other) {
    const anycl_range ranges[] = {{.dimensions = 1, .global = {1}},
                                  {.dimensions = 1, .global = {1009}},
                                  {.dimensions = 1, .global = {1000}, .offset = {7}},
                                  {.dimensions = 2, .global = {67, 13}},
                                  {.dimensions = 3, .global = {6, 5, 7}, .offset = {1, 2, 3}}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        cr_assert_eq(expect_each_visited_once(ranges[i], false), 1);
        expect_each_visited_once(ranges[i], true);
    }
    cr_assert_eq(expect_each_visited_once((anycl_range){.dimensions = 2, .global = {5, 0}}, false), 0);
}

Test(launch, an_independent_kernel_gets_a_body_and_remainders) {
    uint32_t limit = anycl_context_device(ctx)->traits->max_group;
    if (limit < 8) cr_skip_test("needs groups of 8");
    cr_assert_eq(expect_each_visited_once((anycl_range){.dimensions = 1, .global = {10007}}, true), 2);
    cr_assert_eq(
        expect_each_visited_once((anycl_range){.dimensions = 3, .global = {5, 3, 3}, .local = {2, 2, 2}}, true), 8);
}

static uint32_t group_of(const char *name, anycl_range range) {
    uint32_t size = 0;
    anycl_kernel *kernel = anycl_kernel_new(program, name, &err);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    for (size_t i = 1; i < anycl_kernel_signature(kernel)->parameter_count; i++)
        anycl_bind_local(kernel, i == 1 ? "a" : "b", 1, &err);
    anycl_launch_range(kernel, &range, &err);
    anycl_read(out, &size, 1, &err);
    return size;
}

Test(launch, the_group_is_the_given_one_the_required_one_or_a_good_divisor) {
    uint32_t limit = anycl_context_device(ctx)->traits->max_group;
    if (limit < 2) cr_skip_test("needs groups of 2");
    cr_assert_eq(group_of("group_size", (anycl_range){.dimensions = 1, .global = {4096}, .local = {2}}), 2);
    cr_assert_eq(group_of("pairs", (anycl_range){.dimensions = 1, .global = {4096}}), 2);
    uint32_t chosen = group_of("group_size", (anycl_range){.dimensions = 1, .global = {6000}});
    ASSERT_OK(err);
    cr_assert(6000 % chosen == 0 && chosen <= limit && chosen >= (limit < 32 ? limit / 2 : 16), "%u", chosen);
}

Test(launch, a_range_that_cannot_work_is_explained) {
    const anycl_traits *traits = anycl_context_device(ctx)->traits;
    if (traits->max_group < 2) cr_skip_test("needs groups of 2");
    group_of("group_size", (anycl_range){.dimensions = 1, .global = {1 << 20}, .local = {1 << 20}});
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "limit of");
    uint64_t most = traits->max_group;
    group_of("group_size", (anycl_range){.dimensions = 2, .global = {most, 2}, .local = {most, 2}});
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "work-items is over");
    group_of("group_size", (anycl_range){.dimensions = 1, .global = {7}, .local = {2}});
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "round the range up to 8");
    group_of("pairs", (anycl_range){.dimensions = 1, .global = {8}, .local = {1}});
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "requires a local size of 2x1x1");
    group_of("group_size", (anycl_range){.dimensions = 2, .global = {8, 8}, .local = {2}});
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "for all 2 dimensions");
    group_of("group_size", (anycl_range){.dimensions = 4});
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "1 to 3 dimensions");
    group_of("group_size", (anycl_range){.dimensions = 2, .global = {UINT64_C(1) << 32, UINT64_C(1) << 32}});
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "more work-items");

    anycl_kernel *kernel = anycl_kernel_new(program, "pairs", &err);
    anycl_bind_buffer(kernel, "out", anycl_buffer_new(ctx, ANYCL_U32, 1, &err), &err);
    anycl_bind_local(kernel, "a", traits->local_mem / 6, &err);
    anycl_bind_local(kernel, "b", traits->local_mem / 6, &err);
    anycl_launch(kernel, 2, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "bytes of local memory");
}

typedef struct watcher {
    double last;
    unsigned calls, cancel_at;
} watcher;

static bool watch(double fraction, void *user) {
    watcher *seen = user;
    cr_assert_gt(fraction, seen->last);
    seen->last = fraction;
    return ++seen->calls != seen->cancel_at;
}

Test(launch, slices_cover_the_range_report_progress_and_can_be_cancelled) {
    uint64_t rows = 40 * (uint64_t)anycl_context_device(ctx)->compute_units + 1;
    anycl_range range = {.dimensions = 2, .global = {3, rows}, .local = {1, 1}, .offset = {0, 5}};
    watcher seen = {0};
    anycl_set_slicing(ctx, 1e-6, watch, &seen, &err);
    cr_assert_gt(expect_each_visited_once(range, true), 10);
    cr_assert(seen.calls > 10 && seen.last == 1);
    cr_assert_eq(expect_each_visited_once(range, false), 1, "only an independent kernel may be cut");

    seen = (watcher){.cancel_at = 2};
    anycl_kernel *kernel = anycl_kernel_new(program, "group_size", &err);
    anycl_bind_buffer(kernel, "out", anycl_buffer_new(ctx, ANYCL_U32, 1, &err), &err);
    anycl_set_independent(kernel, true, &err);
    anycl_launch_range(kernel, &(anycl_range){.dimensions = 1, .global = {rows}, .local = {1}}, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_CANCELLED, "cancelled");
    cr_assert_eq(seen.calls, 2);
}

static anycl_step affine(anycl_buffer *in, anycl_buffer *out, uint32_t add) {
    anycl_kernel *kernel = anycl_kernel_new(program, "affine", &err);
    anycl_bind_buffer(kernel, "in", in, &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_bind_u32(kernel, "add", add, &err);
    return (anycl_step){kernel, {.dimensions = 1, .global = {2}}};
}

Test(launch, a_chain_iterates_with_swaps_and_no_transfer) {
    const uint64_t round_counts[] = {1, 2, 3, test_is_simulated(ctx) ? 10 : 1500};
    for (size_t i = 0; i < 4; i++) {
        uint32_t expected[] = {1, 5}, result[2];
        anycl_buffer *in = anycl_buffer_from(ctx, ANYCL_U32, expected, 2, &err);
        anycl_buffer *between = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
        anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
        anycl_step first = affine(in, between, 1);
        const anycl_step steps[] = {first, first, affine(between, out, 2)};
        test_phase(ctx, ANYCL_PHASE_DOWNLOAD);
        anycl_iterate(steps, 3, &(anycl_swap){&in, &out}, 1, round_counts[i], &err);
        cr_assert_eq(test_phase(ctx, ANYCL_PHASE_DOWNLOAD).count, 0);
        anycl_read(out, result, 2, &err);
        ASSERT_OK(err);
        for (uint64_t round = 0; round < round_counts[i]; round++)
            for (int at = 0; at < 2; at++) expected[at] = 3 * (3 * expected[at] + 1) + 2;
        cr_assert_arr_eq(result, expected, sizeof result);
    }
}

Test(launch, a_wrong_iteration_is_refused_before_anything_runs) {
    anycl_buffer *in = anycl_buffer_new(ctx, ANYCL_U32, 2, &err), *out = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
    anycl_buffer *longer = anycl_buffer_new(ctx, ANYCL_U32, 3, &err);
    const anycl_step steps[] = {affine(in, out, 1), {anycl_kernel_new(program, "affine", &err), {.dimensions = 1}}};
    test_phase(ctx, ANYCL_PHASE_COMPUTE);
    anycl_iterate(steps, 1, &(anycl_swap){&in, &longer}, 1, 2, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "swap");
    anycl_iterate(steps, 2, NULL, 0, 2, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "nothing is bound");
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_COMPUTE).count, 0);
}
