/* Shared virtual memory: blocks whose addresses mean the same to the host and to every kernel. The context must be
 * entered. */
#ifndef ANYCL_RUNTIME_MEMORY_SHARED_H
#define ANYCL_RUNTIME_MEMORY_SHARED_H

#include "runtime/contexts/context.h"

/* Must come before the rest. False, with an error, on a device that has none. */
bool anycl_require_svm(anycl_context *ctx, anycl_error *err);

/* A memory object on a new block, whose address it stores. NULL with a status if the driver has no room. */
cl_mem anycl_shared_create(anycl_context *ctx, uint64_t bytes, void **address, cl_int *status);

/* Waits for queued work, and releases both. */
void anycl_shared_release(anycl_context *ctx, cl_mem memory, void *address);

/* Tells the driver that the kernel may reach any of the context's blocks through a pointer that it finds in memory. */
bool anycl_shared_declare(const anycl_context *ctx, cl_kernel kernel, anycl_error *err);

#endif
