/* Edge lists. Nodes must be numbered in order of first appearance, and their names must be safe in XML. */
#include "cli/formats/edges.h"
#include "cli/formats/xml.h"
#include "fuzz.h"

static void check_graph(const cli_graph *graph) {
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
        cli_xml_write_text(stream, graph->names[node]);
    }
    fclose(stream);
    REQUIRE(!strpbrk(escaped, "<>\"'\x01\x1b\xff"));
    free(escaped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (cli_header header = CLI_HEADER_IF_USUAL; header <= CLI_HEADER_YES; header++) {
        anycl_error err = {0};
        cli_graph graph = {0};
        FILE *stream = fuzz_stream(data, size);
        if (fuzz_outcome(cli_graph_read(&graph, stream, "the input", header, &err), &err)) check_graph(&graph);
        cli_graph_free(&graph);
        fclose(stream);
    }
    return 0;
}
