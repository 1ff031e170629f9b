/* The device side of a command that computes: --device, the progress bar, and the profile reports. */
#ifndef ANYCL_CLI_SESSION_H
#define ANYCL_CLI_SESSION_H

#include "cli/command.h"

/* Context options that profile if the command line asks for a report. */
anycl_options cli_context_options(const cli_call *call);

/* anycl_devices, with a malformed selector counted as wrong usage. */
anycl_device_list *cli_devices(cli_call *call, const char *selector);

/* Opens the device that --device names, with a progress bar if standard error is a terminal. */
anycl_context *cli_open(cli_call *call);

/* Writes the reports that were asked for, unless the call failed, and closes the context. Accepts NULL. */
void cli_close(cli_call *call, anycl_context *ctx);

/* An anycl_progress that draws a bar on standard error, for work that lasts long enough to need one. */
bool cli_draw_progress(double fraction, void *unused);

#endif
