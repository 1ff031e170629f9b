/* SQL's types, and single values of them on the host. */
#ifndef ANYCL_TABLE_DATUM_H
#define ANYCL_TABLE_DATUM_H

#include "base/text.h"

/* Holds every integer of every column type, and any sum of them. */
__extension__ typedef __int128 anycl_int128;

/* The numbers have the values of their anycl_type. */
typedef enum anycl_data_type {
    TYPE_NULL, /* of a NULL that has met no other type yet */
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_BOOLEAN,
    TYPE_DATE,
    TYPE_STRING
} anycl_data_type;

typedef struct anycl_datum {
    union {
        anycl_int128 integer; /* also a boolean, as 0 or 1, and a date */
        double real;          /* an f32 too, exactly */
        anycl_string string;
    };
    bool null;
} anycl_datum;

#define ANYCL_NULL_DATUM ((anycl_datum){.null = true})

static inline bool type_is_signed(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_I64; }
static inline bool type_is_unsigned(anycl_data_type type) { return type >= TYPE_U8 && type <= TYPE_U64; }
static inline bool type_is_integer(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_U64; }
static inline bool type_is_float(anycl_data_type type) { return type == TYPE_F32 || type == TYPE_F64; }
static inline bool type_is_number(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_F64; }

/* "INTEGER" and so on. */
const char *anycl_data_type_name(anycl_data_type type);

/* The element type of a column's buffer, and its size. */
anycl_type anycl_data_type_storage(anycl_data_type type);
size_t anycl_data_type_size(anycl_data_type type);

/* The range of an integer, a boolean or a date. */
anycl_int128 anycl_data_type_min(anycl_data_type type);
anycl_int128 anycl_data_type_max(anycl_data_type type);
bool anycl_data_type_holds(anycl_data_type type, anycl_int128 integer);

/* One element of a column's buffer. For a string it is the code, in `integer`. */
anycl_datum anycl_datum_load(anycl_data_type type, const void *elements, uint64_t index);
void anycl_datum_store(anycl_data_type type, void *elements, uint64_t index, anycl_datum value);

/* Negative, zero or positive. NULL comes last; before it comes NaN, which equals NaN. */
int anycl_datum_compare(anycl_data_type type, anycl_datum a, anycl_datum b);

/* A word whose unsigned order is that of the values, as cl/query_operations.cl computes it, and its inverse. */
uint64_t anycl_datum_to_sort_key(anycl_data_type type, anycl_datum value);
anycl_datum anycl_datum_from_sort_key(anycl_data_type type, uint64_t rank);

/* CAST, of a value that is not NULL. False if it has no counterpart in `to`. */
bool anycl_datum_cast(anycl_data_type from, anycl_data_type to, anycl_datum value, anycl_datum *result);

typedef struct anycl_date {
    int64_t year;
    int month, day;
} anycl_date;

anycl_date anycl_date_from_days(int64_t days);

/* For a message: a value that is not NULL, as a query would spell it. Long strings are cut. */
enum { ANYCL_DATUM_TEXT_SIZE = 80 };
const char *anycl_datum_format(anycl_data_type type, anycl_datum value, char text[ANYCL_DATUM_TEXT_SIZE]);

#endif
