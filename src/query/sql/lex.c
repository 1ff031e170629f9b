/* The SQL lexer, and the formatting of errors that point into a query. */
#include "query/sql/lex.h"
#include <stdio.h>
#include <string.h>

static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

static int count_characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += !continues_character(*from);
    return count;
}

bool anycl_sql_fail(const char *sql, sql_span span, anycl_error *err, anycl_code code, const char *format, ...) {
    enum { CONTEXT = 60 };
    if (err->code) return false;
    char problem[1200];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);

    const char *at = sql + span.start, *line_start = sql;
    int line = 1;
    for (const char *byte = sql; byte < at; byte++) {
        if (*byte != '\n') continue;
        line++;
        line_start = byte + 1;
    }
    const char *from = at - line_start > CONTEXT ? at - CONTEXT : line_start;
    while (from < at && continues_character(*from)) from++;
    const char *to = at + anycl_min(strcspn(at, "\r\n"), CONTEXT);
    while (to > at && continues_character(*to)) to--;
    char excerpt[2 * CONTEXT + 1] = "";
    for (size_t i = 0; from + i < to; i++) excerpt[i] = (char)((unsigned char)from[i] < ' ' ? ' ' : from[i]);
    return anycl_fail(err, code, "%s (line %d, column %d of the query)\n  %s\n  %*s^", problem, line,
                      count_characters(line_start, at) + 1, excerpt, count_characters(from, at), "");
}

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static bool starts_identifier(char byte) {
    return byte == '_' || (byte & 0x80) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Returns the length of the white space character or byte-order mark at `at`, or 0. No-break spaces count, because they
 * come with text that is pasted from a web page. */
static size_t space_length(const char *at) {
    if (*at && strchr(" \t\r\n\f\v", *at)) return 1;
    if (strncmp(at, "\xC2\xA0", 2) == 0) return 2;
    return strncmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Comments nest, as in PostgreSQL. Returns NULL if this one is never closed. */
static const char *skip_comment(const char *at) {
    int depth = 0;
    do {
        if (!*at) return NULL;
        int change = (at[0] == '/' && at[1] == '*') - (at[0] == '*' && at[1] == '/');
        depth += change;
        at += change ? 2 : 1;
    } while (depth > 0);
    return at;
}

/* Skips white space and comments, but stops at the start of a comment that is never closed. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        const char *next = at + space_length(at);
        if (at[0] == '-' && at[1] == '-') next = at + strcspn(at, "\r\n");
        if (at[0] == '/' && at[1] == '*') next = skip_comment(at);
        if (!next || next == at) return at;
        at = next;
    }
}

/* A doubled quote stands for one quote character. Returns NULL if the quote is never closed. */
static const char *skip_quoted(const char *at) {
    char quote = *at;
    while (*at == quote) {
        at = strchr(at + 1, quote);
        if (!at) return NULL;
        at++;
    }
    return at;
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at) || (*at == '_' && is_digit(at[-1]) && is_digit(at[1]))) at++;
    return at;
}

static const char *skip_number(const char *at) {
    at = skip_digits(at);
    if (*at == '.') at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E') return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : at;
}

static const char *skip_identifier(const char *at) {
    while ((starts_identifier(*at) || is_digit(*at)) && !space_length(at)) at++;
    return at;
}

static const char *skip_symbol(const char *at) {
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "==", "//", "::", "||"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0) return at + 2;
    return at + 1;
}

sql_token anycl_sql_next_token(const char *sql, uint32_t position, anycl_error *err) {
    const char *at = skip_blanks(sql + position), *end = at, *problem = NULL;
    sql_token token = {TOKEN_END, {(uint32_t)(at - sql), (uint32_t)(at - sql)}};
    if (!*at || err->code) return token;
    if (at[0] == '/' && at[1] == '*') {
        problem = "this comment is never closed";
    } else if (*at == '\'' || *at == '"') {
        token.kind = *at == '"' ? TOKEN_QUOTED_NAME : TOKEN_STRING;
        end = skip_quoted(at);
        if (!end) problem = "this quote is never closed";
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        token.kind = TOKEN_NUMBER;
        end = skip_number(at);
        if (skip_identifier(end) != end)
            problem = "this is not a number; a name that starts with a digit needs \"quotes\"";
    } else if (*at == '$' && is_digit(at[1])) {
        token.kind = TOKEN_PARAMETER;
        end = skip_digits(at + 1);
    } else {
        token.kind = starts_identifier(*at) ? TOKEN_IDENTIFIER : TOKEN_SYMBOL;
        end = starts_identifier(*at) ? skip_identifier(at) : skip_symbol(at);
    }
    if (problem) {
        anycl_sql_fail(sql, token.span, err, ANYCL_ERROR_QUERY, "%s", problem);
        token.kind = TOKEN_END;
    } else {
        token.span.end = (uint32_t)(end - sql);
    }
    return token;
}

char *anycl_sql_token_text(const char *sql, sql_token token, anycl_arena *arena, anycl_error *err) {
    const char *start = sql + token.span.start;
    size_t length = token.span.end - token.span.start;
    bool quoted = token.kind == TOKEN_STRING || token.kind == TOKEN_QUOTED_NAME;
    char *text = anycl_arena_take(arena, length + 1, 1, err), *out = text;
    for (size_t i = quoted; text && i < length - quoted; i++) {
        if (token.kind == TOKEN_NUMBER && start[i] == '_') continue;
        *out++ = start[i];
        if (quoted && start[i] == start[0]) i++;
    }
    return text;
}
