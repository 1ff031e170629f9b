/* The text of an --arg as data on the host, typed by the parameter that it is given to. */
#ifndef ANYCL_CLI_RUN_VALUE_H
#define ANYCL_CLI_RUN_VALUE_H

#include "base/array.h"
#include "cli/run/request.h"
#include "io/array.h"

typedef enum run_kind { RUN_BUFFER, RUN_IMAGE, RUN_SCALAR, RUN_ROUND, RUN_LOCAL, RUN_SAMPLER, RUN_NULL } run_kind;

/* A place in each element that holds an index on the host, and the address of that element on the device. */
typedef struct run_pointer {
    uint64_t offset;
    size_t target; /* the position of the value that it points into */
} run_pointer;

typedef struct run_value {
    run_kind kind;
    const char *name;
    io_array array;     /* the first contents; records are rows of bytes */
    size_t record_size; /* 0 unless it holds records */
    char *layout;       /* the fields of its records, as io/record.h describes them; NULL until they are needed */
    bool halves;        /* its parameter takes them, though the array may hold their bits as u16 */
    bool shared;        /* in shared virtual memory */
    ANYCL_ARRAY(run_pointer) pointers;
    bool poisoned;
    bool writable; /* by some launch */
    uint64_t local_count;
    anycl_image_shape image; /* of an image, or of the buffer image in a buffer */
    anycl_image_kind image_kind;
    anycl_channel_order order;
    anycl_filter filter;
    anycl_edge edge;
    bool normalized;
} run_value;

/* A parameter that is about to receive a value. */
typedef struct run_receiver {
    const anycl_kernel *kernel; /* NULL if the parameter only stands for what a value without one should be */
    const char *position;       /* as the library's calls take it in place of a name */
    const anycl_parameter *parameter;
    const anycl_traits *traits;
} run_receiver;

/* Free the value even after a failure. */
bool run_value_load(run_value *value, const run_request *request, const run_pair *argument,
                    const run_receiver *receiver, anycl_error *err);
void run_value_free(run_value *value);

/* Checks that a value which came with fields suits a further parameter too. */
bool run_value_check_fields(const run_value *value, const run_receiver *receiver, anycl_error *err);

/* The halves of loading for images and samplers (image.c). `text` is the argument's. */
bool run_image_load(run_value *value, const char *text, uint64_t seed, const run_receiver *receiver, anycl_error *err);

/* The type of a channel in a format such as "rgba32f", or ANYCL_RECORD if it is none. */
anycl_type run_format_type(const char *format);

/* Lays a buffer image over all of a buffer. `format` may be NULL if the buffer has one already. */
bool run_image_over_buffer(run_value *value, const char *format, anycl_error *err);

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
