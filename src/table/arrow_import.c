/* Importing Arrow record batches as a table. A stream does not say how long it is, so the chunks of the wanted columns
 * are collected first. Then each column is uploaded into one buffer. */
#include "table/arrow_import.h"
#include "base/arena.h"
#include "table/arrow_field.h"
#include "table/host_column.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct import_column {
    arrow_field field;
    bool supported, wanted;
    arrow_chunk *chunks; /* the importer releases those that have a release callback */
    size_t chunk_count;
} import_column;

typedef struct importer {
    anycl_arena arena;
    const struct ArrowSchema *schema;
    import_column *columns;
    size_t column_count;
    uint64_t rows;
    bool borrows;
} importer;

static bool start(importer *state, const struct ArrowSchema *schema, anycl_column_filter filter, anycl_error *err) {
    if (!schema || !schema->release)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow schema is NULL or released"), false;
    if (!schema->format || strcmp(schema->format, "+s") != 0 || schema->n_children < 0 ||
        (schema->n_children && !schema->children))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "the Arrow data must be a record batch: a struct array of columns"),
               false;
    state->schema = schema;
    state->columns = anycl_arena_take(&state->arena, (size_t)schema->n_children, sizeof(import_column), err);
    if (!state->columns) return false;
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (!schema->children[i]) return anycl_fail(err, ANYCL_ERROR_FORMAT, "a column of the Arrow schema is NULL");
        import_column *column = &state->columns[state->column_count++];
        column->supported = anycl_arrow_field(schema->children[i], &column->field);
        column->wanted = column->supported && (!filter.wants || filter.wants(filter.state, column->field.name));
    }
    return true;
}

/* Adds a batch to the wanted columns. With `moving`, their arrays are moved out of the batch, so that releasing the
 * batch frees only the others. */
static bool collect(importer *state, const struct ArrowArray *batch, bool moving, anycl_error *err) {
    if (!batch || !batch->release) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow batch is NULL or released");
    if (batch->n_children != state->schema->n_children || (batch->n_children && !batch->children) ||
        batch->length < 0 || batch->offset < 0)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "an Arrow batch does not match its schema");
    if (batch->null_count && batch->n_buffers && batch->buffers[0])
        return anycl_fail(err, ANYCL_ERROR_FORMAT,
                          "the Arrow data must be a record batch, in which no whole row is NULL");
    state->rows += (uint64_t)batch->length;
    if (state->rows > ANYCL_TABLE_MAX_ROWS)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "a table can have 2^32 - 1 rows, and the Arrow data has more");
    for (size_t i = 0; i < state->column_count && batch->length; i++) {
        import_column *column = &state->columns[i];
        if (!column->wanted) continue;
        arrow_chunk *chunks = anycl_arena_grow(&state->arena, column->chunks, column->chunk_count, sizeof *chunks, err);
        if (!chunks || !anycl_arrow_chunk(&column->field, batch, batch->children[i], &chunks[column->chunk_count], err))
            return false;
        if (moving)
            batch->children[i]->release = NULL;
        else
            chunks[column->chunk_count].array.release = NULL;
        column->chunks = chunks;
        column->chunk_count++;
    }
    return true;
}

static void write_rows(anycl_buffer *buffer, uint64_t first, uint64_t count, const void *data, anycl_error *err) {
    anycl_buffer *rows = anycl_buffer_view(buffer, first, count, err);
    anycl_write(rows, data, count, err);
    anycl_buffer_free(rows);
}

/* Fixed-width values are uploaded straight to `values`, unless that is NULL. Values of other layouts, and validity, are
 * converted into `host`. */
static void convert_chunks(const import_column *column, anycl_host_column *host, anycl_buffer *values,
                           anycl_error *err) {
    size_t size = anycl_data_type_size(column->field.type);
    uint64_t row = 0;
    for (size_t i = 0; i < column->chunk_count && !err->code; i++) {
        const arrow_chunk *chunk = &column->chunks[i];
        uint8_t *valid = host->valid ? host->valid + row : NULL;
        if (valid) anycl_arrow_validity(&column->field, chunk, valid);
        if (host->values)
            anycl_arrow_convert(&column->field, chunk, (char *)host->values + row * size, valid, &host->strings, err);
        else if (values)
            write_rows(values, row, chunk->count, (const char *)chunk->array.buffers[1] + chunk->first * size, err);
        row += chunk->count;
    }
}

/* Wraps the column's Arrow memory as a buffer. Returns NULL if the device cannot use that memory in place. */
static anycl_buffer *borrow(const anycl_table *table, const import_column *column, anycl_error *err) {
    if (!table->ctx->traits->unified || column->field.layout != ARROW_FIXED || column->chunk_count != 1 || !table->rows)
        return NULL;
    size_t size = anycl_data_type_size(column->field.type);
    char *first = (char *)column->chunks->array.buffers[1] + column->chunks->first * size;
    if ((uintptr_t)first % size) return NULL;
    return anycl_buffer_wrap(table->ctx, anycl_data_type_storage(column->field.type), first, table->rows, err);
}

static void upload_column(anycl_table *table, const import_column *column, bool borrows, anycl_error *err) {
    const arrow_field *field = &column->field;
    bool nullable = false;
    for (size_t i = 0; i < column->chunk_count; i++) nullable |= anycl_arrow_may_be_null(field, &column->chunks[i]);
    anycl_buffer *borrowed = borrows ? borrow(table, column, err) : NULL, *valid = NULL;
    anycl_buffer *values =
        borrowed ? borrowed : anycl_scratch(table->ctx, anycl_data_type_storage(field->type), table->rows, err);
    anycl_host_column host = {.valid = nullable ? anycl_allocate(table->rows, 1, err) : NULL};
    if (field->layout != ARROW_FIXED) host.values = anycl_allocate(table->rows, anycl_data_type_size(field->type), err);
    convert_chunks(column, &host, borrowed ? NULL : values, err);

    anycl_dictionary *dictionary = NULL;
    if (field->type == TYPE_STRING) dictionary = anycl_dictionary_new(&host.strings, host.values, table->rows, err);
    if (host.values) anycl_write(values, host.values, table->rows, err);
    if (host.valid && memchr(host.valid, 0, table->rows)) {
        valid = anycl_scratch(table->ctx, ANYCL_U8, table->rows, err);
        anycl_write(valid, host.valid, table->rows, err);
    }
    anycl_table_append(table, field->name, field->type, values, valid, dictionary, err);
    anycl_dictionary_release(dictionary);
    anycl_buffer_free(values);
    anycl_buffer_free(valid);
    anycl_host_column_free(&host);
}

static void append_absent(anycl_table *table, const import_column *column, const struct ArrowSchema *schema,
                          anycl_error *err) {
    char absent_reason[256] = "was left out when the table was uploaded for another query";
    const char *format = schema->dictionary ? schema->dictionary->format : schema->format;
    if (!column->supported)
        (void)snprintf(absent_reason, sizeof absent_reason,
                       "has a type that anycl lacks (Arrow format \"%.60s\"%s): convert it to a boolean, an integer, a "
                       "float, a date or a string",
                       format ? format : "", schema->dictionary ? ", in a dictionary" : "");
    anycl_table_append_absent(table, column->field.name, absent_reason, err);
}

/* Builds the table unless there is an error, and frees the state either way. */
static anycl_table *finish(importer *state, anycl_context *ctx, anycl_error *err) {
    anycl_table *table = anycl_table_new(ctx, state->rows, err);
    bool entered = table && anycl_enter(ctx, err);
    for (size_t i = 0; i < state->column_count; i++) {
        import_column *column = &state->columns[i];
        if (entered && column->wanted)
            upload_column(table, column, state->borrows, err);
        else if (entered)
            append_absent(table, column, state->schema->children[i], err);
        for (size_t chunk = 0; chunk < column->chunk_count; chunk++) {
            struct ArrowArray *array = &column->chunks[chunk].array;
            if (array->release) array->release(array);
        }
    }
    if (entered) anycl_leave(ctx, err);
    anycl_arena_free(&state->arena);
    if (!err->code) return table;
    anycl_table_free(table);
    return NULL;
}

anycl_table *anycl_import_batch(anycl_context *ctx, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                                anycl_column_filter filter, bool borrows, anycl_error *err) {
    importer state = {.borrows = borrows};
    if (!err->code && start(&state, schema, filter, err)) collect(&state, batch, false, err);
    return finish(&state, ctx, err);
}

static bool stream_succeeded(struct ArrowArrayStream *stream, int status, anycl_error *err) {
    if (status == 0) return true;
    const char *message = stream->get_last_error(stream);
    return anycl_fail(err, ANYCL_ERROR_IO, "the Arrow stream failed with error %d: %s", status,
                      message ? message : "no message");
}

anycl_table *anycl_import_stream(anycl_context *ctx, struct ArrowArrayStream *stream, anycl_column_filter filter,
                                 anycl_error *err) {
    if (!stream || !stream->release || !ctx) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, ctx ? "the Arrow stream is NULL or released" : "the context is NULL");
        return NULL;
    }
    struct ArrowSchema schema = {0};
    if (err->code || !stream_succeeded(stream, stream->get_schema(stream, &schema), err)) return NULL;
    importer state = {0};
    for (bool more = start(&state, &schema, filter, err); more;) {
        struct ArrowArray batch = {0};
        if (!stream_succeeded(stream, stream->get_next(stream, &batch), err) || !batch.release) break;
        more = collect(&state, &batch, true, err);
        batch.release(&batch);
    }
    anycl_table *table = finish(&state, ctx, err);
    if (schema.release) schema.release(&schema);
    return table;
}
