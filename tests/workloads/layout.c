/* Graph layout, against the reference in doubles and against forces worked out on paper. */
#include "workloads/layout.h"
#include "base/random.h"
#include "support/support.h"
#include <math.h>
#include <stdlib.h>

static anycl_error err;

/* Released with free(). The positions are a view at an odd offset. */
static float *lay_out(anycl_context *ctx, const uint32_t *edges, size_t edge_count, const float *start,
                      uint32_t node_count, anycl_layout_options options) {
    anycl_buffer *whole = anycl_buffer_new(ctx, ANYCL_F32, 2 * node_count + 1, &err);
    anycl_buffer *positions = anycl_buffer_view(whole, 1, 2 * node_count, &err);
    options.resume = start != NULL;
    if (start) anycl_write(positions, start, 2 * node_count, &err);
    anycl_layout(edges, edge_count, positions, &options, &err);
    ASSERT_OK(err);
    return test_read(positions);
}

static anycl_layout_options rounds(uint32_t iterations, double temperature) {
    anycl_layout_options options = ANYCL_LAYOUT_OPTIONS_INIT;
    options.iterations = iterations;
    options.temperature = temperature;
    return options;
}

static void expect_one_step_as_the_reference(anycl_context *ctx, uint32_t node_count, double temperature) {
    uint64_t seed = node_count;
    size_t values = 2 * (size_t)node_count;
    uint32_t *edges = calloc(2 * values, sizeof *edges);
    float *start = calloc(values, sizeof *start);
    double *expected = calloc(2 * values, sizeof *expected), *forces = expected + values;
    for (size_t i = 0; i < 2 * values; i++) edges[i] = i % 8 ? anycl_random(&seed) % node_count : 0; /* 0 is a hub */
    for (size_t i = 0; i < values; i++)
        expected[i] = start[i] = (float)((double)(anycl_random(&seed) % 100000) * 1e-5 * sqrt(node_count));
    anycl_graph graph;
    cr_assert(anycl_graph_build(&graph, node_count, edges, values, &err));
    anycl_layout_options options = rounds(1, temperature);
    anycl_layout_reference_step(&graph, options.gravity, temperature, expected, forces);
    float *got = lay_out(ctx, edges, values, start, node_count, options);
    for (size_t i = 0; i < values; i++) {
        /* Rounding follows the terms of a force, which add up to about the node count, and not their sum. */
        double force = hypot(forces[i & ~1UL], forces[i | 1]), share = fmin(1, temperature / force);
        double tolerance = 1e-5 * (share * (force + node_count) + fabs(expected[i]));
        if (!(fabs(got[i] - expected[i]) <= tolerance))
            cr_assert_fail("%u nodes, value %zu: %.8g, not %.8g", node_count, i, got[i], expected[i]);
    }
    anycl_graph_free(&graph);
    free(got);
    free(expected);
    free(start);
    free(edges);
}

Test(layout, one_step_matches_the_reference_in_both_shapes) {
    anycl_context *contexts[] = {test_open("shape=cpu"), test_open("shape=gpu")};
    const uint32_t node_counts[] = {1, 2, 15, 16, 17, 67, 511, 512, 513, 4099};
    for (size_t shape = 0; shape < 2; shape++) {
        for (size_t i = 0; i < (test_is_simulated(contexts[shape]) ? 5 : 10); i++) {
            expect_one_step_as_the_reference(contexts[shape], node_counts[i], 1e6);
            expect_one_step_as_the_reference(contexts[shape], node_counts[i], 0.5);
        }
        anycl_close(contexts[shape]);
    }
}

Test(layout, two_joined_nodes_feel_attraction_less_repulsion_however_often_they_are_joined) {
    anycl_context *ctx = test_open(NULL);
    const uint32_t edges[] = {0, 1, 1, 0, 0, 1, 1, 1};
    float *got = lay_out(ctx, edges, 4, (float[]){-1, 0, 1, 0}, 2, rounds(1, 100));
    /* At distance 2: 2^2 inwards, 1/2 outwards, and gravity 0.1 inwards. */
    cr_assert_float_eq(got[0], -1 + 3.6, 0.003);
    cr_assert_float_eq(got[2], 1 - 3.6, 0.003);
    free(got);
    anycl_close(ctx);
}

Test(layout, coincident_nodes_and_self_loops_come_apart_with_no_nan) {
    enum { NODES = 6 };
    anycl_context *ctx = test_open(NULL);
    const uint32_t edges[] = {0, 0, 0, 1, 0, 2, 0, 2, 3, 3};
    float *got = lay_out(ctx, edges, 5, (float[2 * NODES]){0}, NODES, rounds(30, 0));
    for (size_t a = 0; a < NODES; a++)
        for (size_t b = 0; b < a; b++) {
            double distance = hypotf(got[2 * a] - got[2 * b], got[2 * a + 1] - got[2 * b + 1]);
            cr_assert(distance > 0.5 && distance < 100, "%zu and %zu are %f apart", a, b, distance);
        }
    free(got);
    anycl_close(ctx);
}

static bool count_slices(double fraction, void *calls) {
    (void)fraction;
    return ++*(int *)calls != -1;
}

Test(layout, slices_change_nothing_and_can_be_cancelled) {
    anycl_context *ctx = test_open(NULL);
    uint32_t node_count = test_is_simulated(ctx) ? 40 : 3000, edges[] = {0, 1, 1, 2};
    float *whole = lay_out(ctx, edges, 2, NULL, node_count, rounds(3, 0));
    int calls = 0;
    anycl_set_slicing(ctx, 1e-6, count_slices, &calls, &err);
    float *sliced = lay_out(ctx, edges, 2, NULL, node_count, rounds(3, 0));
    cr_assert_geq(calls, 3);
    cr_assert_arr_eq(whole, sliced, 2 * node_count * sizeof(float));
    calls = -3;
    anycl_layout(edges, 2, anycl_buffer_new(ctx, ANYCL_F32, 6, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_CANCELLED, "cancelled");
    free(sliced);
    free(whole);
    anycl_close(ctx);
}

Test(layout, no_nodes_is_fine_and_bad_input_is_named) {
    anycl_context *ctx = test_open(NULL);
    cr_assert_eq(anycl_layout(NULL, 0, anycl_buffer_new(ctx, ANYCL_F32, 0, &err), NULL, &err), ANYCL_OK);
    anycl_buffer *positions = anycl_buffer_new(ctx, ANYCL_F32, 4, &err);
    anycl_layout((uint32_t[]){0, 1, 1, 2}, 2, positions, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "edge 1 names node 2");
    anycl_layout(NULL, 0, anycl_buffer_new(ctx, ANYCL_F32, 3, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "pairs of f32");
    anycl_layout_options options = rounds(1, NAN);
    anycl_layout(NULL, 0, positions, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "temperature");
    anycl_close(ctx);
}
