/* What layout's kernels (layout.c, cl/layout/) and its plain C reference (layout_reference.c) share. */
#ifndef ANYCL_WORKLOADS_LAYOUT_H
#define ANYCL_WORKLOADS_LAYOUT_H

#include <anycl/layout.h>

/* Added to each squared distance. */
#define ANYCL_LAYOUT_SOFTENING 1e-6f

/* Each node is pushed by up to half this much, along each axis, by its number times a constant, as a fraction of 2^32.
 * The constants are those of the R2 sequence, which leaves no two nodes alike. */
#define ANYCL_LAYOUT_NUDGE 4e-3f
#define ANYCL_LAYOUT_NUDGE_X 3242174889u
#define ANYCL_LAYOUT_NUDGE_Y 2447445414u

/* Node n's distinct neighbours, itself left out, are neighbours[starts[n]] up to neighbours[starts[n + 1]]. */
typedef struct anycl_graph {
    uint32_t node_count;
    uint32_t *starts;
    uint32_t *neighbours;
} anycl_graph;

/* Free the graph even after a failure. */
bool anycl_graph_build(anycl_graph *graph, uint32_t node_count, const uint32_t *edges, uint64_t edge_count,
                       anycl_error *err);
void anycl_graph_free(anycl_graph *graph);

/* x and y for each node, released with free(). */
float *anycl_layout_start(const anycl_graph *graph, uint64_t seed, anycl_error *err);

/* One round on one thread, in doubles. `positions` and `forces`, which is scratch, hold x and y for each node. */
void anycl_layout_reference_step(const anycl_graph *graph, double gravity, double temperature, double *positions,
                                 double *forces);

#endif
