/* A CSV file as a table. */
#include "io/csv.h"
#include "io/input.h"
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A file is mapped, and a pipe is read. */
typedef struct contents {
    char *bytes;
    size_t length;
    bool mapped;
} contents;

static void read_stream(contents *file, FILE *stream, const char *path, anycl_error *err) {
    size_t size = io_input_size(stream);
    void *mapping = size && ftello(stream) == 0 ? io_input_map(stream, path, size, false) : NULL;
    if (mapping) {
        *file = (contents){mapping, size, true};
        return;
    }
    /* This reads to the end, or to a zero byte, which is then refused. */
    ssize_t length = getdelim(&file->bytes, &(size_t){0}, '\0', stream);
    if (length < 0 && !feof(stream)) anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    file->length = length < 0 ? 0 : (size_t)length;
}

/* How many bytes are UTF-8 with no zero among them. */
static size_t valid_length(const contents *file) {
    char *at = file->bytes;
    size_t left = strnlen(at, file->length);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (bool more = decoder != (iconv_t)-1; more;) {
        char characters[1 << 16], *out = characters;
        more = iconv(decoder, &at, &left, &out, &(size_t){sizeof characters}) == (size_t)-1 && errno == E2BIG;
    }
    if (decoder != (iconv_t)-1) iconv_close(decoder);
    return (size_t)(at - file->bytes);
}

static bool check_text(const contents *file, const char *path, anycl_error *err) {
    if (file->length == 0)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is empty; a CSV file starts with a header", path);
    size_t valid = valid_length(file);
    if (valid == file->length) return true;
    uint64_t line = 1;
    for (size_t i = 0; i < valid; i++)
        line += file->bytes[i] == '\n' || (file->bytes[i] == '\r' && file->bytes[i + 1] != '\n');
    return anycl_fail(err, ANYCL_ERROR_FORMAT,
                      "%s, line %" PRIu64 ": the byte 0x%02X is not UTF-8 text; save the file as CSV in UTF-8", path,
                      line, (unsigned char)file->bytes[valid]);
}

typedef struct reader {
    const anycl_query *query;
    csv_conventions conventions;
    uint64_t header_line, rows;
    uint64_t empty_rows, first_empty_line;
    csv_column *columns;
    size_t count;
    anycl_error *err;
} reader;

static bool take_header(reader *state, const csv_row *row) {
    state->header_line = row->line;
    state->columns = anycl_allocate(row->count, sizeof(csv_column), state->err);
    for (const char *cell = row->cells; state->columns && state->count < row->count; cell = csv_next_cell(cell)) {
        char unnamed[32];
        (void)snprintf(unnamed, sizeof unnamed, "column%zu", state->count);
        csv_column *column = &state->columns[state->count++];
        column->name = strdup(*cell ? cell : unnamed);
        bool used = anycl_query_uses(state->query, column->name);
        if (used) column->stream = open_memstream(&column->cells, &column->cells_length);
        if (!column->name || (used && !column->stream))
            return anycl_fail(state->err, ANYCL_ERROR_MEMORY, "out of memory for the columns");
        column->unnamed = !*cell;
    }
    return true;
}

static bool refuse_ragged(const reader *state, const csv_row *row) {
    char delimiter = state->conventions.options.delimiter;
    return anycl_fail(state->err, ANYCL_ERROR_FORMAT,
                      "%s, line %" PRIu64 ": %zu cell%s, but the header on line %" PRIu64
                      " has %zu (separated by '%s'; see --delimiter)",
                      state->conventions.path, row->line, row->count, row->count == 1 ? "" : "s", state->header_line,
                      state->count, delimiter == '\t' ? "\\t" : (char[]){delimiter, '\0'});
}

static bool take_row(const csv_row *row, void *user) {
    reader *state = user;
    if (row->line < state->header_line) return true;
    if (!state->columns) return take_header(state, row);
    if (row->filled == 0 && row->count != state->count) return true;
    if (row->count < state->count) return refuse_ragged(state, row);
    const char *cell = row->cells;
    for (size_t i = 0; i < row->count; i++, cell = csv_next_cell(cell)) {
        if (i >= state->count && *cell) return refuse_ragged(state, row);
        if (i >= state->count) continue; /* after a trailing separator */
        state->columns[i].unnamed &= !*cell;
        io_csv_column_add(&state->columns[i], cell, row->line, &state->conventions);
    }
    if (row->filled == 0 && state->empty_rows++ == 0) state->first_empty_line = row->line;
    state->rows++;
    return true;
}

static void finish(io_table *table, reader *state, anycl_error *err) {
    const char *path = state->conventions.path;
    if (!state->columns) {
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is blank; a CSV file starts with a header", path);
        return;
    }
    if (state->empty_rows && state->count > 1 && !err->code)
        io_warn(state->conventions.options.warnings,
                "%s: took %" PRIu64 " line%s of nothing but separators, from line %" PRIu64 ", as rows of NULLs", path,
                state->empty_rows, state->empty_rows == 1 ? "" : "s", state->first_empty_line);
    table->rows = state->rows;
    table->columns = anycl_allocate(state->count, sizeof(io_column), err);
    for (size_t i = 0; table->columns && i < state->count; i++)
        if (!state->columns[i].unnamed)
            table->columns[table->count++] =
                io_csv_column_finish(&state->columns[i], state->rows, &state->conventions, err);
}

static void parse(io_table *table, const contents *file, reader *state, anycl_error *err) {
    size_t mark = file->length >= 3 && memcmp(file->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    csv_text text = {state->conventions.path, file->bytes + mark, file->length - mark,
                     state->conventions.options.delimiter};
    state->header_line = io_csv_find_header(&text, state->conventions.options.warnings);
    state->conventions.options.delimiter = text.delimiter;
    io_csv_scan(&text, take_row, state, err);
    finish(table, state, err);
    for (size_t i = 0; i < state->count; i++) io_csv_column_free(&state->columns[i]);
    free(state->columns);
}

bool io_csv_read(io_table *table, const char *path, const anycl_query *query, const io_csv_options *options,
                 anycl_error *err) {
    if (err->code) return false;
    bool standard = strcmp(path, "-") == 0;
    FILE *stream = standard ? stdin : fopen(path, "rbe");
    if (!stream) return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    reader state = {query, {standard ? "standard input" : path, *options, false}, .err = err};
    contents file = {0};
    read_stream(&file, stream, state.conventions.path, err);
    if (!standard) fclose(stream);
    if (!err->code && check_text(&file, state.conventions.path, err)) parse(table, &file, &state, err);
    if (file.mapped)
        io_input_unmap(file.bytes);
    else
        free(file.bytes);
    io_inputs_check(err);
    return io_table_describe(table, err);
}
