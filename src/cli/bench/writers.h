/* The forms that results go out in. Write errors are found when the output is committed. */
#ifndef ANYCL_BENCH_WRITERS_H
#define ANYCL_BENCH_WRITERS_H

#include "cli/bench/results.h"
#include <stdio.h>

typedef void bench_writer(FILE *stream, const bench_results *results, anycl_error *err);

bench_writer bench_write_table, bench_write_json, bench_write_csv, bench_write_html;

#endif
