/* Reading a results file back: one that any version of `anycl bench` wrote, or any other in Google Benchmark's schema.
 */
#ifndef ANYCL_BENCH_STORED_H
#define ANYCL_BENCH_STORED_H

#include "cli/bench/results.h"
#include <cjson/cJSON.h>

typedef struct bench_stored_row {
    const cJSON *entry;
    const char *name;
    bench_status status;
    const char *reason; /* "" if none is given */
    double ms;
    double spread; /* 0 if none is given */
    bool is_c_loop;
} bench_stored_row;

typedef struct bench_stored {
    cJSON *document; /* owns the strings */
    const cJSON *context;
    const cJSON *survey;    /* what `anycl survey` adds, or NULL */
    bench_stored_row *rows; /* in order of name, and each name once */
    size_t row_count;
} bench_stored;

/* Free it even after an error. */
bool bench_stored_read(bench_stored *stored, const char *path, anycl_error *err);
void bench_stored_free(bench_stored *stored);

/* NULL for none. */
const bench_stored_row *bench_stored_find(const bench_stored *stored, const char *name);

/* A member of an object that may be NULL, or anything else. The number is 0 unless it is finite and positive. */
const char *bench_stored_text(const cJSON *object, const char *key, const char *fallback);
double bench_stored_number(const cJSON *object, const char *key);

#endif
