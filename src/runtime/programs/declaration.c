/* Reading typedefs and the members of structs. */
#include "runtime/programs/declaration.h"
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CHAIN = 32 };

bool anycl_tokenize(anycl_tokens *tokens, const char *text, anycl_error *err) {
    while (*text && !err->code) {
        anycl_line line = anycl_read_line(text);
        const char *rest = text;
        anycl_span token = line.blank ? (anycl_span){0} : anycl_next_token(&rest);
        if (anycl_span_is(token, "#")) token.length = 0;
        while (token.length && token.start < line.end && ANYCL_APPEND(tokens, token, err))
            token = anycl_next_token(&rest);
        text = line.end;
    }
    return ANYCL_APPEND(tokens, ((anycl_span){text, 0}), err);
}

typedef struct cursor {
    const anycl_span *tokens;
    size_t at;
} cursor;

static anycl_span peek(const cursor *input) { return input->tokens[input->at]; }
static bool sees(const cursor *input, const char *word) { return anycl_span_is(peek(input), word); }
static bool sees_word(const cursor *input) { return anycl_span_is_identifier(peek(input)); }

static bool sees_qualifier(const cursor *input) {
    static const char *const words[] = {"typedef", "const",   "volatile", "restrict",   "global",  "__global",
                                        "local",   "__local", "constant", "__constant", "private", "__private"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(words); i++)
        if (sees(input, words[i])) return true;
    return false;
}

/* From an opening bracket to after its partner, or to the end of the source. */
static void skip_brackets(cursor *input) {
    size_t depth = 0;
    do {
        depth += sees(input, "(") || sees(input, "[") || sees(input, "{");
        depth -= sees(input, ")") || sees(input, "]") || sees(input, "}");
    } while (peek(input).length && ++input->at && depth);
}

/* A word with arguments is __attribute__((...)), or is taken for a macro that stands for one. */
static bool skip_attribute(cursor *input) {
    if (!sees_word(input) || !anycl_span_is(input->tokens[input->at + 1], "(")) return false;
    input->at++;
    skip_brackets(input);
    return true;
}

/* ( "struct" | "union" | "enum" ) { attribute | macro } [ tag ] [ "{" ... "}" ]. Returns the tag's position. */
static size_t read_tagged_type(cursor *input, anycl_base_type *base) {
    bool is_enum = sees(input, "enum");
    *base = (anycl_base_type){.is_tag = true, .is_union = sees(input, "union"), .body = ANYCL_NO_TOKEN};
    size_t first_word = ANYCL_NO_TOKEN, last_word = ANYCL_NO_TOKEN;
    for (input->at++; sees_word(input);) {
        if (skip_attribute(input)) continue;
        last_word = input->at++;
        if (first_word == ANYCL_NO_TOKEN) first_word = last_word;
    }
    size_t tag = sees(input, "{") ? last_word : first_word;
    if (tag != ANYCL_NO_TOKEN) base->name = input->tokens[tag];
    if (sees(input, "{")) {
        if (!is_enum) base->body = input->at;
        skip_brackets(input);
    } else if (tag != ANYCL_NO_TOKEN) {
        input->at = tag + 1;
    }
    return tag;
}

/* The last word of a declarator is its name. In the first one, the word before that names the type. */
static void take_word(cursor *input, anycl_declarator *found, bool is_first) {
    if (is_first && !found->base.is_tag && found->name != ANYCL_NO_TOKEN) found->base.name = input->tokens[found->name];
    if (!found->dimensions) found->name = input->at;
    input->at++;
}

/* Up to the comma or the semicolon. */
static bool read_declarator(cursor *input, anycl_declarator *found, bool is_first) {
    while (!sees(input, ",") && !sees(input, ";")) {
        if (sees(input, "struct") || sees(input, "union") || sees(input, "enum")) {
            read_tagged_type(input, &found->base);
        } else if (sees_qualifier(input) || sees(input, "*")) {
            found->pointers += sees(input, "*");
            input->at++;
        } else if (sees(input, "[")) {
            found->dimensions++;
            skip_brackets(input);
        } else if (!sees_word(input)) {
            return false;
        } else if (!skip_attribute(input)) {
            take_word(input, found, is_first);
        }
    }
    if (found->name == ANYCL_NO_TOKEN) return found->base.body != ANYCL_NO_TOKEN;
    return found->base.is_tag || found->base.name.length;
}

/* Appends the declarators and moves past the semicolon, or else appends nothing. */
static bool read_declaration(cursor *input, anycl_declarators *list, anycl_error *err) {
    size_t first = list->count;
    anycl_base_type base = {.body = ANYCL_NO_TOKEN};
    for (bool ended = false; !ended; input->at++) {
        anycl_declarator found = {.base = base, .name = ANYCL_NO_TOKEN};
        if (!read_declarator(input, &found, list->count == first) || !ANYCL_APPEND(list, found, err)) {
            list->count = first;
            return false;
        }
        base = found.base;
        ended = sees(input, ";");
    }
    for (size_t i = first; i < list->count; i++) list->items[i].end = input->at - 1;
    return true;
}

static void add_tagged(cursor input, anycl_declarators *tagged, anycl_error *err) {
    anycl_declarator found = {0};
    found.name = read_tagged_type(&input, &found.base);
    if (found.name == ANYCL_NO_TOKEN || found.base.body == ANYCL_NO_TOKEN) return;
    while (peek(&input).length && !sees(&input, ";")) input.at++;
    found.end = input.at;
    (void)ANYCL_APPEND(tagged, found, err);
}

bool anycl_find_types(const anycl_tokens *tokens, anycl_declarators *typedefs, anycl_declarators *tagged,
                      anycl_error *err) {
    for (size_t at = 0; at < tokens->count && !err->code; at++) {
        cursor input = {tokens->items, at};
        if (sees(&input, "struct"))
            add_tagged(input, tagged, err);
        else if (sees(&input, "typedef"))
            read_declaration(&input, typedefs, err);
    }
    return !err->code;
}

bool anycl_find_members(const anycl_tokens *tokens, size_t body, anycl_declarators *members, anycl_error *err) {
    for (cursor input = {tokens->items, body + 1}; !sees(&input, "}");) {
        if (sees(&input, ";"))
            input.at++;
        else if (!read_declaration(&input, members, err))
            return false;
    }
    return true;
}

bool anycl_declares(const anycl_tokens *tokens, const anycl_declarator *declarator, anycl_span name) {
    return declarator->name != ANYCL_NO_TOKEN && anycl_same_word(tokens->items[declarator->name], name);
}

static anycl_span follow_typedef(const anycl_tokens *tokens, const anycl_declarators *typedefs, anycl_span name) {
    anycl_span found = name;
    for (size_t i = 0, matches = 0; i < typedefs->count; i++) {
        const anycl_declarator *one = &typedefs->items[i];
        if (!anycl_declares(tokens, one, name)) continue;
        if (one->pointers || one->dimensions || one->base.is_tag ||
            (matches++ && !anycl_same_word(one->base.name, found)))
            return (anycl_span){"", 0};
        found = one->base.name;
    }
    return found;
}

anycl_span anycl_underlying_name(const char *text, const char *name, anycl_error *err) {
    anycl_tokens tokens = {0};
    anycl_declarators typedefs = {0}, tagged = {0};
    anycl_span found = {name, strlen(name)};
    if (anycl_tokenize(&tokens, text, err) && anycl_find_types(&tokens, &typedefs, &tagged, err))
        for (int step = 0; step < LONGEST_CHAIN; step++) found = follow_typedef(&tokens, &typedefs, found);
    free(tagged.items);
    free(typedefs.items);
    free(tokens.items);
    return found;
}
