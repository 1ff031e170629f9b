/* Limits, shares, crossovers and findings. */
#include "cli/bench/analysis.h"
#include "base/error.h"
#include <ctype.h>
#include <math.h>
#include <stdio.h>

/* GPU drivers report their first level, or less. The last level of a large card is 32 to 128 MiB. */
enum { DISCRETE_CACHE_BYTES = 64 << 20 };

/* Two variants that differ by less than this, or by less than their spreads, are called alike. */
static const double least_difference = 0.05;

uint64_t bench_cache_bytes(const anycl_device_info *info) {
    return anycl_max(info->cache_bytes, info->device_class == ANYCL_DISCRETE ? DISCRETE_CACHE_BYTES : 0);
}

static const bench_row *largest_figure(const bench_device *device, bench_key key) {
    const bench_row *largest = NULL;
    for (const bench_row *row = device->rows; row; row = row->next)
        if (row->status == BENCH_MEASURED && bench_same_series(row->key, key) &&
            (!largest || row->key.size > largest->key.size))
            largest = row;
    return largest;
}

static double limit_rate(const bench_device *device, const char *family, const char *variant) {
    return bench_rate(largest_figure(device, (bench_key){BENCH_LIMITS, family, variant, 0}));
}

bench_limits bench_limits_of(const bench_device *device) {
    const bench_row *launch = bench_figure(device, (bench_key){BENCH_LIMITS, "launch", "round_trip", 0});
    return (bench_limits){.memory =
                              fmax(fmax(limit_rate(device, "memory", "read"), limit_rate(device, "memory", "write")),
                                   limit_rate(device, "memory", "copy")),
                          .f32 = limit_rate(device, "arithmetic", "f32"),
                          .integer = limit_rate(device, "arithmetic", "i32"),
                          .upload = limit_rate(device, "transfer", "pinned_upload"),
                          .download = limit_rate(device, "transfer", "pinned_download"),
                          .launch_ms = launch ? launch->time.real_ms : 0};
}

static double quotient(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

static void share_compute(const bench_device *device, const bench_row *row, const bench_limits *limits,
                          bench_shares *shares) {
    const bench_demand *demand = &row->demand;
    double memory_ms = 1e3 * quotient(demand->memory_bytes, limits->memory);
    double arithmetic_ms = 1e3 * quotient(demand->operations, demand->floating ? limits->f32 : limits->integer);
    if (memory_ms == 0 || arithmetic_ms == 0 || row->time.clock_doubted) return;
    if (limits->launch_ms > fmax(memory_ms, arithmetic_ms)) {
        /* A launch's round trip is on the host's clock, so it is held against the whole of a call that moves nothing.
         */
        const bench_row *resident = bench_workload_figure(device, row->key.family, "resident", row->key.size);
        shares->bound = "launch";
        shares->compute = fmin(1, quotient(limits->launch_ms, resident ? resident->time.wall_ms : 0));
    } else if (arithmetic_ms > memory_ms) {
        shares->bound = demand->floating ? "f32" : "integer";
        shares->compute = quotient(arithmetic_ms, row->time.compute_ms);
    } else if (demand->memory_bytes <= 2 * (double)bench_cache_bytes(device->info)) {
        shares->bound = "cache";
    } else {
        shares->bound = "memory";
        shares->compute = quotient(memory_ms, row->time.compute_ms);
    }
}

bench_shares bench_shares_of(const bench_device *device, const bench_row *row) {
    bench_shares shares = {.bound = ""};
    if (!row || !row->key.size || row->demand.memory_bytes == 0) return shares;
    bench_limits limits = bench_limits_of(device);
    share_compute(device, row, &limits, &shares);
    if (!row->time.zero_copy && strcmp(row->key.variant, "resident") != 0) {
        shares.upload = quotient(1e3 * quotient(row->demand.upload_bytes, limits.upload), row->time.upload_ms);
        shares.download = quotient(1e3 * quotient(row->demand.download_bytes, limits.download), row->time.download_ms);
    }
    /* A launch's round trip includes its kernel, so the host's part alone can come to less. */
    shares.overhead = fmin(1, quotient(limits.launch_ms, bench_overhead_ms(&row->time)));
    return shares;
}

size_t bench_sizes_of(const bench_device *device, const char *workload, uint64_t sizes[BENCH_MAX_SIZES]) {
    size_t count = 0;
    for (uint64_t last = 0; count < BENCH_MAX_SIZES; sizes[count++] = last) {
        uint64_t next = UINT64_MAX;
        for (const bench_row *row = device->rows; row; row = row->next)
            if (row->key.suite == BENCH_WORKLOADS && row->key.size > last && strcmp(row->key.family, workload) == 0 &&
                strcmp(row->key.variant, "streamed") != 0)
                next = anycl_min(next, row->key.size);
        if (next == UINT64_MAX) break;
        last = next;
    }
    return count;
}

const bench_row *bench_workload_figure(const bench_device *device, const char *workload, const char *variant,
                                       uint64_t size) {
    return bench_figure(device, (bench_key){BENCH_WORKLOADS, workload, variant, size});
}

const bench_row *bench_largest_figure(const bench_device *device, const char *workload, const char *variant) {
    return largest_figure(device, (bench_key){BENCH_WORKLOADS, workload, variant, 0});
}

const char *bench_mode_name(bench_mode mode) {
    static const char *const names[] = {"cold", "reused", "resident", "c_loop"};
    return names[mode];
}

/* 0 if unknown. */
static double path_ms(const bench_device *device, const char *workload, const char *variant, uint64_t size,
                      bool *estimated) {
    const bench_row *row = bench_workload_figure(device, workload, variant, size);
    const bench_row *largest = bench_largest_figure(device, workload, variant);
    *estimated = !row && largest && size > largest->key.size;
    if (*estimated) return largest->time.real_ms * (double)size / (double)largest->key.size;
    return row ? row->time.real_ms : 0;
}

static double loop_ms(const bench_device *device, const char *workload, uint64_t size, bool *estimated) {
    return path_ms(device, workload, "c_loop", size, estimated);
}

bench_cpu_path bench_best_cpu_path(const bench_device *device, const bench_row *row) {
    static const char *const variants[] = {"c_threads", "cpu_device", "c_loop"};
    bench_cpu_path best = {0};
    if (!row || row->key.suite != BENCH_WORKLOADS || strcmp(row->key.variant, "c_loop") == 0) return best;
    for (size_t i = 0; i < ANYCL_COUNT_OF(variants); i++) {
        bench_cpu_path path = {.variant = variants[i]};
        path.ms = path_ms(device, row->key.family, path.variant, row->key.size, &path.estimated);
        /* One thread counts only where it was seen to beat all of them. */
        bool may_be_first = strcmp(path.variant, "c_loop") != 0;
        if (path.ms > 0 && (best.variant ? path.ms < best.ms : may_be_first)) best = path;
    }
    best.speedup = best.ms / row->time.real_ms;
    return best;
}

/* 0 if unknown. */
static double device_ms(const bench_device *device, const char *workload, bench_mode mode, uint64_t size) {
    const bench_row *row =
        bench_workload_figure(device, workload, mode == BENCH_COLD ? "fresh" : bench_mode_name(mode), size);
    if (!row || mode != BENCH_COLD) return row ? row->time.real_ms : 0;
    const bench_row *startup = bench_workload_figure(device, workload, "startup", 0);
    return startup ? startup->time.real_ms + row->time.real_ms : 0;
}

bench_curve bench_curve_of(const bench_device *device, const char *workload, bench_mode mode) {
    bench_curve curve = {0};
    uint64_t sizes[BENCH_MAX_SIZES];
    for (size_t i = 0, count = bench_sizes_of(device, workload, sizes); i < count; i++) {
        bool estimated = false;
        double ms = mode == BENCH_C_LOOP ? loop_ms(device, workload, sizes[i], &estimated)
                                         : device_ms(device, workload, mode, sizes[i]);
        if (ms == 0) continue;
        curve.sizes[curve.count] = sizes[i];
        curve.ms[curve.count++] = ms;
        curve.measured += !estimated;
    }
    return curve;
}

double bench_speedup(const bench_device *device, const bench_row *row, bool *estimated) {
    *estimated = false;
    if (!row || row->key.suite != BENCH_WORKLOADS || strcmp(row->key.variant, "c_loop") == 0) return 0;
    return loop_ms(device, row->key.family, row->key.size, estimated) / row->time.real_ms;
}

/* From the largest size down to the first at which the device loses. Between two sizes, both curves are taken to be
 * straight on log axes. */
bench_crossover bench_crossover_of(const bench_device *device, const char *workload, bench_mode mode) {
    bench_curve curve = bench_curve_of(device, workload, mode);
    bench_crossover above = {0};
    double lead_above = 0;
    for (size_t i = curve.count; curve.count > 1 && i-- > 0;) {
        bench_crossover here = {BENCH_ALWAYS, (double)curve.sizes[i], curve.ms[i], false};
        double loop = loop_ms(device, workload, curve.sizes[i], &here.estimated);
        if (loop == 0) continue;
        double lead = log(loop / here.ms);
        if (lead <= 0 && !above.outcome) return (bench_crossover){BENCH_NEVER, here.size, here.ms, here.estimated};
        if (lead <= 0) {
            double part = lead / (lead - lead_above);
            return (bench_crossover){BENCH_CROSSES, here.size * pow(above.size / here.size, part),
                                     here.ms * pow(above.ms / here.ms, part), above.estimated};
        }
        above = here;
        lead_above = lead;
    }
    return above;
}

bool bench_finding_of(const bench_device *device, const bench_experiment *experiment, const bench_variant *variant,
                      bench_finding *finding) {
    const bench_variant *first = experiment->variants;
    const bench_row *base = bench_figure(device, (bench_key){BENCH_EXPERIMENTS, experiment->name, first->name, 0});
    const bench_row *row = bench_figure(device, (bench_key){BENCH_EXPERIMENTS, experiment->name, variant->name, 0});
    if (!base || !row) return false;
    double ratio = finding->ratio = row->time.real_ms / base->time.real_ms, factor = fmax(ratio, 1 / ratio);
    char verdict[48] = "takes about as long as";
    finding->alike = factor - 1 <= fmax(least_difference, base->spread + row->spread);
    if (!finding->alike)
        snprintf(verdict, sizeof verdict, ratio > 1 ? "takes %.*f times as long as" : "is %.*f times as fast as",
                 factor < 2 ? 2 : 1, factor);
    snprintf(finding->sentence, sizeof finding->sentence, "%c%s %s %s.", toupper((unsigned char)variant->phrase[0]),
             variant->phrase + 1, verdict, first->phrase);
    return true;
}
