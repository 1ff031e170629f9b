/* One round of graph layout in plain C. It visits each pair of nodes once, and pushes both. */
#include "workloads/layout.h"
#include <math.h>

static double nudge(size_t node, uint32_t constant) {
    return ((uint32_t)node * constant * 0x1p-32 - 0.5) * (double)ANYCL_LAYOUT_NUDGE;
}

static void add_repulsion(size_t node_count, const double *restrict positions, double *restrict forces) {
    for (size_t node = 0; node < node_count; node++) {
        double sum_x = 0, sum_y = 0;
        for (size_t other = 0; other < node; other++) {
            double dx = positions[2 * node] - positions[2 * other];
            double dy = positions[2 * node + 1] - positions[2 * other + 1];
            double strength = 1 / (dx * dx + dy * dy + (double)ANYCL_LAYOUT_SOFTENING);
            sum_x += dx * strength;
            sum_y += dy * strength;
            forces[2 * other] -= dx * strength;
            forces[2 * other + 1] -= dy * strength;
        }
        forces[2 * node] += sum_x;
        forces[2 * node + 1] += sum_y;
    }
}

static void add_attraction(const anycl_graph *graph, const double *positions, double *forces) {
    for (size_t node = 0; node < graph->node_count; node++) {
        for (size_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
            size_t other = graph->neighbours[edge];
            double dx = positions[2 * other] - positions[2 * node];
            double dy = positions[2 * other + 1] - positions[2 * node + 1];
            double distance = sqrt(dx * dx + dy * dy);
            forces[2 * node] += dx * distance;
            forces[2 * node + 1] += dy * distance;
        }
    }
}

void anycl_layout_reference_step(const anycl_graph *graph, double gravity, double temperature, double *positions,
                                 double *forces) {
    for (size_t node = 0; node < graph->node_count; node++) {
        forces[2 * node] = nudge(node, ANYCL_LAYOUT_NUDGE_X) - gravity * positions[2 * node];
        forces[2 * node + 1] = nudge(node, ANYCL_LAYOUT_NUDGE_Y) - gravity * positions[2 * node + 1];
    }
    add_repulsion(graph->node_count, positions, forces);
    add_attraction(graph, positions, forces);
    for (size_t node = 0; node < graph->node_count; node++) {
        double strength = hypot(forces[2 * node], forces[2 * node + 1]);
        double scale = strength > temperature ? temperature / strength : 1;
        positions[2 * node] += forces[2 * node] * scale;
        positions[2 * node + 1] += forces[2 * node + 1] * scale;
    }
}
