/* Dictionaries. A string column stores an integer code for each row, and its dictionary maps codes to strings. */
#ifndef ANYCL_TABLE_DICTIONARY_H
#define ANYCL_TABLE_DICTIONARY_H

#include "base/intern.h"
#include <stdatomic.h>

/* Distinct strings in sorted order, so that codes compare as their strings do. A dictionary never changes, and tables
 * share it by counting references. */
typedef struct anycl_dictionary {
    atomic_size_t references;
    uint32_t count;
    const char *bytes;
    int64_t offsets[]; /* count + 1 of them */
} anycl_dictionary;

/* Makes a dictionary of an interner's strings. It also replaces each of the `count` interner numbers in `numbers` with
 * the code of the same string. */
anycl_dictionary *anycl_dictionary_new(const anycl_interner *interner, int32_t *numbers, uint64_t count,
                                       anycl_error *err);

/* Makes a dictionary of the strings of several. If there are `maps`, each gets the new codes of its part's strings. */
anycl_dictionary *anycl_dictionary_union(anycl_dictionary *const *parts, size_t count, int32_t *const *maps,
                                         anycl_error *err);

/* Drops the strings that none of the `count` codes stands for, and changes the codes to match. It takes over the
 * reference to `dictionary`. A code whose byte in `valid`, if that is given, is 0 may be anything, and becomes 0. */
anycl_dictionary *anycl_dictionary_trim(anycl_dictionary *dictionary, int32_t *codes, const uint8_t *valid,
                                        uint64_t count, anycl_error *err);

/* Both accept NULL. */
anycl_dictionary *anycl_dictionary_retain(anycl_dictionary *dictionary);
void anycl_dictionary_release(anycl_dictionary *dictionary);

/* Returns the string with this code, or the empty string if there is no such code. */
anycl_string anycl_dictionary_at(const anycl_dictionary *dictionary, uint32_t code);

/* Returns how many of its strings come before `string`. If `found` is set, that is the code of `string`. */
uint32_t anycl_dictionary_search(const anycl_dictionary *dictionary, anycl_string string, bool *found);

#endif
