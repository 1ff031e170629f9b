/* The launches of a request, on one context. */
#ifndef ANYCL_CLI_RUN_PIPELINE_H
#define ANYCL_CLI_RUN_PIPELINE_H

#include "cli/run/bindings.h"
#include "cli/run/device_copy.h"

typedef struct run_pipeline {
    run_bindings *bindings;
    anycl_context *ctx;
    anycl_kernel **kernels;  /* one for each launch */
    run_device_copy *copies; /* one for each value; a swap exchanges two */
} run_pipeline;

/* Puts the values on the device. Free the pipeline even after a failure; its context frees the rest. */
bool run_pipeline_create(run_pipeline *pipeline, run_bindings *bindings, anycl_context *ctx, anycl_program *program,
                         anycl_error *err);
void run_pipeline_free(run_pipeline *pipeline);

/* Frees the buffers, images and kernels, for a context that stays open. Call it before run_pipeline_free. */
void run_pipeline_unload(run_pipeline *pipeline);

/* Runs all the rounds, waits for them, and checks the guards. */
bool run_pipeline_run(run_pipeline *pipeline, anycl_error *err);

/* Runs the first round from the first values, and gives each launch's time. The context must be profiling. */
bool run_pipeline_sample(run_pipeline *pipeline, double *launch_ms, anycl_error *err);

/* Does that several times, and prints each launch's median. */
bool run_pipeline_time(run_pipeline *pipeline, anycl_error *err);

#endif
