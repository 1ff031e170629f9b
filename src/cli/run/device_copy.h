/* A value's copy on the device. A buffer lies between two guards, so that a write just outside it shows. */
#ifndef ANYCL_CLI_RUN_DEVICE_COPY_H
#define ANYCL_CLI_RUN_DEVICE_COPY_H

#include "check/guard.h"
#include "cli/run/value.h"

/* A pointer in each element of a buffer, and the shared buffer that it points into. */
typedef struct run_link {
    uint64_t offset;
    uint64_t address, element_size, count;
} run_link;

/* Start as {0}. The context owns the handles. */
typedef struct run_device_copy {
    anycl_buffer *buffer;
    anycl_image *image; /* a buffer image has both */
    ANYCL_ARRAY(run_link) links;
    const char *name;
    anycl_buffer *guards[2]; /* before and after; NULL if unguarded */
    check_guarded layout;
} run_device_copy;

/* `number` must differ between buffers, or a copy from one's guard to another's would not show. */
bool run_device_copy_create(run_device_copy *copy, anycl_context *ctx, const run_value *value, bool guarded,
                            uint64_t number, anycl_error *err);

/* For a context that stays open. */
void run_device_copy_free(run_device_copy *copy);

/* Notes where the value's pointers lead. `copies` has one for each value, and all have been created. */
bool run_device_copy_link(run_device_copy *copy, const run_value *value, const run_device_copy *copies,
                          anycl_error *err);

/* These move the whole buffer or image. On the host a pointer is the index of an element, or -1 for NULL. */
bool run_device_copy_write(const run_device_copy *copy, const void *data, anycl_error *err);
bool run_device_copy_read(const run_device_copy *copy, void *data, anycl_error *err);

/* A changed guard is an error that names `writer`, such as "kernel blur". */
bool run_device_copy_check_guards(const run_device_copy *copy, const run_value *value, const char *writer,
                                  anycl_error *err);

#endif
