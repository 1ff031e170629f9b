/* Figures as people read them. Each comes back by value, so that several can be arguments of one printf. */
#ifndef ANYCL_BENCH_LABELS_H
#define ANYCL_BENCH_LABELS_H

#include "cli/bench/analysis.h"

/* Takes bench_doubted_rows. */
#define BENCH_DOUBT_FORMAT                                                                                             \
    "The device's timestamps were not credible in %zu of its rows, which use the host's clock alone."

typedef struct bench_label {
    char text[128];
} bench_label;

bench_label bench_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits: "1.25", "12.5", "1250". */
bench_label bench_say_number(double value);

/* "850 ns" to "12.5 s"; "-" for 0. */
bench_label bench_say_time(double ms);

/* "41.2 GB/s", in powers of 1000; "-" for 0. */
bench_label bench_say_rate(double rate, bench_unit unit);

/* The same of a row, or "zero-copy" where that is why it has none. */
bench_label bench_say_row_rate(const bench_row *row);

/* "2^20", or the digits of any other size. */
bench_label bench_say_size(uint64_t size);

/* "23k" or "1.2M". */
bench_label bench_say_count(double count);

/* "64 KiB". */
bench_label bench_say_bytes(uint64_t bytes);

/* "93%"; "-" for 0. */
bench_label bench_say_share(double share);

/* "93% of memory", "in cache" or "-". */
bench_label bench_say_bound(const bench_shares *shares);

/* "12.5x" over the best CPU path, after "~" if that was estimated; "-" if unknown. */
bench_label bench_say_speedup(const bench_device *device, const bench_row *row);

/* Which path that is: "C, 8 threads", "CPU device" or "-". */
bench_label bench_say_cpu_path(const bench_device *device, const bench_row *row);

/* "from 23k", "under 2^10", "not by 2^26" or "-". */
bench_label bench_say_crossover(const bench_crossover *crossover);

#endif
