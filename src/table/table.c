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
    anycl_details_release(column->details);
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

/* The types of the public kinds other than numbers and absent columns. */
static const anycl_data_type kind_types[] = {[ANYCL_COLUMN_BOOLEAN] = TYPE_BOOLEAN,
                                             [ANYCL_COLUMN_DATE] = TYPE_DATE,
                                             [ANYCL_COLUMN_STRING] = TYPE_STRING,
                                             [ANYCL_COLUMN_TIMESTAMP] = TYPE_TIMESTAMP,
                                             [ANYCL_COLUMN_TIMESTAMP_NS] = TYPE_TIMESTAMP_NS,
                                             [ANYCL_COLUMN_INTERVAL] = TYPE_INTERVAL};

static anycl_column_kind kind_of(anycl_data_type type) {
    for (size_t kind = 0; type != TYPE_NULL && kind < ANYCL_COUNT_OF(kind_types); kind++)
        if (kind_types[kind] == type) return (anycl_column_kind)kind;
    return ANYCL_COLUMN_NUMBER;
}

static anycl_buffer *view_of(const anycl_buffer *buffer, uint64_t first, uint64_t count, anycl_error *err) {
    if (!buffer || err->code) return NULL;
    anycl_buffer rest = anycl_buffer_range(buffer, first, buffer->count - first);
    return anycl_buffer_private_view(&rest, count, err);
}

bool anycl_table_append(anycl_table *table, const anycl_device_column *model, uint64_t first, anycl_error *err) {
    anycl_device_column *column =
        err->code ? NULL : new_column(table, model->public.name ? model->public.name : "", err);
    if (!column) return false;
    column->type = model->type;
    column->is_meaning = model->is_meaning;
    column->dictionary = anycl_dictionary_retain(model->dictionary);
    column->details = anycl_details_retain(model->details);
    column->public.kind = model->public.values ? kind_of(model->type) : ANYCL_COLUMN_ABSENT;
    column->public.values = view_of(model->public.values, first, table->rows, err);
    column->public.valid = view_of(model->public.valid, first, table->rows, err);
    if (model->absent_reason) column->absent_reason = anycl_duplicate(model->absent_reason, err);
    if (err->code) free_column(table->columns.items[--table->columns.count]);
    return !err->code;
}

bool anycl_table_take(anycl_table *table, anycl_data_type type, anycl_buffer *values, anycl_buffer *valid,
                      anycl_dictionary *dictionary, anycl_error *err) {
    anycl_device_column model = {{.values = values, .valid = valid}, type, .dictionary = dictionary};
    anycl_table_append(table, &model, 0, err);
    anycl_buffer_free(values);
    anycl_buffer_free(valid);
    return !err->code;
}

anycl_table *anycl_table_slice(const anycl_table *table, uint64_t first, uint64_t count, anycl_error *err) {
    anycl_table *slice = anycl_table_new(table->ctx, count, err);
    for (size_t i = 0; i < table->columns.count; i++) anycl_table_append(slice, anycl_column_at(table, i), first, err);
    return anycl_table_unless_failed(slice, err);
}

anycl_table *anycl_table_unless_failed(anycl_table *table, const anycl_error *err) {
    if (!err->code) return table;
    anycl_table_free(table);
    return NULL;
}

static void add_buffers(anycl_table *table, const char *name, anycl_column_kind kind, anycl_buffer *values,
                        anycl_buffer *valid, anycl_error *err) {
    if (!anycl_buffer_check(table->ctx, values, "the column's values", err)) return;
    if (!anycl_refuse_half(values->type, "a table", err)) return;
    anycl_data_type type = kind == ANYCL_COLUMN_NUMBER ? (anycl_data_type)values->type : kind_types[kind];
    if (type == TYPE_NULL) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the column %s cannot hold records", name);
    anycl_buffer_expect(table->ctx, values, "the column's values", anycl_data_type_storage(type), table->rows, err);
    if (valid) anycl_buffer_expect(table->ctx, valid, "the column's validity", ANYCL_U8, table->rows, err);
    anycl_table_append(table, &(anycl_device_column){{name, kind, values, valid}, .type = type}, 0, err);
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
        anycl_table_append(table, &(anycl_device_column){{.name = name}, .absent_reason = "was added without values"},
                           0, err);
    else if (kind != ANYCL_COLUMN_STRING && (size_t)kind < ANYCL_COUNT_OF(kind_types))
        add_buffers(table, name, kind, values, valid, err);
    else
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   "buffers give numbers, booleans, dates or times; import strings through Arrow");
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
