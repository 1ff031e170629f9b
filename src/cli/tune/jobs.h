/* What `anycl tune` times for each group of tunables, and what it checks them with. */
#ifndef ANYCL_CLI_TUNE_JOBS_H
#define ANYCL_CLI_TUNE_JOBS_H

#include "check/properties/checks.h"

/* Random u32 data on the device, and room for results. Freed with the context. */
typedef struct tune_data {
    anycl_context *ctx;
    anycl_buffer *input, *small, *flags; /* `small` is below 256 */
    anycl_buffer *output, *other_output, *total, *bins;
} tune_data;

typedef struct tune_job {
    const char *name; /* its tunables are called NAME.something; NULL ends the table */
    const check_family *family;
    size_t variant;
    void (*queue)(const tune_data *data, anycl_error *err);
} tune_job;

extern const tune_job tune_jobs[];

tune_data tune_data_new(anycl_context *ctx, uint64_t count, anycl_error *err);

#endif
