/* Rounding figures, and giving them their units. */
#include "cli/bench/labels.h"
#include "cli/bench/threaded.h"
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

bench_label bench_format(const char *format, ...) {
    bench_label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

bench_label bench_say_number(double value) {
    if (value >= 1000) {
        double unit = pow(10, floor(log10(value)) - 2);
        value = round(value / unit) * unit;
    }
    return bench_format("%.*f", value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.1 ? 2 : 3, value);
}

/* Divides by 1000 at most `most` times, until three digits remain. Returns how many times. */
static int scale_down(double *value, int most) {
    int steps = 0;
    for (; *value >= 999.5 && steps < most; steps++) *value /= 1000;
    return steps;
}

bench_label bench_say_time(double ms) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (ms <= 0) return bench_format("-");
    double value = ms * 1e6;
    const char *unit = units[scale_down(&value, 3)];
    return bench_format("%s %s", bench_say_number(value).text, unit);
}

static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};

bench_label bench_say_rate(double rate, bench_unit unit) {
    static const char *const units[] = {"", "B/s", "FLOP/s", "op/s", "/s"};
    if (rate <= 0) return bench_format("-");
    const char *prefix = prefixes[scale_down(&rate, 5)];
    return bench_format("%s %s%s", bench_say_number(rate).text, prefix, units[unit]);
}

bench_label bench_say_row_rate(const bench_row *row) {
    if (row->time.zero_copy && row->unit == BENCH_NO_RATE) return bench_format("zero-copy");
    return bench_say_rate(bench_rate(row), row->unit);
}

bench_label bench_say_size(uint64_t size) {
    if (size >= 1024 && (size & (size - 1)) == 0) return bench_format("2^%d", ilogb((double)size));
    return bench_format("%" PRIu64, size);
}

bench_label bench_say_count(double count) {
    const char *prefix = prefixes[scale_down(&count, 5)];
    return bench_format("%.*f%s", count < 9.95, count, prefix);
}

bench_label bench_say_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit < 3; unit++) bytes /= 1024;
    return bench_format("%" PRIu64 " %s", bytes, units[unit]);
}

bench_label bench_say_share(double share) {
    if (share <= 0) return bench_format("-");
    return share < 0.005 ? bench_format("<1%%") : bench_format("%.0f%%", 100 * share);
}

bench_label bench_say_bound(const bench_shares *shares) {
    if (strcmp(shares->bound, "cache") == 0) return bench_format("in cache");
    if (shares->compute <= 0) return bench_format("-");
    return bench_format("%s of %s", bench_say_share(shares->compute).text, shares->bound);
}

bench_label bench_say_speedup(const bench_device *device, const bench_row *row) {
    bench_cpu_path path = bench_best_cpu_path(device, row);
    if (!path.variant) return bench_format("-");
    return bench_format("%s%sx", path.estimated ? "~" : "", bench_say_number(path.speedup).text);
}

bench_label bench_say_cpu_path(const bench_device *device, const bench_row *row) {
    const char *variant = bench_best_cpu_path(device, row).variant;
    if (!variant) return bench_format("-");
    if (strcmp(variant, "cpu_device") == 0) return bench_format("CPU device");
    size_t threads = strcmp(variant, "c_loop") == 0 ? 1 : bench_thread_count();
    return bench_format("C, %zu thread%s", threads, threads == 1 ? "" : "s");
}

bench_label bench_say_crossover(const bench_crossover *crossover) {
    const char *doubt = crossover->estimated ? "~" : "";
    double size = crossover->size;
    switch (crossover->outcome) {
    case BENCH_UNKNOWN: return bench_format("-");
    case BENCH_ALWAYS: return bench_format("under %s", bench_say_size((uint64_t)size).text);
    case BENCH_NEVER: return bench_format("not by %s%s", doubt, bench_say_size((uint64_t)size).text);
    default: break;
    }
    return bench_format("from %s%s", doubt, bench_say_count(size).text);
}
