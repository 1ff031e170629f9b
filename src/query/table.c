/* Tables, and moving single columns between them and the host. */
#include "query/table.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void free_column(sql_column *column) {
    anycl_buffer_release(column->public.values);
    anycl_buffer_release(column->public.valid);
    anycl_dictionary_release(column->dictionary);
    free(column->absence);
    free(column);
}

static void destroy_table(anycl_owned *owned) {
    anycl_table *table = (anycl_table *)owned;
    anycl_disown(owned);
    for (size_t i = 0; i < table->count; i++) free_column(table->columns[i]);
    free(table->columns);
    free(table);
}

anycl_table *anycl_table_new(anycl_context *ctx, uint64_t rows, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    if (rows > SQL_MAX_ROWS)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "a table can have 2^32 - 1 rows, and this one has %" PRIu64, rows);
    anycl_table *table = anycl_allocate(1, sizeof *table, err);
    if (table) {
        table->ctx = ctx;
        table->rows = rows;
        anycl_own(ctx, &table->owned, destroy_table);
    }
    anycl_leave(ctx, err);
    return table;
}

void anycl_table_free(anycl_table *table) {
    if (table) anycl_destroy(table->ctx, &table->owned);
}

/* Each column is an allocation of its own, followed by its name, so that a pointer to it outlasts later additions. */
static sql_column *new_column(anycl_table *table, const char *name, anycl_error *err) {
    if (err->code) return NULL;
    sql_column **columns = realloc(table->columns, (table->count + 1) * sizeof(void *));
    if (!columns) {
        anycl_fail(err, ANYCL_ERROR_MEMORY, "out of memory for a table's columns");
        return NULL;
    }
    table->columns = columns;
    size_t name_size = strlen(name) + 1;
    sql_column *column = anycl_allocate(1, sizeof *column + name_size, err);
    if (!column) return NULL;
    column->public.name = memcpy(column + 1, name, name_size);
    columns[table->count++] = column;
    return column;
}

bool anycl_table_append(anycl_table *table, const char *name, sql_type type, anycl_buffer *values, anycl_buffer *valid,
                        anycl_dictionary *dictionary, anycl_error *err) {
    sql_column *column = new_column(table, name, err);
    if (!column) return false;
    column->type = type;
    column->dictionary = anycl_dictionary_retain(dictionary);
    column->public.values = anycl_buffer_retain(values);
    column->public.valid = anycl_buffer_retain(valid);
    if (type == SQL_BOOLEAN) column->public.kind = ANYCL_COLUMN_BOOLEAN;
    if (type == SQL_DATE) column->public.kind = ANYCL_COLUMN_DATE;
    if (type == SQL_STRING) column->public.kind = ANYCL_COLUMN_STRING;
    return true;
}

bool anycl_table_append_absent(anycl_table *table, const char *name, const char *absence, anycl_error *err) {
    char *copy = anycl_duplicate(absence, err);
    sql_column *column = new_column(table, name, err);
    if (!column) {
        free(copy);
        return false;
    }
    column->public.kind = ANYCL_COLUMN_ABSENT;
    column->absence = copy;
    return true;
}

static void add_buffers(anycl_table *table, const char *name, anycl_column_kind kind, anycl_buffer *values,
                        anycl_buffer *valid, anycl_error *err) {
    if (!anycl_buffer_check(table->ctx, values, "the column's values", err)) return;
    sql_type type = kind == ANYCL_COLUMN_BOOLEAN ? SQL_BOOLEAN : SQL_DATE;
    if (kind == ANYCL_COLUMN_NUMBER) type = (sql_type)values->type;
    if (type == SQL_NULL) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the column %s cannot hold records", name);
    anycl_buffer_expect(table->ctx, values, "the column's values", anycl_sql_storage(type), table->rows, err);
    if (valid) anycl_buffer_expect(table->ctx, valid, "the column's validity", ANYCL_U8, table->rows, err);

    /* Views, so that the handles which the table lends out are its own. */
    anycl_buffer *own_values = anycl_buffer_view(values, 0, table->rows, err);
    anycl_buffer *own_valid = valid ? anycl_buffer_view(valid, 0, table->rows, err) : NULL;
    anycl_table_append(table, name, type, own_values, own_valid, NULL, err);
    anycl_buffer_free(own_values);
    anycl_buffer_free(own_valid);
}

anycl_code anycl_table_add(anycl_table *table, const char *name, anycl_column_kind kind, anycl_buffer *values,
                           anycl_buffer *valid, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!table || !name) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the %s is NULL", table ? "column's name" : "table");
        return err->code;
    }
    if (!anycl_enter(table->ctx, err)) return err->code;
    if (kind == ANYCL_COLUMN_ABSENT)
        anycl_table_append_absent(table, name, "was added without values", err);
    else if (kind == ANYCL_COLUMN_NUMBER || kind == ANYCL_COLUMN_BOOLEAN || kind == ANYCL_COLUMN_DATE)
        add_buffers(table, name, kind, values, valid, err);
    else
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "buffers give numbers, booleans or dates; import strings through Arrow");
    return anycl_leave(table->ctx, err);
}

uint64_t anycl_table_rows(const anycl_table *table) { return table ? table->rows : 0; }

const anycl_column *anycl_table_column(const anycl_table *table, size_t position) {
    return table && position < table->count ? &table->columns[position]->public : NULL;
}

const char *anycl_table_string(const anycl_table *table, size_t position, int32_t code, size_t *length) {
    const anycl_dictionary *dictionary =
        anycl_table_column(table, position) ? table->columns[position]->dictionary : NULL;
    anycl_string string = {0};
    if (dictionary && (uint32_t)code < dictionary->count) string = anycl_dictionary_at(dictionary, (uint32_t)code);
    if (length) *length = string.length;
    return string.bytes;
}

static void *download(anycl_buffer *buffer, uint64_t first, uint64_t count, anycl_error *err) {
    void *data = anycl_allocate(count, buffer->element_size, err);
    anycl_buffer *rows = anycl_buffer_view(buffer, first, count, err);
    anycl_read(rows, data, count, err);
    anycl_buffer_free(rows);
    return data;
}

bool anycl_host_column_download(sql_host_column *host, const sql_column *column, uint64_t first, uint64_t count,
                                anycl_error *err) {
    *host = (sql_host_column){column->type, count, count, .dictionary = column->dictionary};
    host->values = download(column->public.values, first, count, err);
    if (column->public.valid) host->valid = download(column->public.valid, first, count, err);
    return !err->code;
}

sql_value anycl_host_column_get(const sql_host_column *host, uint64_t row) {
    if (host->valid && !host->valid[row]) return SQL_NULL_VALUE;
    sql_value value = anycl_sql_load(host->type, host->values, row);
    if (host->type == SQL_STRING) value.string = anycl_dictionary_at(host->dictionary, (uint32_t)value.integer);
    return value;
}

bool anycl_host_column_push(sql_host_column *host, sql_value value, anycl_error *err) {
    if (host->count == host->capacity) {
        uint64_t capacity = anycl_max(16, 2 * host->capacity);
        void *values = realloc(host->values, capacity * anycl_sql_size(host->type));
        if (values) host->values = values;
        uint8_t *valid = realloc(host->valid, capacity);
        if (valid) host->valid = valid;
        if (!values || !valid) return anycl_fail(err, ANYCL_ERROR_MEMORY, "out of memory for a query's result");
        host->capacity = capacity;
    }
    host->valid[host->count] = !value.null;
    if (value.null)
        value = (sql_value){0};
    else if (host->type == SQL_STRING)
        value.integer = anycl_intern(&host->strings, value.string, err);
    anycl_sql_store(host->type, host->values, host->count++, value);
    return !err->code;
}

static anycl_buffer *upload(anycl_context *ctx, anycl_type type, const void *data, uint64_t count, anycl_error *err) {
    anycl_buffer *buffer = anycl_scratch(ctx, type, count, err);
    if (count) anycl_write(buffer, data, count, err);
    return buffer;
}

bool anycl_host_column_upload(sql_host_column *host, anycl_table *table, const char *name, anycl_error *err) {
    anycl_dictionary *dictionary = NULL;
    if (host->type == SQL_STRING) dictionary = anycl_dictionary_new(&host->strings, host->values, host->count, err);
    bool has_nulls = host->valid && memchr(host->valid, 0, host->count);
    anycl_buffer *values = upload(table->ctx, anycl_sql_storage(host->type), host->values, host->count, err);
    anycl_buffer *valid = has_nulls ? upload(table->ctx, ANYCL_U8, host->valid, host->count, err) : NULL;
    anycl_table_append(table, name, host->type, values, valid, dictionary, err);
    anycl_buffer_free(values);
    anycl_buffer_free(valid);
    anycl_dictionary_release(dictionary);
    return !err->code;
}

void anycl_host_column_free(sql_host_column *host) {
    free(host->values);
    free(host->valid);
    anycl_interner_free(&host->strings);
    *host = (sql_host_column){0};
}
