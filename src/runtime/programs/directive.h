/* Just enough of the C preprocessor's grammar to find directives among comments, strings and continued lines. */
#ifndef ANYCL_RUNTIME_PROGRAMS_DIRECTIVE_H
#define ANYCL_RUNTIME_PROGRAMS_DIRECTIVE_H

#include <anycl/base.h>

#define ANYCL_WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct anycl_span {
    const char *start;
    size_t length;
} anycl_span;

/* One logical line: a block comment or a backslash can spread it over several. */
typedef struct anycl_line {
    const char *end;      /* after its newline */
    size_t newlines;      /* in it */
    bool blank;           /* only spaces and comments */
    anycl_span directive; /* "include"; empty if the line is none */
    anycl_span operand;   /* the word after the directive; if that is empty, `start` shows what stands there */
} anycl_line;

anycl_line anycl_read_line(const char *text);

/* Takes a word, a literal or one other character off the front of `*text`, after any spaces, newlines and comments.
 * At the end of the text the span is empty. */
anycl_span anycl_next_token(const char **text);

/* The same within one line, as the preprocessor reads it: ## and the ellipsis are tokens too, and a number may hold
 * dots. `spaced` says whether a space or a comment came before the token. */
anycl_span anycl_next_token_in_line(const char **cursor, bool *spaced);

bool anycl_spans_equal(anycl_span a, anycl_span b);
bool anycl_span_is(anycl_span span, const char *word);
bool anycl_span_is_identifier(anycl_span span);
bool anycl_line_opens_branch(const anycl_line *line);
/* #else, #elif or #endif. */
bool anycl_line_ends_branch(const anycl_line *line);

/* The macro of an `#ifndef X`, `#define X` ... `#endif` around the whole text, or an empty span. */
anycl_span anycl_find_guard(const char *text);
bool anycl_has_pragma_once(const char *text);

#endif
