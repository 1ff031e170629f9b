/* Checks of collatz, mandelbrot and graph layout. */
#include "check/properties/data.h"
#include "workloads/layout.h"
#include "workloads/reference.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static anycl_type collatz_type(size_t variant) { return variant ? ANYCL_U64 : ANYCL_U32; }

static void describe_collatz(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", anycl_type_name(collatz_type(variant)));
}

static void run_collatz(check_trial *trial) {
    check_array numbers = check_array_new(trial, collatz_type(trial->variant), 0, trial->count),
                steps = check_array_new(trial, ANYCL_U32, 0, trial->count);
    /* Every magnitude, and the neighbours of the first value that overflows. */
    for (uint64_t i = 0; i < numbers.count; i++) {
        uint64_t bits = 8 * numbers.size, greatest = UINT64_MAX >> (64 - bits);
        uint64_t number = check_below(trial, 50) ? check_below(trial, greatest) >> check_below(trial, bits)
                                                 : greatest / 3 - 4 + check_below(trial, 8);
        memcpy(numbers.host + i * numbers.size, &number, numbers.size);
    }
    check_upload(trial, &numbers);
    check_upload(trial, &steps);
    if (!anycl_collatz(numbers.view, steps.view, trial->err))
        anycl_reference_collatz(numbers.type, numbers.host, (uint32_t *)steps.host, trial->count);
    check_compare(trial, &steps, "steps", true);
    check_array_free(&steps);
    check_array_free(&numbers);
}

const check_family check_collatz = {"collatz", 2, describe_collatz, run_collatz, 30};

static void describe_mandelbrot(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", variant ? "f64" : "f32");
}

static void run_mandelbrot(check_trial *trial) {
    /* The whole set, far around it, its boundary, its tip on the circle of escape, and its cusp. */
    static const double places[][3] = {{-0.5, 0, 3},  {0, 0, 12},      {-0.743643887, 0.131825904, 1e-3},
                                       {-2, 0, 1e-5}, {-1.97, 0, 0.1}, {0.25, 0, 0.01}};
    const double *place = places[check_below(trial, ANYCL_COUNT_OF(places))];
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    view.columns = (uint32_t)(1 + check_below(trial, anycl_min(anycl_max(trial->count, 1), 700)));
    view.first_row = check_below(trial, 2) * check_below(trial, 9);
    uint64_t rows = trial->count / view.columns;
    view.rows = (uint32_t)(view.first_row + rows + check_below(trial, 3));
    view.center_real = place[0];
    view.center_imaginary = place[1];
    view.width = place[2];
    view.iterations = (uint32_t)check_below(trial, check_below(trial, 3) ? 400 : 20);
    view.precision = trial->variant ? ANYCL_F64 : ANYCL_F32;
    check_array counts = check_array_new(trial, ANYCL_U32, 0, rows * view.columns);
    check_upload(trial, &counts);
    if (!anycl_mandelbrot(counts.view, &view, trial->err))
        anycl_reference_mandelbrot(&view, (uint32_t *)counts.host, rows);
    check_compare(trial, &counts, "counts", true);
    check_array_free(&counts);
}

const check_family check_mandelbrot = {"mandelbrot", 2, describe_mandelbrot, run_mandelbrot, 30};

static void describe_layout(size_t variant, char *name) {
    (void)variant;
    snprintf(name, CHECK_NAME_LENGTH, "one-round");
}

/* `expected` has room for the forces after the positions. */
static void compare_layout(check_trial *trial, check_array *positions, const uint32_t *edges, double *expected) {
    uint32_t nodes = (uint32_t)(positions->count / 2);
    float *found = (float *)positions->host;
    double *forces = expected + positions->count;
    anycl_layout_options options = ANYCL_LAYOUT_OPTIONS_INIT;
    options.iterations = 1;
    options.temperature = 1;
    options.resume = true;
    anycl_graph graph = {0};
    for (uint64_t i = 0; i < positions->count; i++) expected[i] = found[i];
    if (anycl_graph_build(&graph, nodes, edges, positions->count, trial->err))
        anycl_layout_reference_step(&graph, options.gravity, options.temperature, expected, forces);
    anycl_graph_free(&graph);
    anycl_layout(edges, positions->count, positions->view, &options, trial->err);
    anycl_read(positions->view, found, positions->count, trial->err);
    for (uint64_t i = 0; i < positions->count && !trial->err->code; i++) {
        /* Rounding follows the terms of a force, which add up to about the node count, and not their sum. */
        double force = hypot(forces[i / 2 * 2], forces[i | 1]),
               tolerance = 1e-4 * (fmin(1, 1 / force) * (force + nodes) + fabs(expected[i]));
        if (!(fabs(found[i] - expected[i]) <= tolerance))
            anycl_fail(trial->err, ANYCL_ERROR_DEVICE, "with %u nodes, positions[%" PRIu64 "] is %.8g, not %.8g", nodes,
                       i, found[i], expected[i]);
    }
    check_compare(trial, positions, "positions", true);
}

static void run_layout(check_trial *trial) {
    check_array positions = check_array_new(trial, ANYCL_F32, 0, 2 * trial->count);
    uint32_t *edges = anycl_allocate(2 * positions.count, sizeof *edges, trial->err);
    double *expected = anycl_allocate(2 * positions.count, sizeof *expected, trial->err);
    for (uint64_t i = 0; expected && i < positions.count; i++) {
        check_set(&positions, i, (double)check_below(trial, 100000) * 1e-5 * sqrt((double)trial->count));
        edges[2 * i] = (uint32_t)check_below(trial, trial->count);
        edges[2 * i + 1] = (uint32_t)check_below(trial, i % 8 ? trial->count : 1);
    }
    check_upload(trial, &positions);
    if (expected) compare_layout(trial, &positions, edges, expected);
    free(expected);
    free(edges);
    check_array_free(&positions);
}

const check_family check_layout = {"layout", 1, describe_layout, run_layout, 500};
