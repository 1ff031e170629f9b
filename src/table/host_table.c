/* Building, joining, downloading and uploading host tables. */
#include "table/host_table.h"
#include <stdlib.h>
#include <string.h>

anycl_host_table *anycl_host_table_new(size_t columns, uint64_t rows, anycl_error *err) {
    anycl_host_table *table = anycl_allocate(1, sizeof *table + columns * sizeof *table->columns, err);
    if (table) *table = (anycl_host_table){rows, columns};
    return table;
}

void anycl_host_table_free(anycl_host_table *table) {
    for (size_t i = 0; table && i < table->count; i++) {
        anycl_host_column *column = &table->columns[i];
        free(column->values);
        free(column->valid);
        anycl_dictionary_release(column->dictionary);
        anycl_interner_free(&column->strings);
    }
    free(table);
}

anycl_host_table *anycl_host_table_unless_failed(anycl_host_table *table, const anycl_error *err) {
    if (!err->code) return table;
    anycl_host_table_free(table);
    return NULL;
}

static void allocate_column(anycl_host_column *column, anycl_data_type type, bool nullable, uint64_t rows,
                            anycl_error *err) {
    column->type = type;
    column->values = anycl_allocate(rows, anycl_data_type_size(type), err);
    column->valid = nullable ? anycl_allocate(rows, 1, err) : NULL;
}

void anycl_host_column_start(anycl_host_column *column, anycl_data_type type, uint64_t rows, anycl_error *err) {
    allocate_column(column, type, true, rows, err);
}

void anycl_host_column_set(anycl_host_column *column, uint64_t row, anycl_datum value, anycl_error *err) {
    if (err->code || value.null) return;
    if (column->type == TYPE_STRING) value.integer = anycl_intern(&column->strings, value.string, err);
    anycl_datum_store(column->type, column->values, row, value);
    column->valid[row] = 1;
}

static void forget_unused_validity(anycl_host_column *column, uint64_t rows) {
    if (!column->valid || memchr(column->valid, 0, rows)) return;
    free(column->valid);
    column->valid = NULL;
}

anycl_host_table *anycl_host_table_seal(anycl_host_table *table, anycl_error *err) {
    for (size_t i = 0; !err->code && i < table->count; i++) {
        anycl_host_column *column = &table->columns[i];
        forget_unused_validity(column, table->rows);
        if (column->type == TYPE_STRING && column->values && !column->dictionary)
            column->dictionary = anycl_dictionary_new(&column->strings, column->values, table->rows, err);
        anycl_interner_free(&column->strings);
    }
    return anycl_host_table_unless_failed(table, err);
}

anycl_datum anycl_host_column_get(const anycl_host_column *column, uint64_t row) {
    if (column->valid && !column->valid[row]) return ANYCL_NULL_DATUM;
    anycl_datum value = anycl_datum_load(column->type, column->values, row);
    if (column->type == TYPE_STRING) value.string = anycl_dictionary_at(column->dictionary, (uint32_t)value.integer);
    return value;
}

/* Gives the joined column, whose codes are still those of the slices, one dictionary. */
static void join_dictionaries(anycl_host_column *joined, const anycl_host_slice *slices, size_t count, size_t position,
                              anycl_error *err) {
    anycl_dictionary **parts = anycl_allocate(count, sizeof(void *), err);
    int32_t **maps = anycl_allocate(count, sizeof(void *), err), *codes = joined->values;
    for (uint64_t i = 0, row = 0; parts && maps && i < count && !err->code; row += slices[i++].count) {
        parts[i] = anycl_dictionary_trim(anycl_dictionary_retain(slices[i].table->columns[position].dictionary),
                                         codes + row, joined->valid ? joined->valid + row : NULL, slices[i].count, err);
        maps[i] = anycl_allocate((size_t)parts[i]->count + 1, sizeof **maps, err);
    }
    joined->dictionary = anycl_dictionary_union(parts, count, maps, err);
    for (size_t i = 0; parts && maps && i < count; i++) {
        for (uint64_t left = slices[i].count; left && !err->code; left--, codes++) *codes = maps[i][*codes];
        anycl_dictionary_release(parts[i]);
        free(maps[i]);
    }
    free((void *)parts);
    free((void *)maps);
}

static void join_column(anycl_host_table *table, const anycl_host_slice *slices, size_t count, size_t position,
                        anycl_error *err) {
    anycl_host_column *joined = &table->columns[position];
    bool nullable = false;
    for (size_t i = 0; i < count; i++) nullable |= slices[i].table->columns[position].valid != NULL;
    allocate_column(joined, slices->table->columns[position].type, nullable, table->rows, err);
    size_t size = anycl_data_type_size(joined->type);
    for (uint64_t i = 0, row = 0; i < count && !err->code; row += slices[i++].count) {
        const anycl_host_column *part = &slices[i].table->columns[position];
        memcpy((char *)joined->values + row * size, (char *)part->values + slices[i].first * size,
               slices[i].count * size);
        if (joined->valid && part->valid)
            memcpy(joined->valid + row, part->valid + slices[i].first, slices[i].count);
        else if (joined->valid)
            memset(joined->valid + row, 1, slices[i].count);
    }
    if (joined->type == TYPE_STRING) join_dictionaries(joined, slices, count, position, err);
}

anycl_host_table *anycl_host_table_join(const anycl_host_slice *slices, size_t count, anycl_error *err) {
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++) rows += slices[i].count;
    anycl_host_table *table = anycl_host_table_new(slices->table->count, rows, err);
    for (size_t i = 0; table && i < table->count; i++)
        if (slices->table->columns[i].values) join_column(table, slices, count, i, err);
    return anycl_host_table_seal(table, err);
}

void anycl_host_column_pick(anycl_host_column *to, const anycl_host_column *from, const uint32_t *rows, uint64_t count,
                            anycl_error *err) {
    allocate_column(to, from->type, from->valid != NULL, count, err);
    to->dictionary = anycl_dictionary_retain(from->dictionary);
    size_t size = anycl_data_type_size(from->type);
    for (uint64_t row = 0; row < count && !err->code; row++) {
        memcpy((char *)to->values + row * size, (char *)from->values + rows[row] * size, size);
        if (to->valid) to->valid[row] = from->valid[rows[row]];
    }
}

void anycl_host_table_trim(anycl_host_table *table, anycl_error *err) {
    for (size_t i = 0; table && i < table->count; i++) {
        anycl_host_column *column = &table->columns[i];
        if (column->dictionary)
            column->dictionary =
                anycl_dictionary_trim(column->dictionary, column->values, column->valid, table->rows, err);
    }
}

static void read_rows(const anycl_buffer *buffer, uint64_t first, uint64_t count, void *host, anycl_error *err) {
    anycl_buffer rows = anycl_buffer_range(buffer, first, count);
    anycl_read(&rows, host, count, err);
}

anycl_host_table *anycl_host_table_download(const anycl_table *table, uint64_t first, uint64_t count,
                                            const bool *wanted, anycl_error *err) {
    anycl_host_table *host = anycl_host_table_new(table->columns.count, count, err);
    for (size_t i = 0; host && i < host->count; i++) {
        const anycl_device_column *from = anycl_column_at(table, i);
        anycl_host_column *to = &host->columns[i];
        if (!from->public.values || (wanted && !wanted[i])) continue;
        allocate_column(to, from->type, from->public.valid != NULL, count, err);
        to->dictionary = anycl_dictionary_retain(from->dictionary);
        read_rows(from->public.values, first, count, to->values, err);
        if (to->valid) read_rows(from->public.valid, first, count, to->valid, err);
    }
    return anycl_host_table_unless_failed(host, err);
}

static anycl_buffer *write_rows(anycl_table *table, anycl_type type, const void *host, anycl_error *err) {
    anycl_buffer *buffer = host ? anycl_scratch(table->ctx, type, table->rows, err) : NULL;
    if (buffer) anycl_write(buffer, host, table->rows, err);
    return buffer;
}

anycl_table *anycl_host_table_upload(const anycl_host_table *host, anycl_context *ctx, anycl_error *err) {
    anycl_table *table = err->code ? NULL : anycl_table_new(ctx, host->rows, err);
    for (size_t i = 0; table && i < host->count; i++) {
        const anycl_host_column *column = &host->columns[i];
        anycl_buffer *values = write_rows(table, anycl_data_type_storage(column->type), column->values, err);
        anycl_table_take(table, column->type, values, write_rows(table, ANYCL_U8, column->valid, err),
                         column->dictionary, err);
    }
    return anycl_table_unless_failed(table, err);
}
