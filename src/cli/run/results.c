/* Writing, finding and comparing the results of a child's launches. */
#include "cli/run/results.h"
#include "cli/run/fields.h"
#include "io/output.h"
#include <stdlib.h>
#include <string.h>

enum { REPLY_ALIGNMENT = 8, SUBJECT_LENGTH = 512 };

static size_t text_bytes(const char *text) { return text ? strlen(text) + 1 : 0; }

/* Of all that follows a result in the reply. */
static size_t padded_bytes(const run_result *result) {
    size_t bytes = run_array_bytes(&result->array) + result->fields_bytes + result->layout_bytes;
    return anycl_divide_up(bytes, REPLY_ALIGNMENT) * REPLY_ALIGNMENT;
}

const run_result *run_next_result(const cli_child *child, const run_result *previous) {
    size_t offset =
        previous ? (size_t)((const char *)(previous + 1) - (char *)child->reply) + padded_bytes(previous) : 0;
    if (offset >= child->reply_size) return NULL;
    run_result *result = (run_result *)((char *)child->reply + offset);
    char *texts = (char *)(result + 1) + run_array_bytes(&result->array);
    result->array.data = result + 1;
    result->array.fields = result->fields_bytes ? texts : NULL;
    result->layout = result->layout_bytes ? texts + result->fields_bytes : NULL;
    return result;
}

static bool is_named_in(const run_pairs *pairs, const char *name) {
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->items[i].name, name) == 0) return true;
    return false;
}

static void reply_with(const run_pipeline *pipeline, size_t argument, FILE *reply, anycl_error *err) {
    const run_bindings *bindings = pipeline->bindings;
    const run_request *request = bindings->request;
    const char *name = request->arguments.items[argument].name;
    size_t target = bindings->targets[argument];
    const run_value *value = &bindings->values[target];
    bool wanted = is_named_in(&request->saves, name) || is_named_in(&request->expects, name);
    run_result result = {.argument = argument, .record_size = value->record_size, .array = value->array};
    result.is_last = wanted && run_bindings_find(bindings, name, "save", err) == target;
    result.compared = request->several_devices && value->writable && target == argument;
    if (!result.is_last && !result.compared) return;
    result.array.block = NULL;
    result.array.is_bool &= !value->writable; /* a kernel may have stored any byte */
    result.halves = value->halves;
    result.fields_bytes = text_bytes(value->array.fields);
    result.layout_bytes = text_bytes(value->layout);
    char *data = anycl_allocate(padded_bytes(&result), 1, err);
    anycl_error cause = {0};
    if (data && run_device_copy_read(&pipeline->copies[target], data, &cause)) {
        char *texts = data + run_array_bytes(&value->array);
        if (value->array.fields) memcpy(texts, value->array.fields, result.fields_bytes);
        if (value->layout) memcpy(texts + result.fields_bytes, value->layout, result.layout_bytes);
        fwrite(&result, sizeof result, 1, reply);
        fwrite(data, 1, padded_bytes(&result), reply);
    }
    if (cause.code) anycl_fail(err, cause.code, "reading '%s': %s", name, cause.message);
    free(data);
}

bool run_write_results(const run_pipeline *pipeline, FILE *reply, anycl_error *err) {
    for (size_t i = 0; !err->code && i < pipeline->bindings->request->arguments.count; i++)
        reply_with(pipeline, i, reply, err);
    return !err->code;
}

static const char *name_of(const run_request *request, const run_result *result) {
    return request->arguments.items[result->argument].name;
}

const run_result *run_result_named(const run_request *request, const cli_child *child, const char *name) {
    const run_result *result = run_next_result(child, NULL);
    while (!result->is_last || strcmp(name_of(request, result), name) != 0) result = run_next_result(child, result);
    return result;
}

/* The path, if the file holds plain bytes: as written with raw:, and for structs unless it is an .npy file. */
static const char *raw_path(const char *text, const run_result *result) {
    if (run_after(text, "raw:")) return run_after(text, "raw:");
    return result->record_size && !io_has_extension(text, ".npy") && strcmp(text, "-") != 0 ? text : NULL;
}

const char *run_saved_path(const char *text) {
    if (run_after(text, "raw:")) return run_after(text, "raw:");
    return run_after(text, "struct:") ? run_after(text, "struct:") : text;
}

bool run_save_result(const run_result *result, const run_pair *save, anycl_error *err) {
    const char *path = run_saved_path(save->text);
    bool as_struct = run_after(save->text, "struct:") != NULL;
    if (as_struct && !result->array.fields)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--save %s=%s: it holds no structs", save->name, save->text);
    if (!as_struct && raw_path(save->text, result)) {
        FILE *stream = io_output(path, err);
        if (stream) fwrite(result->array.data, 1, run_array_bytes(&result->array), stream);
        return !err->code;
    }
    if (result->record_size && !result->array.fields)
        cli_message("'%s' is saved as bytes; --save %s=struct:%s saves its fields", save->name, save->name, path);
    return io_array_write(&result->array, path, err);
}

/* Halves are compared as halves even where they are held as u16. */
static io_array as_compared(const io_array *array, const run_result *result) {
    io_array view = *array;
    if (result->halves && view.type == ANYCL_U16) view.type = ANYCL_F16;
    return view;
}

static bool compare(const run_request *request, const run_result *result, const io_array *other, const char *layout,
                    const char *subject, anycl_error *outcome) {
    io_array got = as_compared(&result->array, result), expected = as_compared(other, result);
    if (layout && expected.type == ANYCL_U8)
        return check_compare_records(&got, &expected, layout, &request->tolerance, subject, outcome);
    return check_compare_arrays(&got, &expected, &request->tolerance, subject, outcome);
}

/* Gives the array the result's type. Plain bytes need no check to stand for structs. */
static bool fit_expected(io_array *expected, const run_result *result, const char *path, anycl_error *err) {
    if (result->layout && (expected->fields || expected->type != ANYCL_U8))
        return run_fields_adopt(result->layout, expected, path, err);
    if (expected->fields && !result->record_size) return run_fields_flatten(expected, result->array.type, path, err);
    if (expected->fields && expected->record_size != result->record_size)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds records of %zu bytes, not %zu", path,
                          expected->record_size, result->record_size);
    return as_compared(expected, result).type == as_compared(&result->array, result).type ||
           anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %s, not %s", strcmp(path, "-") == 0 ? "standard input" : path,
                      anycl_type_name(expected->type), anycl_type_name(result->array.type));
}

bool run_check_expectation(const run_request *request, const cli_child *child, const run_pair *expect,
                           anycl_error *outcome) {
    const run_result *result = run_result_named(request, child, expect->name);
    const char *raw = raw_path(expect->text, result);
    char subject[SUBJECT_LENGTH];
    snprintf(subject, sizeof subject, "'%s' differs from %s", expect->name, expect->text);
    io_array expected = {0};
    if (raw)
        run_read_raw(&expected, raw, result->array.type, outcome);
    else if (io_array_read_argument(&expected, expect->text, result->array.type, &cli_warnings, outcome))
        fit_expected(&expected, result, expect->text, outcome);
    if (!outcome->code)
        compare(request, result, &expected, result->layout ? result->layout : expected.fields, subject, outcome);
    io_array_free(&expected);
    return !outcome->code;
}

bool run_compare_results(const run_request *request, const run_result *result, const cli_child *baseline,
                         const char *baseline_name, anycl_error *outcome) {
    const run_result *first = run_next_result(baseline, NULL);
    while (first && first->argument != result->argument) first = run_next_result(baseline, first);
    char subject[SUBJECT_LENGTH];
    snprintf(subject, sizeof subject, "'%s' differs from %s", name_of(request, result), baseline_name);
    if (!first) return anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s, where it is read only", subject);
    return compare(request, result, &first->array, result->layout, subject, outcome);
}
