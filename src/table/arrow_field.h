/* Reading one column of Arrow data in place, whichever of the supported layouts it has. */
#ifndef ANYCL_TABLE_ARROW_FIELD_H
#define ANYCL_TABLE_ARROW_FIELD_H

#include "table/details.h"
#include <anycl/arrow.h>

typedef enum arrow_layout {
    ARROW_NULLS,
    ARROW_FIXED,
    ARROW_BITS,
    ARROW_OTHER_UNIT, /* 64-bit counts of time, which have to be converted */
    ARROW_STRINGS,
    ARROW_LARGE_STRINGS,
    ARROW_STRING_VIEWS
} arrow_layout;

typedef struct arrow_field {
    const char *name;
    anycl_data_type type;
    arrow_layout layout;         /* of the values, which are the dictionary's if there is one */
    anycl_data_type index_type;  /* TYPE_NULL unless dictionary-encoded */
    int64_t multiplier, divisor; /* from ARROW_OTHER_UNIT to the type's own */
} arrow_field;

/* Describes a column from its schema. Returns false if anycl does not support its type. */
bool anycl_arrow_field(const struct ArrowSchema *schema, arrow_field *field);

/* Returns Arrow's format string for a type other than TYPE_STRING. */
const char *anycl_arrow_format(anycl_data_type type);

/* The rows of a column that belong to one record batch. */
typedef struct arrow_chunk {
    struct ArrowArray array;
    uint64_t first, count; /* `first` includes both the array's offset and the batch's */
    uint64_t start;        /* how many rows the chunks before it have */
} arrow_chunk;

/* Fills `chunk` for one column of a batch, after checking what can be checked without reading the data. */
bool anycl_arrow_chunk(const arrow_field *field, const struct ArrowArray *batch, const struct ArrowArray *array,
                       arrow_chunk *chunk, anycl_error *err);

/* Returns false only if it is certain that no row is NULL. */
bool anycl_arrow_may_be_null(const arrow_field *field, const arrow_chunk *chunk);

/* About how much memory the chunk takes, without its dictionary. */
uint64_t anycl_arrow_bytes(const arrow_field *field, const arrow_chunk *chunk);

/* Whether a bitmap, if the array has one, marks any of its rows as NULL. */
bool anycl_arrow_has_nulls(const struct ArrowArray *array);

/* Adds the entries of an ordered dictionary to the categories. If the two orders conflict, that becomes a doubt. */
void anycl_arrow_learn_order(const arrow_field *field, const struct ArrowArray *entries, anycl_details *details,
                             anycl_error *err);

/* Writes a byte for each row, 0 where it is NULL. */
void anycl_arrow_validity(const arrow_field *field, const arrow_chunk *chunk, uint8_t *valid);

/* Converts a chunk to the form in which a column stores it. Strings become their numbers
 * in `strings`. `valid` comes from anycl_arrow_validity, or is NULL if no row can be NULL. Rows whose dictionary entry
 * is NULL are cleared in it. */
void anycl_arrow_convert(const arrow_field *field, const arrow_chunk *chunk, void *values, uint8_t *valid,
                         anycl_interner *strings, anycl_error *err);

#endif
