/* Finding each device's rows in stored files, and where one device is ahead of another. */
#include "cli/bench/contenders.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The page has a cell for each pair. */
enum { MAX_CONTENDERS = 256 };

/* No run has sizes or times outside these, and a chart's axes could not span all that a file can hold. */
static const uint64_t largest_size = UINT64_C(1) << 40;
static const double least_ms = 1e-7, most_ms = 1e12;

/* The first device's name, traits and tunables stand in the context itself. */
static const cJSON *setting_of(const bench_contender *contender, const char *key) {
    const cJSON *own = cJSON_GetObjectItem(contender->facts, key);
    return own ? own : cJSON_GetObjectItem(contender->stored->context, key);
}

bool bench_contenders_add(bench_contenders *all, const bench_stored *stored, const char *path, anycl_error *err) {
    const cJSON *devices = cJSON_GetObjectItem(stored->context, "devices");
    const cJSON *facts = cJSON_IsArray(devices) ? devices->child : NULL;
    bool several = facts && facts->next;
    do {
        if (all->count == MAX_CONTENDERS)
            return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s: a page holds at most %d devices", path, MAX_CONTENDERS);
        bench_contender contender = {
            .number = all->count + 1, .stored = stored, .file = basename(path), .facts = facts};
        contender.name = bench_stored_text(facts, "name", bench_stored_text(stored->context, "device", contender.file));
        contender.traits = setting_of(&contender, "traits");
        contender.tunables = setting_of(&contender, "tunables");
        if (several)
            snprintf(contender.suffix, sizeof contender.suffix, "/device:%g", bench_stored_number(facts, "index"));
        if (!ANYCL_APPEND(all, contender, err)) return false;
    } while (facts && (facts = facts->next));
    return true;
}

size_t bench_contender_owns(const bench_contender *contender, const bench_stored_row *row) {
    size_t length = strlen(row->name), suffix = strlen(contender->suffix);
    return length > suffix && strcmp(row->name + length - suffix, contender->suffix) == 0 ? length - suffix : 0;
}

bench_label bench_say_contender(const bench_contender *contender) {
    enum { MOST_BYTES = 30 };
    size_t length = strnlen(contender->name, MOST_BYTES);
    while (length && (contender->name[length] & 0xC0) == 0x80) length--; /* not inside a character */
    return bench_format("%zu · %.*s%s", contender->number, (int)length, contender->name,
                        contender->name[length] ? "…" : "");
}

/* A file's rows are in the order of their names, in which numbers count by value. */
void bench_series_of(bench_series *series, const bench_contender *contender, const char *workload,
                     const char *variant) {
    bench_label prefix = bench_format("workloads/%s/%s/", workload, variant);
    size_t length = strlen(prefix.text);
    const bench_stored *stored = contender->stored;
    series->count = 0;
    for (size_t i = 0; i < stored->row_count && series->count < BENCH_MAX_SIZES; i++) {
        const bench_stored_row *row = &stored->rows[i];
        if (row->status != BENCH_MEASURED || strncmp(row->name, prefix.text, length) != 0) continue;
        char *rest = NULL;
        uint64_t size = strtoull(row->name + length, &rest, 10);
        bool ascends = size > (series->count ? series->sizes[series->count - 1] : 0);
        if (!ascends || size > largest_size || strcmp(rest, contender->suffix) != 0) continue;
        if (row->ms < least_ms || row->ms > most_ms) continue;
        series->sizes[series->count] = size;
        series->rows[series->count++] = row;
    }
}

const bench_stored_row *bench_series_at(const bench_series *series, uint64_t size) {
    for (size_t i = 0; i < series->count; i++)
        if (series->sizes[i] == size) return series->rows[i];
    return NULL;
}

/* Two devices at a size that both have. */
typedef struct meeting {
    double size;
    double lead; /* the logarithm of the other's time over its own */
    bool ahead, behind;
} meeting;

static size_t find_meetings(const bench_series *own, const bench_series *other, double threshold, meeting *meetings) {
    size_t count = 0;
    for (size_t i = 0; i < own->count; i++) {
        const bench_stored_row *mine = own->rows[i], *theirs = bench_series_at(other, own->sizes[i]);
        if (!theirs) continue;
        double lead = log(theirs->ms / mine->ms), margin = log1p(fmax(threshold, mine->spread + theirs->spread));
        meetings[count++] = (meeting){(double)own->sizes[i], lead, .ahead = lead > margin, .behind = lead < -margin};
    }
    return count;
}

/* Where a lead ends: where the curves cross on log axes, or at the last size with a lead if the next is too close. */
static bench_label say_edge(const meeting *inside, const meeting *outside) {
    double part = outside->behind ? inside->lead / (inside->lead - outside->lead) : 0;
    return bench_say_count(inside->size * pow(outside->size / inside->size, part));
}

static bench_label say_stretch(const meeting *meetings, size_t count, size_t first, size_t last) {
    if (first == 0 && last + 1 == count)
        return count == 1 ? bench_format("at %s", bench_say_count(meetings->size).text) : bench_format("at every size");
    if (first == 0) return bench_format("up to %s", say_edge(&meetings[last], &meetings[last + 1]).text);
    bench_label start = say_edge(&meetings[first], &meetings[first - 1]);
    if (last + 1 == count) return bench_format("from %s", start.text);
    bench_label end = say_edge(&meetings[last], &meetings[last + 1]);
    if (strcmp(start.text, end.text) == 0) return bench_format("at %s", start.text);
    return bench_format("%s to %s", start.text, end.text);
}

bench_label bench_say_lead(const bench_series *own, const bench_series *other, double threshold) {
    meeting meetings[BENCH_MAX_SIZES];
    size_t count = find_meetings(own, other, threshold, meetings);
    if (!count) return bench_format("-");
    bench_label said = {""};
    bool ever_behind = false, ever_apart = false;
    for (size_t i = 0; i < count; i++) {
        ever_behind |= meetings[i].behind;
        ever_apart |= fabs(meetings[i].lead) > log1p(threshold);
        if (!meetings[i].ahead) continue;
        size_t first = i;
        while (i + 1 < count && meetings[i + 1].ahead) i++;
        said = bench_format("%s%s%s", said.text, *said.text ? ", " : "", say_stretch(meetings, count, first, i).text);
    }
    return *said.text ? said : bench_format(ever_behind ? "never" : ever_apart ? "too noisy" : "alike");
}
