/* Timing and reporting for the comparisons. */
#include "harness/harness.h"
#include "base/random.h"
#include "base/system.h"
#include <stdio.h>
#include <stdlib.h>

enum { MIN_ROUNDS = 7, MAX_ROUNDS = 201, SLOW_ROUNDS = 3, SLOW_MS = 250, VERY_SLOW_MS = 2000, BUDGET_MS = 700 };

anycl_context *bench_open(void) {
    anycl_error err = {0};
    anycl_context *ctx = anycl_open(NULL, NULL, &err);
    bench_check(&err);
    const anycl_device_info *device = anycl_context_device(ctx);
    const char *traits = getenv("ANYCL_TRAITS");
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("# %s, %u units, driver %s %s\n", device->name, device->compute_units, device->driver_version,
           traits ? traits : "");
    return ctx;
}

void bench_fail(const char *what) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

void bench_check(const anycl_error *err) { bench_require(!err->code, err->message); }

void *bench_allocate(size_t bytes) {
    anycl_error err = {0};
    void *memory = anycl_allocate_pages(bytes, &err);
    bench_check(&err);
    return memory;
}

void *bench_random_bytes(size_t bytes, uint64_t seed) {
    void *memory = bench_allocate(bytes);
    anycl_random_bytes(&seed, memory, bytes);
    return memory;
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

typedef struct samples {
    double ms[MAX_ROUNDS];
    size_t count;
} samples;

void bench_race(bench_entrant *entrants, size_t count) { bench_race_for(entrants, count, BUDGET_MS); }

void bench_race_for(bench_entrant *entrants, size_t count, double budget_ms) {
    samples *taken = calloc(count, sizeof *taken);
    bench_require(taken != NULL, "allocating samples");
    for (size_t i = 0; i < count; i++) entrants[i].run(entrants[i].state);
    double end_ms = anycl_now_ms() + budget_ms;
    for (size_t round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && anycl_now_ms() < end_ms); round++) {
        for (size_t i = 0; i < count; i++) {
            if (taken[i].ms[0] > (taken[i].count >= SLOW_ROUNDS ? SLOW_MS : VERY_SLOW_MS)) continue;
            /* An untimed run first, so that no entrant pays for the caches or the device that another left. */
            if (round && taken[i].ms[0] < SLOW_MS / 10.0) entrants[i].run(entrants[i].state);
            double start_ms = anycl_now_ms();
            entrants[i].run(entrants[i].state);
            taken[i].ms[taken[i].count++] = anycl_now_ms() - start_ms;
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(taken[i].ms, taken[i].count, sizeof(double), ascending);
        entrants[i].ms = taken[i].ms[taken[i].count / 2];
    }
    free(taken);
}

void bench_report(const char *title, const bench_entrant *entrants, size_t count) {
    printf("%-30s %s %.4g ms", title, entrants[0].name, entrants[0].ms);
    for (size_t i = 1; i < count; i++)
        printf(" | %s %.4g ms, %.3fx", entrants[i].name, entrants[i].ms, entrants[i].ms / entrants[0].ms);
    putchar('\n');
}
