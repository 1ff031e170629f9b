/* One device's part of `anycl run`, which happens in a child process, and the results that come back from it. */
#ifndef ANYCL_CLI_RUN_DEVICE_H
#define ANYCL_CLI_RUN_DEVICE_H

#include "cli/child.h"
#include "cli/run/request.h"
#include "io/array.h"

/* A buffer or an image after the last round. A reply is a series of these, each followed by its data. */
typedef struct run_result {
    size_t argument; /* the --arg that names it */
    bool is_last;    /* of those with that name, it is the one that --save and --expect mean */
    bool compared;   /* between devices */
    size_t record_size;
    io_array array; /* borrows the reply's memory */
} run_result;

/* Runs the request on the device that `selector` names, which may be NULL as for anycl_open. */
bool run_on_device(cli_child *child, const run_request *request, const char *selector, anycl_error *err);

/* The result after `previous`, or the first given NULL; NULL after the last. The child must have succeeded. */
const run_result *run_next_result(const cli_child *child, const run_result *previous);

#endif
