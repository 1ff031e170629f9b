/* When the fields of a struct are learned, and which of them are pointers. */
#include "cli/run/structs.h"
#include "io/record.h"
#include <stdlib.h>
#include <string.h>

static void learn_layout(run_value *value, const run_uses *uses, const run_receiver *receiver, anycl_error *err) {
    anycl_error cause = {0};
    value->layout = anycl_kernel_layout(receiver->kernel, receiver->position, &cause);
    if (value->layout) return;
    if (cause.code != ANYCL_ERROR_UNSUPPORTED || uses->saved_as_struct || uses->holds_pointers)
        anycl_fail(err, cause.code, "--arg %s: %s", value->name, cause.message);
    else if (uses->tolerant && !uses->expected_npy)
        cli_message("the tolerance cannot apply to '%s', which is compared byte for byte. %s", value->name,
                    cause.message);
}

bool run_struct_prepare(run_value *value, const run_uses *uses, const run_receiver *receiver, anycl_error *err) {
    bool saves_fields = uses->saved_as_struct || (uses->saved && uses->among_structured);
    bool compares_fields =
        uses->expected_npy || ((uses->tolerant || uses->among_structured) && (uses->expected || value->writable));
    if (!value->layout && (saves_fields || compares_fields || uses->holds_pointers))
        learn_layout(value, uses, receiver, err);
    io_array *array = &value->array;
    if (!saves_fields || !value->layout || array->fields) return !err->code;
    array->fields = anycl_duplicate(value->layout, err);
    array->record_size = value->record_size;
    /* Rows of bytes become records. */
    bool has_rows = array->dimensions && array->shape[array->dimensions - 1] == value->record_size;
    array->dimensions = has_rows ? array->dimensions - 1 : 0;
    return !err->code;
}

/* Whether `field` is the path, in which any index may be left out. */
static bool names_leaf(const char *field, const char *path) {
    while (*path) {
        if (*path == '[' && *field != '[')
            path += strcspn(path, "]") + (strchr(path, ']') != NULL);
        else if (*path++ != *field++)
            return false;
    }
    return !*field;
}

static bool is_address_sized(anycl_type type) { return type == ANYCL_I64 || type == ANYCL_U64; }

static void add_field_pointers(run_value *value, const char *field, size_t target, anycl_error *err) {
    io_record record;
    io_leaves leaves = {0};
    if (io_record_parse(&record, value->layout, "the kernel", err)) io_record_leaves(&record, &leaves, err);
    for (size_t i = 0; i < leaves.count; i++) {
        char path[IO_PATH_LENGTH];
        io_leaf leaf = io_record_leaf(&record, leaves.items[i].offset, path);
        if (names_leaf(field, path) && leaf.field->kind == IO_FIELD_NUMBER && is_address_sized(leaf.field->type))
            (void)ANYCL_APPEND(&value->pointers, ((run_pointer){leaf.offset, target}), err);
    }
    free(leaves.items);
    free(record.items);
}

bool run_struct_add_pointers(run_value *value, const char *field, size_t target, anycl_error *err) {
    size_t earlier = value->pointers.count;
    if (*field && value->layout)
        add_field_pointers(value, field, target, err);
    else if (!*field && is_address_sized(run_element_type(value)))
        (void)ANYCL_APPEND(&value->pointers, ((run_pointer){0, target}), err);
    if (value->pointers.count == earlier && *field)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--pointer: '%s' has no field '%s' that is a pointer of 8 bytes",
                   value->name, field);
    if (value->pointers.count == earlier)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--pointer: the elements of '%s' are no pointers%s", value->name,
                   value->record_size ? "; name a field, as in nodes.next" : "");
    for (size_t old = 0; old < earlier; old++)
        for (size_t added = earlier; added < value->pointers.count; added++)
            if (value->pointers.items[old].offset == value->pointers.items[added].offset)
                anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--pointer is given twice for one field of '%s'", value->name);
    return !err->code;
}
