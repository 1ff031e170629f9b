/* Creating tables, adding columns to them, and the public calls that read them. */
#include "table/table.h"
#include "base/types.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void free_column(anycl_device_column *column) {
    anycl_buffer_free(column->public.values);
    anycl_buffer_free(column->public.valid);
    anycl_dictionary_release(column->dictionary);
    free(column->absent_reason);
    free(column);
}

static void destroy_table(anycl_owned *owned) {
    anycl_table *table = (anycl_table *)owned;
    anycl_disown(owned);
    for (size_t i = 0; i < table->columns.count; i++) free_column(table->columns.items[i]);
    free(table->columns.items);
    free(table);
}

anycl_table *anycl_table_new(anycl_context *ctx, uint64_t rows, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    if (rows > ANYCL_TABLE_MAX_ROWS)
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
static anycl_device_column *new_column(anycl_table *table, const char *name, anycl_error *err) {
    if (!ANYCL_RESERVE(&table->columns, table->columns.count + 1, err)) return NULL;
    size_t name_size = strlen(name) + 1;
    anycl_device_column *column = anycl_allocate(1, sizeof *column + name_size, err);
    if (!column) return NULL;
    column->public.name = memcpy(column + 1, name, name_size);
    table->columns.items[table->columns.count++] = column;
    return column;
}

bool anycl_table_append(anycl_table *table, const char *name, anycl_data_type type, anycl_buffer *values,
                        anycl_buffer *valid, anycl_dictionary *dictionary, anycl_error *err) {
    values = anycl_buffer_private_view(values, table->rows, err);
    valid = valid ? anycl_buffer_private_view(valid, table->rows, err) : NULL;
    anycl_device_column *column = new_column(table, name, err);
    if (!column) {
        anycl_buffer_free(values);
        anycl_buffer_free(valid);
        return false;
    }
    column->type = type;
    column->dictionary = anycl_dictionary_retain(dictionary);
    column->public.values = values;
    column->public.valid = valid;
    if (type == TYPE_BOOLEAN) column->public.kind = ANYCL_COLUMN_BOOLEAN;
    if (type == TYPE_DATE) column->public.kind = ANYCL_COLUMN_DATE;
    if (type == TYPE_STRING) column->public.kind = ANYCL_COLUMN_STRING;
    return true;
}

bool anycl_table_append_absent(anycl_table *table, const char *name, const char *absent_reason, anycl_error *err) {
    char *copy = anycl_duplicate(absent_reason, err);
    anycl_device_column *column = new_column(table, name, err);
    if (!column) {
        free(copy);
        return false;
    }
    column->public.kind = ANYCL_COLUMN_ABSENT;
    column->absent_reason = copy;
    return true;
}

static void add_buffers(anycl_table *table, const char *name, anycl_column_kind kind, anycl_buffer *values,
                        anycl_buffer *valid, anycl_error *err) {
    if (!anycl_buffer_check(table->ctx, values, "the column's values", err)) return;
    if (!anycl_refuse_half(values->type, "a table", err)) return;
    anycl_data_type type = kind == ANYCL_COLUMN_BOOLEAN ? TYPE_BOOLEAN : TYPE_DATE;
    if (kind == ANYCL_COLUMN_NUMBER) type = (anycl_data_type)values->type;
    if (type == TYPE_NULL) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the column %s cannot hold records", name);
    anycl_buffer_expect(table->ctx, values, "the column's values", anycl_data_type_storage(type), table->rows, err);
    if (valid) anycl_buffer_expect(table->ctx, valid, "the column's validity", ANYCL_U8, table->rows, err);
    anycl_table_append(table, name, type, values, valid, NULL, err);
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
    return table && position < table->columns.count ? &table->columns.items[position]->public : NULL;
}

const char *anycl_table_string(const anycl_table *table, size_t position, int32_t code, size_t *length) {
    const anycl_dictionary *dictionary =
        anycl_table_column(table, position) ? table->columns.items[position]->dictionary : NULL;
    anycl_string string = {0};
    if (dictionary && (uint32_t)code < dictionary->count) string = anycl_dictionary_at(dictionary, (uint32_t)code);
    if (length) *length = string.length;
    return string.bytes;
}
