/* anycl layout: positions for the nodes of an edge list, as a picture or an array. */
#include "cli/session.h"
#include "io/array.h"
#include "io/input.h"
#include "io/output.h"
#include "io/svg.h"
#include <anycl/layout.h>
#include <errno.h>
#include <string.h>

static void read_graph(io_graph *graph, const char *path, io_header header, anycl_error *err) {
    bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (!stream) {
        anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
        return;
    }
    const char *name = piped ? "standard input" : path;
    uint64_t size = io_input_size(stream);
    io_graph_read(graph, stream, name, header, &cli_warnings, err);
    io_input_check_size(stream, size, name, err);
    if (!piped) fclose(stream);
}

static void lay_out(cli_call *call, const io_graph *graph, const anycl_layout_options *options, io_array *positions) {
    anycl_error *err = call->err;
    if (!io_array_new(positions, ANYCL_F32, 2 * graph->node_count, err)) return;
    positions->dimensions = 2;
    positions->shape[0] = graph->node_count;
    positions->shape[1] = 2;
    anycl_context *ctx = cli_open(call);
    anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_F32, positions->count, err);
    anycl_layout(graph->edges, graph->edge_count, buffer, options, err);
    anycl_read(buffer, positions->data, positions->count, err);
    cli_close(call, ctx);
}

static void run(cli_call *call) {
    static const char *const headers[] = {"auto", "yes", "no", NULL};
    anycl_layout_options options = ANYCL_LAYOUT_OPTIONS_INIT;
    options.iterations = (uint32_t)cli_count(call, "iterations", options.iterations, 0, UINT32_MAX);
    options.seed = cli_count(call, "seed", options.seed, 0, UINT64_MAX);
    options.gravity = cli_real(call, "gravity", options.gravity);
    io_header header = (io_header)cli_choice(call, "header", headers, IO_HEADER_IF_USUAL);
    const char *output = cli_value(call, "output");
    bool as_array = io_has_extension(output, ".npy");
    if (call->operand_count != 1) cli_misuse(call, "name one edge list, or - for standard input");
    if (output && !as_array && strcmp(output, "-") != 0 && !io_has_extension(output, ".svg"))
        cli_misuse(call, "--output must end in .svg or .npy");
    if (call->err->code) return;

    io_graph graph = {0};
    io_array positions = {0};
    read_graph(&graph, call->operands[0], header, call->err);
    FILE *picture = as_array ? NULL : io_output(output, call->err);
    if (!call->err->code) lay_out(call, &graph, &options, &positions);
    if (!call->err->code && as_array) io_array_write(&positions, output, call->err);
    if (!call->err->code && picture) io_svg_write_graph(picture, &graph, positions.data);
    io_array_free(&positions);
    io_graph_free(&graph);
}

static const cli_option options[] = {
    {"output", "FILE", "a picture (.svg), or x and y for each node (.npy); default: SVG on standard output", 'o'},
    {"iterations", "N", "rounds of moving every node (default 500)", 0},
    {"seed", "N", "of the starting positions (default 0)", 0},
    {"gravity", "G", "the pull, from 0 to 1, that keeps separate parts together (default 0.1)", 0},
    {"header", "auto|yes|no", "whether the first line names the columns; auto knows source and target", 0},
    {0}};

const cli_command cli_command_layout = {
    .name = "layout",
    .summary = "draw a graph by force-directed layout",
    .operands = "EDGES",
    .details = "EDGES has two node names a line, split by spaces, tabs or a comma. Nodes are numbered in order of\n"
               "first appearance.",
    .example = "anycl layout edges.txt --iterations 500 --output graph.svg",
    .options = options,
    .computes = true,
    .run = run,
};
