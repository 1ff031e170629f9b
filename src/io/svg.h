/* A laid-out graph as a picture. */
#ifndef ANYCL_IO_SVG_H
#define ANYCL_IO_SVG_H

#include "io/edges.h"

/* `positions` holds x and y for each node. Every node has its name as a tooltip, and in a small graph as a label. */
void io_svg_write_graph(FILE *stream, const io_graph *graph, const float *positions);

#endif
