/* Splitting SQL text into tokens, and reporting errors at a position in that text. */
#ifndef ANYCL_QUERY_SQL_LEX_H
#define ANYCL_QUERY_SQL_LEX_H

#include "base/arena.h"

/* A range of bytes in the query's text. */
typedef struct sql_span {
    uint32_t start, end;
} sql_span;

/* Records an error that gives its line and column, and shows that line of the query with a caret. Returns false. */
bool anycl_sql_fail(const char *sql, sql_span span, anycl_error *err, anycl_code code, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

typedef enum sql_token_kind {
    TOKEN_END,
    TOKEN_IDENTIFIER,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_PARAMETER,
    TOKEN_SYMBOL
} sql_token_kind;

typedef struct sql_token {
    sql_token_kind kind;
    sql_span span;
} sql_token;

/* The first token at or after `position`. After an error it is TOKEN_END. */
sql_token anycl_sql_next_token(const char *sql, uint32_t position, anycl_error *err);

/* Returns a copy of a token's text without its quotes, or without the underscores of a number. */
char *anycl_sql_token_text(const char *sql, sql_token token, anycl_arena *arena, anycl_error *err);

#endif
