/* The host's work on strings. A kernel sees only the codes of a sorted dictionary. Whatever depends on the text
 * is worked out on the host, once for each distinct string, and is passed as a constant or a lookup table. */
#ifndef ANYCL_QUERY_CODEGEN_DICTIONARIES_H
#define ANYCL_QUERY_CODEGEN_DICTIONARIES_H

#include "query/codegen/kernel.h"

/* Where a lookup table starts in the kernel's pool. */
#define NO_TABLE SIZE_MAX

/* What a node that needs text comes to for each string of its source's dictionary, and last for a NULL. */
typedef struct sql_lookup {
    size_t values, valid, failed; /* the last two may be NO_TABLE, if all entries are valid or none fails */
    bool is_strict;               /* it is NULL just where its source is, and so has no table of validity */
    anycl_dictionary *dictionary; /* of the values, if they are strings */
} sql_lookup;

/* Each of these is worked out once for a kernel, which keeps the result. They return NULL after an error. */
const sql_lookup *anycl_lookup_for(sql_kernel *kernel, const sql_node *node);

/* A dictionary of every string that a node can have or, for a comparison, that its operands can. */
anycl_dictionary *anycl_dictionary_for(sql_kernel *kernel, const sql_node *node);

/* The table that gives each string of `from` its code in `to`, which has them all. */
size_t anycl_translation_for(sql_kernel *kernel, const anycl_dictionary *from, const anycl_dictionary *to);

#endif
