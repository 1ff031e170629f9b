/* Checks of arguments for calls that have several outputs. */
#ifndef ANYCL_PRIMITIVES_CHECKS_H
#define ANYCL_PRIMITIVES_CHECKS_H

#include "runtime/memory/buffer.h"

typedef struct anycl_named_buffer {
    const anycl_buffer *buffer; /* may be NULL */
    const char *role;           /* "the keys" */
} anycl_named_buffer;

/* Checks that each of the first `output_count` buffers shares no memory with any other. */
bool anycl_check_outputs_apart(const anycl_named_buffer *buffers, size_t output_count, size_t count, anycl_error *err);

/* Checks that a buffer has `count` integers of 32 or 64 bits, whose type can hold `key_count`. */
bool anycl_check_wide_integers(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, uint64_t count,
                               uint64_t key_count, anycl_error *err);

#endif
