/* Sets of strings, in which each has a number. */
#ifndef ANYCL_QUERY_DICTIONARY_H
#define ANYCL_QUERY_DICTIONARY_H

#include "query/value.h"
#include "runtime/error.h"
#include "runtime/text.h"
#include <stdatomic.h>

/* Numbers strings in the order in which it first sees them. Start as {0}. */
typedef struct anycl_interner {
    anycl_text bytes;
    size_t *ends;
    uint32_t count;
    uint64_t *buckets; /* the hash's low half above the number plus one; 0 where empty */
    size_t bucket_count;
} anycl_interner;

/* The string's number, or 0 after an error. */
uint32_t anycl_intern(anycl_interner *interner, sql_string string, anycl_error *err);

/* Valid until the next string is added. */
sql_string anycl_interned(const anycl_interner *interner, uint32_t number);
void anycl_interner_free(anycl_interner *interner);

/* Distinct strings in order, so that codes compare as their strings do. It never changes, and tables share it. */
typedef struct anycl_dictionary {
    atomic_size_t references;
    uint32_t count;
    const char *bytes;
    int64_t offsets[]; /* count + 1 of them */
} anycl_dictionary;

/* Sorts an interner's strings, and turns each of `numbers` from one of its numbers into a code. */
anycl_dictionary *anycl_dictionary_new(const anycl_interner *interner, int32_t *numbers, uint64_t count,
                                       anycl_error *err);

/* Both accept NULL. */
anycl_dictionary *anycl_dictionary_retain(anycl_dictionary *dictionary);
void anycl_dictionary_release(anycl_dictionary *dictionary);

/* The empty string for a code that it lacks. */
sql_string anycl_dictionary_at(const anycl_dictionary *dictionary, uint32_t code);

/* How many of its strings come before this one: its code, if `found`. */
uint32_t anycl_dictionary_search(const anycl_dictionary *dictionary, sql_string string, bool *found);

#endif
