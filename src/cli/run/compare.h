/* Comparing two arrays of results. */
#ifndef ANYCL_CLI_RUN_COMPARE_H
#define ANYCL_CLI_RUN_COMPARE_H

#include "cli/formats/array.h"
#include "cli/run/request.h"

/* The arrays are of one type. Integers must be equal. Floats may differ within the tolerance, and all NaNs are equal.
 * A difference goes to `verdict`, where it follows `subject`: "'out' differs from ref.npy". */
bool run_compare(const cli_array *got, const cli_array *expected, const run_tolerance *tolerance, const char *subject,
                 anycl_error *verdict);

#endif
