/* Host arrays, and choosing the format that they are read and written in. */
#include "io/array.h"
#include "base/system.h"
#include "io/input.h"
#include "io/number.h"
#include "io/output.h"
#include "io/record.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool io_array_new(io_array *array, anycl_type type, uint64_t count, anycl_error *err) {
    *array = (io_array){.type = type, .count = count};
    if (err->code) return false;
    if (count <= SIZE_MAX / 16)
        array->block = anycl_allocate_pages(count * anycl_type_size(type) + 1, &(anycl_error){0});
    if (!array->block)
        return anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory for %" PRIu64 " elements of %s", count,
                          anycl_type_name(type));
    array->data = array->block;
    return true;
}

bool io_array_like(io_array *array, const io_array *model, anycl_type type, anycl_error *err) {
    io_array shaped = *model;
    bool allocated = io_array_new(array, type, shaped.count, err);
    /* An array that is given memory of its own shape keeps the text that it already owns. */
    if (shaped.fields && type == shaped.type) {
        array->fields = array == model ? shaped.fields : anycl_duplicate(shaped.fields, err);
        array->record_size = shaped.record_size;
    }
    if (type == shaped.type) {
        array->is_bool = shaped.is_bool;
        array->time_format = shaped.time_format;
        array->characters = shaped.characters;
    }
    array->dimensions = shaped.dimensions;
    memcpy(array->shape, shaped.shape, sizeof shaped.shape);
    return allocated && !err->code;
}

void io_array_free(io_array *array) {
    if (array->mapped_bytes)
        io_input_unmap(array->block);
    else
        free(array->block);
    free(array->fields);
    *array = (io_array){0};
}

bool io_array_convert(io_array *array, anycl_type type, const char *path, anycl_error *err) {
    if (err->code || array->type == type) return !err->code;
    if (array->type > ANYCL_U64)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %s; save it as integers", path,
                          anycl_type_name(array->type));
    io_array converted = {0};
    size_t from_size = anycl_type_size(array->type), size = anycl_type_size(type);
    io_array_like(&converted, array, type, err);
    for (uint64_t i = 0; i < array->count && !err->code; i++) {
        const char *element = (const char *)array->data + i * from_size;
        if (io_convert_integer(array->type, element, type, (char *)converted.data + i * size)) continue;
        char text[IO_NUMBER_LENGTH];
        io_format_number(text, array->type, element);
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, index %" PRIu64 ": %s is out of range for %s", path, i, text,
                   anycl_type_name(type));
    }
    io_array_free(array);
    *array = converted;
    return !err->code;
}

static void read_stream(io_reader *reader, anycl_type type, bool in_parts, anycl_error *err) {
    const char *path = reader->path;
    char start[6];
    size_t length = fread(start, 1, sizeof start, reader->stream);
    if (ferror(reader->stream))
        anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (length == sizeof start && memcmp(start, "\x93NUMPY", sizeof start) == 0)
        io_npy_open(reader, in_parts, err);
    else if (length >= 4 && memcmp(start, "PK\3\4", 4) == 0)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is a zip archive, such as .npz or .xlsx; give one .npy file, or text",
                   path);
    else if (io_has_extension(path, ".npy"))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s %s", path,
                   length < sizeof start ? "is cut short in its .npy header" : "does not start as an .npy file does");
    else
        io_lines_read(&reader->array, start, length, reader->stream, path, type, reader->warnings, err);
}

static void close_stream(io_reader *reader) {
    if (reader->stream && reader->stream != stdin) fclose(reader->stream);
    reader->stream = NULL;
}

/* The reader starts with only its warnings and `is_argument` set. */
static bool open_reader(io_reader *reader, const char *path, anycl_type type, bool in_parts, anycl_error *err) {
    if (err->code) return false;
    bool standard = strcmp(path, "-") == 0;
    reader->path = standard ? "standard input" : path;
    reader->stream = standard ? stdin : fopen(path, "rbe");
    if (!reader->stream) return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    uint64_t size = io_input_size(reader->stream);
    read_stream(reader, type, in_parts, err);
    io_input_check_size(reader->stream, size, reader->path, err);
    if (err->code) io_array_free(&reader->array);
    if (err->code || !in_parts || reader->array.data) close_stream(reader);
    return !err->code;
}

static bool check_type(io_reader *reader, anycl_type type, anycl_error *err) {
    if (type != ANYCL_RECORD && reader->array.type != type)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %s, not %s", reader->path, anycl_type_name(reader->array.type),
                   anycl_type_name(type));
    if (err->code) io_reader_close(reader);
    return !err->code;
}

bool io_array_read(io_array *array, const char *path, anycl_type type, const io_warnings *warnings, anycl_error *err) {
    io_reader reader = {.warnings = warnings};
    if (open_reader(&reader, path, type, false, err)) check_type(&reader, type, err);
    *array = reader.array;
    return !err->code;
}

bool io_array_read_any(io_array *array, const char *path, anycl_type text_type, const io_warnings *warnings,
                       anycl_error *err) {
    io_reader reader = {.warnings = warnings};
    open_reader(&reader, path, text_type, false, err);
    *array = reader.array;
    return !err->code;
}

bool io_array_read_argument(io_array *array, const char *path, anycl_type text_type, const io_warnings *warnings,
                            anycl_error *err) {
    io_reader reader = {.warnings = warnings, .is_argument = true};
    open_reader(&reader, path, text_type, false, err);
    *array = reader.array;
    return !err->code;
}

bool io_reader_open(io_reader *reader, const char *path, anycl_type type, const io_warnings *warnings,
                    anycl_error *err) {
    *reader = (io_reader){.warnings = warnings};
    return open_reader(reader, path, type, true, err) && check_type(reader, type, err);
}

void *io_reader_next(io_reader *reader, uint64_t count, anycl_error *err) {
    if (err->code) return NULL;
    uint64_t first = reader->position;
    reader->position += count;
    if (!reader->stream) return (char *)reader->array.data + first * anycl_type_size(reader->array.type);
    if (!reader->part.data || reader->part.count < count) {
        io_array_free(&reader->part);
        if (!io_array_new(&reader->part, reader->array.type, count, err)) return NULL;
    }
    reader->part.count = count;
    return io_npy_read_part(reader, &reader->part, err) ? reader->part.data : NULL;
}

void io_reader_close(io_reader *reader) {
    close_stream(reader);
    io_array_free(&reader->array);
    io_array_free(&reader->part);
}

bool io_writer_open(io_writer *writer, const io_array *model, const char *path, anycl_error *err) {
    *writer = (io_writer){.path = path && strcmp(path, "-") != 0 ? path : "to standard output",
                          .stream = io_output(path, err),
                          .type = model->type,
                          .binary = io_has_extension(path, ".npy")};
    if (!writer->stream) return false;
    /* As text, an element takes at least a digit and a newline. */
    double least_bytes = (double)model->count * (double)(writer->binary ? anycl_type_size(model->type) : 2);
    if (io_output_has_room(writer->stream, writer->path, least_bytes, err) && writer->binary)
        io_npy_write_header(model, writer->stream);
    return !err->code;
}

static void write_lines(const io_writer *writer, const char *data, uint64_t count) {
    char block[65536];
    size_t size = anycl_type_size(writer->type), length = 0;
    for (uint64_t i = 0; i < count; i++, data += size) {
        if (writer->all_ones && memcmp(data, &(uint64_t){UINT64_MAX}, size) == 0)
            length += (size_t)snprintf(block + length, IO_NUMBER_LENGTH, "%s", writer->all_ones);
        else
            length += io_format_number(block + length, writer->type, data);
        block[length++] = '\n';
        if (length < sizeof block - IO_NUMBER_LENGTH && i + 1 < count) continue;
        if (fwrite(block, 1, length, writer->stream) != length) return;
        length = 0;
    }
}

bool io_writer_add(io_writer *writer, const void *data, uint64_t count, anycl_error *err) {
    if (err->code || !count) return !err->code;
    if (writer->binary)
        fwrite(data, anycl_type_size(writer->type), count, writer->stream);
    else
        write_lines(writer, data, count);
    return !ferror(writer->stream) ||
           anycl_fail(err, ANYCL_ERROR_IO, "cannot write %s: %s", writer->path, strerror(errno));
}

/* Spaces separate the numbers of a record. Bytes of unknown meaning are one hexadecimal word. */
static void write_record(FILE *stream, const io_leaves *leaves, const unsigned char *record) {
    for (const io_leaf *leaf = leaves->items; leaf < leaves->items + leaves->count; leaf++) {
        char number[IO_NUMBER_LENGTH] = "";
        if (leaf->field->kind == IO_FIELD_NUMBER) io_format_number(number, leaf->field->type, record + leaf->offset);
        fprintf(stream, "%s%s", leaf == leaves->items ? "" : " ", number);
        for (uint64_t i = 0; leaf->field->kind == IO_FIELD_BYTES && i < leaf->field->size; i++)
            fprintf(stream, "%02x", record[leaf->offset + i]);
    }
    fputc('\n', stream);
}

static bool write_records(const io_writer *writer, const io_array *array, anycl_error *err) {
    io_record record;
    io_leaves leaves = {0};
    if (io_record_parse(&record, array->fields, "the array", err) && io_record_leaves(&record, &leaves, err))
        for (uint64_t offset = 0; offset < array->count; offset += array->record_size)
            write_record(writer->stream, &leaves, (const unsigned char *)array->data + offset);
    free(leaves.items);
    free(record.items);
    if (ferror(writer->stream)) anycl_fail(err, ANYCL_ERROR_IO, "cannot write %s: %s", writer->path, strerror(errno));
    return !err->code;
}

bool io_array_write(const io_array *array, const char *path, anycl_error *err) {
    io_writer writer;
    if (!io_writer_open(&writer, array, path, err)) return false;
    if (array->fields && !writer.binary) return write_records(&writer, array, err);
    return io_writer_add(&writer, array->data, array->count, err);
}

anycl_buffer *io_array_input(anycl_context *ctx, io_array *array, anycl_error *err) {
    return anycl_buffer_wrap(ctx, array->type, array->data, array->count, err);
}

anycl_buffer *io_array_output(anycl_context *ctx, io_array *array, anycl_error *err) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.wrap = array->data;
    options.uninitialized = true;
    return anycl_buffer_create(ctx, array->type, array->count, &options, err);
}
