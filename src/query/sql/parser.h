/* What the two halves of the SQL parser share: parse.c reads clauses, and parse_expression.c expressions. Both work by
 * recursive descent. After an error every token reads as the end of the query, so the rules return without checks of
 * their own, and their results are NULL or incomplete. */
#ifndef ANYCL_QUERY_SQL_PARSER_H
#define ANYCL_QUERY_SQL_PARSER_H

#include "query/sql/syntax.h"
#include <string.h>
#include <strings.h>

typedef struct parser {
    anycl_query *query;
    sql_token token;
    uint32_t previous_end;
    uint32_t nesting;
    anycl_error *err;
} parser;

static inline void advance(parser *p) {
    p->previous_end = p->token.span.end;
    p->token = anycl_sql_next_token(p->query->sql, p->token.span.end, p->err);
}

static inline bool token_is(const parser *p, sql_token token, const char *text) {
    size_t length = token.span.end - token.span.start;
    return !p->err->code && (token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_SYMBOL) && strlen(text) == length &&
           strncasecmp(p->query->sql + token.span.start, text, length) == 0;
}

static inline bool at(const parser *p, const char *text) { return token_is(p, p->token, text); }
static inline sql_token peek(const parser *p) { return anycl_sql_next_token(p->query->sql, p->token.span.end, p->err); }

static inline bool at_any(const parser *p, const char *const *texts) {
    while (*texts && !at(p, *texts)) texts++;
    return *texts != NULL;
}

static inline bool accept(parser *p, const char *text) {
    if (!at(p, text)) return false;
    advance(p);
    return true;
}

static inline sql_syntax *fail_at(parser *p, sql_span span, const char *problem) {
    anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "%s", problem);
    return NULL;
}

/* If the current token starts a feature of SQL that anycl lacks, returns a message that says so. Otherwise NULL. */
const char *anycl_sql_missing_feature(const parser *p);

/* Records that the current token is not what was wanted, and returns NULL. */
sql_syntax *anycl_sql_unexpected(parser *p, const char *wanted);

/* Whether the current token can be the name of a column, a table or a function. */
bool anycl_sql_at_name(const parser *p);

sql_syntax *anycl_sql_new_syntax(parser *p, sql_operation operation, sql_span span);
sql_syntax *anycl_sql_expression(parser *p);

static inline void expect(parser *p, const char *text) {
    if (!accept(p, text)) anycl_sql_unexpected(p, text);
}

static inline char *take_text(parser *p) {
    char *text = anycl_sql_token_text(p->query->sql, p->token, &p->query->arena, p->err);
    advance(p);
    return text;
}

#endif
