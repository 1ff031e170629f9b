/* A datum is a single value on the host, which may be NULL. It does not record its type, so each function is told. */
#ifndef ANYCL_TABLE_DATUM_H
#define ANYCL_TABLE_DATUM_H

#include "base/text.h"
#include "table/data_type.h"

typedef struct anycl_datum {
    union {
        anycl_int128 integer; /* also holds a boolean as 0 or 1, and the count that a temporal type stores */
        double real;          /* also holds an f32, exactly */
        anycl_string string;
    };
    bool null;
} anycl_datum;

#define ANYCL_NULL_DATUM ((anycl_datum){.null = true})

/* These read and write one element of a column's values. For a string, that is its dictionary code, in `integer`. */
anycl_datum anycl_datum_load(anycl_data_type type, const void *elements, uint64_t index);
void anycl_datum_store(anycl_data_type type, void *elements, uint64_t index, anycl_datum value);

/* Returns a negative number, zero or a positive number. NaN equals NaN and follows all numbers, and NULL comes last. */
int anycl_datum_compare(anycl_data_type type, anycl_datum a, anycl_datum b);

/* A sort key is an unsigned integer that is ordered as the values are. Kernels compute the same keys with their rank_*
 * functions. The value must not be NULL. */
uint64_t anycl_datum_to_sort_key(anycl_data_type type, anycl_datum value);

/* Converts a value that is not NULL to another type. Returns false if it is out of range or cannot be parsed. */
bool anycl_datum_cast(anycl_data_type from, anycl_data_type to, anycl_datum value, anycl_datum *result);

/* Writes a value that is not NULL into `text` for use in a message, and returns `text`. Strings are quoted, and long
 * ones are shortened. */
enum { ANYCL_DATUM_TEXT_SIZE = 80 };
const char *anycl_datum_format(anycl_data_type type, anycl_datum value, char text[ANYCL_DATUM_TEXT_SIZE]);

#endif
