/* Values of --arg: numbers, files, and generated buffers. docs/run.md lists them. */
#include "cli/run/value.h"
#include "base/random.h"
#include "io/number.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Very negative as a signed integer, and huge as an unsigned one. Floats get NaN. */
enum { POISON_BYTE = 0xA5 };

typedef enum generator { ZEROS, IOTA, RANDOM, POISON, GENERATOR_COUNT } generator;
static const char *const generator_prefixes[] = {"zeros:", "iota:", "random:", "poison:"};

/* An argument on its way to being a value. */
typedef struct loading {
    run_value *value;
    const run_request *request;
    const anycl_parameter *parameter;
    const anycl_traits *traits;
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

static bool is_number_list(const char *text) {
    char first[IO_NUMBER_LENGTH] = {0};
    size_t length = strcspn(text, ",");
    return length < sizeof first && io_parse_number(memcpy(first, text, length), ANYCL_F64, &(double){0}) == IO_PARSED;
}

static bool load_numbers(const loading *load) {
    uint64_t count = 1;
    for (const char *at = load->text; *at; at++) count += *at == ',' && at[1];
    io_array *array = &load->value->array;
    char *copy = anycl_allocate(strlen(load->text) + 1, 1, load->err), *number = copy;
    if (copy) memcpy(copy, load->text, strlen(load->text) + 1);
    if (copy) io_array_new(array, array_type(load), count, load->err);
    for (uint64_t i = 0; number && i < count && !load->err->code; i++, number += strlen(number) + 1) {
        number[strcspn(number, ",")] = '\0';
        io_parsed parsed = io_parse_number(number, array->type, (char *)array->data + i * anycl_type_size(array->type));
        if (parsed != IO_PARSED)
            anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' is %s for '%s'", number, io_parse_problem(parsed),
                       load->parameter->declaration);
    }
    free(copy);
    return !load->err->code;
}

static void store(io_array *array, uint64_t index, uint64_t whole, double real) {
    switch (array->type) {
    case ANYCL_F32: ((float *)array->data)[index] = (float)real; break;
    case ANYCL_F64: ((double *)array->data)[index] = real; break;
    case ANYCL_I8:
    case ANYCL_U8: ((uint8_t *)array->data)[index] = (uint8_t)whole; break;
    case ANYCL_I16:
    case ANYCL_U16: ((uint16_t *)array->data)[index] = (uint16_t)whole; break;
    case ANYCL_I32:
    case ANYCL_U32: ((uint32_t *)array->data)[index] = (uint32_t)whole; break;
    default: ((uint64_t *)array->data)[index] = whole;
    }
}

static void generate(const loading *load, generator kind) {
    io_array *array = &load->value->array;
    bool is_float = array->type == ANYCL_F32 || array->type == ANYCL_F64;
    if (kind == ZEROS || kind == POISON) {
        memset(array->data, kind == ZEROS ? 0 : is_float ? 0xFF : POISON_BYTE, run_array_bytes(array));
        return;
    }
    /* Seeding by name keeps two buffers apart, and each the same whatever else is on the command line. */
    uint64_t state = load->request->seed;
    for (const char *at = load->value->name; *at; at++) state = anycl_random(&state) + (unsigned char)*at;
    for (uint64_t i = 0; i < array->count; i++) {
        uint64_t bits = kind == IOTA ? i : anycl_random(&state);
        double below_one = array->type == ANYCL_F32 ? (double)(bits >> 40) * 0x1p-24 : (double)(bits >> 11) * 0x1p-53;
        store(array, i, bits, kind == IOTA ? (double)i : below_one);
    }
}

static bool load_generated(const loading *load, generator kind, const char *count_text) {
    uint64_t count = 0, component_size = anycl_type_size(array_type(load));
    uint64_t components = load->parameter->size ? load->parameter->size / component_size : 1;
    if (io_parse_number(count_text, ANYCL_U64, &count) != IO_PARSED)
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' is not a count of elements", count_text);
    if (is_struct(load) && (kind == IOTA || kind == RANDOM)) return refuse(load, "zeros:N, poison:N or raw:FILE");
    if (count > load->traits->max_alloc / (components * component_size))
        return anycl_fail(load->err, ANYCL_ERROR_LIMIT,
                          "%" PRIu64 " elements are over this device's limit of %" PRIu64 " bytes in one buffer", count,
                          load->traits->max_alloc);
    if (!io_array_new(&load->value->array, array_type(load), count * components, load->err)) return false;
    load->value->poisoned = kind == POISON;
    generate(load, kind);
    return true;
}

static bool load_file(const loading *load) {
    const char *path = load->text;
    struct stat status;
    if (load->request->several_devices &&
        (strcmp(path, "-") == 0 || (!stat(path, &status) && S_ISFIFO(status.st_mode))))
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT,
                          "each device reads the input, so it must be a file, not a pipe");
    if (strchr(path, ':') && stat(path, &status) != 0)
        return refuse(load, "a file that exists, zeros:N, iota:N, random:N, poison:N, raw:FILE or @NAME");
    return io_array_read(&load->value->array, path, is_struct(load) ? ANYCL_U8 : load->type, &cli_warnings, load->err);
}

static bool load_elements(const loading *load) {
    for (generator kind = ZEROS; kind < GENERATOR_COUNT; kind++) {
        const char *count = run_after(load->text, generator_prefixes[kind]);
        if (count) return load_generated(load, kind, count);
    }
    const char *raw = run_after(load->text, "raw:");
    if (raw) return run_read_raw(&load->value->array, raw, array_type(load), load->err);
    if (!is_number_list(load->text)) return load_file(load);
    if (strchr(load->text, ',') && !is_struct(load)) return load_numbers(load);
    return refuse(load, "a buffer, such as a file or zeros:N, not a number");
}

/* Vectors and structs become rows, unless the file had a shape of its own. */
static bool load_buffer(const loading *load) {
    if (!load_elements(load)) return false;
    io_array *array = &load->value->array;
    uint64_t size = load->parameter->size, components = size / anycl_type_size(array->type);
    if (components > 1 && array->count % components)
        return anycl_fail(load->err, ANYCL_ERROR_FORMAT,
                          "'%s' has elements of %" PRIu64 " bytes, and %zu bytes are no whole number of them",
                          load->parameter->declaration, size, run_array_bytes(array));
    if (load->parameter->width == 3 && array->dimensions > 1 && array->shape[array->dimensions - 1] == 3)
        return refuse(load, "rows of 4, since a vector of 3 is padded to that");
    if (is_struct(load)) load->value->record_size = size;
    if (components > 1 && !array->dimensions) {
        array->dimensions = 2;
        array->shape[0] = array->count / components;
        array->shape[1] = components;
    }
    return true;
}

static bool load_scalar(const loading *load) {
    run_value *value = load->value;
    const char *raw = run_after(load->text, "raw:");
    value->kind = strcmp(load->text, "round") == 0 ? RUN_ROUND : RUN_SCALAR;
    if (is_struct(load)) value->record_size = load->parameter->size;
    if (raw) return run_read_raw(&value->array, raw, array_type(load), load->err);
    if (is_struct(load)) return refuse(load, "the struct's bytes, as raw:FILE");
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
    if (written != load->type && load->parameter->size)
        return anycl_fail(load->err, ANYCL_ERROR_ARGUMENT, "'%s' takes %s, not %s", load->parameter->declaration,
                          is_struct(load) ? "a struct" : anycl_type_name(load->type), name);
    load->type = written;
    load->text += length + 1;
    return true;
}

static bool load_value(loading *load) {
    anycl_parameter_kind kind = load->parameter->kind;
    switch (kind) {
    case ANYCL_PARAMETER_VALUE: return take_written_type(load) && load_scalar(load);
    case ANYCL_PARAMETER_GLOBAL:
    case ANYCL_PARAMETER_CONSTANT: return take_written_type(load) && load_buffer(load);
    case ANYCL_PARAMETER_LOCAL: return take_written_type(load) && load_local(load);
    case ANYCL_PARAMETER_IMAGE_2D:
    case ANYCL_PARAMETER_IMAGE_3D:
        return run_image_load(load->value, load->text, kind == ANYCL_PARAMETER_IMAGE_3D, load->traits, load->err);
    case ANYCL_PARAMETER_SAMPLER: return run_sampler_parse(load->value, load->text, load->err);
    default: return refuse(load, "something that anycl cannot bind");
    }
}

bool run_value_load(run_value *value, const run_request *request, const run_pair *argument,
                    const anycl_parameter *parameter, const anycl_traits *traits, anycl_error *err) {
    anycl_error cause = {0};
    *value = (run_value){.kind = RUN_BUFFER, .name = argument->name};
    return load_value(&(loading){value, request, parameter, traits, argument->text, parameter->type, &cause}) ||
           anycl_fail(err, cause.code, "--arg %s=%.200s: %s", argument->name, argument->text, cause.message);
}
