/* Loading, storing and ordering single values. Conversions between types are in cast.c. */
#include "table/datum.h"
#include <math.h>
#include <string.h>

anycl_datum anycl_datum_load(anycl_data_type type, const void *elements, uint64_t index) {
    switch (type) {
    case TYPE_BOOLEAN: return (anycl_datum){.integer = ((const uint8_t *)elements)[index] != 0};
    case TYPE_I8: return (anycl_datum){.integer = (anycl_int128)((const int8_t *)elements)[index]};
    case TYPE_I16: return (anycl_datum){.integer = ((const int16_t *)elements)[index]};
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NS:
    case TYPE_INTERVAL:
    case TYPE_I64: return (anycl_datum){.integer = ((const int64_t *)elements)[index]};
    case TYPE_U8: return (anycl_datum){.integer = ((const uint8_t *)elements)[index]};
    case TYPE_U16: return (anycl_datum){.integer = ((const uint16_t *)elements)[index]};
    case TYPE_U32: return (anycl_datum){.integer = ((const uint32_t *)elements)[index]};
    case TYPE_U64: return (anycl_datum){.integer = ((const uint64_t *)elements)[index]};
    case TYPE_F32: return (anycl_datum){.real = ((const float *)elements)[index]};
    case TYPE_F64: return (anycl_datum){.real = ((const double *)elements)[index]};
    default: return (anycl_datum){.integer = ((const int32_t *)elements)[index]};
    }
}

void anycl_datum_store(anycl_data_type type, void *elements, uint64_t index, anycl_datum value) {
    size_t size = anycl_data_type_size(type);
    if (type == TYPE_F32)
        ((float *)elements)[index] = (float)value.real;
    else if (type == TYPE_F64)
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

int anycl_datum_compare(anycl_data_type type, anycl_datum a, anycl_datum b) {
    if (a.null || b.null) return a.null - b.null;
    if (type == TYPE_STRING) return anycl_string_compare(a.string, b.string);
    if (!type_is_float(type)) return (a.integer > b.integer) - (a.integer < b.integer);
    if (isnan(a.real) || isnan(b.real)) return !isnan(b.real) - !isnan(a.real);
    return (a.real > b.real) - (a.real < b.real);
}

static uint64_t sign_bit(anycl_data_type type) { return UINT64_C(1) << (anycl_data_type_size(type) == 8 ? 63 : 31); }
static uint64_t all_bits(anycl_data_type type) { return sign_bit(type) | (sign_bit(type) - 1); }
static bool is_unsigned_on_device(anycl_data_type type) { return type == TYPE_U32 || type == TYPE_U64; }

typedef union float_bits {
    float f32;
    uint32_t u32;
    double f64;
    uint64_t u64;
} float_bits;

uint64_t anycl_datum_to_sort_key(anycl_data_type type, anycl_datum value) {
    if (is_unsigned_on_device(type)) return (uint64_t)value.integer;
    if (!type_is_float(type)) return (uint64_t)(value.integer + sign_bit(type));
    if (isnan(value.real)) return all_bits(type);
    uint64_t bits = type == TYPE_F32 ? (float_bits){.f32 = (float)value.real}.u32 : (float_bits){.f64 = value.real}.u64;
    return bits & sign_bit(type) ? bits ^ all_bits(type) : bits | sign_bit(type);
}
