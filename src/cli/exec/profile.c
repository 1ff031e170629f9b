/* --profile, --profile-json and --trace: the journal's totals and timeline, shown as the other commands show theirs,
 * and with them the objects that were never released and the calls that failed. */
#include "cli/exec/exec.h"
#include "cli/internal.h"
#include "cli/report.h"
#include "io/json.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

/* The devices in the order of their first use. A profile's totals come from its events, but the journal's timeline
 * holds only the first of them, so each device has a profile for its totals and another for its timeline. */
typedef struct used_devices {
    size_t count;
    const char *labels[MAX_DEVICES];
    anycl_device_info infos[MAX_DEVICES];
    anycl_profile *totals[MAX_DEVICES], *timelines[MAX_DEVICES];
} used_devices;

/* A label is a number that tells like devices apart, a space, and the name. */
static size_t device_for(used_devices *used, const char *label, anycl_error *err) {
    for (size_t i = 0; i < used->count; i++)
        if (strcmp(used->labels[i], label) == 0 || i + 1 == MAX_DEVICES) return i;
    size_t added = used->count++;
    used->labels[added] = label;
    used->infos[added] = (anycl_device_info){.index = added, .name = strchr(label, ' ') + 1};
    used->totals[added] = anycl_profile_new(err);
    used->timelines[added] = anycl_profile_new(err);
    return added;
}

/* Reads a title in JOURNAL_TOTAL_FORMAT into an event, and returns its device's position. The entry that takes what the
 * journal has no room for has another title, and is booked to the first device. */
static size_t read_title(used_devices *used, const char *title, anycl_event *event, anycl_error *err) {
    *event = (anycl_event){.name = "(other)", .phase = ANYCL_PHASE_COMPUTE, .count = 1};
    const char *label = strchr(title, '\t');
    if (!label) return device_for(used, used->count ? used->labels[0] : "0 unknown device", err);
    event->phase = (anycl_phase)(title[0] - '0');
    event->zero_copy = title[1] == '1';
    snprintf(event->name, sizeof event->name, "%.*s", (int)(label - title - 2), title + 2);
    return device_for(used, label + 1, err);
}

/* Operations that have no time get a row of their own, so that they do not flatter the rate of the others. */
static void read_totals(used_devices *used, exec_run *run) {
    size_t cursor = 0;
    uint64_t untimed = 0;
    for (const journal_entry *total; (total = journal_next(run->journal, JOURNAL_TOTAL, &cursor));) {
        anycl_event timed;
        size_t device = read_title(used, journal_title(run->journal, total), &timed, run->call->err);
        if (run->call->err->code) return;
        timed.count = total->timed_count;
        timed.bytes = total->timed_bytes;
        anycl_event rest = timed;
        timed.elapsed_ms = (double)total->nanoseconds / 1e6;
        rest.count = total->count - timed.count;
        rest.bytes = total->bytes - timed.bytes;
        rest.bad_time = true;
        if (timed.count) anycl_profile_add(used->totals[device], &timed);
        if (rest.count) anycl_profile_add(used->totals[device], &rest);
        untimed += rest.count;
    }
    if (untimed)
        exec_note(run, JOURNAL_WARNING,
                  "the program ended without waiting for them, they failed, or the driver's timestamps were impossible",
                  "the profile has no time for %" PRIu64 " of the commands", untimed);
}

static void read_timeline(used_devices *used, exec_run *run) {
    size_t cursor = 0;
    journal_span span;
    for (const journal_entry *total; (total = journal_next_span(run->journal, &cursor, &span));) {
        anycl_event event;
        size_t device = read_title(used, journal_title(run->journal, total), &event, run->call->err);
        if (run->call->err->code) return;
        event.bytes = span.bytes;
        event.start_ms = span.start_ms;
        event.elapsed_ms = span.elapsed_ms;
        event.lane = span.lane;
        anycl_profile_add(used->timelines[device], &event);
    }
    if (cursor == JOURNAL_SPAN_LIMIT)
        exec_note(run, JOURNAL_WARNING, NULL, "the trace shows only the first %d operations", JOURNAL_SPAN_LIMIT);
}

/* Leaks and failed calls */

static const char *const leak_kinds[] = {"contexts", "queues",   "buffers", "bytes",
                                         "samplers", "programs", "kernels", "events"};

/* A forked child that releases its parent's objects takes the count below zero. */
static uint64_t leaked(const exec_run *run, const char *kind) {
    char name[32];
    snprintf(name, sizeof name, "live %s", kind);
    uint64_t count = exec_counter(run, name);
    return count > INT64_MAX ? 0 : count;
}

static void print_leaks_and_failures(const exec_run *run) {
    const char *separator = "not released: ";
    for (size_t i = 0; i < ANYCL_COUNT_OF(leak_kinds); i++) {
        uint64_t count = leaked(run, leak_kinds[i]);
        if (!count) continue;
        bool is_size = strcmp(leak_kinds[i], "bytes") == 0;
        fprintf(stderr, "%s%" PRIu64 " %.*s", is_size ? " of " : separator, count,
                (int)strlen(leak_kinds[i]) - (count == 1), leak_kinds[i]);
        separator = ", ";
    }
    if (*separator == ',') fputc('\n', stderr);
    size_t cursor = 0;
    for (const journal_entry *call; (call = journal_next(run->journal, JOURNAL_FAILED_CALL, &cursor));)
        cli_print(stderr, "failed %" PRIu64 " time%s: %s\n", (uint64_t)call->count, call->count == 1 ? "" : "s",
                  journal_title(run->journal, call));
}

static void add_leaks_and_failures(cJSON *summary, const exec_run *run) {
    cJSON *leaks = cJSON_AddObjectToObject(summary, "leaks"), *calls = cJSON_AddArrayToObject(summary, "failed_calls");
    for (size_t i = 0; i < ANYCL_COUNT_OF(leak_kinds); i++)
        cJSON_AddNumberToObject(leaks, leak_kinds[i], (double)leaked(run, leak_kinds[i]));
    size_t cursor = 0;
    for (const journal_entry *call; (call = journal_next(run->journal, JOURNAL_FAILED_CALL, &cursor));) {
        /* The title is like "clCreateBuffer: CL_INVALID_BUFFER_SIZE (-61)". */
        char name[64], status[64], code[16];
        if (sscanf(journal_title(run->journal, call), "%63[^:]: %63[^(](%15[^)]", name, status, code) != 3) continue;
        status[strlen(status) - 1] = '\0';
        cJSON *object = io_json_append(calls);
        cJSON_AddStringToObject(object, "call", name);
        cJSON_AddStringToObject(object, "status", status);
        cJSON_AddNumberToObject(object, "code", strtod(code, NULL));
        cJSON_AddNumberToObject(object, "count", (double)call->count);
    }
}

static void report(const used_devices *used, const exec_run *run) {
    cli_call *call = run->call;
    cli_device_profile totals[MAX_DEVICES], timelines[MAX_DEVICES];
    for (size_t i = 0; i < used->count; i++) {
        totals[i] = (cli_device_profile){&used->infos[i], used->totals[i]};
        timelines[i] = (cli_device_profile){&used->infos[i], used->timelines[i]};
    }
    double wall_ms = run->end_ms - call->start_ms;
    if (cli_flag(call, "profile")) {
        cli_print_profiles(totals, NULL, used->count, wall_ms);
        print_leaks_and_failures(run);
    }
    if (cli_flag(call, "profile-json")) {
        cJSON *summary = cli_profiles_json(totals, NULL, used->count, wall_ms);
        cJSON_AddNumberToObject(summary, "launches", (double)exec_counter(run, "launches"));
        cJSON_AddNumberToObject(summary, "processes", (double)exec_counter(run, "processes"));
        add_leaks_and_failures(summary, run);
        io_json_write(summary, cli_value(call, "profile-json"), call->err);
    }
    if (cli_flag(call, "trace")) cli_write_trace(call, timelines, used->count);
}

static void conclude(exec_run *run) {
    if (!cli_flag(run->call, "profile") && !cli_flag(run->call, "profile-json") && !cli_flag(run->call, "trace"))
        return;
    used_devices used = {0};
    read_totals(&used, run);
    read_timeline(&used, run);
    if (!used.count) device_for(&used, "0 no device", run->call->err);
    if (!run->call->err->code) report(&used, run);
    for (size_t i = 0; i < used.count; i++) {
        anycl_profile_free(used.totals[i]);
        anycl_profile_free(used.timelines[i]);
    }
}

const exec_feature exec_profile = {.conclude = conclude};
