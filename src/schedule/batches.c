/* The Arrow stream interface over a list of finished batches. */
#include "schedule/batches.h"
#include "base/array.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct batches {
    struct ArrowSchema schema;
    ANYCL_ARRAY(struct ArrowArray) arrays;
    size_t next; /* the consumer has taken the arrays before this one */
} batches;

/* A copied schema is one allocation: its nested structs, the pointers to them, its name, and then its format. */
static void release_copy(struct ArrowSchema *schema) {
    struct ArrowSchema *nested = schema->private_data;
    for (int64_t i = 0; i <= schema->n_children; i++)
        if (nested[i].release) nested[i].release(&nested[i]);
    free(nested);
    schema->release = NULL;
}

static bool copy_schema(const struct ArrowSchema *from, struct ArrowSchema *to) {
    size_t children = (size_t)from->n_children, name_size = strlen(from->name) + 1,
           format_size = strlen(from->format) + 1;
    struct ArrowSchema *nested = calloc(1, (children + 1) * (sizeof *to + sizeof to) + name_size + format_size);
    if (!nested) return false;
    struct ArrowSchema **pointers = (struct ArrowSchema **)(nested + children + 1);
    char *strings = (char *)(pointers + children + 1);
    *to = (struct ArrowSchema){.name = memcpy(strings, from->name, name_size),
                               .format = memcpy(strings + name_size, from->format, format_size),
                               .flags = from->flags,
                               .n_children = from->n_children,
                               .children = pointers,
                               .dictionary = from->dictionary ? nested + children : NULL,
                               .release = release_copy,
                               .private_data = nested};
    bool copied = !from->dictionary || copy_schema(from->dictionary, to->dictionary);
    for (size_t i = 0; i < children && copied; i++) {
        pointers[i] = &nested[i];
        copied = copy_schema(from->children[i], &nested[i]);
    }
    if (!copied) release_copy(to);
    return copied;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    return copy_schema(&((batches *)stream->private_data)->schema, schema) ? 0 : ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    batches *list = stream->private_data;
    *batch = list->next < list->arrays.count ? list->arrays.items[list->next++] : (struct ArrowArray){0};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the host has no memory for a copy of the schema";
}

static void release_stream(struct ArrowArrayStream *stream) {
    batches *list = stream->private_data;
    for (size_t i = list->next; i < list->arrays.count; i++) list->arrays.items[i].release(&list->arrays.items[i]);
    if (list->schema.release) list->schema.release(&list->schema);
    free(list->arrays.items);
    free(list);
    stream->release = NULL;
}

bool anycl_batches_start(struct ArrowArrayStream *stream, anycl_error *err) {
    batches *list = anycl_allocate(1, sizeof *list, err);
    if (list) *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, list};
    return list != NULL;
}

void anycl_batches_take(struct ArrowSchema *schema, struct ArrowArray *batch, void *stream, anycl_error *err) {
    batches *list = ((struct ArrowArrayStream *)stream)->private_data;
    if (list->schema.release)
        schema->release(schema);
    else
        list->schema = *schema;
    if (!ANYCL_APPEND(&list->arrays, *batch, err)) batch->release(batch);
}
