/* Exporting a table as an Arrow record batch. Each Arrow struct owns its own memory, since a consumer may move any
 * child out of its parent. */
#include "table/arrow_field.h"
#include "table/host_column.h"
#include <stdlib.h>
#include <string.h>

/* The private data of an exported schema or array. `nested` holds the structs of its children or of its dictionary. */
typedef struct exported_memory {
    void *nested, *pointers;
    char *name;
    void *owned[2];
    const void *buffers[3];
    anycl_dictionary *strings;
} exported_memory;

static void free_exported_memory(exported_memory *memory) {
    anycl_dictionary_release(memory->strings);
    free(memory->owned[0]);
    free(memory->owned[1]);
    free(memory->name);
    free(memory->pointers);
    free(memory->nested);
    free(memory);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release) schema->dictionary->release(schema->dictionary);
    free_exported_memory(schema->private_data);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release) array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release) array->dictionary->release(array->dictionary);
    free_exported_memory(array->private_data);
    array->release = NULL;
}

static exported_memory *new_exported_memory(size_t nested, size_t struct_size, anycl_error *err) {
    exported_memory *memory = anycl_allocate(1, sizeof *memory, err);
    if (!memory) return NULL;
    memory->nested = anycl_allocate(nested, struct_size, err);
    memory->pointers = anycl_allocate(nested, sizeof(void *), err);
    if (memory->nested && memory->pointers) return memory;
    free_exported_memory(memory);
    return NULL;
}

/* This and new_array allocate `nested` further structs. `children` points at them, but `n_children` is still 0. */
static bool new_schema(struct ArrowSchema *schema, const char *format, const char *name, size_t nested,
                       anycl_error *err) {
    exported_memory *memory = new_exported_memory(nested, sizeof *schema, err);
    if (!memory) return false;
    memory->name = anycl_duplicate(name, err);
    *schema = (struct ArrowSchema){format, memory->name, .children = memory->pointers, .release = release_schema,
                                   .private_data = memory};
    for (size_t i = 0; i < nested; i++) schema->children[i] = (struct ArrowSchema *)memory->nested + i;
    return memory->name != NULL;
}

static exported_memory *new_array(struct ArrowArray *array, uint64_t length, int64_t buffers, size_t nested,
                                  anycl_error *err) {
    exported_memory *memory = new_exported_memory(nested, sizeof *array, err);
    if (!memory) return NULL;
    *array = (struct ArrowArray){
        (int64_t)length,          .n_buffers = buffers,  .buffers = memory->buffers, .children = memory->pointers,
        .release = release_array, .private_data = memory};
    for (size_t i = 0; i < nested; i++) array->children[i] = (struct ArrowArray *)memory->nested + i;
    return memory;
}

/* Packs one byte a row into a bitmap, in place, and returns how many of the bytes were zero. */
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
    exported_memory *memory = new_array(array->dictionary, strings->count, 3, 0, err);
    if (!memory) return;
    memory->strings = anycl_dictionary_retain(strings);
    memory->buffers[1] = strings->offsets;
    memory->buffers[2] = strings->bytes;
}

/* The code of a NULL row is whatever a kernel left there. Some consumers look it up anyway, so it must be in range. */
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
    exported_memory *memory = new_array(array, rows, 2, strings, err);
    if (!memory) return;
    anycl_host_column host;
    bool downloaded = anycl_host_column_download(&host, column, 0, rows, err);
    memory->buffers[0] = memory->owned[0] = host.valid;
    memory->buffers[1] = memory->owned[1] = host.values;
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
    if (new_schema(schema, "+s", "", table->columns.count, err) &&
        new_array(batch, table->rows, 1, table->columns.count, err)) {
        for (size_t i = 0; i < table->columns.count && !err->code; i++) {
            if (table->columns.items[i]->absent_reason) continue;
            export_column(table->columns.items[i], table->rows, schema->children[schema->n_children++],
                          batch->children[batch->n_children++], err);
        }
    }
    if (err->code && schema->release) schema->release(schema);
    if (err->code && batch->release) batch->release(batch);
    return anycl_leave(table->ctx, err);
}
