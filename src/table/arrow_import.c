/* Describing the columns of an Arrow schema, and collecting the chunks of those that are wanted. */
#include "table/arrow_import.h"
#include "base/meaning.h"
#include <stdlib.h>
#include <string.h>

static char *explain_absence(arrow_import *import, const struct ArrowSchema *schema, anycl_error *err) {
    const char *format = schema->dictionary ? schema->dictionary->format : schema->format;
    anycl_text reason = {0};
    anycl_text_print(&reason,
                     "has a type that anycl lacks (Arrow format \"%.60s\"%s): convert it to a boolean, an integer, a "
                     "float, a date, a timestamp or a string",
                     format ? format : "", schema->dictionary ? ", in a dictionary" : "");
    char *kept = anycl_arena_copy(&import->arena, anycl_text_get(&reason, err), reason.length, err);
    anycl_text_free(&reason);
    return kept;
}

/* Arrow's metadata is a count, and then each key and value after its length. */
static anycl_string meaning_in(const char *metadata) {
    int32_t numbers[2] = {0}, length = 0;
    if (metadata) memcpy(numbers, metadata, sizeof *numbers);
    if (numbers[0] == 1) memcpy(numbers, metadata, sizeof numbers);
    if (numbers[1] != (int32_t)strlen(ANYCL_MEANING_KEY) ||
        memcmp(metadata + sizeof numbers, ANYCL_MEANING_KEY, strlen(ANYCL_MEANING_KEY)) != 0)
        return (anycl_string){0};
    metadata += sizeof numbers + strlen(ANYCL_MEANING_KEY);
    memcpy(&length, metadata, sizeof length);
    return (anycl_string){metadata + sizeof length, length > 0 ? (size_t)length : 0};
}

static void attach_meaning(anycl_device_column *text, anycl_device_column *values, anycl_string note,
                           anycl_error *err) {
    bool suits = values->type == TYPE_DATE || values->type == TYPE_TIMESTAMP || values->type == TYPE_F64;
    if (text->type != TYPE_STRING || text->details || !suits) return;
    anycl_details *details = text->details = anycl_details_new(err);
    if (!details) return;
    values->is_meaning = true;
    details->meaning = values->type;
    details->is_iso = *note.bytes == ANYCL_MEANING_ISO;
    if (*note.bytes == '0' + ANYCL_DAY_FIRST || *note.bytes == '0' + ANYCL_MONTH_FIRST)
        details->date_order = (anycl_date_order)(*note.bytes - '0');
    details->doubt = note.length > 1 ? anycl_allocate(note.length, 1, err) : NULL;
    if (details->doubt) memcpy(details->doubt, note.bytes + 1, note.length - 1);
}

static void describe(arrow_import *import, const struct ArrowSchema *schema, anycl_error *err) {
    arrow_column *column = &import->columns[import->count];
    anycl_device_column *described = import->described[import->count++] = &column->described;
    bool supported = anycl_arrow_field(schema, &column->field);
    const char *name = anycl_arena_copy(&import->arena, column->field.name, strlen(column->field.name), err);
    described->public.name = column->field.name = name;
    if (!supported) {
        described->absent_reason = explain_absence(import, schema, err);
        return;
    }
    described->type = column->field.type;
    const char *zone = type_is_timestamp(described->type) ? strchr(schema->format, ':') + 1 : "";
    bool ordered = schema->dictionary && schema->flags & ARROW_FLAG_DICTIONARY_ORDERED;
    if (*zone || ordered) described->details = anycl_details_new(err);
    if (described->details && ordered) described->details->meaning = TYPE_I32;
    if (described->details && *zone) described->details->zone = anycl_duplicate(zone, err);
    anycl_string note = meaning_in(schema->metadata);
    if (note.length && column > import->columns) attach_meaning(&column[-1].described, described, note, err);
}

bool anycl_import_start(arrow_import *import, const struct ArrowSchema *schema, anycl_error *err) {
    if (!schema || !schema->release)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow schema is NULL or released");
    if (!schema->format || strcmp(schema->format, "+s") != 0 || schema->n_children < 0 ||
        (schema->n_children && !schema->children))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "the Arrow data must be a record batch: a struct array of columns");
    import->columns = anycl_arena_take(&import->arena, (size_t)schema->n_children, sizeof(arrow_column), err);
    import->described = anycl_arena_take(&import->arena, (size_t)schema->n_children, sizeof(void *), err);
    for (int64_t i = 0; import->columns && import->described && i < schema->n_children && !err->code; i++) {
        if (!schema->children[i]) return anycl_fail(err, ANYCL_ERROR_FORMAT, "a column of the Arrow schema is NULL");
        describe(import, schema->children[i], err);
    }
    return !err->code;
}

static bool has_same_dictionary(const arrow_chunk *a, const arrow_chunk *b) {
    const struct ArrowArray *first = a->array.dictionary, *second = b->array.dictionary;
    return first->buffers[1] == second->buffers[1] && first->offset == second->offset &&
           first->length == second->length;
}

static void add_chunk(arrow_import *import, arrow_column *column, const struct ArrowArray *batch,
                      struct ArrowArray *array, bool moving, anycl_error *err) {
    if (!ANYCL_RESERVE(&column->chunks, column->chunks.count + 1, err)) return;
    arrow_chunk *chunk = &column->chunks.items[column->chunks.count];
    if (!anycl_arrow_chunk(&column->field, batch, array, chunk, err)) return;
    column->chunks.count++;
    chunk->start = import->rows;
    (moving ? array : &chunk->array)->release = NULL;
    import->bytes += anycl_arrow_bytes(&column->field, chunk);
    anycl_details *details = column->described.details;
    if (details && details->meaning == TYPE_I32 &&
        (column->chunks.count == 1 || !has_same_dictionary(chunk, chunk - 1)))
        anycl_arrow_learn_order(&column->field, chunk->array.dictionary, details, err);
}

/* With `moving`, the wanted columns are moved out of the batch, so that releasing the batch frees only the others. */
static bool add_batch(arrow_import *import, const struct ArrowArray *batch, bool moving, anycl_error *err) {
    if (!batch || !batch->release) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow batch is NULL or released");
    if (batch->n_children != (int64_t)import->count || (batch->n_children && !batch->children))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "an Arrow batch does not match its schema");
    if (batch->length < 0 || batch->offset < 0 || batch->length > INT64_MAX - batch->offset)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "the Arrow batch has an impossible length or offset");
    if (anycl_arrow_has_nulls(batch))
        return anycl_fail(err, ANYCL_ERROR_FORMAT,
                          "the Arrow data must be a record batch, in which no whole row is NULL");
    for (size_t i = 0; i < import->count && batch->length; i++)
        if (import->columns[i].wanted) add_chunk(import, &import->columns[i], batch, batch->children[i], moving, err);
    import->rows += (uint64_t)batch->length;
    return !err->code;
}

bool anycl_import_add(arrow_import *import, const struct ArrowArray *batch, anycl_error *err) {
    return !err->code && add_batch(import, batch, false, err);
}

static bool stream_succeeded(struct ArrowArrayStream *stream, int status, anycl_error *err) {
    if (status == 0) return true;
    const char *message = stream->get_last_error(stream);
    return anycl_fail(err, ANYCL_ERROR_IO, "the Arrow stream failed with error %d: %s", status,
                      message ? message : "no message");
}

bool anycl_import_start_stream(arrow_import *import, struct ArrowArrayStream *stream, anycl_error *err) {
    if (!stream || !stream->release)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow stream is NULL or released");
    struct ArrowSchema schema = {0};
    if (err->code || !stream_succeeded(stream, stream->get_schema(stream, &schema), err)) return false;
    anycl_import_start(import, &schema, err);
    if (schema.release) schema.release(&schema);
    return !err->code;
}

bool anycl_import_pull(arrow_import *import, struct ArrowArrayStream *stream, anycl_error *err) {
    struct ArrowArray batch = {0};
    if (err->code || !stream_succeeded(stream, stream->get_next(stream, &batch), err) || !batch.release) return false;
    add_batch(import, &batch, true, err);
    batch.release(&batch);
    return !err->code;
}

void anycl_import_clear(arrow_import *import) {
    for (arrow_column *column = import->columns; column < import->columns + import->count; column++) {
        for (size_t i = 0; i < column->chunks.count; i++) {
            struct ArrowArray *array = &column->chunks.items[i].array;
            if (array->release) array->release(array);
        }
        column->chunks.count = 0;
    }
    import->rows = import->bytes = 0;
}

void anycl_import_free(arrow_import *import) {
    if (import->count) anycl_import_clear(import);
    for (size_t i = 0; i < import->count; i++) {
        free(import->columns[i].chunks.items);
        anycl_details_release(import->columns[i].described.details);
    }
    anycl_arena_free(&import->arena);
}
