/* Pinned host memory: a buffer that the driver allocates on the host, kept mapped. The context must be entered. */
#ifndef ANYCL_RUNTIME_MEMORY_PINNED_H
#define ANYCL_RUNTIME_MEMORY_PINNED_H

#include "runtime/contexts/context.h"

typedef struct anycl_pin {
    cl_mem memory; /* NULL where memory is unified, and plain pages serve */
    char *host;
    size_t bytes;
} anycl_pin;

bool anycl_pin_create(anycl_context *ctx, anycl_pin *pin, size_t bytes, anycl_error *err);
/* Waits for the queue. */
void anycl_pin_destroy(anycl_context *ctx, anycl_pin *pin);

/* Whether the range lies in one block from anycl_pinned_new. */
bool anycl_is_pinned(const anycl_context *ctx, const void *data, size_t bytes);

#endif
