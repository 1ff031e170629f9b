/* The strings of a column, which holds only their codes. */
#ifndef ANYCL_TABLE_DICTIONARY_H
#define ANYCL_TABLE_DICTIONARY_H

#include "base/intern.h"
#include <stdatomic.h>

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
anycl_string anycl_dictionary_at(const anycl_dictionary *dictionary, uint32_t code);

/* How many of its strings come before this one: its code, if `found`. */
uint32_t anycl_dictionary_search(const anycl_dictionary *dictionary, anycl_string string, bool *found);

#endif
