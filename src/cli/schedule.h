/* The device side of a command whose work goes through a scheduler: --device with `all` and `auto`, --explain, the
 * progress bar, and the profile reports. */
#ifndef ANYCL_CLI_SCHEDULE_H
#define ANYCL_CLI_SCHEDULE_H

#include "cli/command.h"
#include <anycl/schedule.h>

/* A command that streams holds about this much of an array at a time. */
enum { CLI_PART_BYTES = 64 << 20 };

#define CLI_EXPLAIN_OPTION                                                                                             \
    { "explain", NULL, "print the time predicted for each device that --device names; try --device auto", 0 }

/* With `explains`, the cost model's predictions go to standard error. */
anycl_scheduler *cli_schedule_open(cli_call *call, bool explains);

/* For a command that runs as several jobs: call before each, with the items that it covers and those of all. */
void cli_schedule_part(const anycl_scheduler *scheduler, uint64_t first, uint64_t count, uint64_t total);

/* Writes the reports that were asked for, unless the call failed, and frees the scheduler. Accepts NULL. */
void cli_schedule_close(cli_call *call, anycl_scheduler *scheduler);

#endif
