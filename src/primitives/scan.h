/* What reduce.c borrows from scan.c. */
#ifndef ANYCL_PRIMITIVES_SCAN_H
#define ANYCL_PRIMITIVES_SCAN_H

#include "primitives/elements.h"

/* Checks the options' own operator, and reduces with it in order. The context must be entered. */
void anycl_reduce_in_order(const anycl_input *input, const anycl_buffer *result, const anycl_scan_options *options,
                           anycl_error *err);

#endif
