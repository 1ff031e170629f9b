/* The page of `anycl compare --html`. */
#ifndef ANYCL_BENCH_COMPARISON_H
#define ANYCL_BENCH_COMPARISON_H

#include "cli/bench/contenders.h"
#include <stdio.h>

/* `threshold` is the least lead that counts, as a fraction. */
void bench_write_comparison(FILE *stream, const bench_contenders *all, double threshold, anycl_error *err);

#endif
