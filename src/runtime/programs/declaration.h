/* Just enough of C's grammar to find, in a source that has not been preprocessed, the names that a struct gives its
 * members and the types that typedefs stand for. Every branch of an #if is read, and no macro is expanded. */
#ifndef ANYCL_RUNTIME_PROGRAMS_DECLARATION_H
#define ANYCL_RUNTIME_PROGRAMS_DECLARATION_H

#include "base/array.h"
#include "runtime/programs/directive.h"
#include <string.h>

/* The tokens of a source outside its directives. The last is empty. Other types here know a token by its position. */
typedef ANYCL_ARRAY(anycl_span) anycl_tokens;

#define ANYCL_NO_TOKEN SIZE_MAX

/* What a declaration starts with: `real`, `struct point` or `struct { ... }`. */
typedef struct anycl_base_type {
    anycl_span name; /* empty for a struct or union with no tag */
    bool is_tag, is_union;
    size_t body; /* its opening brace, if the members are listed here */
} anycl_base_type;

/* One name that a declaration introduces. */
typedef struct anycl_declarator {
    anycl_base_type base;
    size_t name; /* ANYCL_NO_TOKEN for a struct or union that is given no name */
    size_t end;  /* the declaration's semicolon */
    unsigned pointers, dimensions;
} anycl_declarator;

typedef ANYCL_ARRAY(anycl_declarator) anycl_declarators;

/* The caller releases the items of each list with free(), even after a failure. */
bool anycl_tokenize(anycl_tokens *tokens, const char *text, anycl_error *err);

/* Lists the typedefs that can be understood, and the structs that are defined with a tag. Of a tagged struct, `name`
 * is the tag and `end` is the semicolon that ends the declaration which it is part of. */
bool anycl_find_types(const anycl_tokens *tokens, anycl_declarators *typedefs, anycl_declarators *tagged,
                      anycl_error *err);

/* Lists the members between the brace at `body` and its partner. False with no error if one cannot be understood. */
bool anycl_find_members(const anycl_tokens *tokens, size_t body, anycl_declarators *members, anycl_error *err);

static inline bool anycl_same_word(anycl_span a, anycl_span b) {
    return a.length && a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool anycl_declares(const anycl_tokens *tokens, const anycl_declarator *declarator, anycl_span name);

/* The name at the end of a chain of plain typedefs from `name`, which may be `name` itself. It is empty if the
 * branches of an #if disagree, or if a typedef makes a pointer, an array or a struct. */
anycl_span anycl_underlying_name(const char *text, const char *name, anycl_error *err);

#endif
