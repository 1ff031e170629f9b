/* Keeping rows, and reducing their repetitions to a median and a spread. */
#include "cli/bench/results.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *const bench_suite_names[] = {"limits", "workloads", "experiments", NULL};

void bench_key_name(bench_key key, char name[BENCH_NAME_LENGTH]) {
    int length = snprintf(name, BENCH_NAME_LENGTH, "%s/%s/%s", bench_suite_names[key.suite], key.family, key.variant);
    if (key.size) snprintf(name + length, BENCH_NAME_LENGTH - (size_t)length, "/%" PRIu64, key.size);
}

bool bench_same_series(bench_key a, bench_key b) {
    return a.suite == b.suite && strcmp(a.family, b.family) == 0 && strcmp(a.variant, b.variant) == 0;
}

bench_row *bench_row_find(const bench_device *device, bench_key key) {
    for (bench_row *row = device->rows; row; row = row->next)
        if (row->key.size == key.size && bench_same_series(row->key, key)) return row;
    return NULL;
}

const bench_row *bench_figure(const bench_device *device, bench_key key) {
    const bench_row *row = bench_row_find(device, key);
    return row && row->status == BENCH_MEASURED ? row : NULL;
}

bench_row *bench_row_add(bench_device *device, bench_key key, anycl_error *err) {
    bench_row *row = anycl_allocate(1, sizeof *row, err), **link = &device->rows;
    if (!row) return NULL;
    row->key = key;
    bench_key_name(key, row->name);
    while (*link) link = &(*link)->next;
    return *link = row;
}

static int by_time(const void *a, const void *b) {
    double first = ((const bench_sample *)a)->real_ms, second = ((const bench_sample *)b)->real_ms;
    return (first > second) - (first < second);
}

static size_t middle(size_t count) { return (count - 1) / 2; }

double bench_samples_spread(bench_sample *samples, size_t count) {
    qsort(samples, count, sizeof *samples, by_time);
    size_t quarter = (count - 1) / 4;
    return (samples[count - 1 - quarter].real_ms - samples[quarter].real_ms) / 2 / samples[middle(count)].real_ms;
}

/* Repetitions that follow each other share their memory and the machine's state, so they agree far better than two
 * runs do. Passes share neither, and their range is the better guide to the next run. */
void bench_row_add_pass(bench_row *row, bench_sample *samples, size_t count) {
    row->pass_spreads[row->pass_count] = bench_samples_spread(samples, count);
    row->passes[row->pass_count++] = samples[middle(count)];
    row->repetitions += count;

    bench_sample sorted[BENCH_MAX_PASSES];
    memcpy(sorted, row->passes, sizeof sorted);
    qsort(sorted, row->pass_count, sizeof *sorted, by_time);
    row->time = sorted[middle(row->pass_count)];
    double within = 0;
    for (uint32_t pass = 0; pass < row->pass_count; pass++) within += row->pass_spreads[pass] / row->pass_count;
    /* One pass in five may have been disturbed without moving the median. */
    const bench_sample *slowest = &sorted[row->pass_count - 1 - row->pass_count / 5];
    /* Against the median, a row that wavers between two speeds would look steadier whenever the slow one prevails. */
    row->spread = fmax(within, (slowest->real_ms / sorted[0].real_ms - 1) / 2);
}

/* The measured row that differs from this one only in being of the next size up, or down. */
static const bench_row *next_in_size(const bench_device *device, const bench_row *row, bool up) {
    const bench_row *nearest = NULL;
    for (const bench_row *other = device->rows; other; other = other->next) {
        if (other == row || other->status != BENCH_MEASURED || (other->key.size > row->key.size) != up) continue;
        if (!bench_same_series(other->key, row->key)) continue;
        if (!nearest || (other->key.size < nearest->key.size) == up) nearest = other;
    }
    return nearest;
}

void bench_level_spreads(bench_device *device) {
    for (bench_row *row = device->rows; row; row = row->next) {
        const bench_row *smaller = next_in_size(device, row, false), *larger = next_in_size(device, row, true);
        if (smaller && larger) row->spread = fmax(row->spread, fmin(smaller->spread, larger->spread));
    }
}

void bench_row_label(const bench_results *results, const bench_device *device, const bench_row *row,
                     char label[2 * BENCH_NAME_LENGTH]) {
    if (results->device_count > 1)
        snprintf(label, 2 * BENCH_NAME_LENGTH, "%s/device:%zu", row->name, device->info->index);
    else
        snprintf(label, 2 * BENCH_NAME_LENGTH, "%s", row->name);
}

const char *bench_status_name(bench_status status) {
    static const char *const names[] = {"measured", "skipped", "failed"};
    return names[status];
}

double bench_rate(const bench_row *row) {
    return row && row->unit != BENCH_NO_RATE ? row->amount / row->time.real_ms * 1e3 : 0;
}

void bench_doubt_clock(bench_sample *sample) {
    if (sample->device_clock) sample->real_ms = sample->wall_ms;
    sample->upload_ms = sample->compute_ms = sample->download_ms = 0;
    sample->device_clock = false;
    sample->clock_doubted = true;
}

size_t bench_doubted_rows(const bench_device *device) {
    size_t count = 0;
    for (const bench_row *row = device->rows; row; row = row->next)
        count += !row->hidden && row->status == BENCH_MEASURED && row->time.clock_doubted;
    return count;
}

double bench_overhead_ms(const bench_sample *sample) {
    if (sample->clock_doubted) return 0;
    return fmax(0, sample->wall_ms - sample->upload_ms - sample->compute_ms - sample->download_ms);
}

void bench_results_set_date(bench_results *results) {
    struct tm utc;
    strftime(results->date, sizeof results->date, "%Y-%m-%dT%H:%M:%S+00:00", gmtime_r(&(time_t){time(NULL)}, &utc));
}

void bench_results_free(bench_results *results) {
    for (bench_device *device = results->devices; device < results->devices + results->device_count; device++) {
        for (bench_row *row; (row = device->rows); free(row)) device->rows = row->next;
        free(device->timeline);
    }
    free(results->devices);
}
