/* A laid-out graph as a picture. */
#ifndef ANYCL_CLI_SVG_H
#define ANYCL_CLI_SVG_H

#include "cli/formats/edges.h"

/* `positions` holds x and y for each node. Every node has its name as a tooltip, and in a small graph as a label. */
void cli_svg_write_graph(FILE *stream, const cli_graph *graph, const float *positions);

#endif
