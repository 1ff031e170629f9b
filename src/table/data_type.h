/* The data types of columns and of the values computed from them. */
#ifndef ANYCL_TABLE_DATA_TYPE_H
#define ANYCL_TABLE_DATA_TYPE_H

#include <anycl/base.h>

/* Holds every integer of every column type, and any sum of them. */
__extension__ typedef __int128 anycl_int128;

/* Each numeric type has the same value as its anycl_type, so one can be cast to the other. */
typedef enum anycl_data_type {
    TYPE_NULL, /* the type of a value or column that is always NULL */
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
    TYPE_DATE,         /* days since 1970 */
    TYPE_TIMESTAMP,    /* microseconds since then */
    TYPE_TIMESTAMP_NS, /* nanoseconds */
    TYPE_INTERVAL,     /* a length of time in microseconds */
    TYPE_MONTHS,       /* an interval of whole months, which only an expression can have */
    TYPE_STRING
} anycl_data_type;

static inline bool type_is_signed(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_I64; }
static inline bool type_is_unsigned(anycl_data_type type) { return type >= TYPE_U8 && type <= TYPE_U64; }
static inline bool type_is_integer(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_U64; }
static inline bool type_is_float(anycl_data_type type) { return type == TYPE_F32 || type == TYPE_F64; }
static inline bool type_is_number(anycl_data_type type) { return type >= TYPE_I8 && type <= TYPE_F64; }
static inline bool type_is_timestamp(anycl_data_type type) {
    return type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMP_NS;
}
static inline bool type_is_moment(anycl_data_type type) { return type == TYPE_DATE || type_is_timestamp(type); }
static inline bool type_is_temporal(anycl_data_type type) { return type >= TYPE_DATE && type <= TYPE_MONTHS; }

/* The name that messages and SQL use, such as "INTEGER". */
const char *anycl_data_type_name(anycl_data_type type);

/* The element type of the buffer that stores a column, and the size of one element in bytes. */
anycl_type anycl_data_type_storage(anycl_data_type type);
size_t anycl_data_type_size(anycl_data_type type);

/* The unit of a date or a timestamp. */
int64_t anycl_data_type_nanoseconds(anycl_data_type type);

/* The range of an integer, boolean or temporal type, and whether a number is within it. */
anycl_int128 anycl_data_type_min(anycl_data_type type);
anycl_int128 anycl_data_type_max(anycl_data_type type);
bool anycl_data_type_holds(anycl_data_type type, anycl_int128 integer);

#endif
