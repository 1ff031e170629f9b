/* Parsing a structured array's `descr`, finding the field at an offset, and checking one layout against another. */
#include "io/record.h"
#include "io/number.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 32, MOST_BYTES = INT32_MAX };

typedef struct parser {
    io_record *record;
    const char *at, *origin;
    anycl_error *err;
} parser;

static bool accept(parser *input, char mark) {
    input->at += strspn(input->at, " \n");
    if (*input->at != mark) return false;
    input->at++;
    return true;
}

static bool malformed(const parser *input) {
    return anycl_fail(input->err, ANYCL_ERROR_FORMAT, "%s has a malformed list of fields", input->origin);
}

static bool expect(parser *input, char mark) { return accept(input, mark) || malformed(input); }

static bool too_large(const parser *input) {
    return anycl_fail(input->err, ANYCL_ERROR_LIMIT, "%s has records of over %d bytes", input->origin, MOST_BYTES);
}

static bool parse_string(parser *input, anycl_string *string) {
    if (!accept(input, '\'') && !expect(input, '"')) return false;
    const char quote = input->at[-1], *end = input->at;
    while (*end && *end != quote) end += end[0] == '\\' && end[1] ? 2 : 1;
    if (!*end) return malformed(input);
    *string = (anycl_string){input->at, (size_t)(end - input->at)};
    input->at = end + 1;
    return true;
}

/* name = string | "(" title "," string ")" */
static bool parse_name(parser *input, anycl_string *name) {
    if (!accept(input, '(')) return parse_string(input, name);
    return parse_string(input, name) && expect(input, ',') && parse_string(input, name) && expect(input, ')');
}

/* A string such as '<f4'. A complex number is read as two floats, and a byte string as its characters. */
static bool parse_scalar(parser *input, io_field *field) {
    anycl_string text = {"", 0};
    if (!parse_string(input, &text)) return false;
    const char *kind = text.bytes + (strchr("<>|=", *text.bytes) != NULL);
    char *end = NULL;
    uint64_t bytes = isalpha((unsigned char)*kind) ? strtoull(kind + 1, &end, 10) : 0;
    if (bytes > MOST_BYTES) return too_large(input);
    field->any_sign = *kind == 'b' || *kind == 'S';
    field->count = *kind == 'c' ? 2 : *kind == 'S' ? bytes : 1;
    field->size = field->count ? bytes / field->count : 1;
    field->type = io_numpy_type((char)(field->any_sign ? 'u' : *kind == 'c' ? 'f' : *kind), field->size);
    if (*kind == 'V') field->kind = field->name.length ? IO_FIELD_BYTES : IO_FIELD_PADDING;
    bool known = end == text.bytes + text.length && (*kind == 'V' || field->type != ANYCL_RECORD);
    if (known && *text.bytes != '>') return true;
    return anycl_fail(input->err, ANYCL_ERROR_FORMAT, "%s has the field '%.*s' as '%.*s', %s", input->origin,
                      (int)field->name.length, field->name.bytes, (int)text.length, text.bytes,
                      known ? "which is big-endian; save a.astype(a.dtype.newbyteorder('<'))"
                            : "a type that kernels do not have");
}

/* shape = "(" { digits [ "L" ] "," } ")" */
static bool parse_shape(parser *input, io_field *field) {
    if (!expect(input, '(')) return false;
    while (!accept(input, ')')) {
        if (!isdigit((unsigned char)*input->at)) return malformed(input);
        char *end = NULL;
        uint64_t extent = strtoull(input->at, &end, 10);
        if (extent > MOST_BYTES || field->count * extent > MOST_BYTES) return too_large(input);
        field->count *= extent;
        input->at = end + strspn(end, "L,");
    }
    return true;
}

/* fields = { "(" name "," ( string | "[" fields ) [ "," shape ] ")" "," } "]" */
static bool parse_fields(parser *input, size_t parent, unsigned depth) {
    io_record *record = input->record;
    if (depth > MOST_DEPTH)
        return anycl_fail(input->err, ANYCL_ERROR_LIMIT, "%s nests records over %d deep", input->origin, MOST_DEPTH);
    record->items[parent].kind = IO_FIELD_STRUCT;
    while (!accept(input, ']')) {
        size_t position = record->count;
        io_field added = {.offset = record->items[parent].size, .count = 1, .end = position + 1};
        if (!expect(input, '(') || !parse_name(input, &added.name) || !expect(input, ',') ||
            !ANYCL_APPEND(record, added, input->err))
            return false;
        if (accept(input, '[') ? !parse_fields(input, position, depth + 1)
                               : !parse_scalar(input, &record->items[position]))
            return false;
        io_field *field = &record->items[position];
        if ((accept(input, ',') && !parse_shape(input, field)) || !expect(input, ')')) return false;
        record->items[parent].size += field->size * field->count;
        if (record->items[parent].size > MOST_BYTES) return too_large(input);
        accept(input, ',');
    }
    record->items[parent].end = record->count;
    return true;
}

const char *io_record_parse(io_record *record, const char *descr, const char *origin, anycl_error *err) {
    *record = (io_record){0};
    parser input = {record, descr, origin, err};
    if (!ANYCL_APPEND(record, ((io_field){.count = 1}), err) || !expect(&input, '[') || !parse_fields(&input, 0, 0))
        return NULL;
    if (record->items[0].size) return input.at;
    anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds records of no bytes", origin);
    return NULL;
}

static void extend_path(char path[IO_PATH_LENGTH], const io_field *field, uint64_t index) {
    size_t length = strlen(path);
    snprintf(path + length, IO_PATH_LENGTH - length, "%s%.*s", length ? "." : "", (int)field->name.length,
             field->name.bytes);
    length = strlen(path);
    if (field->count > 1) snprintf(path + length, IO_PATH_LENGTH - length, "[%" PRIu64 "]", index);
}

io_leaf io_record_leaf(const io_record *record, uint64_t offset, char path[IO_PATH_LENGTH]) {
    if (path) *path = '\0';
    if (offset >= record->items[0].size) return (io_leaf){0};
    io_leaf leaf = {record->items, 0};
    while (leaf.field->kind == IO_FIELD_STRUCT) {
        /* The fields of a struct cover all its bytes, so one of them is found. */
        const io_field *field = leaf.field + 1;
        while (offset - leaf.offset >= field->offset + field->size * field->count) field = &record->items[field->end];
        uint64_t index = (offset - leaf.offset - field->offset) / field->size;
        leaf = (io_leaf){field, leaf.offset + field->offset + index * field->size};
        if (path) extend_path(path, field, index);
    }
    return leaf;
}

bool io_record_leaves(const io_record *record, io_leaves *leaves, anycl_error *err) {
    *leaves = (io_leaves){0};
    for (uint64_t offset = 0; !err->code && offset < record->items[0].size;) {
        io_leaf leaf = io_record_leaf(record, offset, NULL);
        if (leaf.field->kind != IO_FIELD_PADDING) (void)ANYCL_APPEND(leaves, leaf, err);
        offset += leaf.field->size;
    }
    return !err->code;
}

#define PADDING_HINT "; NumPy pads as C does with np.dtype(..., align=True), but aligns a vector only as its lanes"

typedef struct layout_check {
    const io_record *kernel, *file;
    const char *path;
    const io_field *renamed; /* the first field of the kernel's whose name the file lacks */
    anycl_error *err;
    uint64_t misplaced_at; /* the kernel's offset of the first field that the file has elsewhere */
} layout_check;

static const io_field *member_named(const io_record *record, const io_field *parent, anycl_string name) {
    for (const io_field *field = parent + 1; field < record->items + parent->end; field = record->items + field->end)
        if (anycl_string_compare(field->name, name) == 0) return field;
    return NULL;
}

/* Complex numbers and plain arrays have none. */
static bool has_names(const io_record *record) { return record->count > 2 || record->items[1].name.length; }

/* Both structs start at byte `start` of their record. */
static void check_names(layout_check *check, const io_field *wanted, const io_field *given, uint64_t start) {
    const io_field *fields = check->kernel->items;
    for (const io_field *field = wanted + 1; field < fields + wanted->end; field = fields + field->end) {
        if (!field->name.length || !field->size || !field->count) continue;
        const io_field *twin = member_named(check->file, given, field->name);
        if (!twin && !check->renamed && has_names(check->file)) check->renamed = field;
        if (twin && twin->offset != field->offset && !check->err->code) {
            check->misplaced_at = start + field->offset;
            char name[IO_PATH_LENGTH];
            io_record_leaf(check->kernel, start + field->offset, name);
            anycl_fail(check->err, ANYCL_ERROR_FORMAT,
                       "the kernel has the field '%s' at byte %" PRIu64 ", and %s has it at byte %" PRIu64 "%s", name,
                       start + field->offset, check->path, start + twin->offset,
                       given->size < wanted->size ? PADDING_HINT : "");
        }
        if (twin && twin->kind == IO_FIELD_STRUCT && field->kind == IO_FIELD_STRUCT)
            check_names(check, field, twin, start + field->offset);
    }
}

static bool same_number(io_leaf wanted, io_leaf given) {
    if (!given.field || given.field->kind != IO_FIELD_NUMBER || given.offset != wanted.offset) return false;
    bool any_sign = wanted.field->any_sign || given.field->any_sign;
    return any_sign ? given.field->size == wanted.field->size : given.field->type == wanted.field->type;
}

static bool refuse_number(const layout_check *check, uint64_t offset) {
    char name[IO_PATH_LENGTH], other[IO_PATH_LENGTH], found[2 * IO_PATH_LENGTH];
    io_leaf wanted = io_record_leaf(check->kernel, offset, name), given = io_record_leaf(check->file, offset, other);
    if (!given.field || given.field->kind == IO_FIELD_PADDING)
        snprintf(found, sizeof found, "no field there");
    else
        snprintf(found, sizeof found, "'%s' as %s at byte %" PRIu64, other,
                 given.field->kind == IO_FIELD_BYTES ? "plain bytes" : anycl_type_name(given.field->type),
                 given.offset);
    return anycl_fail(check->err, ANYCL_ERROR_FORMAT,
                      "the kernel has the field '%s' as %s at byte %" PRIu64 ", and %s has %s", name,
                      anycl_type_name(wanted.field->type), offset, check->path, found);
}

/* Checks the numbers that start before byte `end`. */
static bool check_numbers(const layout_check *check, uint64_t end) {
    for (uint64_t offset = 0; offset < end;) {
        io_leaf wanted = io_record_leaf(check->kernel, offset, NULL);
        if (wanted.field->kind == IO_FIELD_NUMBER && !same_number(wanted, io_record_leaf(check->file, offset, NULL)))
            return refuse_number(check, offset);
        offset += wanted.field->size;
    }
    return true;
}

static bool check_size(const layout_check *check) {
    uint64_t wanted = check->kernel->items[0].size, given = check->file->items[0].size;
    for (uint64_t offset = wanted; offset < given;) {
        char name[IO_PATH_LENGTH];
        io_leaf extra = io_record_leaf(check->file, offset, name);
        if (extra.field->kind != IO_FIELD_PADDING)
            return anycl_fail(check->err, ANYCL_ERROR_FORMAT,
                              "%s has the field '%s' past the end of the kernel's struct of %" PRIu64 " bytes",
                              check->path, name, wanted);
        offset = extra.offset + extra.field->size * extra.field->count;
    }
    if (given == wanted) return true;
    char last[IO_PATH_LENGTH];
    io_leaf leaf = io_record_leaf(check->kernel, wanted - 1, last);
    while (leaf.field && leaf.field->kind == IO_FIELD_PADDING)
        leaf = io_record_leaf(check->kernel, leaf.offset - 1, last);
    return anycl_fail(check->err, ANYCL_ERROR_FORMAT,
                      "with the padding after the field '%s', the kernel's struct has %" PRIu64
                      " bytes, and a record of %s has %" PRIu64 "%s",
                      last, wanted, check->path, given, given < wanted ? PADDING_HINT : "");
}

bool io_record_check(const io_record *kernel, const io_record *file, const char *path, const io_warnings *warnings,
                     anycl_error *err) {
    anycl_error misplaced = {0};
    layout_check check = {.kernel = kernel, .file = file, .path = path, .err = &misplaced};
    check_names(&check, kernel->items, file->items, 0);
    check.err = err;
    /* A field of the wrong type moves those after it, so it is the cause to report. */
    if (!check_numbers(&check, misplaced.code ? check.misplaced_at : kernel->items[0].size)) return false;
    if (misplaced.code) return anycl_fail(err, misplaced.code, "%s", misplaced.message);
    if (check_size(&check) && check.renamed)
        io_warn(warnings, "%s has no field '%.*s', so the one in its place is taken for it", path,
                (int)check.renamed->name.length, check.renamed->name.bytes);
    return !err->code;
}
