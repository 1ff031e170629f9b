/* Values of --arg: numbers, files, and generated buffers. docs/run.md lists them. */
#include "cli/run/value.h"
#include "cli/run/fields.h"
#include "cli/run/numbers.h"
#include "io/number.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const generator_prefixes[] = {"zeros:", "iota:", "random:", "poison:"};

/* An argument on its way to being a value. */
typedef struct loading {
    run_value *value;
    const run_request *request;
    const run_receiver *receiver;
    const anycl_parameter *parameter;
    const char *text; /* after any written type */
    anycl_type type;  /* of one component: as written, or else the parameter's */
    anycl_error *err;
} loading;

bool run_read_raw(io_array *array, const char *path, anycl_type type, anycl_error *err) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    size_t size = anycl_type_size(type);
    if (!file || fstat(fileno(file), &status) != 0)
        anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (!S_ISREG(status.st_mode))
        anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s as raw bytes: it is not a regular file", path);
    else if ((uint64_t)status.st_size % size)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has %jd bytes, which is no whole number of %s", path,
                   (intmax_t)status.st_size, anycl_type_name(type));
    else if (io_array_new(array, type, (uint64_t)status.st_size / size, err) &&
             fread(array->data, size, array->count, file) != array->count)
        anycl_fail(err, ANYCL_ERROR_IO, "cannot read all of %s", path);
    if (file) fclose(file);
    return !err->code;
}

static bool refuse(const loading *load, const char *what_it_takes) {
    return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' takes %s", load->parameter->declaration, what_it_takes);
}

static bool is_struct(const loading *load) { return load->type == ANYCL_RECORD && load->parameter->size; }

/* The type of the host's array: structs, and void with no written type, are bytes. */
static anycl_type array_type(const loading *load) { return load->type == ANYCL_RECORD ? ANYCL_U8 : load->type; }

static bool learn_layout(const loading *load) {
    load->value->layout = anycl_kernel_layout(load->receiver->kernel, load->receiver->position, load->err);
    return load->value->layout != NULL;
}

/* Structs that were made field by field are saved with their fields. */
static bool keep_fields(const loading *load) {
    io_array *array = &load->value->array;
    if (!load->value->layout || array->fields) return true;
    array->record_size = load->parameter->size;
    array->fields = anycl_duplicate(load->value->layout, load->err);
    return array->fields != NULL;
}

static bool load_numbers(const loading *load) {
    if (is_struct(load) && !learn_layout(load)) return false;
    return run_parse_numbers(&load->value->array, array_type(load), load->value->layout, load->text,
                             load->parameter->declaration, load->err) &&
           keep_fields(load);
}

static bool load_generated(const loading *load, run_generator kind, const char *count_text) {
    run_value *value = load->value;
    uint64_t count = 0, component_size = anycl_type_size(array_type(load)), limit = load->receiver->traits->max_alloc;
    uint64_t components = load->parameter->size ? load->parameter->size / component_size : 1;
    if (io_parse_number(count_text, ANYCL_U64, &count) != IO_PARSED)
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' is not a count of elements", count_text);
    if (count > limit / (components * component_size))
        return anycl_fail(load->err, ANYCL_ERROR_LIMIT,
                          "%" PRIu64 " elements are over this device's limit of %" PRIu64 " bytes in one buffer", count,
                          limit);
    if (is_struct(load) && (kind == RUN_IOTA || kind == RUN_RANDOM) && !learn_layout(load)) return false;
    value->poisoned = kind == RUN_POISON;
    return io_array_new(&value->array, array_type(load), count * components, load->err) &&
           run_generate(&value->array, value->layout, kind, value->name, load->request->seed, load->err) &&
           keep_fields(load);
}

/* Where the kernel's fields cannot be learned, a structured array is trusted if its records have the right size. */
static bool fit_to_struct(const loading *load) {
    run_value *value = load->value;
    anycl_error cause = {0};
    value->layout = anycl_kernel_layout(load->receiver->kernel, load->receiver->position, &cause);
    if (value->layout)
        return run_fields_adopt(value->layout, &value->array, load->text, load->err) && keep_fields(load);
    if (cause.code != ANYCL_ERROR_UNSUPPORTED || !value->array.fields)
        return anycl_fail(load->err, cause.code, "%s", cause.message);
    if (value->array.record_size != load->parameter->size)
        return anycl_fail(load->err, ANYCL_ERROR_FORMAT, "'%s' takes structs of %" PRIu32 " bytes, not records of %zu",
                          load->parameter->declaration, load->parameter->size, value->array.record_size);
    cli_message("only the size of the records in %s is checked. %s", load->text, cause.message);
    value->layout = anycl_duplicate(value->array.fields, load->err);
    return value->layout != NULL;
}

/* Records stay records for void, and for a vector of their size, so that they are saved as they came. */
static bool fit_records_to_numbers(const loading *load) {
    run_value *value = load->value;
    bool is_vector = load->parameter->width > 1 && load->parameter->size == value->array.record_size;
    if (load->type != ANYCL_RECORD && !is_vector)
        return run_fields_flatten(&value->array, load->type, load->text, load->err);
    value->layout = is_vector ? run_uniform_layout(load->type, load->parameter->size, load->err)
                              : anycl_duplicate(value->array.fields, load->err);
    return value->layout && run_fields_check(value->layout, &value->array, load->text, load->err);
}

static bool fit_file(const loading *load) {
    io_array *array = &load->value->array;
    bool plain_bytes = !array->fields && array->type == ANYCL_U8;
    if (plain_bytes && load->parameter->type == ANYCL_RECORD && load->parameter->size) {
        load->value->record_size = load->parameter->size;
        return true;
    }
    if (is_struct(load)) return fit_to_struct(load);
    if (array->fields) return fit_records_to_numbers(load);
    if (load->type == ANYCL_RECORD || array->type == load->type) return true;
    /* A half may come as its bits, and an integer of SPIR-V with either sign. */
    return (load->type == load->parameter->exact_type && array->type == load->parameter->type) ||
           (load->type == ANYCL_F16 && array->type == ANYCL_U16) ||
           anycl_fail(load->err, ANYCL_ERROR_FORMAT, "%s holds %s, not %s",
                      strcmp(load->text, "-") == 0 ? "standard input" : load->text, anycl_type_name(array->type),
                      anycl_type_name(load->type));
}

static bool load_file(const loading *load) {
    const char *path = load->text;
    struct stat status;
    if (load->request->several_devices &&
        (strcmp(path, "-") == 0 || (!stat(path, &status) && S_ISFIFO(status.st_mode))))
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT,
                          "each device reads the input, so it must be a file, not a pipe");
    if (strchr(path, ':') && stat(path, &status) != 0)
        return refuse(load, "a file that exists, zeros:N, iota:N, random:N, poison:N, raw:FILE, null or @NAME");
    return io_array_read_argument(&load->value->array, path, is_struct(load) ? ANYCL_U8 : load->type, &cli_warnings,
                                  load->err) &&
           fit_file(load);
}

static bool load_elements(const loading *load) {
    for (run_generator kind = RUN_ZEROS; kind < RUN_GENERATOR_COUNT; kind++) {
        const char *count = run_after(load->text, generator_prefixes[kind]);
        if (count) return load_generated(load, kind, count);
    }
    const char *raw = run_after(load->text, "raw:");
    if (raw) return run_read_raw(&load->value->array, raw, array_type(load), load->err);
    if (!run_is_number_list(load->text)) return load_file(load);
    if (strchr(load->text, ',')) return load_numbers(load);
    return refuse(load, "a buffer, such as a file or zeros:N, not a number");
}

/* Vectors and structs become rows, unless the file had a shape of its own. */
static bool load_buffer(const loading *load) {
    /* A file may have this name too. */
    if (strcasecmp(load->text, "null") == 0 && access(load->text, F_OK) != 0) {
        load->value->kind = RUN_NULL;
        return true;
    }
    if (!load_elements(load)) return false;
    io_array *array = &load->value->array;
    uint64_t size = load->parameter->size, components = size / anycl_type_size(array->type);
    if (components > 1 && array->count % components)
        return anycl_fail(load->err, ANYCL_ERROR_FORMAT,
                          "'%s' has elements of %" PRIu64 " bytes, and %zu bytes are no whole number of them",
                          load->parameter->declaration, size, run_array_bytes(array));
    if (is_struct(load) || array->fields) load->value->record_size = size ? size : array->record_size;
    if (array->fields) return true;
    if (load->parameter->width == 3 && array->dimensions > 1 && array->shape[array->dimensions - 1] == 3)
        return refuse(load, "rows of 4, since a vector of 3 is padded to that");
    if (components > 1 && !array->dimensions) {
        array->dimensions = 2;
        array->shape[0] = array->count / components;
        array->shape[1] = components;
    }
    return true;
}

static bool load_struct(const loading *load) {
    run_value *value = load->value;
    if (!run_is_number_list(load->text) && access(load->text, F_OK) != 0)
        return refuse(load, "its fields' numbers, an .npy file of one record, or its bytes as raw:FILE");
    if (run_is_number_list(load->text) ? !load_numbers(load) : !load_file(load)) return false;
    return run_array_bytes(&value->array) == value->record_size || refuse(load, "one struct");
}

static bool load_scalar(const loading *load) {
    run_value *value = load->value;
    const char *raw = run_after(load->text, "raw:");
    value->kind = strcmp(load->text, "round") == 0 ? RUN_ROUND : RUN_SCALAR;
    if (is_struct(load)) value->record_size = load->parameter->size;
    if (raw) return run_read_raw(&value->array, raw, array_type(load), load->err);
    if (is_struct(load)) return load_struct(load);
    return value->kind == RUN_ROUND ? io_array_new(&value->array, load->type, 1, load->err) : load_numbers(load);
}

static bool load_local(const loading *load) {
    const char *count = run_after(load->text, "local:");
    run_value *value = load->value;
    value->kind = RUN_LOCAL;
    return (count && io_parse_number(count, ANYCL_U64, &value->local_count) == IO_PARSED) ||
           refuse(load, "local:N, where N counts elements");
}

static bool take_written_type(loading *load) {
    char name[sizeof "f32"] = {0};
    size_t length = strcspn(load->text, ":");
    anycl_type written =
        length < sizeof name && load->text[length] ? io_type_named(memcpy(name, load->text, length)) : ANYCL_RECORD;
    if (written == ANYCL_RECORD) return true;
    if (written != load->type && written != load->parameter->type && load->parameter->size)
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' takes %s, not %s", load->parameter->declaration,
                          is_struct(load) ? "a struct" : anycl_type_name(load->type), name);
    load->type = written;
    load->text += length + 1;
    return true;
}

static void take_svm(loading *load) {
    const char *rest = run_after(load->text, "svm:");
    load->value->shared = rest != NULL;
    if (rest) load->text = rest;
}

static bool load_value(loading *load) {
    if (load->parameter->image)
        return run_image_load(load->value, load->text, load->request->seed, load->receiver, load->err);
    switch (load->parameter->kind) {
    case ANYCL_PARAMETER_VALUE: return take_written_type(load) && load_scalar(load);
    case ANYCL_PARAMETER_GLOBAL:
    case ANYCL_PARAMETER_CONSTANT: take_svm(load); return take_written_type(load) && load_buffer(load);
    case ANYCL_PARAMETER_LOCAL: return take_written_type(load) && load_local(load);
    case ANYCL_PARAMETER_SAMPLER: return run_sampler_parse(load->value, load->text, load->err);
    default:
        return refuse(load, "something that anycl cannot bind: a pipe, a multi-sample image, or on pocl a typedef of "
                            "an image or a sampler");
    }
}

bool run_value_load(run_value *value, const run_request *request, const run_pair *argument,
                    const run_receiver *receiver, anycl_error *err) {
    const anycl_parameter *parameter = receiver->parameter;
    anycl_error cause = {0};
    *value = (run_value){.kind = RUN_BUFFER, .name = argument->name, .halves = parameter->exact_type == ANYCL_F16};
    return load_value(&(loading){value, request, receiver, parameter, argument->text, parameter->exact_type, &cause}) ||
           anycl_fail(err, cause.code, "--arg %s=%.200s: %s", argument->name, argument->text, cause.message);
}

void run_value_free(run_value *value) {
    io_array_free(&value->array);
    free(value->layout);
    free(value->pointers.items);
}

bool run_value_check_fields(const run_value *value, const run_receiver *receiver, anycl_error *err) {
    if (!value->array.fields) return !err->code;
    /* The library's own check of the size is all that there is for other parameters. */
    char *layout = anycl_kernel_layout(receiver->kernel, receiver->position, &(anycl_error){0});
    anycl_error cause = {0};
    if (layout && strcmp(layout, value->layout) != 0 && !run_fields_check(layout, &value->array, value->name, &cause))
        anycl_fail(err, cause.code, "'%s' does not take the structs of '%s': %s", receiver->parameter->declaration,
                   value->name, cause.message);
    free(layout);
    return !err->code;
}
