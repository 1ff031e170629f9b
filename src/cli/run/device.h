/* One device's part of `anycl run`, which happens in a child process. results.h describes its reply. */
#ifndef ANYCL_CLI_RUN_DEVICE_H
#define ANYCL_CLI_RUN_DEVICE_H

#include "cli/child.h"
#include "cli/run/request.h"

/* Runs the request on the device that `selector` names, which may be NULL as for anycl_open. */
bool run_on_device(cli_child *child, const run_request *request, const char *selector, anycl_error *err);

#endif
