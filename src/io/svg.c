/* Drawing a graph in SVG. */
#include "io/svg.h"
#include "io/xml.h"
#include <math.h>

enum { SIDE = 1000, MARGIN = 50, MOST_LABELS = 200 };

/* From the layout's plane to the picture's, with the longer side filling it. */
typedef struct frame {
    const float *positions;
    double least[2], extent[2], scale;
} frame;

static frame fit(const float *positions, size_t node_count) {
    frame fitted = {.positions = positions};
    for (size_t axis = 0; axis < 2 && node_count; axis++) {
        float least = positions[axis], most = least;
        for (size_t node = 1; node < node_count; node++) {
            least = fminf(least, positions[2 * node + axis]);
            most = fmaxf(most, positions[2 * node + axis]);
        }
        fitted.least[axis] = least;
        fitted.extent[axis] = most - least;
    }
    fitted.scale = (SIDE - 2 * MARGIN) / fmax(fmax(fitted.extent[0], fitted.extent[1]), 1);
    return fitted;
}

static double place(const frame *fitted, size_t node, size_t axis) {
    return MARGIN + ((double)fitted->positions[2 * node + axis] - fitted->least[axis]) * fitted->scale;
}

static void write_edges(FILE *stream, const io_graph *graph, const frame *fitted, double radius) {
    fprintf(stream, "<g stroke=\"#8a97a5\" stroke-opacity=\"0.7\" stroke-width=\"%.2f\">\n", radius / 4);
    for (size_t edge = 0; edge < graph->edge_count; edge++) {
        uint32_t from = graph->edges[2 * edge], to = graph->edges[2 * edge + 1];
        if (from == to) continue;
        fprintf(stream, "<line x1=\"%.2f\" y1=\"%.2f\" x2=\"%.2f\" y2=\"%.2f\"/>\n", place(fitted, from, 0),
                place(fitted, from, 1), place(fitted, to, 0), place(fitted, to, 1));
    }
    fputs("</g>\n", stream);
}

static void write_nodes(FILE *stream, const io_graph *graph, const frame *fitted, double radius) {
    fputs("<g fill=\"#1f6fb2\">\n", stream);
    for (size_t node = 0; node < graph->node_count; node++) {
        fprintf(stream, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\"><title>", place(fitted, node, 0),
                place(fitted, node, 1), radius);
        io_xml_write_text(stream, graph->names[node]);
        fputs("</title></circle>\n", stream);
    }
    fputs("</g>\n", stream);
}

static void write_labels(FILE *stream, const io_graph *graph, const frame *fitted, double radius) {
    fputs("<g font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\" fill=\"#1b2530\">\n", stream);
    for (size_t node = 0; node < graph->node_count; node++) {
        fprintf(stream, "<text x=\"%.2f\" y=\"%.2f\">", place(fitted, node, 0), place(fitted, node, 1) - 1.6 * radius);
        io_xml_write_text(stream, graph->names[node]);
        fputs("</text>\n", stream);
    }
    fputs("</g>\n", stream);
}

void io_svg_write_graph(FILE *stream, const io_graph *graph, const float *positions) {
    frame fitted = fit(positions, graph->node_count);
    double width = fitted.extent[0] * fitted.scale + 2 * MARGIN, height = fitted.extent[1] * fitted.scale + 2 * MARGIN;
    double radius = fmin(fmax(100 / sqrt((double)graph->node_count + 1), 0.4), 6);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            width, height, width, height);
    write_edges(stream, graph, &fitted, radius);
    write_nodes(stream, graph, &fitted, radius);
    if (graph->node_count <= MOST_LABELS) write_labels(stream, graph, &fitted, radius);
    fputs("</svg>\n", stream);
}
