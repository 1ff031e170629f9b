/* Edge lists: two node names a line, split by spaces, tabs or a comma. docs/layout.md gives the details. */
#ifndef ANYCL_CLI_EDGES_H
#define ANYCL_CLI_EDGES_H

#include "cli/error.h"
#include <stdio.h>

/* Start as {0}. Nodes are numbered in order of first appearance. */
typedef struct cli_graph {
    char **names;
    size_t node_count;
    uint32_t *edges; /* two nodes each */
    size_t edge_count;
} cli_graph;

/* Whether the first line names the columns. Unless told, the usual names (source and target) are taken for that. */
typedef enum cli_header { CLI_HEADER_IF_USUAL, CLI_HEADER_YES, CLI_HEADER_NO } cli_header;

/* `label` names the stream in errors. Free the graph even after a failure. */
bool cli_graph_read(cli_graph *graph, FILE *stream, const char *label, cli_header header, anycl_error *err);
void cli_graph_free(cli_graph *graph);

#endif
