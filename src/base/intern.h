/* Interning: a set of strings in which each has a number, so that equal strings get equal numbers. */
#ifndef ANYCL_BASE_INTERN_H
#define ANYCL_BASE_INTERN_H

#include "base/error.h"
#include "base/text.h"

/* Numbers strings in the order in which it first sees them. Start as {0}. */
typedef struct anycl_interner {
    anycl_text bytes;
    size_t *starts; /* count + 1 of them */
    uint32_t count;
    uint64_t *buckets; /* the hash's low half above the number plus one; 0 where empty */
    size_t bucket_count;
} anycl_interner;

/* The string's number, or 0 after an error. */
uint32_t anycl_intern(anycl_interner *interner, anycl_string string, anycl_error *err);

/* The string's number, or ANYCL_NOT_INTERNED. */
#define ANYCL_NOT_INTERNED UINT32_MAX
uint32_t anycl_interner_find(const anycl_interner *interner, anycl_string string);

/* Valid until the next string is added. */
anycl_string anycl_interned(const anycl_interner *interner, uint32_t number);
void anycl_interner_free(anycl_interner *interner);

#endif
