/* Edge lists: two node names a line, split by spaces, tabs or a comma. docs/layout.md gives the details. */
#ifndef ANYCL_IO_EDGES_H
#define ANYCL_IO_EDGES_H

#include "base/arena.h"
#include "io/warning.h"
#include <stdio.h>

/* Start as {0}. Nodes are numbered in order of first appearance. */
typedef struct io_graph {
    char **names;
    size_t node_count;
    uint32_t *edges; /* two nodes each */
    size_t edge_count;
    anycl_arena name_bytes;
} io_graph;

/* Whether the first line names the columns. Unless told, the usual names (source and target) are taken for that. */
typedef enum io_header { IO_HEADER_IF_USUAL, IO_HEADER_YES, IO_HEADER_NO } io_header;

/* `label` names the stream in errors. Free the graph even after a failure. */
bool io_graph_read(io_graph *graph, FILE *stream, const char *label, io_header header, const io_warnings *warnings,
                   anycl_error *err);
void io_graph_free(io_graph *graph);

#endif
