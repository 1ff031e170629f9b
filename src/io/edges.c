/* Reading edge lists. */
#include "io/edges.h"
#include "base/array.h"
#include "base/intern.h"
#include <anycl/layout.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define TITLE_REMEDY "; if it is a title, start it with #"
#define LINE_ENDS "\r\n"

typedef struct edge_reader {
    io_graph *graph;
    const char *label;
    size_t line_number;
    io_header header; /* IO_HEADER_NO once past the first line */
    bool uses_commas, uses_semicolons;
    size_t doubtful_line; /* split at a blank though it has a semicolon; or 0 */
    size_t plain_lines;   /* split at a blank */
    size_t title_line;    /* the first edge's, if that is one of them; or 0 */
    size_t name_room, edge_room;
    anycl_interner numbers; /* of the nodes, by name */
    anycl_error *err;
} edge_reader;

static bool refuse_line(const edge_reader *reader, const char *problem) {
    return anycl_fail(reader->err, ANYCL_ERROR_FORMAT, "%s:%zu: %s%s", reader->label, reader->line_number, problem,
                      reader->graph->edge_count ? "" : TITLE_REMEDY);
}

static bool find_node(edge_reader *reader, const char *name, uint32_t *node) {
    io_graph *graph = reader->graph;
    anycl_error *err = reader->err;
    size_t length = strlen(name);
    *node = anycl_intern(&reader->numbers, (anycl_string){name, length}, err);
    if (err->code || *node < graph->node_count) return !err->code;
    if (graph->node_count == ANYCL_LAYOUT_MAX_NODES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s:%zu: the graph is over layout's limit of %zu nodes",
                          reader->label, reader->line_number, graph->node_count);
    char *copy = anycl_arena_copy(&graph->name_bytes, name, length, err);
    if (!anycl_array_reserve((void *)&graph->names, &reader->name_room, graph->node_count + 1, sizeof copy, err))
        return false;
    graph->names[graph->node_count++] = copy;
    return true;
}

static bool add_edge(edge_reader *reader, char *const names[2]) {
    io_graph *graph = reader->graph;
    if (!anycl_array_reserve(&graph->edges, &reader->edge_room, graph->edge_count + 1, 2 * sizeof *graph->edges,
                             reader->err))
        return false;
    uint32_t *edge = &graph->edges[2 * graph->edge_count];
    if (!find_node(reader, names[0], &edge[0]) || !find_node(reader, names[1], &edge[1])) return false;
    graph->edge_count++;
    return true;
}

/* What stands in a line outside its quotes. */
typedef struct line_survey {
    size_t words; /* if blanks split it */
    bool inner_tab, comma, semicolon;
    bool loose_semicolon; /* beside a blank, and not the end of something like &amp; */
} line_survey;

static line_survey survey_line(const char *line) {
    line_survey found = {0};
    bool quoted = false, entity = false;
    for (const char *at = line; *at; at++) {
        bool after_blank = at == line || strchr(BLANKS, at[-1]);
        if (!quoted && after_blank && !strchr(BLANKS, *at)) found.words++;
        quoted ^= *at == '"';
        if (quoted) continue;
        const char *next = at + 1 + strspn(at + 1, BLANKS);
        /* A tab beside a comma, or at either end, is only a blank. */
        if (!strchr(BLANKS ",;", *at) && *next && !strchr(",;", *next) && memchr(at, '\t', (size_t)(next - at)))
            found.inner_tab = true;
        found.comma |= *at == ',';
        found.semicolon |= *at == ';';
        found.loose_semicolon |= *at == ';' && !entity && (after_blank || next > at + 1);
        entity = *at == '&' || (entity && *at != ';');
    }
    return found;
}

/* A tab or a comma is stronger than a blank, so "New York,Boston" has two names. A spreadsheet's semicolon is weaker,
 * since names may hold one, until the file shows that it uses them. */
static const char *separators_of(edge_reader *reader, const char *line) {
    line_survey found = survey_line(line);
    if (found.inner_tab && !(found.comma && reader->uses_commas)) return "\t";
    if (found.comma && !(found.semicolon && reader->uses_semicolons)) {
        reader->uses_commas = true;
        return ",";
    }
    if (!found.semicolon) return BLANKS;
    if (!reader->uses_semicolons && found.words == 2 && !found.loose_semicolon) {
        reader->doubtful_line = reader->line_number;
        return BLANKS;
    }
    if (reader->doubtful_line)
        anycl_fail(reader->err, ANYCL_ERROR_FORMAT,
                   "%s:%zu: a blank and a semicolon could each split this line; put its names in double quotes",
                   reader->label, reader->doubtful_line);
    reader->uses_semicolons = true;
    return ";";
}

/* Ends the name at `*cursor` in place, without its quotes and outer blanks, and moves on. NULL for a stray quote. */
static char *take_name(char **cursor, const char *separators) {
    char *name = *cursor + strspn(*cursor, BLANKS), *end = name, *next = name;
    if (*name == '"') {
        for (next++; *next != '"' || next[1] == '"'; next += *next == '"' ? 2 : 1) {
            if (!*next) return NULL;
            *end++ = *next;
        }
        size_t rest = strcspn(++next, separators);
        if (strspn(next, BLANKS) < rest) return NULL;
        next += rest;
    } else {
        end = next = name + strcspn(name, separators);
        while (end > name && strchr(BLANKS, end[-1])) end--;
    }
    *cursor = *next ? next + 1 : next;
    *end = '\0';
    return name;
}

static bool is_usual_header(char *const names[2]) {
    static const char *const usual[][2] = {
        {"source", "target"}, {"from", "to"}, {"src", "dst"}, {"node1", "node2"}, {"source", "destination"}};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        for (size_t first = 0; first < 2; first++)
            if (strcasecmp(names[first], usual[i][0]) == 0 && strcasecmp(names[1 - first], usual[i][1]) == 0)
                return true;
    return false;
}

static bool is_comment(const char *text) { return *text == '#' || *text == '%'; }

static bool read_line(edge_reader *reader, char *line) {
    if (is_comment(line + strspn(line, BLANKS)) || !line[strspn(line, BLANKS ",;")]) return true;
    /* A # that stands alone starts a comment; one that starts a word is part of a name. */
    for (char *mark = line; !strchr(line, '"') && (mark = strchr(mark + 1, '#'));)
        if (strchr(BLANKS, mark[-1]) && strchr(BLANKS, mark[1])) *mark-- = '\0';
    /* Excel may start a file by naming its separator. */
    if (reader->line_number == 1 && strncmp(line, "sep=", 4) == 0 && strlen(line) == 5) return true;
    io_header header = reader->header;
    reader->header = IO_HEADER_NO;
    if (header == IO_HEADER_YES) return true;
    const char *separators = separators_of(reader, line);
    char *names[2] = {take_name(&line, separators), NULL};
    if (names[0]) names[1] = take_name(&line, separators);
    if (!names[1]) return refuse_line(reader, "a quoted name must end in a quote, on its own line");
    if (!*names[0] || !*names[1]) return refuse_line(reader, "an edge needs two node names, and this line has one");
    /* NetworkX writes each edge's attributes, even where it has none. */
    if (strncmp(line, "{}", 2) == 0) line += 2;
    if (line[strspn(line, BLANKS ",;")])
        return refuse_line(reader, "an edge is two node names, and this line has more; remove other columns, and put "
                                   "a name that holds the separator in double quotes");
    if (header == IO_HEADER_IF_USUAL && is_usual_header(names)) return true;
    bool plain = strcmp(separators, BLANKS) == 0;
    reader->plain_lines += plain;
    if (plain && !reader->graph->edge_count) reader->title_line = reader->line_number;
    return add_edge(reader, names);
}

/* `text` ends at a line feed, and holds several lines if they end in carriage returns alone. */
static void read_lines(edge_reader *reader, char *text, size_t length) {
    if (reader->line_number == 0 && strncmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        length -= 3;
    }
    if (strlen(text) != length) {
        reader->line_number++;
        refuse_line(reader, "this is not UTF-8 text: it holds a zero byte, as UTF-16 and binary files do");
    }
    while (*text && !reader->err->code) {
        char *end = text + strcspn(text, LINE_ENDS), *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        reader->line_number++;
        read_line(reader, text);
        text = next;
    }
}

bool io_graph_read(io_graph *graph, FILE *stream, const char *label, io_header header, const io_warnings *warnings,
                   anycl_error *err) {
    edge_reader reader = {.graph = graph, .label = label, .header = header, .err = err};
    char *text = NULL;
    size_t room = 0;
    for (ssize_t length; !err->code && (length = getline(&text, &room, stream)) > 0;)
        read_lines(&reader, text, (size_t)length);
    if (!err->code && !feof(stream)) anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", label, strerror(errno));
    if (!err->code && reader.title_line && reader.plain_lines == 1 && graph->edge_count > 2)
        io_warn(warnings, "%s:%zu: took this line for an edge, though no other is split by a space" TITLE_REMEDY, label,
                reader.title_line);
    free(text);
    anycl_interner_free(&reader.numbers);
    return !err->code;
}

void io_graph_free(io_graph *graph) {
    anycl_arena_free(&graph->name_bytes);
    free((void *)graph->names);
    free(graph->edges);
    *graph = (io_graph){0};
}
