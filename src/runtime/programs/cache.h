/* Checksummed entries in a context's cache folder. An entry that is missing, cut or altered is simply a miss. */
#ifndef ANYCL_RUNTIME_PROGRAMS_CACHE_H
#define ANYCL_RUNTIME_PROGRAMS_CACHE_H

#include "base/hash.h"
#include "runtime/contexts/context.h"

/* All that can change a binary apart from its source and options: anycl's version, the device, the driver, and the
 * variables that steer drivers' compilers. Every key starts from this. */
anycl_hash anycl_device_fingerprint(const anycl_device *device);

/* `kind` is the entry's file extension. Returns the payload with a NUL after it, released with free(), or NULL. */
void *anycl_cache_load(const anycl_context *ctx, const char *kind, anycl_hash key, size_t *size);

/* Callers that can do without the entry pass an error of their own and ignore it. */
bool anycl_cache_store(const anycl_context *ctx, const char *kind, anycl_hash key, const void *payload, size_t size,
                       anycl_error *err);

/* The folder that the options and the environment name, released with free(); NULL for none. */
char *anycl_cache_folder(const anycl_options *options, anycl_error *err);

#endif
