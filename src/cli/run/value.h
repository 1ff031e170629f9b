/* The text of an --arg as data on the host, typed by the parameter that it is given to. */
#ifndef ANYCL_CLI_RUN_VALUE_H
#define ANYCL_CLI_RUN_VALUE_H

#include "cli/run/request.h"
#include "io/array.h"

typedef enum run_kind { RUN_BUFFER, RUN_IMAGE, RUN_SCALAR, RUN_ROUND, RUN_LOCAL, RUN_SAMPLER } run_kind;

typedef struct run_value {
    run_kind kind;
    const char *name;
    io_array array;     /* the first contents; records are rows of bytes */
    size_t record_size; /* 0 unless it holds records */
    bool poisoned;
    bool writable; /* by some launch */
    uint64_t local_count;
    anycl_image_shape image;
    anycl_filter filter;
    anycl_edge edge;
    bool normalized;
} run_value;

/* Free `value->array` even after a failure. */
bool run_value_load(run_value *value, const run_request *request, const run_pair *argument,
                    const anycl_parameter *parameter, const anycl_traits *traits, anycl_error *err);

/* The halves of that for images and samplers (image.c). `text` is the argument's. */
bool run_image_load(run_value *value, const char *text, bool has_depth, const anycl_traits *traits, anycl_error *err);
bool run_sampler_parse(run_value *value, const char *text, anycl_error *err);

/* A file's bytes, as an array of `type`. */
bool run_read_raw(io_array *array, const char *path, anycl_type type, anycl_error *err);

static inline anycl_type run_element_type(const run_value *value) {
    return value->record_size ? ANYCL_RECORD : value->array.type;
}
static inline size_t run_element_size(const run_value *value) {
    return value->record_size ? value->record_size : anycl_type_size(value->array.type);
}
static inline size_t run_array_bytes(const io_array *array) { return array->count * anycl_type_size(array->type); }

#endif
