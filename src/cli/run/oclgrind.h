/* --check: running under Oclgrind, and reading what it found. */
#ifndef ANYCL_CLI_RUN_OCLGRIND_H
#define ANYCL_CLI_RUN_OCLGRIND_H

#include "cli/command.h"
#include <stdio.h>

/* Starts this command again under Oclgrind, in place of this process. Returns true if that has been done already, and
 * false if it cannot be. */
bool run_oclgrind_enter(const cli_call *call, anycl_error *err);

/* A file to which Oclgrind, in the next child, writes what it finds. */
FILE *run_oclgrind_open_log(anycl_error *err);

/* Oclgrind exits with 0 whatever it finds. If it found anything, that replaces what `outcome` held. False if the
 * child must run again: tracking uninitialised values stopped Oclgrind, as sincos does, and is now off. */
bool run_oclgrind_read_log(FILE *log, anycl_error *outcome);

#endif
