/* The functions of strings. They run on the host: for a device, once for each string of a dictionary. */
#ifndef ANYCL_QUERY_SQL_TEXT_H
#define ANYCL_QUERY_SQL_TEXT_H

#include "query/sql/node.h"

/* The variants of OP_TEXT. The first operand is the string. */
typedef enum sql_text_kind {
    TEXT_LIKE, /* then the pattern, and perhaps the escape */
    TEXT_LOWER,
    TEXT_UPPER,
    TEXT_LENGTH, /* in characters */
    TEXT_BYTES,
    TEXT_SUBSTRING, /* then the first character, from 1, and perhaps how many */
    TEXT_TRIM,      /* This and the next two may also have the characters to take off. */
    TEXT_TRIM_START,
    TEXT_TRIM_END,
    TEXT_MEANING, /* by the operand's details */
    TEXT_STAMP,   /* the string behind a prefix, by which it sorts as its meaning does */
    TEXT_UNSTAMP
} sql_text_kind;

/* Applies an OP_TEXT to values that are not NULL. A new string goes in `arena`. False if it fails. */
bool anycl_text_function(const sql_node *node, const anycl_datum *values, anycl_datum *result, anycl_arena *arena,
                         anycl_error *err);

#endif
