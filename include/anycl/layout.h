/* Force-directed graph layout (Fruchterman and Reingold), with every pair of nodes repelling. */
#ifndef ANYCL_LAYOUT_H
#define ANYCL_LAYOUT_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The work grows with the square of the number of nodes. */
#define ANYCL_LAYOUT_MAX_NODES UINT32_C(0x400000)

/* Lengths are in units of the distance at which two joined nodes rest. */
typedef struct anycl_layout_options {
    size_t struct_size;
    uint32_t iterations;
    double temperature; /* the longest first move, which falls evenly towards 0; 0 to suit the graph's size */
    double gravity;     /* a pull towards the origin, which keeps separate parts in the picture */
    uint64_t seed;      /* of the starting positions */
    bool resume;        /* start from what `positions` holds instead */
} anycl_layout_options;

#define ANYCL_LAYOUT_OPTIONS_INIT                                                                                      \
    { sizeof(anycl_layout_options), 500, 0.0, 0.1, 0, false }

/* Fills `positions` (f32) with x and y for each node. `edges` holds two node numbers for each of `edge_count` edges.
 * Direction, repeats and self-loops are ignored. The result repeats exactly on the same device and traits. */
ANYCL_API anycl_code anycl_layout(const uint32_t *edges, uint64_t edge_count, anycl_buffer *positions,
                                  const anycl_layout_options *options, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
