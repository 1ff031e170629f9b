/* Downloading rows of a column to the host, and uploading a column that was built there. */
#include "table/host_column.h"
#include <stdlib.h>
#include <string.h>

static void *download(anycl_buffer *buffer, uint64_t first, uint64_t count, anycl_error *err) {
    void *data = anycl_allocate(count, buffer->element_size, err);
    anycl_buffer *rows = anycl_buffer_view(buffer, first, count, err);
    anycl_read(rows, data, count, err);
    anycl_buffer_free(rows);
    return data;
}

bool anycl_host_column_download(anycl_host_column *host, const anycl_device_column *column, uint64_t first,
                                uint64_t count, anycl_error *err) {
    *host = (anycl_host_column){column->type, count, .dictionary = column->dictionary};
    host->values = download(column->public.values, first, count, err);
    if (column->public.valid) host->valid = download(column->public.valid, first, count, err);
    return !err->code;
}

anycl_datum anycl_host_column_get(const anycl_host_column *host, uint64_t row) {
    if (host->valid && !host->valid[row]) return ANYCL_NULL_DATUM;
    anycl_datum value = anycl_datum_load(host->type, host->values, row);
    if (host->type == TYPE_STRING) value.string = anycl_dictionary_at(host->dictionary, (uint32_t)value.integer);
    return value;
}

bool anycl_host_column_push(anycl_host_column *host, anycl_datum value, anycl_error *err) {
    size_t rows = host->count + 1, size = anycl_data_type_size(host->type);
    if (!anycl_array_reserve(&host->values, &host->values_capacity, rows, size, err) ||
        !anycl_array_reserve(&host->valid, &host->valid_capacity, rows, sizeof *host->valid, err))
        return false;
    host->valid[host->count] = !value.null;
    if (value.null)
        value = (anycl_datum){0};
    else if (host->type == TYPE_STRING)
        value.integer = anycl_intern(&host->strings, value.string, err);
    anycl_datum_store(host->type, host->values, host->count++, value);
    return !err->code;
}

static anycl_buffer *upload(anycl_context *ctx, anycl_type type, const void *data, uint64_t count, anycl_error *err) {
    anycl_buffer *buffer = anycl_scratch(ctx, type, count, err);
    if (count) anycl_write(buffer, data, count, err);
    return buffer;
}

bool anycl_host_column_upload(anycl_host_column *host, anycl_table *table, const char *name, anycl_error *err) {
    anycl_dictionary *dictionary = NULL;
    if (host->type == TYPE_STRING) dictionary = anycl_dictionary_new(&host->strings, host->values, host->count, err);
    bool has_nulls = host->valid && memchr(host->valid, 0, host->count);
    anycl_buffer *values = upload(table->ctx, anycl_data_type_storage(host->type), host->values, host->count, err);
    anycl_buffer *valid = has_nulls ? upload(table->ctx, ANYCL_U8, host->valid, host->count, err) : NULL;
    anycl_table_append(table, name, host->type, values, valid, dictionary, err);
    anycl_buffer_free(values);
    anycl_buffer_free(valid);
    anycl_dictionary_release(dictionary);
    return !err->code;
}

void anycl_host_column_free(anycl_host_column *host) {
    free(host->values);
    free(host->valid);
    anycl_interner_free(&host->strings);
    *host = (anycl_host_column){0};
}
