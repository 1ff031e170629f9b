/* Host arrays, and choosing the format that they are read and written in. */
#include "cli/formats/array.h"
#include "cli/formats/number.h"
#include "cli/formats/output.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

bool cli_array_new(cli_array *array, anycl_type type, uint64_t count, anycl_error *err) {
    enum { ALIGNMENT = 4096 };
    *array = (cli_array){.type = type, .count = count};
    size_t size = anycl_type_size(type);
    if (err->code) return false;
    if (count > SIZE_MAX / 16 || posix_memalign(&array->block, ALIGNMENT, count * size + 1) != 0)
        return cli_fail(err, ANYCL_ERROR_MEMORY, "not enough memory for %" PRIu64 " elements of %s", count,
                        anycl_type_name(type));
    array->data = array->block;
    return true;
}

bool cli_array_like(cli_array *array, const cli_array *model, anycl_type type, anycl_error *err) {
    cli_array shaped = *model;
    bool allocated = cli_array_new(array, type, shaped.count, err);
    array->is_bool = shaped.is_bool && type == shaped.type;
    array->dimensions = shaped.dimensions;
    memcpy(array->shape, shaped.shape, sizeof shaped.shape);
    return allocated;
}

void cli_array_free(cli_array *array) {
    if (array->mapped_bytes)
        munmap(array->block, array->mapped_bytes);
    else
        free(array->block);
    *array = (cli_array){0};
}

static void read_stream(cli_array *array, FILE *stream, const char *path, anycl_type type, anycl_error *err) {
    char start[6];
    size_t length = fread(start, 1, sizeof start, stream);
    if (ferror(stream))
        cli_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (length == sizeof start && memcmp(start, "\x93NUMPY", sizeof start) == 0)
        cli_npy_read(array, stream, path, err);
    else if (length >= 4 && memcmp(start, "PK\3\4", 4) == 0)
        cli_fail(err, ANYCL_ERROR_FORMAT, "%s is a zip archive, such as .npz or .xlsx; give one .npy file, or text",
                 path);
    else if (cli_has_extension(path, ".npy"))
        cli_fail(err, ANYCL_ERROR_FORMAT, "%s %s", path,
                 length < sizeof start ? "is cut short in its .npy header" : "does not start as an .npy file does");
    else
        cli_lines_read(array, start, length, stream, path, type, err);
    if (type != ANYCL_RECORD && array->type != type)
        cli_fail(err, ANYCL_ERROR_FORMAT, "%s holds %s, not %s", path, anycl_type_name(array->type),
                 anycl_type_name(type));
}

bool cli_array_read(cli_array *array, const char *path, anycl_type type, anycl_error *err) {
    *array = (cli_array){0};
    if (err->code) return false;
    bool standard = strcmp(path, "-") == 0;
    FILE *stream = standard ? stdin : fopen(path, "rbe");
    if (!stream) return cli_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    read_stream(array, stream, standard ? "standard input" : path, type, err);
    if (!standard) fclose(stream);
    if (err->code) cli_array_free(array);
    return !err->code;
}

bool cli_array_write(const cli_array *array, const char *path, anycl_error *err) {
    FILE *stream = cli_output(path, err);
    if (!stream) return false;
    size_t size = anycl_type_size(array->type);
    if (cli_has_extension(path, ".npy")) {
        cli_npy_write_header(array, stream);
        if (array->count) fwrite(array->data, size, array->count, stream);
        return true;
    }
    for (uint64_t i = 0; i < array->count && !ferror(stream); i++) {
        char text[CLI_NUMBER_LENGTH];
        size_t length = cli_format_number(text, array->type, (const char *)array->data + i * size);
        text[length] = '\n';
        fwrite(text, 1, length + 1, stream);
    }
    return true;
}

anycl_buffer *cli_array_input(anycl_context *ctx, cli_array *array, anycl_error *err) {
    return anycl_buffer_wrap(ctx, array->type, array->data, array->count, err);
}

anycl_buffer *cli_array_output(anycl_context *ctx, cli_array *array, anycl_error *err) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.wrap = array->data;
    options.uninitialized = true;
    return anycl_buffer_create(ctx, array->type, array->count, &options, err);
}
