/* A table as a folder: NAME.npy for each column, and beside one that has NULLs a boolean NAME.valid.npy. */
#include "io/array.h"
#include "io/output.h"
#include "io/table.h"
#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const char values_suffix[] = ".npy", valid_suffix[] = ".valid.npy";

static bool path_of(char path[PATH_MAX], const char *folder, const char *name, const char *suffix, anycl_error *err) {
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (snprintf(path, PATH_MAX, "%s%s%s%s", folder, slash, name, suffix) < PATH_MAX) return true;
    return anycl_fail(err, ANYCL_ERROR_IO, "the path of the column \"%.100s\" is too long", name);
}

typedef struct folder_reader {
    const char *folder;
    uint64_t rows;
    char counted[PATH_MAX]; /* the file that gave `rows`, or "" */
} folder_reader;

static bool read_array(folder_reader *reader, io_array *array, const char *path, anycl_error *err) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    io_reader file = {.path = path, .stream = stream, .is_column = true};
    char magic[6];
    if (fread(magic, sizeof magic, 1, stream) == 1 && memcmp(magic, "\x93NUMPY", sizeof magic) == 0)
        io_npy_open(&file, false, err);
    else
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is not an .npy file", path);
    fclose(stream);
    *array = file.array;
    if (err->code) return false;
    uint64_t rows = array->characters ? array->count / array->characters : array->count;
    if (array->dimensions > 1 && array->shape[0] != rows)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has %zu dimensions, and a column has one", path,
                          array->dimensions);
    if (!reader->counted[0]) {
        memcpy(reader->counted, path, strlen(path) + 1);
        reader->rows = rows;
    }
    return rows == reader->rows || anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has %" PRIu64 " rows, but %s has %" PRIu64,
                                              path, rows, reader->counted, reader->rows);
}

static uint8_t *packed(const io_array *booleans, anycl_error *err) {
    uint8_t *bits = anycl_allocate(booleans->count / 8 + 1, 1, err);
    for (uint64_t row = 0; bits && row < booleans->count; row++)
        if (((const uint8_t *)booleans->data)[row]) io_set_bit(bits, row);
    return bits;
}

/* NaT is NULL. Arrow's dates are narrower than NumPy's. */
static void take_times(io_column *column, const char *path, anycl_error *err) {
    const io_array *stored = &column->stored;
    column->format = stored->time_format;
    int32_t *days = column->owned[1] =
        strcmp(column->format, "tdD") == 0 ? anycl_allocate(stored->count, sizeof *days, err) : NULL;
    uint8_t *valid = column->owned[0] = anycl_allocate(stored->count / 8 + 1, 1, err);
    for (uint64_t row = 0; valid && row < stored->count && !err->code; row++) {
        int64_t time = ((const int64_t *)stored->data)[row];
        if (time == INT64_MIN) continue;
        io_set_bit(valid, row);
        if (days && (days[row] = (int32_t)time) != time)
            anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, row %" PRIu64 ": the date is out of range", path, row + 1);
    }
}

/* NumPy pads UTF-32 with zeros. As UTF-8 it is never longer. */
static void take_strings(io_column *column, uint64_t rows, const char *path, anycl_error *err) {
    const io_array *stored = &column->stored;
    int64_t *offsets = column->owned[1] = anycl_allocate(rows + 1, sizeof *offsets, err);
    size_t room = stored->count * sizeof(uint32_t);
    char *start = column->owned[2] = anycl_allocate(room, 1, err), *next = start;
    iconv_t encoder = iconv_open("UTF-8", "UTF-32LE");
    for (uint64_t row = 0; offsets && start && row < rows && !err->code; row++) {
        uint32_t *characters = (uint32_t *)stored->data + row * stored->characters;
        size_t count = stored->characters;
        while (count && !characters[count - 1]) count--;
        if (iconv(encoder, &(char *){(char *)characters}, &(size_t){count * sizeof *characters}, &next, &room) ==
            (size_t)-1)
            anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, row %" PRIu64 ": the string is not Unicode text", path, row + 1);
        offsets[row + 1] = next - start;
    }
    if (encoder != (iconv_t)-1) iconv_close(encoder);
    column->format = "U";
}

static void take_validity(folder_reader *reader, io_column *column, const char *path, anycl_error *err) {
    io_array valid = {0};
    if (read_array(reader, &valid, path, err) && !valid.is_bool)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s must hold booleans: false where \"%.100s\" is NULL", path,
                   column->name);
    uint8_t *bits = packed(&valid, err), *earlier = column->owned[0];
    for (uint64_t i = 0; bits && earlier && i <= valid.count / 8; i++) bits[i] &= earlier[i];
    free(earlier);
    column->owned[0] = bits;
    io_array_free(&valid);
}

static void read_column(folder_reader *reader, io_column *column, anycl_error *err) {
    char path[PATH_MAX];
    io_array *stored = &column->stored;
    if (!path_of(path, reader->folder, column->name, values_suffix, err) || !read_array(reader, stored, path, err))
        return;
    column->format = stored->is_bool ? "b" : io_arrow_format(stored->type);
    if (stored->is_bool) column->owned[1] = packed(stored, err);
    if (stored->time_format) take_times(column, path, err);
    if (stored->characters) take_strings(column, reader->rows, path, err);
    if (path_of(path, reader->folder, column->name, valid_suffix, err) && access(path, F_OK) == 0)
        take_validity(reader, column, path, err);
    memcpy(column->buffers, column->owned, sizeof column->buffers);
    if (!column->buffers[1]) column->buffers[1] = stored->data;
}

static int is_column_file(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcmp(extension, values_suffix) == 0 &&
           !io_has_extension(entry->d_name, valid_suffix);
}

bool io_folder_read(io_table *table, const char *path, const anycl_query *query, anycl_error *err) {
    struct dirent **entries = NULL;
    int found = scandir(path, &entries, is_column_file, alphasort);
    if (found < 0) anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    if (found == 0) anycl_fail(err, ANYCL_ERROR_FORMAT, "the folder %s holds no .npy file", path);
    size_t count = found > 0 ? (size_t)found : 0;
    table->columns = anycl_allocate(count, sizeof(io_column), err);
    folder_reader reader = {.folder = path};
    for (size_t i = 0; table->columns && i < count && !err->code; i++) {
        io_column *column = &table->columns[table->count++];
        column->name = strndup(entries[i]->d_name, strlen(entries[i]->d_name) - strlen(values_suffix));
        if (!column->name) anycl_fail(err, ANYCL_ERROR_MEMORY, "out of memory for the columns");
        /* A query such as count(*) names no column, and then the last one gives the number of rows. */
        else if (anycl_query_uses(query, column->name) || (i + 1 == count && !reader.counted[0]))
            read_column(&reader, column, err);
    }
    for (size_t i = 0; i < count; i++) free(entries[i]);
    free(entries);
    table->rows = reader.rows;
    return io_table_describe(table, err);
}

/* For the types that io_npy_write_header does not know. */
static void write_header(FILE *stream, const char *type, uint64_t rows) {
    enum { LENGTH = 128 - 10 };
    char header[LENGTH];
    (void)snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': False, 'shape': (%" PRIu64 ",), }", type,
                   rows);
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, LENGTH, 0, LENGTH - 1, header);
}

static void write_times(FILE *stream, const io_result *result, size_t column) {
    static const char *const types[] = {[ANYCL_COLUMN_DATE] = "<M8[D]",
                                        [ANYCL_COLUMN_TIMESTAMP] = "<M8[us]",
                                        [ANYCL_COLUMN_TIMESTAMP_NS] = "<M8[ns]",
                                        [ANYCL_COLUMN_INTERVAL] = "<m8[us]"};
    write_header(stream, types[result->columns[column].kind], result->rows);
    for (uint64_t row = 0; row < result->rows; row++) {
        io_cell cell = io_result_cell(result, column, row);
        int64_t time = INT64_MIN;
        if (cell.bytes) time = cell.length == sizeof time ? *(const int64_t *)cell.bytes : *(const int32_t *)cell.bytes;
        fwrite_unlocked(&time, sizeof time, 1, stream);
    }
}

/* Writes a string as UTF-32 unless `stream` is NULL, and returns the number of characters. */
static size_t write_characters(FILE *stream, io_cell text) {
    size_t count = 0;
    for (size_t at = 0; at < text.length; count++) {
        wchar_t character = L'?';
        size_t bytes = mbrtowc(&character, text.bytes + at, text.length - at, &(mbstate_t){0});
        at += bytes >= 1 && bytes <= text.length - at ? bytes : 1;
        if (stream) fwrite_unlocked(&character, sizeof character, 1, stream);
    }
    return count;
}

static void write_strings(FILE *stream, const io_result *result, size_t column) {
    setlocale(LC_CTYPE, "C.UTF-8");
    size_t width = 1;
    for (uint64_t row = 0; row < result->rows; row++) {
        size_t count = write_characters(NULL, io_result_cell(result, column, row));
        if (count > width) width = count;
    }
    char type[32];
    (void)snprintf(type, sizeof type, "<U%zu", width);
    write_header(stream, type, result->rows);
    for (uint64_t row = 0; row < result->rows; row++)
        for (size_t count = write_characters(stream, io_result_cell(result, column, row)); count < width; count++)
            fwrite_unlocked(L"", sizeof(wchar_t), 1, stream);
}

/* Under a NULL, a float is NaN and anything else is zero. */
static void write_numbers(FILE *stream, const io_result *result, size_t column) {
    anycl_type type = result->columns[column].type;
    io_npy_write_header(&(io_array){type, result->columns[column].kind == ANYCL_COLUMN_BOOLEAN, .count = result->rows},
                        stream);
    const void *missing = type == ANYCL_F32 ? (const void *)&(float){NAN} : &(double){type == ANYCL_F64 ? NAN : 0};
    for (uint64_t row = 0; row < result->rows; row++) {
        io_cell number = io_result_cell(result, column, row);
        fwrite_unlocked(number.bytes ? number.bytes : missing, anycl_type_size(type), 1, stream);
    }
}

/* One that an earlier result left is replaced even if there is no NULL now. */
static void write_validity(const io_result *result, size_t column, const char *path, anycl_error *err) {
    bool needed = access(path, F_OK) == 0;
    for (uint64_t row = 0; row < result->rows && !needed; row++) needed = !io_result_cell(result, column, row).bytes;
    FILE *stream = needed ? io_output(path, err) : NULL;
    if (!stream) return;
    io_npy_write_header(&(io_array){ANYCL_U8, true, .count = result->rows}, stream);
    for (uint64_t row = 0; row < result->rows; row++)
        putc_unlocked(io_result_cell(result, column, row).bytes != NULL, stream);
    io_output_finish(stream, err);
}

static void write_column(const io_result *result, size_t position, const char *folder, anycl_error *err) {
    const io_result_column *column = &result->columns[position];
    char path[PATH_MAX];
    FILE *stream = path_of(path, folder, column->name, values_suffix, err) ? io_output(path, err) : NULL;
    if (!stream) return;
    if (column->kind == ANYCL_COLUMN_NUMBER || column->kind == ANYCL_COLUMN_BOOLEAN)
        write_numbers(stream, result, position);
    else if (column->kind == ANYCL_COLUMN_STRING)
        write_strings(stream, result, position);
    else
        write_times(stream, result, position);
    io_output_finish(stream, err);
    if (path_of(path, folder, column->name, valid_suffix, err)) write_validity(result, position, path, err);
}

static bool has_column_for(const io_result *result, const char *file) {
    size_t length = strlen(file) - strlen(values_suffix);
    for (size_t i = 0; i < result->count; i++)
        if (strlen(result->columns[i].name) == length && strncmp(result->columns[i].name, file, length) == 0)
            return true;
    return false;
}

/* Such a column would be read as a part of the result. It is not removed, since anycl may not have written it. */
static void refuse_other_columns(const io_result *result, const char *path, anycl_error *err) {
    struct dirent **entries = NULL;
    int found = scandir(path, &entries, is_column_file, alphasort);
    for (int i = 0; i < found; i++) {
        if (!has_column_for(result, entries[i]->d_name))
            anycl_fail(
                err, ANYCL_ERROR_ARGUMENT,
                "the folder %s holds %s, which is no column of this result; remove it, or write to another folder",
                path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

void io_folder_write(const io_result *result, const char *path, anycl_error *err) {
    for (size_t i = 0; i < result->count; i++) {
        const char *name = result->columns[i].name;
        if (!*name || *name == '.' || strchr(name, '/') || io_has_extension(name, ".valid") || strlen(name) > 200)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                       "the column \"%.100s\" cannot be a file's name; give it another with AS", name);
        for (size_t other = 0; other < i; other++)
            if (strcmp(name, result->columns[other].name) == 0)
                anycl_fail(err, ANYCL_ERROR_ARGUMENT, "two columns are named \"%.100s\"; give one another name with AS",
                           name);
    }
    refuse_other_columns(result, path, err);
    if (err->code || !io_output_folder(path, err)) return;
    for (size_t i = 0; i < result->count; i++) write_column(result, i, path, err);
}
