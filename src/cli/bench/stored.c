/* Parsing and checking a results file. Keys that it does not know are ignored, so later files open too. */
#include "cli/bench/stored.h"
#include "io/json.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 256 << 20 };

const char *bench_stored_text(const cJSON *object, const char *key, const char *fallback) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : fallback;
}

double bench_stored_number(const cJSON *object, const char *key) {
    double value = cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
    return isfinite(value) && value > 0 ? value : 0;
}

/* Milliseconds in one; 0 for no such unit. */
static double unit_ms(const cJSON *unit) {
    static const char *const names[] = {"ns", "us", "ms", "s"};
    if (!unit) return 1e-6;
    for (int i = 0; i < 4 && cJSON_IsString(unit); i++)
        if (strcmp(unit->valuestring, names[i]) == 0) return 1e-6 * pow(1000, i);
    return 0;
}

/* Returns what is wrong with the entry, or NULL. */
static const char *read_row(const cJSON *entry, bench_stored_row *row) {
    row->entry = entry;
    row->name = bench_stored_text(entry, "name", NULL);
    row->reason = bench_stored_text(entry, "error_message", bench_stored_text(entry, "skip_message", ""));
    row->is_c_loop = strcmp(bench_stored_text(entry, "variant", ""), "c_loop") == 0;
    if (!row->name) return "has no \"name\"";
    if (cJSON_IsTrue(cJSON_GetObjectItem(entry, "skipped"))) row->status = BENCH_SKIPPED;
    if (cJSON_IsTrue(cJSON_GetObjectItem(entry, "error_occurred"))) row->status = BENCH_FAILED;
    if (row->status != BENCH_MEASURED) return NULL;
    const cJSON *spread = cJSON_GetObjectItem(entry, "spread");
    double unit = unit_ms(cJSON_GetObjectItem(entry, "time_unit"));
    row->ms = unit * cJSON_GetNumberValue(cJSON_GetObjectItem(entry, "real_time"));
    row->spread = spread ? cJSON_GetNumberValue(spread) : 0;
    if (unit == 0) return "needs a \"time_unit\" of ns, us, ms or s";
    if (!isfinite(row->ms) || row->ms <= 0) return "needs a \"real_time\" that is a number above 0";
    return isfinite(row->spread) && row->spread >= 0 ? NULL : "needs a \"spread\" that is a number from 0 up";
}

/* Google Benchmark follows repetitions with their mean, median and deviation. The last is no time at all. */
static bool is_timing(const cJSON *entry) {
    const char *aggregate = bench_stored_text(entry, "aggregate_name", "median");
    return strcmp(aggregate, "median") == 0 || strcmp(aggregate, "mean") == 0;
}

static int by_name(const void *a, const void *b) {
    return strverscmp(((const bench_stored_row *)a)->name, ((const bench_stored_row *)b)->name);
}

static int by_name_and_time(const void *a, const void *b) {
    const bench_stored_row *first = a, *second = b;
    if (by_name(a, b)) return by_name(a, b);
    if (first->status != second->status) return (int)first->status - (int)second->status;
    return (first->ms > second->ms) - (first->ms < second->ms);
}

/* Entries of one name are repetitions. They become their median, unless one has no figure. */
static void merge_repetitions(bench_stored *stored) {
    qsort(stored->rows, stored->row_count, sizeof *stored->rows, by_name_and_time);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < stored->row_count; first = end) {
        while (end < stored->row_count && by_name(&stored->rows[first], &stored->rows[end]) == 0) end++;
        const bench_stored_row *last = &stored->rows[end - 1];
        bench_stored_row merged = last->status == BENCH_MEASURED ? stored->rows[(first + end - 1) / 2] : *last;
        if (merged.status == BENCH_MEASURED)
            merged.spread = fmax(merged.spread, (last->ms - stored->rows[first].ms) / 2 / merged.ms);
        stored->rows[kept++] = merged;
    }
    stored->row_count = kept;
}

static bool check_version(const cJSON *object, int latest, const char *path, anycl_error *err) {
    const cJSON *version = cJSON_GetObjectItem(object, "format_version");
    if (version && !cJSON_IsNumber(version))
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s needs a \"format_version\" that is a number", path);
    if (version && !(cJSON_GetNumberValue(version) <= latest))
        return anycl_fail(err, ANYCL_ERROR_FORMAT,
                          "%s has a \"format_version\" other than %d; a later anycl may read it", path, latest);
    return true;
}

bool bench_stored_read(bench_stored *stored, const char *path, anycl_error *err) {
    *stored = (bench_stored){.document = io_json_read(path, MAX_FILE_BYTES, err)};
    if (!stored->document) return false;
    stored->context = cJSON_GetObjectItem(stored->document, "context");
    stored->survey = cJSON_GetObjectItem(stored->document, "survey");
    if (!check_version(stored->context, BENCH_FORMAT_VERSION, path, err) ||
        !check_version(stored->survey, BENCH_SURVEY_VERSION, path, err))
        return false;
    const cJSON *entries = cJSON_GetObjectItem(stored->document, "benchmarks");
    const cJSON *first = cJSON_IsArray(entries) ? entries->child : NULL;
    while (first && !is_timing(first)) first = first->next;
    if (!first && stored->survey) return true; /* its driver did not get through the benchmark */
    if (!first)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has no \"benchmarks\"; write one with 'anycl bench --json'",
                          path);
    stored->rows = anycl_allocate((uint64_t)cJSON_GetArraySize(entries), sizeof *stored->rows, err);
    if (!stored->rows) return false;
    size_t position = 0;
    for (const cJSON *entry = entries->child; entry; entry = entry->next, position++) {
        if (!is_timing(entry)) continue;
        bench_stored_row *row = &stored->rows[stored->row_count++];
        const char *problem = read_row(entry, row);
        if (problem)
            return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s: benchmark %zu (%s) %s", path, position + 1,
                              row->name ? row->name : "unnamed", problem);
    }
    merge_repetitions(stored);
    return true;
}

void bench_stored_free(bench_stored *stored) {
    cJSON_Delete(stored->document);
    free(stored->rows);
}

const bench_stored_row *bench_stored_find(const bench_stored *stored, const char *name) {
    if (!stored->rows) return NULL;
    return bsearch(&(bench_stored_row){.name = name}, stored->rows, stored->row_count, sizeof *stored->rows, by_name);
}
