/* Checking arrays against layouts, and passing between plain arrays and structured ones. */
#include "cli/run/fields.h"
#include "cli/command.h"
#include "io/number.h"
#include "io/record.h"
#include <stdlib.h>

char *run_uniform_layout(anycl_type type, size_t bytes, anycl_error *err) {
    char text[64];
    size_t size = anycl_type_size(type);
    snprintf(text, sizeof text, "[('', '<%c%zu', (%zu,))]", io_numpy_kind(type), size,
             (size_t)anycl_divide_up(bytes, size));
    return anycl_duplicate(text, err);
}

bool run_fields_check(const char *layout, const io_array *array, const char *path, anycl_error *err) {
    io_record wanted = {0}, given = {0};
    char *uniform = NULL;
    if (!err->code && io_record_parse(&wanted, layout, "the kernel", err)) {
        if (!array->fields) uniform = run_uniform_layout(array->type, wanted.items[0].size, err);
        if (!err->code && io_record_parse(&given, uniform ? uniform : array->fields, path, err))
            io_record_check(&wanted, &given, path, &cli_warnings, err);
    }
    free(uniform);
    free(wanted.items);
    free(given.items);
    return !err->code;
}

bool run_fields_adopt(const char *layout, io_array *array, const char *path, anycl_error *err) {
    if (!run_fields_check(layout, array, path, err) || array->fields) return !err->code;
    array->count *= anycl_type_size(array->type);
    array->type = ANYCL_U8;
    array->dimensions = 0;
    return true;
}

bool run_fields_flatten(io_array *array, anycl_type type, const char *path, anycl_error *err) {
    char *layout = run_uniform_layout(type, array->record_size, err);
    if (layout && run_fields_check(layout, array, path, err)) {
        size_t size = anycl_type_size(type);
        array->dimensions = array->dimensions < IO_MAX_DIMENSIONS ? array->dimensions + 1 : 0;
        if (array->dimensions) array->shape[array->dimensions - 1] = array->record_size / size;
        array->count /= size;
        array->type = type;
        array->record_size = 0;
        free(array->fields);
        array->fields = NULL;
    }
    free(layout);
    return !err->code;
}
