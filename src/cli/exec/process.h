/* Running the program so that its streams, signals and exit status pass through. */
#ifndef ANYCL_CLI_EXEC_PROCESS_H
#define ANYCL_CLI_EXEC_PROCESS_H

#include "cli/exec/exec.h"

/* Starts the program, waits for it, and sets run->wait_status. A program that cannot be started gives an error, and
 * the status that a shell would give. */
bool exec_run_program(exec_run *run);

/* Ends this process as `wait_status` says: with the same exit status, or by the same signal. */
_Noreturn void exec_end_like(int wait_status);

#endif
