/* Completing a launch's command line with what only a device can tell: its kernel's signature, and whether that device
 * is the one on which it was captured. */
#ifndef ANYCL_CLI_REPLAY_PLAN_H
#define ANYCL_CLI_REPLAY_PLAN_H

#include "cli/replay/line.h"

/* Fills an empty line, with the help of a child process that builds the program on the device that `selector` names.
 * `call` is that of `anycl replay`, whose options go on to the line. */
bool replay_plan(replay_line *line, cli_call *call, const replay_launch *launch, const char *selector, bool one_device);

#endif
