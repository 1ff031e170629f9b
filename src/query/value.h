/* SQL's types, and single values of them on the host. */
#ifndef ANYCL_QUERY_VALUE_H
#define ANYCL_QUERY_VALUE_H

#include "base/text.h"

/* Holds every integer of every column type, and any sum of them. */
__extension__ typedef __int128 sql_wide;

/* The numbers have the values of their anycl_type. */
typedef enum sql_type {
    SQL_NULL, /* of a NULL that has met no other type yet */
    SQL_I8,
    SQL_I16,
    SQL_I32,
    SQL_I64,
    SQL_U8,
    SQL_U16,
    SQL_U32,
    SQL_U64,
    SQL_F32,
    SQL_F64,
    SQL_BOOLEAN,
    SQL_DATE,
    SQL_STRING
} sql_type;

typedef struct sql_value {
    union {
        sql_wide integer; /* also a boolean, as 0 or 1, and a date */
        double real;      /* an f32 too, exactly */
        anycl_string string;
    };
    bool null;
} sql_value;

#define SQL_NULL_VALUE ((sql_value){.null = true})

static inline bool sql_is_signed(sql_type type) { return type >= SQL_I8 && type <= SQL_I64; }
static inline bool sql_is_unsigned(sql_type type) { return type >= SQL_U8 && type <= SQL_U64; }
static inline bool sql_is_integer(sql_type type) { return type >= SQL_I8 && type <= SQL_U64; }
static inline bool sql_is_float(sql_type type) { return type == SQL_F32 || type == SQL_F64; }
static inline bool sql_is_number(sql_type type) { return type >= SQL_I8 && type <= SQL_F64; }

/* "INTEGER" and so on. */
const char *anycl_sql_type_name(sql_type type);

/* The element type of a column's buffer, and its size. */
anycl_type anycl_sql_storage(sql_type type);
size_t anycl_sql_size(sql_type type);

/* The range of an integer, a boolean or a date. */
sql_wide anycl_sql_least(sql_type type);
sql_wide anycl_sql_greatest(sql_type type);
bool anycl_sql_fits(sql_type type, sql_wide integer);

/* One element of a column's buffer. For a string it is the code, in `integer`. */
sql_value anycl_sql_load(sql_type type, const void *elements, uint64_t index);
void anycl_sql_store(sql_type type, void *elements, uint64_t index, sql_value value);

/* Negative, zero or positive. NULL comes last; before it comes NaN, which equals NaN. */
int anycl_sql_compare(sql_type type, sql_value a, sql_value b);

/* A word whose unsigned order is that of the values, as cl/query_operations.cl computes it, and its inverse. */
uint64_t anycl_sql_rank(sql_type type, sql_value value);
sql_value anycl_sql_unrank(sql_type type, uint64_t rank);

/* CAST, of a value that is not NULL. False if it has no counterpart in `to`. */
bool anycl_sql_cast(sql_type from, sql_type to, sql_value value, sql_value *result);

/* `%` matches any run of characters and `_` any one. `escape` is a byte that makes the next literal, or 0. */
bool anycl_sql_like(anycl_string text, anycl_string pattern, char escape);

typedef struct sql_date {
    int64_t year;
    int month, day;
} sql_date;

sql_date anycl_sql_date(int64_t days);

/* For a message: a value that is not NULL, as a query would spell it. Long strings are cut. */
enum { SQL_SPELLING_SIZE = 80 };
const char *anycl_sql_spell(sql_type type, sql_value value, char text[SQL_SPELLING_SIZE]);

#endif
