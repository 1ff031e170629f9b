/* zeros:N, iota:N, random:N, poison:N and lists such as 1,2,3. */
#include "cli/run/numbers.h"
#include "base/random.h"
#include "base/types.h"
#include "io/number.h"
#include "io/record.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Very negative as a signed integer, and huge as an unsigned one. Floats get NaN. */
enum { POISON_BYTE = 0xA5 };

/* The numbers in one element of an array: the fields of a struct, or else just one. */
typedef struct element_parts {
    io_record record;
    io_leaves leaves;
    uint64_t size;
} element_parts;

static bool find_parts(element_parts *parts, anycl_type type, const char *layout, anycl_error *err) {
    *parts = (element_parts){.size = anycl_type_size(type)};
    if (!layout) {
        io_field number = {.type = type, .size = parts->size};
        return ANYCL_APPEND(&parts->record, number, err) &&
               ANYCL_APPEND(&parts->leaves, ((io_leaf){parts->record.items, 0}), err);
    }
    if (!io_record_parse(&parts->record, layout, "the kernel", err)) return false;
    parts->size = parts->record.items[0].size;
    io_record_leaves(&parts->record, &parts->leaves, err);
    for (size_t i = 0; i < parts->leaves.count; i++) {
        const io_field *field = parts->leaves.items[i].field;
        if (field->kind == IO_FIELD_NUMBER) continue;
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the field '%.*s' is no number; give the structs in a file",
                          (int)field->name.length, field->name.bytes);
    }
    if (!parts->leaves.count) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the struct has no fields");
    return parts->leaves.count && !err->code;
}

static void free_parts(element_parts *parts) {
    free(parts->record.items);
    free(parts->leaves.items);
}

/* A fraction below 1, with as many of the top bits as the type holds exactly. */
static double below_one(anycl_type type, uint64_t bits) {
    if (type == ANYCL_F16) return (double)(bits >> 53) * 0x1p-11;
    return type == ANYCL_F32 ? (double)(bits >> 40) * 0x1p-24 : (double)(bits >> 11) * 0x1p-53;
}

/* Integers take the low bytes of `whole`, since hosts are little-endian. A bool takes its lowest bit. */
static void store(char *place, const io_field *field, uint64_t whole, double real) {
    switch (field->type) {
    case ANYCL_F16: memcpy(place, &(uint16_t){io_half_from(real)}, sizeof(uint16_t)); break;
    case ANYCL_F32: memcpy(place, &(float){(float)real}, sizeof(float)); break;
    case ANYCL_F64: memcpy(place, &real, sizeof real); break;
    default: memcpy(place, &(uint64_t){field->any_sign ? whole & 1 : whole}, field->size);
    }
}

bool run_generate(io_array *array, const char *layout, run_generator kind, const char *name, uint64_t seed,
                  anycl_error *err) {
    uint64_t bytes = array->count * anycl_type_size(array->type);
    int poison = anycl_type_is_float(array->type) ? 0xFF : POISON_BYTE;
    memset(array->data, kind == RUN_POISON ? poison : 0, bytes);
    if (kind == RUN_ZEROS || kind == RUN_POISON) return true;
    /* Seeding by name keeps two buffers apart, and each the same whatever else is on the command line. */
    for (const char *at = name; *at; at++) seed = anycl_random(&seed) + (unsigned char)*at;
    element_parts parts;
    uint64_t count = find_parts(&parts, array->type, layout, err) ? bytes / parts.size : 0;
    for (uint64_t i = 0; i < count; i++) {
        for (const io_leaf *leaf = parts.leaves.items; leaf < parts.leaves.items + parts.leaves.count; leaf++) {
            uint64_t bits = kind == RUN_IOTA ? i : anycl_random(&seed);
            store((char *)array->data + i * parts.size + leaf->offset, leaf->field, bits,
                  kind == RUN_IOTA ? (double)i : below_one(leaf->field->type, bits));
        }
    }
    free_parts(&parts);
    return !err->code;
}

bool run_is_number_list(const char *text) {
    char first[IO_NUMBER_LENGTH] = {0};
    size_t length = strcspn(text, ",");
    return length < sizeof first && io_parse_number(memcpy(first, text, length), ANYCL_F64, &(double){0}) == IO_PARSED;
}

static void parse_each(io_array *array, const element_parts *parts, char *number, uint64_t count,
                       const char *declaration, anycl_error *err) {
    memset(array->data, 0, array->count * anycl_type_size(array->type));
    for (uint64_t i = 0; i < count && !err->code; i++, number += strlen(number) + 1) {
        const io_leaf *leaf = &parts->leaves.items[i % parts->leaves.count];
        char *place = (char *)array->data + i / parts->leaves.count * parts->size + leaf->offset;
        number[strcspn(number, ",")] = '\0';
        io_parsed parsed = io_parse_number(number, leaf->field->type, place);
        if (parsed == IO_PARSED) continue;
        char field[IO_PATH_LENGTH] = "";
        if (parts->record.count > 1) io_record_leaf(&parts->record, leaf->offset, field);
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' is %s for %s%s%s'%s'", number, io_parse_problem(parsed),
                   *field ? "the field '" : "", field, *field ? "' of " : "", declaration);
    }
}

bool run_parse_numbers(io_array *array, anycl_type type, const char *layout, const char *text, const char *declaration,
                       anycl_error *err) {
    uint64_t count = 1;
    for (const char *at = text; *at; at++) count += *at == ',' && at[1];
    element_parts parts;
    char *copy = find_parts(&parts, type, layout, err) ? anycl_duplicate(text, err) : NULL;
    if (copy && count % parts.leaves.count)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' takes %zu numbers for each struct, and %" PRIu64 " are given",
                   declaration, parts.leaves.count, count);
    else if (copy && io_array_new(array, type, count / parts.leaves.count * parts.size / anycl_type_size(type), err))
        parse_each(array, &parts, copy, count, declaration, err);
    free(copy);
    free_parts(&parts);
    return !err->code;
}
