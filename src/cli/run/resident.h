/* A value's copy on the device. A buffer lies between two guards, so that a write just outside it shows. */
#ifndef ANYCL_CLI_RUN_RESIDENT_H
#define ANYCL_CLI_RUN_RESIDENT_H

#include "cli/run/value.h"

/* Start as {0}. The context owns the handles. */
typedef struct run_resident {
    anycl_buffer *buffer;
    anycl_image *image;
    anycl_buffer *guards[2]; /* before and after; NULL if unguarded */
    uint64_t guard_seed;
} run_resident;

/* `number` must differ between buffers, or a copy from one's guard to another's would not show. */
bool run_resident_create(run_resident *resident, anycl_context *ctx, const run_value *value, bool guarded,
                         uint64_t number, anycl_error *err);

/* Moves all of it. */
bool run_resident_write(const run_resident *resident, const void *data, anycl_error *err);
bool run_resident_read(const run_resident *resident, void *data, anycl_error *err);

/* A changed guard is an error that blames `culprit`. */
bool run_resident_check_guards(const run_resident *resident, const run_value *value, const char *culprit,
                               anycl_error *err);

#endif
