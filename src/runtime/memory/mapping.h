/* Mapping a range of a block of device memory for the host. Each call needs the context to be entered. */
#ifndef ANYCL_RUNTIME_MEMORY_MAPPING_H
#define ANYCL_RUNTIME_MEMORY_MAPPING_H

#include "runtime/memory/storage.h"

/* Waits for the queue, maps the range that `mapping` describes, and returns its address. */
void *anycl_mapping_begin(anycl_context *ctx, anycl_storage *storage, anycl_mapping mapping, anycl_error *err);

/* Ends the block's mapping, unless it fails. Without `write_back`, what the host wrote may be dropped. */
bool anycl_mapping_end(anycl_context *ctx, anycl_storage *storage, bool write_back, anycl_error *err);

#endif
