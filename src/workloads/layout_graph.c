/* From a list of edges to each node's list of neighbours, in time that grows with nodes plus edges. */
#include "base/error.h"
#include "workloads/layout.h"
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_EDGES = 1 << 30 };

static bool check_edges(uint32_t node_count, const uint32_t *edges, uint64_t edge_count, anycl_error *err) {
    if (edge_count > MAX_EDGES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%" PRIu64 " edges are over layout's limit of %d", edge_count,
                          MAX_EDGES);
    for (uint64_t end = 0; end < 2 * edge_count; end++)
        if (edges[end] >= node_count)
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                              "edge %" PRIu64 " names node %" PRIu32 ", but the positions are for %" PRIu32 " nodes",
                              end / 2, edges[end], node_count);
    return true;
}

/* A counting sort of both ends of each edge. */
static void list_neighbours(anycl_graph *graph, const uint32_t *edges, uint64_t edge_count) {
    for (uint64_t end = 0; end < 2 * edge_count; end++) graph->starts[edges[end]]++;
    for (uint32_t node = 0; node < graph->node_count; node++) graph->starts[node + 1] += graph->starts[node];
    for (uint64_t end = 2 * edge_count; end-- > 0;) graph->neighbours[--graph->starts[edges[end]]] = edges[end ^ 1];
}

/* `listed_by` starts as zeros, and holds one more than the last node that had each as a neighbour. */
static void drop_repeats(anycl_graph *graph, uint32_t *listed_by) {
    uint32_t kept = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t edge = graph->starts[node];
        graph->starts[node] = kept;
        for (; edge < graph->starts[node + 1]; edge++) {
            uint32_t other = graph->neighbours[edge];
            if (other == node || listed_by[other] == node + 1) continue;
            listed_by[other] = node + 1;
            graph->neighbours[kept++] = other;
        }
    }
    graph->starts[graph->node_count] = kept;
}

bool anycl_graph_build(anycl_graph *graph, uint32_t node_count, const uint32_t *edges, uint64_t edge_count,
                       anycl_error *err) {
    *graph = (anycl_graph){.node_count = node_count};
    if (edge_count && !edges) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the edges are NULL");
    if (!check_edges(node_count, edges, edge_count, err)) return false;
    graph->starts = anycl_allocate((size_t)node_count + 1, sizeof *graph->starts, err);
    graph->neighbours = anycl_allocate((size_t)(2 * edge_count), sizeof *graph->neighbours, err);
    uint32_t *listed_by = anycl_allocate(node_count, sizeof *listed_by, err);
    if (!listed_by) return false;
    list_neighbours(graph, edges, edge_count);
    drop_repeats(graph, listed_by);
    free(listed_by);
    return true;
}

void anycl_graph_free(anycl_graph *graph) {
    free(graph->starts);
    free(graph->neighbours);
}
