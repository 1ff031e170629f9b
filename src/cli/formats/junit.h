/* Results as JUnit XML, which CI systems read. */
#ifndef ANYCL_CLI_JUNIT_H
#define ANYCL_CLI_JUNIT_H

#include "cli/error.h"

typedef struct cli_junit_case {
    const char *group; /* JUnit's class name: the device, for one */
    const char *name;
    double seconds;
    const char *failure; /* NULL unless it failed */
    const char *skipped; /* the reason; NULL unless it was */
} cli_junit_case;

/* Writes one suite through cli_output. To keep the file when the command fails, pass an error that is still clear,
 * and then call cli_outputs_commit. */
bool cli_junit_write(const char *path, const char *suite, const cli_junit_case *cases, size_t count, anycl_error *err);

#endif
