/* Results as JUnit XML, which CI systems read. */
#ifndef ANYCL_IO_JUNIT_H
#define ANYCL_IO_JUNIT_H

#include "base/error.h"

typedef struct io_junit_case {
    const char *group; /* JUnit's class name: the device, for one */
    const char *name;
    double seconds;
    const char *failure; /* NULL unless it failed */
    const char *skipped; /* the reason; NULL unless it was */
} io_junit_case;

/* Writes one suite through io_output. To keep the file when the command fails, pass an error that is still clear,
 * and then call io_outputs_commit. */
bool io_junit_write(const char *path, const char *suite, const io_junit_case *cases, size_t count, anycl_error *err);

#endif
