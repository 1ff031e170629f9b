/* Finding preprocessor directives. */
#include "runtime/programs/directive.h"
#include <string.h>

static size_t continuation_length(const char *at) {
    if (at[0] != '\\') return 0;
    if (at[1] == '\n') return 2;
    return at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static bool at_line_end(const char *at) { return *at == '\0' || *at == '\n'; }

/* Past spaces and comments, within one logical line. */
static const char *skip_space(const char *at) {
    for (;;) {
        if (*at && strchr(" \t\r\v\f", *at)) {
            at++;
        } else if (continuation_length(at)) {
            at += continuation_length(at);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else if (at[0] == '/' && at[1] == '/') {
            while (!at_line_end(at)) at += continuation_length(at) ? continuation_length(at) : 1;
        } else {
            return at;
        }
    }
}

/* Past one character, or a whole string or character literal. */
static const char *skip_token(const char *at) {
    char quote = *at++;
    if (quote != '"' && quote != '\'') return at;
    while (!at_line_end(at) && *at != quote) {
        if (continuation_length(at))
            at += continuation_length(at);
        else
            at += *at == '\\' && at[1] ? 2 : 1;
    }
    return *at == quote ? at + 1 : at;
}

anycl_span anycl_next_token_in_line(const char **cursor, bool *spaced) {
    const char *start = skip_space(*cursor);
    size_t length = strspn(start, *start >= '0' && *start <= '9' ? ANYCL_WORD_CHARACTERS "." : ANYCL_WORD_CHARACTERS);
    if (strncmp(start, "##", 2) == 0) length = 2;
    if (strncmp(start, "...", 3) == 0) length = 3;
    if (!length && !at_line_end(start)) length = (size_t)(skip_token(start) - start);
    *spaced = start != *cursor;
    *cursor = start + length;
    return (anycl_span){start, length};
}

static anycl_span word_after(const char *at) {
    at = skip_space(at);
    return (anycl_span){at, strspn(at, ANYCL_WORD_CHARACTERS)};
}

anycl_line anycl_read_line(const char *text) {
    const char *at = skip_space(text);
    anycl_line line = {.blank = at_line_end(at), .directive = {at, 0}, .operand = {at, 0}};
    if (*at == '#') {
        line.directive = word_after(at + 1);
        line.operand = word_after(line.directive.start + line.directive.length);
    }
    while (!at_line_end(at)) at = skip_space(skip_token(at));
    line.end = *at ? at + 1 : at;
    for (at = text; at < line.end; at++) line.newlines += *at == '\n';
    return line;
}

anycl_span anycl_next_token(const char **text) {
    anycl_span token = word_after(*text);
    while (*token.start == '\n') token = word_after(token.start + 1);
    if (!token.length && *token.start) token.length = (size_t)(skip_token(token.start) - token.start);
    *text = token.start + token.length;
    return token;
}

bool anycl_span_is_identifier(anycl_span span) {
    return span.length && strchr(ANYCL_WORD_CHARACTERS, *span.start) && !strchr("0123456789", *span.start);
}

bool anycl_spans_equal(anycl_span a, anycl_span b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool anycl_span_is(anycl_span span, const char *word) {
    return anycl_spans_equal(span, (anycl_span){word, strlen(word)});
}

bool anycl_line_opens_branch(const anycl_line *line) {
    return anycl_span_is(line->directive, "if") || anycl_span_is(line->directive, "ifdef") ||
           anycl_span_is(line->directive, "ifndef");
}

bool anycl_line_ends_branch(const anycl_line *line) {
    return anycl_span_is(line->directive, "else") || anycl_span_is(line->directive, "elif") ||
           anycl_span_is(line->directive, "endif");
}

/* A blank line only at the end of the text. */
static anycl_line next_filled_line(const char *text) {
    anycl_line line = anycl_read_line(text);
    while (line.blank && *line.end) line = anycl_read_line(line.end);
    return line;
}

anycl_span anycl_find_guard(const char *text) {
    const anycl_span none = {text, 0};
    anycl_line test = next_filled_line(text), line = next_filled_line(test.end);
    if (!anycl_span_is(test.directive, "ifndef") || !anycl_span_is(line.directive, "define") ||
        !anycl_spans_equal(test.operand, line.operand))
        return none;
    for (size_t depth = 1; depth > 0;) {
        line = next_filled_line(line.end);
        if (anycl_line_opens_branch(&line))
            depth++;
        else if (anycl_span_is(line.directive, "endif"))
            depth--;
        else if (line.blank || (depth == 1 && anycl_line_ends_branch(&line)))
            return none;
    }
    return next_filled_line(line.end).blank ? test.operand : none;
}

bool anycl_has_pragma_once(const char *text) {
    while (*text) {
        anycl_line line = anycl_read_line(text);
        if (anycl_span_is(line.directive, "pragma") && anycl_span_is(line.operand, "once")) return true;
        text = line.end;
    }
    return false;
}
