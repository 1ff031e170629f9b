/* What the comparisons share: a device, a stopwatch, and one format for results. Everything is timed by the host's
 * clock from an idle device until it is idle again, so launches, resets and scratch memory all count. */
#ifndef ANYCL_BENCH_HARNESS_H
#define ANYCL_BENCH_HARNESS_H

#include <anycl/anycl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the device that ANYCL_DEVICE names, and prints what it is. */
anycl_context *bench_open(void);

/* Both end the program with status 1, so a wrong result has no figure. */
void bench_check(const anycl_error *err);
__attribute__((noreturn)) void bench_fail(const char *what);
static inline void bench_require(bool holds, const char *what) {
    if (!holds) bench_fail(what);
}

/* Never NULL; page-aligned, and released with free(). */
void *bench_allocate(size_t bytes);
void *bench_random_bytes(size_t bytes, uint64_t seed);

/* `run` does the work once and waits for it. */
typedef struct bench_entrant {
    const char *name;
    void (*run)(void *state);
    void *state;
    double ms; /* the result: a median */
} bench_entrant;

/* Warms each entrant up, then times them in turn, round after round, so that all see the same machine. One that takes
 * over a quarter of a second is timed three times, or once if over two seconds; the rest run for about a second in all,
 * and at least seven times. */
void bench_race(bench_entrant *entrants, size_t count);

/* The same for a large grid of quick races: after seven rounds, it goes on only until `budget_ms` have passed. */
void bench_race_for(bench_entrant *entrants, size_t count, double budget_ms);

/* Prints the first entrant's time, and how many times longer each of the others took. */
void bench_report(const char *title, const bench_entrant *entrants, size_t count);

#ifdef __cplusplus
}
#endif
#endif
