/* Edge lists. Nodes must be numbered in order of first appearance, and their names must be safe in XML. */
#include "io/edges.h"
#include "fuzz.h"
#include "io/xml.h"

static void check_graph(const io_graph *graph) {
    size_t seen = 0, size = 0;
    for (size_t i = 0; i < 2 * graph->edge_count; i++) {
        REQUIRE(graph->edges[i] <= seen);
        seen += graph->edges[i] == seen;
    }
    REQUIRE(seen == graph->node_count);
    char *escaped = NULL;
    FILE *stream = open_memstream(&escaped, &size);
    for (size_t node = 0; node < graph->node_count; node++) {
        REQUIRE(*graph->names[node]);
        io_xml_write_text(stream, graph->names[node]);
    }
    fclose(stream);
    REQUIRE(!strpbrk(escaped, "<>\"'\x01\x1b\xff"));
    free(escaped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (io_header header = IO_HEADER_IF_USUAL; header <= IO_HEADER_YES; header++) {
        anycl_error err = {0};
        io_graph graph = {0};
        FILE *stream = fuzz_stream(data, size);
        if (fuzz_outcome(io_graph_read(&graph, stream, "the input", header, NULL, &err), &err)) check_graph(&graph);
        io_graph_free(&graph);
        fclose(stream);
    }
    return 0;
}
