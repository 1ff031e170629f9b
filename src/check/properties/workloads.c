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

static void run_collatz(check_run *run) {
    check_array numbers = check_array_new(run, collatz_type(run->variant), 0, run->count),
                steps = check_array_new(run, ANYCL_U32, 0, run->count);
    /* Every magnitude, and the neighbours of the first value that overflows. */
    for (uint64_t i = 0; i < numbers.count; i++) {
        uint64_t bits = 8 * numbers.size, greatest = UINT64_MAX >> (64 - bits);
        uint64_t number = check_below(run, 50) ? check_below(run, greatest) >> check_below(run, bits)
                                               : greatest / 3 - 4 + check_below(run, 8);
        memcpy(numbers.host + i * numbers.size, &number, numbers.size);
    }
    check_upload(run, &numbers);
    check_upload(run, &steps);
    if (!anycl_collatz(numbers.view, steps.view, run->err))
        anycl_reference_collatz(numbers.type, numbers.host, (uint32_t *)steps.host, run->count);
    check_compare(run, &steps, "steps", true);
    check_array_free(&steps);
    check_array_free(&numbers);
}

const check_family check_collatz = {"collatz", 2, describe_collatz, run_collatz, 30};

static void describe_mandelbrot(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", variant ? "f64" : "f32");
}

static void run_mandelbrot(check_run *run) {
    /* The whole set, far around it, its boundary, its tip on the circle of escape, and its cusp. */
    static const double places[][3] = {{-0.5, 0, 3},  {0, 0, 12},      {-0.743643887, 0.131825904, 1e-3},
                                       {-2, 0, 1e-5}, {-1.97, 0, 0.1}, {0.25, 0, 0.01}};
    const double *place = places[check_below(run, ANYCL_COUNT_OF(places))];
    anycl_mandelbrot_options view = ANYCL_MANDELBROT_OPTIONS_INIT;
    view.columns = (uint32_t)(1 + check_below(run, anycl_min(anycl_max(run->count, 1), 700)));
    view.first_row = check_below(run, 2) * check_below(run, 9);
    uint64_t rows = run->count / view.columns;
    view.rows = (uint32_t)(view.first_row + rows + check_below(run, 3));
    view.center_real = place[0];
    view.center_imaginary = place[1];
    view.width = place[2];
    view.iterations = (uint32_t)check_below(run, check_below(run, 3) ? 400 : 20);
    view.precision = run->variant ? ANYCL_F64 : ANYCL_F32;
    check_array counts = check_array_new(run, ANYCL_U32, 0, rows * view.columns);
    check_upload(run, &counts);
    if (!anycl_mandelbrot(counts.view, &view, run->err))
        anycl_reference_mandelbrot(&view, (uint32_t *)counts.host, rows);
    check_compare(run, &counts, "counts", true);
    check_array_free(&counts);
}

const check_family check_mandelbrot = {"mandelbrot", 2, describe_mandelbrot, run_mandelbrot, 30};

static void describe_layout(size_t variant, char *name) {
    (void)variant;
    snprintf(name, CHECK_NAME_LENGTH, "one-round");
}

/* `expected` has room for the forces after the positions. */
static void compare_layout(check_run *run, check_array *positions, const uint32_t *edges, double *expected) {
    uint32_t nodes = (uint32_t)(positions->count / 2);
    float *found = (float *)positions->host;
    double *forces = expected + positions->count;
    anycl_layout_options options = ANYCL_LAYOUT_OPTIONS_INIT;
    options.iterations = 1;
    options.temperature = 1;
    options.resume = true;
    anycl_graph graph = {0};
    for (uint64_t i = 0; i < positions->count; i++) expected[i] = found[i];
    if (anycl_graph_build(&graph, nodes, edges, positions->count, run->err))
        anycl_layout_reference_step(&graph, options.gravity, options.temperature, expected, forces);
    anycl_graph_free(&graph);
    anycl_layout(edges, positions->count, positions->view, &options, run->err);
    anycl_read(positions->view, found, positions->count, run->err);
    for (uint64_t i = 0; i < positions->count && !run->err->code; i++) {
        /* Rounding follows the terms of a force, which add up to about the node count, and not their sum. */
        double force = hypot(forces[i / 2 * 2], forces[i | 1]),
               tolerance = 1e-4 * (fmin(1, 1 / force) * (force + nodes) + fabs(expected[i]));
        if (!(fabs(found[i] - expected[i]) <= tolerance))
            anycl_fail(run->err, ANYCL_ERROR_DEVICE, "with %u nodes, positions[%" PRIu64 "] is %.8g, not %.8g", nodes,
                       i, found[i], expected[i]);
    }
    check_compare(run, positions, "positions", true);
}

static void run_layout(check_run *run) {
    check_array positions = check_array_new(run, ANYCL_F32, 0, 2 * run->count);
    uint32_t *edges = anycl_allocate(2 * positions.count, sizeof *edges, run->err);
    double *expected = anycl_allocate(2 * positions.count, sizeof *expected, run->err);
    for (uint64_t i = 0; expected && i < positions.count; i++) {
        check_set(&positions, i, (double)check_below(run, 100000) * 1e-5 * sqrt((double)run->count));
        edges[2 * i] = (uint32_t)check_below(run, run->count);
        edges[2 * i + 1] = (uint32_t)check_below(run, i % 8 ? run->count : 1);
    }
    check_upload(run, &positions);
    if (expected) compare_layout(run, &positions, edges, expected);
    free(expected);
    free(edges);
    check_array_free(&positions);
}

const check_family check_layout = {"layout", 1, describe_layout, run_layout, 500};
