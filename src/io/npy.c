/* NumPy's .npy format, versions 1 to 3: a magic string, a Python dictionary that describes the array, then its bytes.
 */
#include "io/array.h"
#include "io/input.h"
#include "io/number.h"
#include "io/record.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_HEADER_BYTES = 65535, HEADER_ALIGNMENT = 64, MAGIC_BYTES = 6 };

typedef struct layout {
    bool is_column, is_argument, big_endian, fortran_order;
} layout;

static const char *name_kind(char kind) {
    switch (kind) {
    case 'c': return "complex numbers";
    case 'f': return "floats of another width";
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    default: return "elements of an unknown type";
    }
}

/* What follows `'key':`, or "" if the key is missing. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static void parse_column_type(io_array *array, const char *kind) {
    static const char *const times[][2] = {{"M8[D]", "tdD"},   {"M8[s]", "tss:"},  {"M8[ms]", "tsm:"},
                                           {"M8[us]", "tsu:"}, {"M8[ns]", "tsn:"}, {"m8[s]", "tDs"},
                                           {"m8[ms]", "tDm"},  {"m8[us]", "tDu"},  {"m8[ns]", "tDn"}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(times); i++)
        if (strncmp(kind, times[i][0], strlen(times[i][0])) == 0) array->time_format = times[i][1];
    if (*kind == 'U' && isdigit((unsigned char)kind[1]) && strspn(kind + 1, "0123456789") < 10)
        array->characters = (uint32_t)strtoul(kind + 1, NULL, 10);
    if (array->time_format) array->type = ANYCL_I64;
    if (array->characters) array->type = ANYCL_U32;
}

/* Returns what follows the list of fields, or NULL. */
static const char *parse_fields(io_array *array, const char *descr, const char *path, anycl_error *err) {
    io_record record;
    const char *end = io_record_parse(&record, descr, path, err);
    array->fields = end ? anycl_allocate((size_t)(end - descr) + 1, 1, err) : NULL;
    if (array->fields) {
        memcpy(array->fields, descr, (size_t)(end - descr));
        array->record_size = record.items[0].size;
        array->type = ANYCL_U8;
    }
    free(record.items);
    return array->fields ? end : NULL;
}

/* A complex number is a record of two floats. It is written back under its own name. */
static const struct {
    const char *name, *fields;
} complex_types[] = {{"<c8", "[('', '<c8')]"}, {"<c16", "[('', '<c16')]"}};

static bool parse_type(io_array *array, layout *stored, const char *descr, const char *path, anycl_error *err) {
    for (size_t i = 0; stored->is_argument && i < ANYCL_COUNT_OF(complex_types); i++)
        if (strncmp(descr, complex_types[i].name, strlen(complex_types[i].name)) == 0)
            return parse_fields(array, complex_types[i].fields, path, err) != NULL;
    int length = (int)strcspn(descr, "'\"");
    const char *kind = descr + (*descr && strchr("<>|=", *descr));
    stored->big_endian = *descr == '>';
    array->is_bool = *kind == 'b';
    if (kind + 2 == descr + length)
        array->type = io_numpy_type((char)(array->is_bool ? 'u' : *kind), (uint64_t)(kind[1] - '0'));
    if ((array->is_bool && array->type != ANYCL_U8) || (array->type == ANYCL_F16 && !stored->is_argument))
        array->type = ANYCL_RECORD;
    if (stored->is_column) parse_column_type(array, kind);
    if (array->type != ANYCL_RECORD) return true;
    return anycl_fail(err, ANYCL_ERROR_FORMAT,
                      "%s holds %s ('%.*s'); anycl reads %sbool, integers, float32 and float64", path, name_kind(*kind),
                      length < 32 ? length : 32, descr,
                      stored->is_column     ? "datetime64 in days or from seconds to nanoseconds, timedelta64, str, "
                      : stored->is_argument ? "records, float16, "
                                            : "");
}

/* shape = "(" { digits [ "L" ] "," } ")" */
static bool parse_shape(io_array *array, const char *at, const char *path, anycl_error *err) {
    array->count = anycl_max(array->characters + array->record_size, 1);
    uint64_t bytes = array->count * anycl_type_size(array->type);
    for (at += 1 + strspn(at + 1, " "); isdigit((unsigned char)*at); at += strspn(at, "L, ")) {
        if (array->dimensions == IO_MAX_DIMENSIONS)
            return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s has over %d dimensions", path, IO_MAX_DIMENSIONS);
        char *end = NULL;
        uint64_t extent = array->shape[array->dimensions++] = strtoull(at, &end, 10);
        /* As in NumPy, an extent of 0 does not excuse the others. */
        if (extent && bytes > INT64_MAX / extent)
            return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s claims an impossible size", path);
        if (extent) bytes *= extent;
        array->count *= extent;
        at = end;
    }
    return *at == ')' || anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has a malformed shape in its .npy header", path);
}

static bool parse_header(io_array *array, layout *stored, const char *header, const char *path, anycl_error *err) {
    const char *descr = value_of(header, "descr");
    if (*descr == '[' && !stored->is_argument)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds records; save each field as an array of its own", path);
    /* A field may be called "shape", so the other keys are looked for after the list, where NumPy writes them. */
    const char *rest = *descr == '[' ? parse_fields(array, descr, path, err) : header;
    if (!rest) return false;
    const char *order = value_of(strstr(rest, "fortran_order") ? rest : header, "fortran_order");
    const char *shape = value_of(strstr(rest, "shape") ? rest : header, "shape");
    stored->fortran_order = strncmp(order, "True", 4) == 0;
    if (!*descr || *shape != '(' || (!stored->fortran_order && strncmp(order, "False", 5) != 0))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has a malformed .npy header", path);
    return (array->fields || parse_type(array, stored, descr, path, err)) && parse_shape(array, shape, path, err);
}

static bool read_header(io_array *array, layout *stored, FILE *stream, const char *path, anycl_error *err) {
    uint8_t version[2];
    uint32_t length = 0;
    bool whole = fread(version, sizeof version, 1, stream) == 1;
    if (whole && (version[0] < 1 || version[0] > 3))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is version %d of .npy; anycl reads versions 1 to 3", path,
                          version[0]);
    whole = whole && fread(&length, version[0] == 1 ? 2 : 4, 1, stream) == 1;
    if (length > MAX_HEADER_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s has an .npy header of over %d bytes", path, MAX_HEADER_BYTES);
    char header[MAX_HEADER_BYTES + 1];
    if (!whole || fread(header, 1, length, stream) != length)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is cut short in its .npy header", path);
    header[length] = '\0';
    return parse_header(array, stored, header, path, err);
}

static bool fail_length(const char *path, uint64_t wanted, uint64_t present, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_FORMAT,
                      "%s %s: its header promises %" PRIu64 " bytes of data, and %" PRIu64 " follow", path,
                      present < wanted ? "is cut short" : "holds more than one array", wanted, present);
}

/* A file is left to be read in parts, or is mapped, so that its pages are read only when used and can be dropped again.
 * A pipe is read at once, since only its end shows whether it is whole. */
static bool read_elements(io_array *array, FILE *stream, const char *path, bool in_parts, anycl_error *err) {
    uint64_t bytes = array->count * anycl_type_size(array->type);
    struct stat status;
    off_t start = ftello(stream);
    if (start >= 0 && fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode)) {
        if ((uint64_t)(status.st_size - start) != bytes)
            return fail_length(path, bytes, (uint64_t)(status.st_size - start), err);
        if (in_parts) return true;
        void *mapping = start % 8 ? NULL : io_input_map(stream, path, (size_t)status.st_size, true);
        if (mapping) {
            array->block = mapping;
            array->mapped_bytes = (size_t)status.st_size;
            array->data = (char *)mapping + start;
            return true;
        }
    }
    if (!io_array_like(array, array, array->type, &(anycl_error){0}))
        return anycl_fail(err, ANYCL_ERROR_MEMORY, "%s promises %" PRIu64 " bytes of data, more than memory holds",
                          path, bytes);
    uint64_t present = fread(array->data, 1, bytes, stream);
    if (ferror(stream)) return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    if (present == bytes && getc(stream) != EOF)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds more than one array", path);
    return present == bytes || fail_length(path, bytes, present, err);
}

static void swap_bytes(io_array *array) {
    size_t size = anycl_type_size(array->type);
    for (char *element = array->data, *end = element + array->count * size; element < end; element += size) {
        for (size_t i = 0; i < size / 2; i++) {
            char kept = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = kept;
        }
    }
}

static void to_c_order(io_array *array, anycl_error *err) {
    io_array ordered = {0};
    if (!io_array_like(&ordered, array, array->type, err)) return;
    size_t size = array->fields ? array->record_size : anycl_type_size(array->type);
    uint64_t count = array->fields ? array->count / size : array->count;
    for (uint64_t place = 0; place < count; place++) {
        uint64_t stored_place = 0, rest = place;
        for (size_t axis = array->dimensions; axis-- > 0; rest /= array->shape[axis])
            stored_place = stored_place * array->shape[axis] + rest % array->shape[axis];
        memcpy((char *)ordered.data + place * size, (char *)array->data + stored_place * size, size);
    }
    io_array_free(array);
    *array = ordered;
}

bool io_npy_open(io_reader *reader, bool in_parts, anycl_error *err) {
    io_array *array = &reader->array;
    layout stored = {.is_column = reader->is_column, .is_argument = reader->is_argument};
    if (!read_header(array, &stored, reader->stream, reader->path, err)) return false;
    bool reordered = stored.fortran_order && array->dimensions > 1 && !stored.is_column;
    reader->big_endian = stored.big_endian;
    if (!read_elements(array, reader->stream, reader->path, in_parts && !reordered, err)) return false;
    if (stored.big_endian && array->data) swap_bytes(array);
    if (reordered) to_c_order(array, err);
    return !err->code;
}

bool io_npy_read_part(io_reader *reader, io_array *part, anycl_error *err) {
    if (fread(part->data, anycl_type_size(part->type), part->count, reader->stream) != part->count)
        return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", reader->path,
                          ferror(reader->stream) ? strerror(errno) : IO_CUT_SHORT);
    if (reader->big_endian) swap_bytes(part);
    return true;
}

/* The value of 'descr', which may be put in `name`. */
static const char *describe(const io_array *array, char *name, size_t name_size) {
    size_t size = anycl_type_size(array->type);
    snprintf(name, name_size, "'%c%c%zu'", size == 1 ? '|' : '<', array->is_bool ? 'b' : io_numpy_kind(array->type),
             size);
    for (size_t i = 0; array->fields && i < ANYCL_COUNT_OF(complex_types); i++) {
        if (strcmp(array->fields, complex_types[i].fields) != 0) continue;
        snprintf(name, name_size, "'%s'", complex_types[i].name);
        return name;
    }
    return array->fields ? array->fields : name;
}

/* Version 3 has names in UTF-8, and room for a longer header. NumPy itself writes version 1 wherever Latin-1 will do.
 * In UTF-8 each byte from C0 up is followed by one from 80 to BF, which in Latin-1 are not letters. */
static bool needs_version_3(const char *descr, size_t header_bytes) {
    for (const unsigned char *at = (const unsigned char *)descr; *at; at++)
        if (at[0] >= 0xC0 && (at[1] & 0xC0) == 0x80) return true;
    return header_bytes + HEADER_ALIGNMENT > UINT16_MAX;
}

void io_npy_write_header(const io_array *array, FILE *stream) {
    static const char opening[] = "{'descr': ";
    char name[32], rest[256];
    const char *descr = describe(array, name, sizeof name);
    uint64_t count = array->fields ? array->count / array->record_size : array->count;
    int length = snprintf(rest, sizeof rest, ", 'fortran_order': False, 'shape': (");
    for (size_t axis = 0; axis < anycl_max(array->dimensions, 1); axis++)
        length += snprintf(rest + length, sizeof rest - (size_t)length, "%" PRIu64 ",",
                           array->dimensions ? array->shape[axis] : count);
    length += snprintf(rest + length, sizeof rest - (size_t)length, "), }");
    size_t text_bytes = strlen(opening) + strlen(descr) + (size_t)length;
    bool newer = needs_version_3(descr, text_bytes);
    size_t length_bytes = newer ? 4 : 2, lead = MAGIC_BYTES + 2 + length_bytes;
    uint32_t padded = (uint32_t)((lead + text_bytes + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - lead);
    fprintf(stream, "\x93NUMPY%c%c", newer ? 3 : 1, 0);
    fwrite(&padded, length_bytes, 1, stream);
    fprintf(stream, "%s%s%s%*s\n", opening, descr, rest, (int)(padded - 1 - text_bytes), "");
}
