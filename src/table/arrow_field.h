/* One column of Arrow data, read in place. */
#ifndef ANYCL_TABLE_ARROW_FIELD_H
#define ANYCL_TABLE_ARROW_FIELD_H

#include "table/datum.h"
#include "table/dictionary.h"
#include <anycl/arrow.h>

typedef enum arrow_layout {
    ARROW_NULLS,
    ARROW_FIXED,
    ARROW_BITS,
    ARROW_MILLISECONDS,
    ARROW_STRINGS,
    ARROW_LARGE_STRINGS,
    ARROW_STRING_VIEWS
} arrow_layout;

typedef struct arrow_field {
    const char *name;
    anycl_data_type type;
    arrow_layout layout;        /* of the values, which are the dictionary's if there is one */
    anycl_data_type index_type; /* TYPE_NULL unless dictionary-encoded */
} arrow_field;

/* False if anycl has no such type. */
bool anycl_arrow_field(const struct ArrowSchema *schema, arrow_field *field);

/* The format string of a type that is not a string. */
const char *anycl_arrow_format(anycl_data_type type);

/* The rows of a column that belong to one record batch. */
typedef struct arrow_chunk {
    struct ArrowArray array;
    uint64_t first, count; /* in its buffers, so with both offsets added */
} arrow_chunk;

/* Checks what can be checked of an array without reading its data. */
bool anycl_arrow_chunk(const arrow_field *field, const struct ArrowArray *batch, const struct ArrowArray *array,
                       arrow_chunk *chunk, anycl_error *err);

/* False only if no row is NULL. */
bool anycl_arrow_may_be_null(const arrow_field *field, const arrow_chunk *chunk);

/* Writes a byte for each row, 0 where it is NULL. */
void anycl_arrow_validity(const arrow_field *field, const arrow_chunk *chunk, uint8_t *valid);

/* Writes the values of any layout but ARROW_FIXED as a column stores them, and strings as their numbers in `strings`.
 * `valid` comes from the above, or is NULL if no row can be; it is cleared where a dictionary's entry is NULL. */
bool anycl_arrow_convert(const arrow_field *field, const arrow_chunk *chunk, void *values, uint8_t *valid,
                         anycl_interner *strings, anycl_error *err);

#endif
