/* A table as an Arrow record batch. Every struct owns its own memory, since a consumer may move any child out. */
#include "table/arrow_field.h"
#include "table/host_column.h"
#include <stdlib.h>
#include <string.h>

/* What a schema or an array points at. Its children are `nested`, and so is its dictionary. */
typedef struct holdings {
    void *nested, *pointers;
    char *name;
    void *owned[2];
    const void *buffers[3];
    anycl_dictionary *strings;
} holdings;

static void free_holdings(holdings *held) {
    anycl_dictionary_release(held->strings);
    free(held->owned[0]);
    free(held->owned[1]);
    free(held->name);
    free(held->pointers);
    free(held->nested);
    free(held);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release) schema->dictionary->release(schema->dictionary);
    free_holdings(schema->private_data);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release) array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release) array->dictionary->release(array->dictionary);
    free_holdings(array->private_data);
    array->release = NULL;
}

static holdings *new_holdings(size_t nested, size_t struct_size, anycl_error *err) {
    holdings *held = anycl_allocate(1, sizeof *held, err);
    if (!held) return NULL;
    held->nested = anycl_allocate(nested, struct_size, err);
    held->pointers = anycl_allocate(nested, sizeof(void *), err);
    if (held->nested && held->pointers) return held;
    free_holdings(held);
    return NULL;
}

/* Each leaves room for `nested` structs, which `children` points at but does not count yet. */
static bool new_schema(struct ArrowSchema *schema, const char *format, const char *name, size_t nested,
                       anycl_error *err) {
    holdings *held = new_holdings(nested, sizeof *schema, err);
    if (!held) return false;
    held->name = anycl_duplicate(name, err);
    *schema = (struct ArrowSchema){format, held->name, .children = held->pointers, .release = release_schema,
                                   .private_data = held};
    for (size_t i = 0; i < nested; i++) schema->children[i] = (struct ArrowSchema *)held->nested + i;
    return held->name != NULL;
}

static holdings *new_array(struct ArrowArray *array, uint64_t length, int64_t buffers, size_t nested,
                           anycl_error *err) {
    holdings *held = new_holdings(nested, sizeof *array, err);
    if (!held) return NULL;
    *array = (struct ArrowArray){(int64_t)length,          .n_buffers = buffers,
                                 .buffers = held->buffers, .children = held->pointers,
                                 .release = release_array, .private_data = held};
    for (size_t i = 0; i < nested; i++) array->children[i] = (struct ArrowArray *)held->nested + i;
    return held;
}

/* Turns bytes into a bitmap where they lie, and returns how many were zero. */
static int64_t pack_bits(uint8_t *bytes, uint64_t count) {
    int64_t zeros = 0;
    for (uint64_t first = 0; first < count; first += 8) {
        unsigned bits = 0;
        for (uint64_t i = first; i < anycl_min(first + 8, count); i++) {
            bits |= (unsigned)(bytes[i] != 0) << (i - first);
            zeros += bytes[i] == 0;
        }
        bytes[first / 8] = (uint8_t)bits;
    }
    return zeros;
}

static void export_dictionary(anycl_dictionary *strings, struct ArrowSchema *schema, struct ArrowArray *array,
                              anycl_error *err) {
    schema->dictionary = schema->children[0];
    array->dictionary = array->children[0];
    new_schema(schema->dictionary, "U", "", 0, err);
    holdings *held = new_array(array->dictionary, strings->count, 3, 0, err);
    if (!held) return;
    held->strings = anycl_dictionary_retain(strings);
    held->buffers[1] = strings->offsets;
    held->buffers[2] = strings->bytes;
}

/* The codes under NULLs are whatever a kernel left there, and some consumers look them up. */
static void clear_unused_codes(const anycl_host_column *host) {
    uint32_t *codes = host->values;
    for (uint64_t row = 0; row < host->count; row++)
        if (codes[row] >= host->dictionary->count) codes[row] = 0;
}

static void export_column(const anycl_device_column *column, uint64_t rows, struct ArrowSchema *schema,
                          struct ArrowArray *array, anycl_error *err) {
    bool strings = column->type == TYPE_STRING;
    const char *format = anycl_arrow_format(strings || column->type == TYPE_NULL ? TYPE_I32 : column->type);
    new_schema(schema, format, column->public.name, strings, err);
    schema->flags = ARROW_FLAG_NULLABLE;
    holdings *held = new_array(array, rows, 2, strings, err);
    if (!held) return;
    anycl_host_column host;
    bool downloaded = anycl_host_column_download(&host, column, 0, rows, err);
    held->buffers[0] = held->owned[0] = host.valid;
    held->buffers[1] = held->owned[1] = host.values;
    if (!downloaded) return;
    if (host.valid) array->null_count = pack_bits(host.valid, rows);
    if (column->type == TYPE_BOOLEAN) pack_bits(host.values, rows);
    if (strings) {
        clear_unused_codes(&host);
        export_dictionary(column->dictionary, schema, array, err);
    }
}

anycl_code anycl_table_to_arrow(const anycl_table *table, struct ArrowSchema *schema, struct ArrowArray *batch,
                                anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (schema) *schema = (struct ArrowSchema){0};
    if (batch) *batch = (struct ArrowArray){0};
    if (!table || !schema || !batch) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is NULL", table ? "the schema or the batch to fill" : "the table");
        return err->code;
    }
    if (!anycl_enter(table->ctx, err)) return err->code;
    if (new_schema(schema, "+s", "", table->count, err) && new_array(batch, table->rows, 1, table->count, err)) {
        for (size_t i = 0; i < table->count && !err->code; i++) {
            if (table->columns[i]->absent_reason) continue;
            export_column(table->columns[i], table->rows, schema->children[schema->n_children++],
                          batch->children[batch->n_children++], err);
        }
    }
    if (err->code && schema->release) schema->release(schema);
    if (err->code && batch->release) batch->release(batch);
    return anycl_leave(table->ctx, err);
}
