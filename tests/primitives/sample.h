/* Chooses a few of the property cases that between them try every side of every built-in. */
#ifndef ANYCL_TESTS_PRIMITIVES_SAMPLE_H
#define ANYCL_TESTS_PRIMITIVES_SAMPLE_H

#include "check/properties/checks.h"

/* Moves the sample to the front of `cases`, and returns its size. In the sample, each built-in runs on the device as it
 * is, with each of its types, and with each of its element widths and options in each shape. Every string of traits
 * appears too. Where several cases would do, the earliest is taken, so another order gives another sample. */
size_t test_covering_sample(check_case *cases, size_t count);

#endif
