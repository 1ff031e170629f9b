/* Decoding Arrow's layouts: bitmaps, dates, the three kinds of string array, and dictionaries of strings. */
#include "table/arrow_field.h"
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *format;
    anycl_data_type type;
    arrow_layout layout;
} formats[] = {{"n", TYPE_NULL, ARROW_NULLS},
               {"b", TYPE_BOOLEAN, ARROW_BITS},
               {"c", TYPE_I8, ARROW_FIXED},
               {"s", TYPE_I16, ARROW_FIXED},
               {"i", TYPE_I32, ARROW_FIXED},
               {"l", TYPE_I64, ARROW_FIXED},
               {"C", TYPE_U8, ARROW_FIXED},
               {"S", TYPE_U16, ARROW_FIXED},
               {"I", TYPE_U32, ARROW_FIXED},
               {"L", TYPE_U64, ARROW_FIXED},
               {"f", TYPE_F32, ARROW_FIXED},
               {"g", TYPE_F64, ARROW_FIXED},
               {"tdD", TYPE_DATE, ARROW_FIXED},
               {"tdm", TYPE_DATE, ARROW_MILLISECONDS},
               {"u", TYPE_STRING, ARROW_STRINGS},
               {"U", TYPE_STRING, ARROW_LARGE_STRINGS},
               {"vu", TYPE_STRING, ARROW_STRING_VIEWS}};

static bool find_format(const char *format, arrow_field *field) {
    for (size_t i = 0; format && i < ANYCL_COUNT_OF(formats); i++) {
        if (strcmp(format, formats[i].format) != 0) continue;
        field->type = formats[i].type;
        field->layout = formats[i].layout;
        return true;
    }
    return false;
}

bool anycl_arrow_field(const struct ArrowSchema *schema, arrow_field *field) {
    *field = (arrow_field){.name = schema->name ? schema->name : ""};
    if (!find_format(schema->format, field)) return false;
    if (!schema->dictionary) return true;
    field->index_type = field->type;
    return type_is_integer(field->index_type) && find_format(schema->dictionary->format, field) &&
           field->type == TYPE_STRING;
}

const char *anycl_arrow_format(anycl_data_type type) {
    size_t i = 0;
    while (formats[i].type != type) i++;
    return formats[i].format;
}

static bool malformed(const arrow_field *field, const char *problem, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_FORMAT, "the Arrow column \"%.200s\" is malformed: %s", field->name, problem);
}

static bool has_buffers(const struct ArrowArray *array, arrow_layout layout) {
    if (!array || array->length < 0 || array->offset < 0) return false;
    if (layout == ARROW_NULLS) return true;
    if (array->n_buffers < (layout >= ARROW_STRINGS ? 3 : 2) || !array->buffers) return false;
    return array->length == 0 || (array->buffers[1] && (array->null_count <= 0 || array->buffers[0]));
}

bool anycl_arrow_chunk(const arrow_field *field, const struct ArrowArray *batch, const struct ArrowArray *array,
                       arrow_chunk *chunk, anycl_error *err) {
    bool encoded = field->index_type != TYPE_NULL;
    if (!has_buffers(array, encoded ? ARROW_FIXED : field->layout)) return malformed(field, "it lacks a buffer", err);
    if (encoded && !has_buffers(array->dictionary, field->layout))
        return malformed(field, "it lacks its dictionary", err);
    if (array->length - batch->offset < batch->length) return malformed(field, "it is shorter than its batch", err);
    *chunk = (arrow_chunk){*array, (uint64_t)array->offset + (uint64_t)batch->offset, (uint64_t)batch->length};
    return true;
}

static const uint8_t *bitmap_of(const struct ArrowArray *array) { return array->null_count ? array->buffers[0] : NULL; }
static bool bit_at(const uint8_t *bits, uint64_t index) { return bits[index / 8] >> (index % 8) & 1; }

static void unpack_bits(const uint8_t *bits, uint64_t first, uint64_t count, uint8_t *bytes) {
    for (uint64_t i = 0; i < count; i++) bytes[i] = bit_at(bits, first + i);
}

bool anycl_arrow_may_be_null(const arrow_field *field, const arrow_chunk *chunk) {
    if (field->layout == ARROW_NULLS) return true;
    return bitmap_of(&chunk->array) || (field->index_type != TYPE_NULL && bitmap_of(chunk->array.dictionary));
}

void anycl_arrow_validity(const arrow_field *field, const arrow_chunk *chunk, uint8_t *valid) {
    const uint8_t *bits = field->layout == ARROW_NULLS ? NULL : bitmap_of(&chunk->array);
    if (bits)
        unpack_bits(bits, chunk->first, chunk->count, valid);
    else
        memset(valid, field->layout != ARROW_NULLS, chunk->count);
}

static bool view_at(const struct ArrowArray *array, uint64_t index, anycl_string *string) {
    enum { INLINE_BYTES = 12 };
    const char *view = (const char *)array->buffers[1] + 16 * index;
    struct {
        int32_t length, prefix, buffer, offset;
    } fields;
    memcpy(&fields, view, sizeof fields);
    *string = (anycl_string){view + sizeof fields.length, (size_t)fields.length};
    if (fields.length <= INLINE_BYTES) return fields.length >= 0;
    const int64_t *sizes = array->buffers[array->n_buffers - 1];
    if (fields.buffer < 0 || fields.buffer >= array->n_buffers - 3 || fields.offset < 0 || !sizes) return false;
    string->bytes = (const char *)array->buffers[2 + fields.buffer] + fields.offset;
    return (int64_t)fields.offset + fields.length <= sizes[fields.buffer];
}

static int64_t offset_at(const struct ArrowArray *array, arrow_layout layout, uint64_t index) {
    if (layout == ARROW_STRINGS) return ((const int32_t *)array->buffers[1])[index];
    return ((const int64_t *)array->buffers[1])[index];
}

static bool string_at(const struct ArrowArray *array, arrow_layout layout, uint64_t index, anycl_string *string) {
    if (layout == ARROW_STRING_VIEWS) return view_at(array, index, string);
    int64_t start = offset_at(array, layout, index), end = offset_at(array, layout, index + 1);
    if (start < 0 || end < start || end > offset_at(array, layout, (uint64_t)(array->offset + array->length)))
        return false;
    const char *bytes = array->buffers[2];
    *string = (anycl_string){bytes ? bytes + start : "", (size_t)(end - start)};
    return bytes || start == end;
}

static int32_t intern_at(const arrow_field *field, const struct ArrowArray *array, uint64_t index,
                         anycl_interner *strings, anycl_error *err) {
    anycl_string string;
    if (string_at(array, field->layout, index, &string)) return (int32_t)anycl_intern(strings, string, err);
    return malformed(field, "a string lies outside its buffer", err);
}

/* An index of 2^63 or more comes out negative, and so is refused as well. */
static inline int64_t index_at(anycl_data_type type, const void *indices, uint64_t row) {
    switch (type) {
    case TYPE_I8: return ((const int8_t *)indices)[row];
    case TYPE_U8: return ((const uint8_t *)indices)[row];
    case TYPE_I16: return ((const int16_t *)indices)[row];
    case TYPE_U16: return ((const uint16_t *)indices)[row];
    case TYPE_I32: return ((const int32_t *)indices)[row];
    case TYPE_U32: return ((const uint32_t *)indices)[row];
    default: return ((const int64_t *)indices)[row];
    }
}

/* The fast path: converts rows from `row` while their entries are already interned, and returns the first other row. */
static uint64_t convert_known(anycl_data_type type, const arrow_chunk *chunk, uint64_t row, const int32_t *known,
                              int32_t *restrict numbers) {
    const void *indices = chunk->array.buffers[1];
    uint64_t first = chunk->first, count = chunk->count, entries = (uint64_t)chunk->array.dictionary->length;
    for (; row < count; row++) {
        uint64_t entry = (uint64_t)index_at(type, indices, first + row);
        if (entry >= entries || !known[entry]) break;
        numbers[row] = known[entry] - 1;
    }
    return row;
}

/* An entry is interned only when a row first uses it, because a short batch may come with a long dictionary. */
static void convert_indices(const arrow_field *field, const arrow_chunk *chunk, int32_t *numbers, uint8_t *valid,
                            anycl_interner *strings, anycl_error *err) {
    const struct ArrowArray *entries = chunk->array.dictionary;
    const uint8_t *entry_bits = bitmap_of(entries);
    int32_t *known = anycl_allocate((size_t)entries->length, sizeof *known, err); /* each entry's number plus one */
    for (uint64_t row = 0; row < chunk->count && !err->code; row++) {
        row = convert_known(field->index_type, chunk, row, known, numbers);
        if (row == chunk->count) break;
        numbers[row] = 0;
        if (valid && !valid[row]) continue;
        int64_t entry = index_at(field->index_type, chunk->array.buffers[1], chunk->first + row);
        if (entry < 0 || entry >= entries->length) {
            malformed(field, "an index lies outside its dictionary", err);
        } else if (valid && entry_bits && !bit_at(entry_bits, (uint64_t)(entries->offset + entry))) {
            valid[row] = 0;
        } else {
            if (!known[entry])
                known[entry] = 1 + intern_at(field, entries, (uint64_t)(entries->offset + entry), strings, err);
            numbers[row] = known[entry] - 1;
        }
    }
    free(known);
}

static int32_t day_of(const arrow_field *field, int64_t milliseconds, anycl_error *err) {
    const int64_t day_length = 86400000;
    int64_t days = milliseconds / day_length - (milliseconds % day_length < 0);
    return days >= INT32_MIN && days <= INT32_MAX ? (int32_t)days : malformed(field, "a date is out of range", err);
}

bool anycl_arrow_convert(const arrow_field *field, const arrow_chunk *chunk, void *values, uint8_t *valid,
                         anycl_interner *strings, anycl_error *err) {
    const struct ArrowArray *array = &chunk->array;
    int32_t *numbers = values;
    if (field->index_type != TYPE_NULL) {
        convert_indices(field, chunk, numbers, valid, strings, err);
    } else if (field->layout == ARROW_BITS) {
        unpack_bits(array->buffers[1], chunk->first, chunk->count, values);
    } else {
        for (uint64_t row = 0, index = chunk->first; row < chunk->count && !err->code; row++, index++) {
            if (field->layout == ARROW_NULLS || (valid && !valid[row]))
                numbers[row] = 0;
            else if (field->type == TYPE_STRING)
                numbers[row] = intern_at(field, array, index, strings, err);
            else
                numbers[row] = day_of(field, ((const int64_t *)array->buffers[1])[index], err);
        }
    }
    return !err->code;
}
