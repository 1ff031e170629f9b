/* The devices of several results files, to be set side by side. A file may lack anything, or hold any type in any key,
 * so what is absent or absurd reads as "", 0 or NULL. */
#ifndef ANYCL_BENCH_CONTENDERS_H
#define ANYCL_BENCH_CONTENDERS_H

#include "base/array.h"
#include "cli/bench/labels.h"
#include "cli/bench/stored.h"

/* One device of one file, which it borrows from. */
typedef struct bench_contender {
    size_t number; /* from 1, in the order of the files */
    const bench_stored *stored;
    const char *file; /* without its folder */
    const char *name;
    const cJSON *facts, *traits, *tunables;
    char suffix[32]; /* of its rows' names: "/device:INDEX" in a file of several devices */
} bench_contender;

typedef ANYCL_ARRAY(bench_contender) bench_contenders;

bool bench_contenders_add(bench_contenders *all, const bench_stored *stored, const char *path, anycl_error *err);

/* The length of the row's name without the suffix; 0 if the row is another device's. */
size_t bench_contender_owns(const bench_contender *contender, const bench_stored_row *row);

/* Its number and the start of its name. */
bench_label bench_say_contender(const bench_contender *contender);

/* The measured rows of one variant of a workload, by ascending size. */
typedef struct bench_series {
    uint64_t sizes[BENCH_MAX_SIZES];
    const bench_stored_row *rows[BENCH_MAX_SIZES];
    size_t count;
} bench_series;

void bench_series_of(bench_series *series, const bench_contender *contender, const char *workload, const char *variant);

/* NULL if that size was not measured. */
const bench_stored_row *bench_series_at(const bench_series *series, uint64_t size);

/* The sizes at which `own` is faster than `other` by more than both `threshold` and the two spreads, as in "from 23k",
 * "up to 1.2M", "at every size" or "never". Where neither leads it is "alike" or "too noisy", and with no size in
 * common it is "-". */
bench_label bench_say_lead(const bench_series *own, const bench_series *other, double threshold);

#endif
