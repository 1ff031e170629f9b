/* Exporting a table as an Arrow record batch. Each Arrow struct owns its own memory, since a consumer may move any
 * child out of its parent. */
#include "table/arrow_export.h"
#include "table/arrow_field.h"
#include <stdlib.h>
#include <string.h>

/* The private data of an exported schema or array. `nested` holds the structs of its children or of its dictionary. */
typedef struct exported_memory {
    void *nested, *pointers;
    char *name;
    anycl_text format;
    void *owned[2];
    const void *buffers[3];
    anycl_dictionary *strings;
} exported_memory;

static void free_exported_memory(exported_memory *memory) {
    anycl_dictionary_release(memory->strings);
    free(memory->owned[0]);
    free(memory->owned[1]);
    free(memory->name);
    anycl_text_free(&memory->format);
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

static void export_field(const anycl_device_column *model, struct ArrowSchema *schema, anycl_error *err) {
    bool strings = model->type == TYPE_STRING;
    const char *format = anycl_arrow_format(strings || model->type == TYPE_NULL ? TYPE_I32 : model->type);
    if (!new_schema(schema, format, model->public.name, strings, err)) return;
    schema->flags = ARROW_FLAG_NULLABLE;
    if (!model->details || !model->details->zone || !type_is_timestamp(model->type)) return;
    anycl_text *zoned = &((exported_memory *)schema->private_data)->format;
    anycl_text_print(zoned, "%s%s", format, model->details->zone);
    schema->format = anycl_text_get(zoned, err);
}

/* Moves the column's memory into the array. */
static void export_column(anycl_host_column *column, uint64_t rows, struct ArrowSchema *schema,
                          struct ArrowArray *array, anycl_error *err) {
    exported_memory *memory = new_array(array, rows, 2, column->type == TYPE_STRING, err);
    if (!memory) return;
    if (column->valid) array->null_count = pack_bits(column->valid, rows);
    if (column->type == TYPE_BOOLEAN) pack_bits(column->values, rows);
    if (column->type == TYPE_STRING) {
        /* The code of a NULL row is whatever a kernel left there. Some consumers look it up anyway. */
        uint32_t *codes = column->values;
        for (uint64_t row = 0; row < rows; row++)
            if (codes[row] >= column->dictionary->count) codes[row] = 0;
        export_dictionary(column->dictionary, schema, array, err);
    }
    memory->buffers[0] = memory->owned[0] = column->valid;
    memory->buffers[1] = memory->owned[1] = column->values;
    column->values = column->valid = NULL;
}

bool anycl_export_batch(anycl_host_table *table, anycl_device_column *const *models, struct ArrowSchema *schema,
                        struct ArrowArray *batch, anycl_error *err) {
    *schema = (struct ArrowSchema){0};
    *batch = (struct ArrowArray){0};
    if (table && new_schema(schema, "+s", "", table->count, err) &&
        new_array(batch, table->rows, 1, table->count, err)) {
        for (size_t i = 0; i < table->count && !err->code; i++) {
            if (!table->columns[i].values) continue;
            struct ArrowSchema *field = schema->children[schema->n_children++];
            export_field(models[i], field, err);
            export_column(&table->columns[i], table->rows, field, batch->children[batch->n_children++], err);
        }
    }
    anycl_host_table_free(table);
    if (err->code && schema->release) schema->release(schema);
    if (err->code && batch->release) batch->release(batch);
    return !err->code;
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
    anycl_export_batch(anycl_host_table_download(table, 0, table->rows, NULL, err), table->columns.items, schema, batch,
                       err);
    return anycl_leave(table->ctx, err);
}
