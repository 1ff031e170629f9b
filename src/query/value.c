/* Sizes, ranges and order of SQL's types. Conversions between them are in cast.c. */
#include "query/value.h"
#include <math.h>
#include <string.h>

const char *anycl_sql_type_name(sql_type type) {
    static const char *const names[] = {"NULL",     "TINYINT",   "SMALLINT", "INTEGER", "BIGINT",
                                        "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "FLOAT",
                                        "DOUBLE",   "BOOLEAN",   "DATE",     "VARCHAR"};
    return names[type];
}

anycl_type anycl_sql_storage(sql_type type) {
    if (sql_is_number(type)) return (anycl_type)type;
    return type == SQL_BOOLEAN ? ANYCL_U8 : ANYCL_I32;
}

size_t anycl_sql_size(sql_type type) { return anycl_type_size(anycl_sql_storage(type)); }

sql_wide anycl_sql_greatest(sql_type type) {
    if (type == SQL_BOOLEAN) return 1;
    sql_wide patterns = (sql_wide)1 << (8 * anycl_sql_size(type));
    return (sql_is_unsigned(type) ? patterns : patterns / 2) - 1;
}

sql_wide anycl_sql_least(sql_type type) {
    return type == SQL_BOOLEAN || sql_is_unsigned(type) ? 0 : -anycl_sql_greatest(type) - 1;
}

bool anycl_sql_fits(sql_type type, sql_wide integer) {
    return integer >= anycl_sql_least(type) && integer <= anycl_sql_greatest(type);
}

sql_value anycl_sql_load(sql_type type, const void *elements, uint64_t index) {
    switch (type) {
    case SQL_BOOLEAN: return (sql_value){.integer = ((const uint8_t *)elements)[index] != 0};
    case SQL_I8: return (sql_value){.integer = (sql_wide)((const int8_t *)elements)[index]};
    case SQL_I16: return (sql_value){.integer = ((const int16_t *)elements)[index]};
    case SQL_I64: return (sql_value){.integer = ((const int64_t *)elements)[index]};
    case SQL_U8: return (sql_value){.integer = ((const uint8_t *)elements)[index]};
    case SQL_U16: return (sql_value){.integer = ((const uint16_t *)elements)[index]};
    case SQL_U32: return (sql_value){.integer = ((const uint32_t *)elements)[index]};
    case SQL_U64: return (sql_value){.integer = ((const uint64_t *)elements)[index]};
    case SQL_F32: return (sql_value){.real = ((const float *)elements)[index]};
    case SQL_F64: return (sql_value){.real = ((const double *)elements)[index]};
    default: return (sql_value){.integer = ((const int32_t *)elements)[index]};
    }
}

void anycl_sql_store(sql_type type, void *elements, uint64_t index, sql_value value) {
    size_t size = anycl_sql_size(type);
    if (type == SQL_F32)
        ((float *)elements)[index] = (float)value.real;
    else if (type == SQL_F64)
        ((double *)elements)[index] = value.real;
    else if (size == 1)
        ((uint8_t *)elements)[index] = (uint8_t)value.integer;
    else if (size == 2)
        ((uint16_t *)elements)[index] = (uint16_t)value.integer;
    else if (size == 4)
        ((uint32_t *)elements)[index] = (uint32_t)value.integer;
    else
        ((uint64_t *)elements)[index] = (uint64_t)value.integer;
}

int anycl_sql_compare(sql_type type, sql_value a, sql_value b) {
    if (a.null || b.null) return a.null - b.null;
    if (type == SQL_STRING) return anycl_string_compare(a.string, b.string);
    if (!sql_is_float(type)) return (a.integer > b.integer) - (a.integer < b.integer);
    if (isnan(a.real) || isnan(b.real)) return !isnan(b.real) - !isnan(a.real);
    return (a.real > b.real) - (a.real < b.real);
}

static uint64_t sign_bit(sql_type type) { return UINT64_C(1) << (anycl_sql_size(type) == 8 ? 63 : 31); }
static uint64_t all_bits(sql_type type) { return sign_bit(type) | (sign_bit(type) - 1); }
static bool is_unsigned_on_device(sql_type type) { return type == SQL_U32 || type == SQL_U64; }

typedef union float_bits {
    float f32;
    uint32_t u32;
    double f64;
    uint64_t u64;
} float_bits;

uint64_t anycl_sql_rank(sql_type type, sql_value value) {
    if (is_unsigned_on_device(type)) return (uint64_t)value.integer;
    if (!sql_is_float(type)) return (uint64_t)(value.integer + sign_bit(type));
    if (isnan(value.real)) return all_bits(type);
    uint64_t bits = type == SQL_F32 ? (float_bits){.f32 = (float)value.real}.u32 : (float_bits){.f64 = value.real}.u64;
    return bits & sign_bit(type) ? bits ^ all_bits(type) : bits | sign_bit(type);
}

sql_value anycl_sql_unrank(sql_type type, uint64_t rank) {
    if (is_unsigned_on_device(type)) return (sql_value){.integer = rank};
    if (!sql_is_float(type)) return (sql_value){.integer = (sql_wide)rank - sign_bit(type)};
    if (rank == all_bits(type)) return (sql_value){.real = NAN};
    uint64_t bits = rank & sign_bit(type) ? rank ^ sign_bit(type) : rank ^ all_bits(type);
    return (sql_value){.real =
                           type == SQL_F32 ? (float_bits){.u32 = (uint32_t)bits}.f32 : (float_bits){.u64 = bits}.f64};
}

static size_t next_character(anycl_string text, size_t at) {
    at++;
    while (at < text.length && (text.bytes[at] & 0xC0) == 0x80) at++;
    return at;
}

/* On a mismatch, only the latest `%` needs to take one more character, so the time is at most quadratic. */
bool anycl_sql_like(anycl_string text, anycl_string pattern, char escape) {
    size_t at = 0, step = 0, retry_at = 0, retry_step = 0;
    while (at < text.length || step < pattern.length) {
        bool escaped = escape && step + 1 < pattern.length && pattern.bytes[step] == escape;
        int wanted = step < pattern.length ? (unsigned char)pattern.bytes[step + escaped] : -1;
        if (wanted == '%' && !escaped) {
            retry_step = ++step;
            retry_at = at;
        } else if (at < text.length && wanted == '_' && !escaped) {
            at = next_character(text, at);
            step++;
        } else if (at < text.length && wanted == (unsigned char)text.bytes[at]) {
            at++;
            step += 1 + (size_t)escaped;
        } else if (retry_step && retry_at < text.length) {
            at = retry_at = next_character(text, retry_at);
            step = retry_step;
        } else {
            return false;
        }
    }
    return true;
}
