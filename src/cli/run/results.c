/* Writing, finding and comparing the results of a child's launches. */
#include "cli/run/results.h"
#include "io/output.h"
#include <stdlib.h>
#include <string.h>

enum { REPLY_ALIGNMENT = 8, SUBJECT_LENGTH = 512 };

static size_t padded_bytes(const io_array *array) {
    return (run_array_bytes(array) + REPLY_ALIGNMENT - 1) / REPLY_ALIGNMENT * REPLY_ALIGNMENT;
}

const run_result *run_next_result(const cli_child *child, const run_result *previous) {
    size_t offset =
        previous ? (size_t)((const char *)(previous + 1) - (char *)child->reply) + padded_bytes(&previous->array) : 0;
    if (offset >= child->reply_size) return NULL;
    run_result *result = (run_result *)((char *)child->reply + offset);
    result->array.data = result + 1;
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
    void *data = anycl_allocate(padded_bytes(&value->array), 1, err);
    if (data && run_device_copy_read(&pipeline->copies[target], data, err)) {
        fwrite(&result, sizeof result, 1, reply);
        fwrite(data, 1, padded_bytes(&value->array), reply);
    }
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

const char *run_raw_path(const char *text, const run_result *result) {
    if (run_after(text, "raw:")) return run_after(text, "raw:");
    return result->record_size && !io_has_extension(text, ".npy") && strcmp(text, "-") != 0 ? text : NULL;
}

bool run_check_expectation(const run_request *request, const cli_child *child, const run_pair *expect,
                           anycl_error *outcome) {
    const run_result *result = run_result_named(request, child, expect->name);
    const char *raw = run_raw_path(expect->text, result);
    char subject[SUBJECT_LENGTH];
    snprintf(subject, sizeof subject, "'%s' differs from %s", expect->name, expect->text);
    io_array expected = {0};
    if (raw ? run_read_raw(&expected, raw, result->array.type, outcome)
            : io_array_read(&expected, expect->text, result->array.type, &cli_warnings, outcome))
        check_compare_arrays(&result->array, &expected, &request->tolerance, subject, outcome);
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
    return check_compare_arrays(&result->array, &first->array, &request->tolerance, subject, outcome);
}
