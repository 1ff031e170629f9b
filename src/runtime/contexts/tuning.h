/* The values of the tunables on a context, and the best values that `anycl tune` has stored in the cache. */
#ifndef ANYCL_RUNTIME_CONTEXTS_TUNING_H
#define ANYCL_RUNTIME_CONTEXTS_TUNING_H

#include "runtime/contexts/context.h"

/* The value in force: that of a traits string, or else the stored one, or else the default. */
uint32_t anycl_tuned(const anycl_context *ctx, anycl_tunable tunable);

/* Reads the stored values for this device and these traits into `ctx->tuning`, and writes them back. */
void anycl_tuning_load(anycl_context *ctx);
bool anycl_tuning_store(anycl_context *ctx, anycl_error *err);

#endif
