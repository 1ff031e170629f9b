/* Handing columns to the library, and taking a result back, as Arrow record batches. */
#include "io/table.h"
#include <stdlib.h>
#include <string.h>

const char *io_arrow_format(anycl_type type) {
    static const char *const formats[] = {"n", "c", "s", "i", "l", "C", "S", "I", "L", "f", "g"};
    return formats[type];
}

void io_release_borrowed_schema(struct ArrowSchema *schema) { schema->release = NULL; }
void io_release_borrowed_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

bool io_table_describe(io_table *table, anycl_error *err) {
    int64_t rows = (int64_t)table->rows, count = (int64_t)table->count;
    table->schema = (struct ArrowSchema){"+s", .n_children = count, .release = io_release_borrowed_schema};
    table->batch = (struct ArrowArray){rows, .n_children = count, .release = release_array};
    table->schema.children = anycl_allocate(table->count, sizeof(void *), err);
    table->batch.children = anycl_allocate(table->count, sizeof(void *), err);
    if (!table->schema.children || !table->batch.children) return false;
    for (size_t i = 0; i < table->count; i++) {
        io_column *column = &table->columns[i];
        const char *format = column->format ? column->format : "n";
        column->schema = (struct ArrowSchema){format, column->name, .release = io_release_borrowed_schema};
        column->array = (struct ArrowArray){rows, .null_count = -1, .n_buffers = *format == 'U' ? 3 : 2,
                                            .buffers = column->buffers, .release = release_array};
        table->schema.children[i] = &column->schema;
        table->batch.children[i] = &column->array;
    }
    return true;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    *schema = ((io_table *)stream->private_data)->schema;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    io_table *table = stream->private_data;
    *batch = table->was_streamed ? (struct ArrowArray){0} : table->batch;
    for (size_t i = 0; i < table->count; i++) table->columns[i].array.release = release_array;
    table->was_streamed = true;
    return 0;
}

struct ArrowArrayStream *io_table_stream(io_table *table) {
    table->was_streamed = false;
    table->stream = (struct ArrowArrayStream){get_schema, get_next, NULL, io_release_borrowed_stream, table};
    return &table->stream;
}

void io_table_free(io_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        io_column *column = &table->columns[i];
        for (size_t buffer = 0; buffer < 3; buffer++) free(column->owned[buffer]);
        io_array_free(&column->stored);
        free(column->name);
    }
    free(table->schema.children);
    free(table->batch.children);
    free(table->columns);
}

struct io_result_batch {
    struct ArrowArray array;
    uint64_t first_row;
};

static io_result_column describe_column(const struct ArrowSchema *schema) {
    if (schema->dictionary) return (io_result_column){schema->name, ANYCL_COLUMN_STRING, ANYCL_I32};
    for (anycl_type type = ANYCL_I8; type <= ANYCL_F64; type++)
        if (strcmp(schema->format, io_arrow_format(type)) == 0)
            return (io_result_column){schema->name, ANYCL_COLUMN_NUMBER, type};
    if (strcmp(schema->format, "b") == 0) return (io_result_column){schema->name, ANYCL_COLUMN_BOOLEAN, ANYCL_U8};
    if (strcmp(schema->format, "tdD") == 0) return (io_result_column){schema->name, ANYCL_COLUMN_DATE, ANYCL_I32};
    if (strcmp(schema->format, "tDu") == 0) return (io_result_column){schema->name, ANYCL_COLUMN_INTERVAL, ANYCL_I64};
    bool in_nanoseconds = strncmp(schema->format, "tsn", 3) == 0;
    return (io_result_column){schema->name, in_nanoseconds ? ANYCL_COLUMN_TIMESTAMP_NS : ANYCL_COLUMN_TIMESTAMP,
                              ANYCL_I64};
}

bool io_result_append(io_result *result, struct ArrowSchema *schema, struct ArrowArray *batch, anycl_error *err) {
    if (result->schema.release)
        schema->release(schema);
    else
        result->schema = *schema;
    if (!ANYCL_APPEND(&result->batches, ((struct io_result_batch){*batch, result->rows}), err)) {
        batch->release(batch);
        return false;
    }
    result->rows += (uint64_t)batch->length;
    if (!result->columns) result->columns = anycl_allocate((uint64_t)batch->n_children, sizeof *result->columns, err);
    for (; result->columns && result->count < (size_t)batch->n_children; result->count++)
        result->columns[result->count] = describe_column(result->schema.children[result->count]);
    return !err->code;
}

void io_result_free(io_result *result) {
    if (result->schema.release) result->schema.release(&result->schema);
    for (size_t i = 0; i < result->batches.count; i++)
        result->batches.items[i].array.release(&result->batches.items[i].array);
    free(result->batches.items);
    free(result->columns);
    *result = (io_result){0};
}

io_cell io_result_cell(const io_result *result, size_t column, uint64_t row) {
    const struct io_result_batch *batch = result->batches.items;
    for (size_t span = result->batches.count; span > 1; span -= span / 2)
        if (batch[span / 2].first_row <= row) batch += span / 2;
    row -= batch->first_row;
    const struct ArrowArray *array = batch->array.children[column];
    if (array->null_count && !io_bit(array->buffers[0], row)) return (io_cell){0};
    if (result->columns[column].kind == ANYCL_COLUMN_BOOLEAN)
        return (io_cell){io_bit(array->buffers[1], row) ? "\1" : "", 1};
    size_t size = anycl_type_size(result->columns[column].type);
    if (!array->dictionary) return (io_cell){(const char *)array->buffers[1] + row * size, size};
    const int64_t *offsets = (const int64_t *)array->dictionary->buffers[1] + ((const int32_t *)array->buffers[1])[row];
    return (io_cell){(const char *)array->dictionary->buffers[2] + offsets[0], (size_t)(offsets[1] - offsets[0])};
}
