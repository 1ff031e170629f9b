/* Finding declared names from the tokens around them. */
#include "runtime/programs/declarations.h"
#include <string.h>

enum { NO_DEPTH = -1 };

typedef struct declaration_reader {
    anycl_name_visitor *visit;
    void *data;
    anycl_span previous, current, next;
    int depth;         /* how many brackets of any kind are open */
    int list_depth;    /* the depth at which a comma is followed by another declared name, or NO_DEPTH */
    int enum_depth;    /* the depth of the keyword `enum` whose enumerators are to come or being read, or NO_DEPTH */
    bool initializer;  /* whether an `=` has been read since the declaration or statement began */
    bool prefix_comes; /* whether a macro at file scope has been read, and its first argument has not */
} declaration_reader;

static bool is_one_of(anycl_span token, const char *characters) {
    return token.length == 1 && strchr(characters, *token.start);
}

static bool is_among(anycl_span token, const char *const *words) {
    while (*words && !anycl_span_is(token, *words)) words++;
    return *words != NULL;
}

/* Whether a token can be a name, or the type before one. */
static bool is_name_or_type(anycl_span token) {
    static const char *const others[] = {"return", "else", "case", "do", "goto", "sizeof", "__attribute__", NULL};
    return anycl_span_is_identifier(token) && !is_among(token, others);
}

static bool is_enumerator(const declaration_reader *reader) {
    return reader->enum_depth != NO_DEPTH && reader->depth == reader->enum_depth + 1 &&
           is_one_of(reader->previous, "{,");
}

static bool is_declared(const declaration_reader *reader) {
    static const char *const before_tags[] = {"struct", "union", "enum", NULL};
    if (is_among(reader->current, before_tags) || !is_one_of(reader->next, "(;=[,{)")) return false;
    if (is_name_or_type(reader->previous)) return true;
    if (is_one_of(reader->previous, ",")) return reader->depth == reader->list_depth;
    if (reader->depth > 0 || reader->initializer) return false;
    return is_one_of(reader->previous, "*") || !is_one_of(reader->next, "(");
}

static void read_name(declaration_reader *reader) {
    if (reader->prefix_comes) {
        reader->visit(reader->data, reader->current, ANYCL_NAME_PREFIX);
        reader->prefix_comes = false;
    } else if (anycl_span_is(reader->current, "enum")) {
        reader->enum_depth = reader->depth;
    } else if (is_enumerator(reader)) {
        reader->visit(reader->data, reader->current, reader->depth > 1 ? ANYCL_NAME_NESTED : ANYCL_NAME_AT_FILE_SCOPE);
    } else if (is_declared(reader)) {
        reader->visit(reader->data, reader->current, reader->depth ? ANYCL_NAME_NESTED : ANYCL_NAME_AT_FILE_SCOPE);
        reader->list_depth = reader->depth;
    } else {
        reader->prefix_comes = reader->depth == 0 && !reader->initializer && is_one_of(reader->next, "(");
    }
}

static void read_punctuation(declaration_reader *reader) {
    anycl_span token = reader->current;
    reader->depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
    if (!is_one_of(token, "(")) reader->prefix_comes = false;
    if (is_one_of(token, "=") && reader->depth == 0) reader->initializer = true;
    if (is_one_of(token, ";")) reader->initializer = false;
    if (is_one_of(token, ";") || reader->depth < reader->list_depth) reader->list_depth = NO_DEPTH;
    if (is_one_of(token, ";)}") && reader->depth <= reader->enum_depth) reader->enum_depth = NO_DEPTH;
}

/* Takes the next token, and reads the one before it, whose neighbours are now known. */
static void advance(declaration_reader *reader, anycl_span token) {
    reader->previous = reader->current;
    reader->current = reader->next;
    reader->next = token;
    if (is_name_or_type(reader->current))
        read_name(reader);
    else
        read_punctuation(reader);
}

void anycl_visit_declarations(const char *text, anycl_name_visitor *visit, void *data) {
    static const char *const qualifiers[] = {"const", "volatile", "restrict", NULL};
    declaration_reader reader = {.visit = visit, .data = data, .list_depth = NO_DEPTH, .enum_depth = NO_DEPTH};
    while (*text) {
        anycl_line line = anycl_read_line(text);
        for (anycl_span token; !line.directive.length && (token = anycl_next_token(&text)).start < line.end;)
            if (!is_among(token, qualifiers)) advance(&reader, token);
        text = line.end;
    }
}
