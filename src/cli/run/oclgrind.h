/* --check: running under Oclgrind, and reporting what it found. */
#ifndef ANYCL_CLI_RUN_OCLGRIND_H
#define ANYCL_CLI_RUN_OCLGRIND_H

#include "check/oclgrind.h"
#include "cli/child.h"
#include "cli/run/outcomes.h"

#define RUN_CHECK_KINDS "race, same-value, divergence, uninitialised or bounds"

/* The row for the table of each command that has --check. */
#define RUN_SKIP_CHECK_OPTION                                                                                          \
    { "skip-check", "KIND", "with --check, do not report " RUN_CHECK_KINDS, 0 }

/* The kinds that --skip-check names. An unknown one is wrong usage, and so is the option without --check. */
check_kinds run_skipped_checks(cli_call *call);

/* Says which checks were turned off, on standard error and as skipped outcomes. */
void run_report_skipped_checks(cli_call *call, const char *device, run_outcomes *outcomes);

/* Adds the reports in a log, each weighed against its source file. */
void run_read_findings(FILE *log, check_findings *findings, anycl_error *err);

/* Appends check_finding_describe's line, and under it the source line if its file can be read. */
void run_describe_finding(const check_finding *finding, anycl_text *text);

/* Starts this command again under Oclgrind, in place of this process. Returns true if that has been done already, and
 * false if it cannot be. */
bool run_oclgrind_enter(cli_call *call, anycl_error *err);

/* As cli_child_run, in a process that is under Oclgrind. The faults that it finds replace the child's error. The work
 * is run again, with other settings, where that gets round something that stopped Oclgrind. */
bool run_oclgrind_child(cli_child *child, cli_child_work work, void *input, cli_call *call, anycl_error *err);

#endif
