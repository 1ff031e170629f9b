/* Devices side by side: who they are, their limits, each workload, what differs in the set-up, and every row. */
#include "cli/bench/comparison.h"
#include "base/text.h"
#include "cli/bench/comparison_charts.h"
#include "cli/bench/page.h"
#include "cli/bench/svg.h"
#include "io/xml.h"
#include <stdlib.h>
#include <string.h>

static const cJSON *context_of(const bench_contender *contender) { return contender->stored->context; }
static const cJSON *facts_of(const bench_contender *contender) { return contender->facts; }
static const cJSON *traits_of(const bench_contender *contender) { return contender->traits; }
static const cJSON *tunables_of(const bench_contender *contender) { return contender->tunables; }

static const cJSON *verification_of(const bench_contender *contender) {
    return cJSON_GetObjectItem(contender->stored->survey, "verify");
}

/* A table with a column for each device, under its number. */
static void begin_table(FILE *stream, const bench_contenders *all, const char *id, const char *corner) {
    fprintf(stream, "<table id='%s'><tr><th>%s</th>", id, corner);
    for (size_t i = 0; i < all->count; i++) {
        fputs("<th title='", stream);
        io_xml_write_text(stream, all->items[i].name);
        fprintf(stream, "'>%zu</th>", all->items[i].number);
    }
    fputs("</tr>\n", stream);
}

static bench_label say_verification(const bench_contender *contender) {
    const cJSON *verify = verification_of(contender);
    if (!verify) return bench_format("-");
    return bench_format("%.0f passed, %.0f failed, %.0f skipped", bench_stored_number(verify, "passed"),
                        bench_stored_number(verify, "failed"), bench_stored_number(verify, "skipped"));
}

static void write_devices(FILE *stream, const bench_contenders *all) {
    fputs("<div class='sheet'><table id='devices' class='prose'>\n", stream);
    page_cells(stream, "th", (const char *[]){"", "device", "platform", "driver", "file", "verify", NULL});
    for (const bench_contender *each = all->items; each < all->items + all->count; each++) {
        fprintf(stream, "<tr><th><span style='color:%s'>■</span>&nbsp;%zu</th>", bench_contender_colour(each),
                each->number);
        page_element(stream, "td", each->name);
        page_element(stream, "td", bench_stored_text(each->facts, "platform", "-"));
        page_element(stream, "td", bench_stored_text(each->facts, "driver_version", "-"));
        page_element(stream, "td", each->file);
        page_element(stream, "td", say_verification(each).text);
        fputs("</tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
}

static void write_failure(FILE *stream, const bench_contender *contender, const char *name, const char *reason) {
    fprintf(stream, "<p class='failed'>Device %zu failed ", contender->number);
    io_xml_write_text(stream, name);
    fputs(": ", stream);
    io_xml_write_text(stream, reason);
    fputs("</p>\n", stream);
}

/* A wrong answer has no speed, so these come before any figure. */
static void write_failures(FILE *stream, const bench_contender *contender) {
    const bench_stored *stored = contender->stored;
    const cJSON *cases = cJSON_GetObjectItem(verification_of(contender), "cases");
    for (const cJSON *each = cases ? cases->child : NULL; each; each = each->next)
        if (strcmp(bench_stored_text(each, "status", ""), "failed") == 0)
            write_failure(stream, contender, bench_stored_text(each, "name", ""),
                          bench_stored_text(each, "message", ""));
    const char *ended = bench_stored_text(stored->survey, "bench_error", NULL);
    if (ended) write_failure(stream, contender, "the benchmark", ended);
    for (size_t i = 0; i < stored->row_count; i++)
        if (stored->rows[i].status == BENCH_FAILED && bench_contender_owns(contender, &stored->rows[i]))
            write_failure(stream, contender, stored->rows[i].name, stored->rows[i].reason);
}

static void write_limits(FILE *stream, const bench_contenders *all) {
    static const struct limit {
        const char *label, *key;
        bench_unit unit;
    } limits[] = {{"memory", "memory_bytes_per_second", BENCH_BYTES},
                  {"f32", "f32_flops_per_second", BENCH_FLOPS},
                  {"integer", "integer_operations_per_second", BENCH_OPERATIONS},
                  {"pinned upload", "upload_bytes_per_second", BENCH_BYTES},
                  {"pinned download", "download_bytes_per_second", BENCH_BYTES},
                  {"launch and wait", "launch_ns", BENCH_NO_RATE}};
    fputs("<h3>Limits</h3>\n<div class='sheet'>", stream);
    begin_table(stream, all, "limits", "");
    for (const struct limit *limit = limits; limit < limits + ANYCL_COUNT_OF(limits); limit++) {
        fprintf(stream, "<tr><td>%s</td>", limit->label);
        for (size_t i = 0; i < all->count; i++) {
            double value = bench_stored_number(cJSON_GetObjectItem(all->items[i].facts, "limits"), limit->key);
            bench_label said = limit->unit ? bench_say_rate(value, limit->unit) : svg_say_time(value / 1e6);
            page_element(stream, "td", said.text);
        }
        fputs("</tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
}

static bool has_figures(const bench_series *series, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (series[i].count) return true;
    return false;
}

static void write_leads(FILE *stream, const bench_contenders *all, const char *id, const bench_series *series,
                        double threshold) {
    fputs("<div class='sheet'>", stream);
    begin_table(stream, all, id, "is faster than");
    for (size_t own = 0; own < all->count; own++) {
        if (!series[own].count) continue;
        fprintf(stream, "<tr><td>%zu</td>", all->items[own].number);
        for (size_t other = 0; other < all->count; other++)
            page_element(stream, "td",
                         other == own ? "" : bench_say_lead(&series[own], &series[other], threshold).text);
        fputs("</tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
}

/* `room` holds two series for each device. */
static void write_workload(FILE *stream, const bench_contenders *all, const bench_workload *workload,
                           bench_series *room, double threshold) {
    static const char *const variants[] = {"reused", "resident"};
    static const char *const titles[] = {"With upload and download", "With the data on the device"};
    for (size_t i = 0; i < 2 * all->count; i++)
        bench_series_of(&room[i], &all->items[i % all->count], workload->name, variants[i / all->count]);
    if (!has_figures(room, 2 * all->count)) return;
    page_element(stream, "h3", workload->name);
    fputc('\n', stream);
    bench_draw_calls(stream, all, workload, room);
    fputs("<div class='pairs'>\n", stream);
    for (size_t i = 0; i < 2; i++) {
        const bench_series *series = room + i * all->count;
        if (!has_figures(series, all->count)) continue;
        fputs("<div>\n", stream);
        bench_draw_race(stream, all, workload, variants[i], titles[i], series);
        bench_label id = bench_format("%s-%s-leads", workload->name, variants[i]);
        if (all->count > 1) write_leads(stream, all, id.text, series, threshold);
        fputs("</div>\n", stream);
    }
    fputs("</div>\n", stream);
}

/* One object of each file that tells how its device was set up. */
typedef struct settings {
    const char *prefix;
    const cJSON *(*of)(const bench_contender *contender);
    const char *const *keys; /* ends in NULL; NULL for all that it has */
} settings;

static void write_setting(FILE *stream, const bench_contenders *all, const settings *group, const char *key) {
    const cJSON *first = cJSON_GetObjectItem(group->of(all->items), key);
    bool differs = false;
    for (size_t i = 1; i < all->count; i++) {
        const cJSON *value = cJSON_GetObjectItem(group->of(&all->items[i]), key);
        differs |= (first || value) && !cJSON_Compare(first, value, true);
    }
    if (!differs) return;
    fprintf(stream, "<tr><td>%s", group->prefix);
    io_xml_write_text(stream, key);
    fputs("</td>", stream);
    for (size_t i = 0; i < all->count; i++) {
        const cJSON *value = cJSON_GetObjectItem(group->of(&all->items[i]), key);
        char *printed = cJSON_PrintUnformatted(value);
        page_element(stream, "td", cJSON_IsString(value) ? value->valuestring : printed ? printed : "-");
        cJSON_free(printed);
    }
    fputs("</tr>\n", stream);
}

/* Each key of each device that no earlier one has. */
static void write_every_setting(FILE *stream, const bench_contenders *all, const settings *group) {
    for (size_t i = 0; i < all->count; i++) {
        const cJSON *object = group->of(&all->items[i]);
        for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
            size_t first = 0;
            while (first < i && !cJSON_HasObjectItem(group->of(&all->items[first]), item->string)) first++;
            if (first == i) write_setting(stream, all, group, item->string);
        }
    }
}

static void write_setup(FILE *stream, const bench_contenders *all) {
    static const char *const run_keys[] = {"version", "quick", "num_cpus", NULL};
    static const char *const device_keys[] = {"class",          "vendor",         "platform",
                                              "driver_version", "opencl_version", "compute_units",
                                              "clock_mhz",      "passes",         NULL};
    static const settings groups[] = {{"run: ", context_of, run_keys},
                                      {"device: ", facts_of, device_keys},
                                      {"trait: ", traits_of, NULL},
                                      {"tunable: ", tunables_of, NULL}};
    fputs(
        "<h3>What differs in the set-up</h3>\n<p>What is the same for all is left out.</p>\n<div class='sheet prose'>",
        stream);
    begin_table(stream, all, "setup", "");
    for (const settings *group = groups; group < groups + ANYCL_COUNT_OF(groups); group++) {
        if (!group->keys) write_every_setting(stream, all, group);
        for (const char *const *key = group->keys; key && *key; key++) write_setting(stream, all, group, *key);
    }
    fputs("</table></div>\n", stream);
}

/* The device's row whose name, without its suffix, is `name`. */
static const bench_stored_row *find_row(const bench_contender *contender, anycl_string name, anycl_error *err) {
    anycl_text whole = {0};
    anycl_text_print(&whole, "%.*s%s", (int)name.length, name.bytes, contender->suffix);
    const bench_stored_row *row = anycl_text_get(&whole, err) ? bench_stored_find(contender->stored, whole.data) : NULL;
    anycl_text_free(&whole);
    return row;
}

/* Unless a device before `owner` has the row, and so has written it. */
static void write_row(FILE *stream, const bench_contenders *all, size_t owner, anycl_string name, anycl_error *err) {
    for (size_t i = 0; i < owner; i++)
        if (find_row(&all->items[i], name, err)) return;
    char *label = strndup(name.bytes, name.length);
    fputs("<tr>", stream);
    page_element(stream, "td", label ? label : name.bytes);
    free(label);
    for (size_t i = 0; i < all->count; i++) {
        const bench_stored_row *row = find_row(&all->items[i], name, err);
        bench_label time = svg_say_time(row ? row->ms : 0);
        page_element(stream, "td", row && row->status != BENCH_MEASURED ? bench_status_name(row->status) : time.text);
    }
    fputs("</tr>\n", stream);
}

static void write_rows(FILE *stream, const bench_contenders *all, anycl_error *err) {
    fputs("<details><summary>All rows</summary>", stream);
    begin_table(stream, all, "rows", "");
    for (size_t i = 0; i < all->count; i++) {
        const bench_stored *stored = all->items[i].stored;
        for (size_t row = 0; row < stored->row_count; row++) {
            anycl_string name = {stored->rows[row].name, bench_contender_owns(&all->items[i], &stored->rows[row])};
            if (name.length) write_row(stream, all, i, name, err);
        }
    }
    fputs("</table></details>\n", stream);
}

void bench_write_comparison(FILE *stream, const bench_contenders *all, double threshold, anycl_error *err) {
    bench_series *room = anycl_allocate(2 * all->count, sizeof *room, err);
    if (!room) return;
    bench_label subject = bench_format(all->count == 1 ? "%zu device" : "%zu devices side by side", all->count);
    page_begin(stream, "anycl compare", subject.text);
    page_element(stream, "h2", subject.text);
    fprintf(stream,
            "\n<p>Times are medians. One device is called faster than another where it leads by more than %g%% and by "
            "more than the two runs' spreads. A dash means that they ran no size in common.</p>\n",
            100 * threshold);
    write_devices(stream, all);
    for (size_t i = 0; i < all->count; i++) write_failures(stream, &all->items[i]);
    write_limits(stream, all);
    for (const bench_workload *workload = bench_workloads; workload->name; workload++)
        write_workload(stream, all, workload, room, threshold);
    if (all->count > 1) write_setup(stream, all);
    write_rows(stream, all, err);
    page_end(stream);
    free(room);
}
