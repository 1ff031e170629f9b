/* Decoding Arrow's layouts: bitmaps, dates, the three kinds of string array, and dictionaries of strings. */
#include "table/arrow_field.h"
#include <stdlib.h>
#include <string.h>

/* A timestamp's format goes on with its time zone. The first format of each type is the one that anycl writes. */
static const struct {
    const char *format;
    anycl_data_type type;
    arrow_layout layout;
    int64_t multiplier, divisor;
} formats[] = {{"n", TYPE_NULL, ARROW_NULLS, 1, 1},
               {"b", TYPE_BOOLEAN, ARROW_BITS, 1, 1},
               {"c", TYPE_I8, ARROW_FIXED, 1, 1},
               {"s", TYPE_I16, ARROW_FIXED, 1, 1},
               {"i", TYPE_I32, ARROW_FIXED, 1, 1},
               {"l", TYPE_I64, ARROW_FIXED, 1, 1},
               {"C", TYPE_U8, ARROW_FIXED, 1, 1},
               {"S", TYPE_U16, ARROW_FIXED, 1, 1},
               {"I", TYPE_U32, ARROW_FIXED, 1, 1},
               {"L", TYPE_U64, ARROW_FIXED, 1, 1},
               {"f", TYPE_F32, ARROW_FIXED, 1, 1},
               {"g", TYPE_F64, ARROW_FIXED, 1, 1},
               {"tdD", TYPE_DATE, ARROW_FIXED, 1, 1},
               {"tdm", TYPE_DATE, ARROW_OTHER_UNIT, 1, ANYCL_DAY / 1000},
               {"tsu:", TYPE_TIMESTAMP, ARROW_FIXED, 1, 1},
               {"tss:", TYPE_TIMESTAMP, ARROW_OTHER_UNIT, ANYCL_SECOND, 1},
               {"tsm:", TYPE_TIMESTAMP, ARROW_OTHER_UNIT, 1000, 1},
               {"tsn:", TYPE_TIMESTAMP_NS, ARROW_FIXED, 1, 1},
               {"tDu", TYPE_INTERVAL, ARROW_FIXED, 1, 1},
               {"tDs", TYPE_INTERVAL, ARROW_OTHER_UNIT, ANYCL_SECOND, 1},
               {"tDm", TYPE_INTERVAL, ARROW_OTHER_UNIT, 1000, 1},
               {"tDn", TYPE_INTERVAL, ARROW_OTHER_UNIT, 1, 1000},
               {"u", TYPE_STRING, ARROW_STRINGS, 1, 1},
               {"U", TYPE_STRING, ARROW_LARGE_STRINGS, 1, 1},
               {"vu", TYPE_STRING, ARROW_STRING_VIEWS, 1, 1}};

static bool find_format(const char *format, arrow_field *field) {
    for (size_t i = 0; format && i < ANYCL_COUNT_OF(formats); i++) {
        size_t compared = strlen(formats[i].format) + !type_is_timestamp(formats[i].type);
        if (strncmp(format, formats[i].format, compared) != 0) continue;
        field->type = formats[i].type;
        field->layout = formats[i].layout;
        field->multiplier = formats[i].multiplier;
        field->divisor = formats[i].divisor;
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
    *chunk = (arrow_chunk){*array, (uint64_t)array->offset + (uint64_t)batch->offset, (uint64_t)batch->length, 0};
    return true;
}

static const uint8_t *bitmap_of(const struct ArrowArray *array) { return array->null_count ? array->buffers[0] : NULL; }
static bool bit_at(const uint8_t *bits, uint64_t index) { return bits[index / 8] >> (index % 8) & 1; }

static void unpack_bits(const uint8_t *bits, uint64_t first, uint64_t count, uint8_t *bytes) {
    uint64_t i = 0;
    for (; i < count && (first + i) % 8; i++) bytes[i] = bit_at(bits, first + i);
    for (; i + 8 <= count; i += 8) {
        /* Each byte gets a copy of the eight bits, keeps its own, and carries that up to its top. */
        uint64_t own = bits[(first + i) / 8] * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201);
        uint64_t spread = (own + UINT64_C(0x7F7F7F7F7F7F7F7F)) >> 7 & UINT64_C(0x0101010101010101);
        memcpy(bytes + i, &spread, sizeof spread);
    }
    for (; i < count; i++) bytes[i] = bit_at(bits, first + i);
}

/* A null count of -1 means that nobody has counted. */
bool anycl_arrow_has_nulls(const struct ArrowArray *array) {
    const uint8_t *bits = array->n_buffers ? bitmap_of(array) : NULL;
    for (int64_t row = 0; bits && row < array->length; row++)
        if (!bit_at(bits, (uint64_t)(array->offset + row))) return true;
    return false;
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

static inline bool string_at(const struct ArrowArray *array, arrow_layout layout, uint64_t index,
                             anycl_string *string) {
    if (layout == ARROW_STRING_VIEWS) return view_at(array, index, string);
    int64_t start = offset_at(array, layout, index), end = offset_at(array, layout, index + 1);
    if (start < 0 || end < start || end > offset_at(array, layout, (uint64_t)(array->offset + array->length)))
        return false;
    const char *bytes = array->buffers[2];
    *string = (anycl_string){bytes ? bytes + start : "", (size_t)(end - start)};
    return bytes || start == end;
}

uint64_t anycl_arrow_bytes(const arrow_field *field, const arrow_chunk *chunk) {
    enum { TYPICAL_VIEW_BYTES = 32 };
    uint64_t each = field->layout == ARROW_STRING_VIEWS ? TYPICAL_VIEW_BYTES : anycl_data_type_size(field->type);
    if (field->type != TYPE_STRING || field->index_type != TYPE_NULL || field->layout == ARROW_STRING_VIEWS)
        return chunk->count * each;
    return chunk->count * each + (uint64_t)offset_at(&chunk->array, field->layout, chunk->first + chunk->count) -
           (uint64_t)offset_at(&chunk->array, field->layout, chunk->first);
}

static inline int32_t intern_at(const arrow_field *field, const struct ArrowArray *array, uint64_t index,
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

/* An entry is interned only when a row uses it, because a short batch may come with a long dictionary. For the same
 * reason, the entries' numbers are remembered only if the rows are many enough to repay the room for them. */
static void convert_indices(const arrow_field *field, const arrow_chunk *chunk, int32_t *numbers, uint8_t *valid,
                            anycl_interner *strings, anycl_error *err) {
    const struct ArrowArray *entries = chunk->array.dictionary;
    const uint8_t *entry_bits = bitmap_of(entries);
    bool remembers = (uint64_t)entries->length / 8 <= chunk->count;
    int32_t *known = remembers ? anycl_allocate((size_t)entries->length, sizeof *known, err) : NULL; /* plus one */
    for (uint64_t row = 0; row < chunk->count && !err->code; row++) {
        if (known) row = convert_known(field->index_type, chunk, row, known, numbers);
        if (row == chunk->count) break;
        numbers[row] = 0;
        if (valid && !valid[row]) continue;
        int64_t entry = index_at(field->index_type, chunk->array.buffers[1], chunk->first + row);
        if (entry < 0 || entry >= entries->length) {
            malformed(field, "an index lies outside its dictionary", err);
        } else if (valid && entry_bits && !bit_at(entry_bits, (uint64_t)(entries->offset + entry))) {
            valid[row] = 0;
        } else {
            numbers[row] = intern_at(field, entries, (uint64_t)(entries->offset + entry), strings, err);
            if (known) known[entry] = numbers[row] + 1;
        }
    }
    free(known);
}

void anycl_arrow_learn_order(const arrow_field *field, const struct ArrowArray *entries, anycl_details *details,
                             anycl_error *err) {
    const uint8_t *bits = bitmap_of(entries);
    int32_t least = 0;
    for (int64_t entry = entries->offset; entry < entries->offset + entries->length && !details->doubt; entry++) {
        if (err->code || (bits && !bit_at(bits, (uint64_t)entry))) continue;
        int32_t place = intern_at(field, entries, (uint64_t)entry, &details->categories, err);
        if (place < least) details->doubt = anycl_duplicate("the column's dictionaries disagree on its order", err);
        least = place;
    }
}

static void convert_units(const arrow_field *field, const arrow_chunk *chunk, void *values, const uint8_t *valid,
                          anycl_error *err) {
    const int64_t *counts = (const int64_t *)chunk->array.buffers[1] + chunk->first;
    anycl_int128 least = anycl_data_type_min(field->type), greatest = anycl_data_type_max(field->type);
    for (uint64_t row = 0; row < chunk->count && !err->code; row++) {
        int64_t count = !valid || valid[row] ? counts[row] : 0;
        anycl_int128 own =
            field->divisor == 1 ? (anycl_int128)count * field->multiplier : anycl_floor_divide(count, field->divisor);
        if (own < least || own > greatest) malformed(field, "a date or a time is out of range", err);
        if (field->type == TYPE_INTERVAL && count % field->divisor)
            anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                       "the Arrow column \"%.200s\" has a duration that is not whole microseconds: round it first",
                       field->name);
        if (field->type == TYPE_DATE)
            ((int32_t *)values)[row] = (int32_t)own;
        else
            ((int64_t *)values)[row] = (int64_t)own;
    }
}

void anycl_arrow_convert(const arrow_field *field, const arrow_chunk *chunk, void *values, uint8_t *valid,
                         anycl_interner *strings, anycl_error *err) {
    const struct ArrowArray *array = &chunk->array;
    size_t size = anycl_data_type_size(field->type);
    int32_t *numbers = values;
    if (field->index_type != TYPE_NULL) {
        convert_indices(field, chunk, numbers, valid, strings, err);
    } else if (field->layout == ARROW_NULLS) {
        memset(values, 0, chunk->count * size);
    } else if (field->layout == ARROW_FIXED) {
        memcpy(values, (const char *)array->buffers[1] + chunk->first * size, chunk->count * size);
    } else if (field->layout == ARROW_BITS) {
        unpack_bits(array->buffers[1], chunk->first, chunk->count, values);
    } else if (field->layout == ARROW_OTHER_UNIT) {
        convert_units(field, chunk, values, valid, err);
    } else {
        for (uint64_t row = 0; row < chunk->count && !err->code; row++)
            numbers[row] = valid && !valid[row] ? 0 : intern_at(field, array, chunk->first + row, strings, err);
    }
}
