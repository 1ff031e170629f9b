/* The report that ends every run. */
#ifndef ANYCL_CLI_EXEC_FINDINGS_H
#define ANYCL_CLI_EXEC_FINDINGS_H

#include "cli/exec/exec.h"

/* Prints the warnings, the findings and a summary on standard error, and writes --junit. Returns how many findings
 * there are. */
size_t exec_report_findings(exec_run *run);

#endif
