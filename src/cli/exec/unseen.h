/* Noticing OpenCL that the layer does not see, so that the report is not taken for the whole story. */
#ifndef ANYCL_CLI_EXEC_UNSEEN_H
#define ANYCL_CLI_EXEC_UNSEEN_H

#include "cli/exec/exec.h"
#include <sys/types.h>

/* Looks once among the program and its descendants for a process that has loaded a driver without the layer, and
 * describes the first in run->unseen. A process that starts and ends between two looks is missed. */
void exec_look_for_unseen(exec_run *run, pid_t program);

/* After the run: adds a warning if what was noticed still stands. */
void exec_note_unseen(exec_run *run);

#endif
