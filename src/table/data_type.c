/* The names, sizes and ranges of data types. */
#include "table/data_type.h"
#include "base/calendar.h"

const char *anycl_data_type_name(anycl_data_type type) {
    static const char *const names[] = {"NULL",
                                        "TINYINT",
                                        "SMALLINT",
                                        "INTEGER",
                                        "BIGINT",
                                        "UTINYINT",
                                        "USMALLINT",
                                        "UINTEGER",
                                        "UBIGINT",
                                        "FLOAT",
                                        "DOUBLE",
                                        "BOOLEAN",
                                        "DATE",
                                        "TIMESTAMP",
                                        "TIMESTAMP_NS",
                                        "INTERVAL",
                                        "INTERVAL of months",
                                        "VARCHAR"};
    return names[type];
}

anycl_type anycl_data_type_storage(anycl_data_type type) {
    if (type_is_number(type)) return (anycl_type)type;
    if (type_is_timestamp(type) || type == TYPE_INTERVAL) return ANYCL_I64;
    return type == TYPE_BOOLEAN ? ANYCL_U8 : ANYCL_I32;
}

size_t anycl_data_type_size(anycl_data_type type) { return anycl_type_size(anycl_data_type_storage(type)); }

int64_t anycl_data_type_nanoseconds(anycl_data_type type) {
    if (type == TYPE_DATE) return 1000 * ANYCL_DAY;
    return type == TYPE_TIMESTAMP_NS ? 1 : 1000;
}

anycl_int128 anycl_data_type_max(anycl_data_type type) {
    if (type == TYPE_BOOLEAN) return 1;
    anycl_int128 patterns = (anycl_int128)1 << (8 * anycl_data_type_size(type));
    return (type_is_unsigned(type) ? patterns : patterns / 2) - 1;
}

anycl_int128 anycl_data_type_min(anycl_data_type type) {
    return type == TYPE_BOOLEAN || type_is_unsigned(type) ? 0 : -anycl_data_type_max(type) - 1;
}

bool anycl_data_type_holds(anycl_data_type type, anycl_int128 integer) {
    return integer >= anycl_data_type_min(type) && integer <= anycl_data_type_max(type);
}
