/* A profile as a table, as JSON, and as Chrome trace events. */
#include "cli/report.h"
#include "cli/message.h"
#include "io/json.h"
#include <inttypes.h>
#include <stdio.h>

static const char *phase_name(const anycl_profile *profile, anycl_phase phase) {
    return anycl_profile_phase(profile, phase)->name;
}

static void print_total(const anycl_profile *profile, const anycl_event *total) {
    char rate[32] = "";
    if (total->bad_time)
        snprintf(rate, sizeof rate, "bad timestamps");
    else if (total->zero_copy)
        snprintf(rate, sizeof rate, "zero-copy");
    else if (total->phase >= ANYCL_PHASE_UPLOAD && total->bytes && total->elapsed_ms > 0)
        snprintf(rate, sizeof rate, "%.2f", (double)total->bytes / total->elapsed_ms / 1e6);
    cli_print(stderr, "%-9s %-26s %8" PRIu64 " %12.3f %14" PRIu64 " %10s\n", phase_name(profile, total->phase),
              total->name, total->count, total->elapsed_ms, total->bytes, rate);
}

static void print_table(const cli_device_profile *of) {
    cli_print(stderr, "%s\n%-9s %-26s %8s %12s %14s %10s\n", of->device->name, "phase", "operation", "count", "ms",
              "bytes", "GB/s");
    const anycl_event *total = NULL;
    for (anycl_phase phase = ANYCL_PHASE_SETUP; phase <= ANYCL_PHASE_DOWNLOAD; phase++)
        for (size_t i = 0; (total = anycl_profile_total(of->profile, i)); i++)
            if (total->phase == phase) print_total(of->profile, total);
    for (anycl_phase phase = ANYCL_PHASE_UPLOAD; phase <= ANYCL_PHASE_DOWNLOAD; phase++)
        fprintf(stderr, "%s %.3f ms%s", phase_name(of->profile, phase),
                anycl_profile_phase(of->profile, phase)->elapsed_ms, phase == ANYCL_PHASE_DOWNLOAD ? "\n" : ", ");
}

static double fraction_of(const anycl_share *shares, size_t count, size_t position) {
    double items = 0;
    for (size_t i = 0; i < count; i++) items += (double)shares[i].items;
    return items > 0 ? (double)shares[position].items / items : 0;
}

static void print_shares(const cli_device_profile *profiles, const anycl_share *shares, size_t count) {
    fprintf(stderr, "%6s %14s %8s  device\n", "share", "items", "chunks");
    for (size_t i = 0; i < count; i++)
        cli_print(stderr, "%5.1f%% %14" PRIu64 " %8" PRIu64 "  %zu: %s\n", 100 * fraction_of(shares, count, i),
                  shares[i].items, shares[i].chunks, profiles[i].device->index, profiles[i].device->name);
}

static void add_phases(cJSON *object, const cli_device_profile *profiles, size_t count) {
    for (anycl_phase phase = ANYCL_PHASE_SETUP; phase <= ANYCL_PHASE_DOWNLOAD; phase++) {
        double elapsed_ms = 0, bytes = 0;
        for (size_t i = 0; i < count; i++) {
            elapsed_ms += anycl_profile_phase(profiles[i].profile, phase)->elapsed_ms;
            bytes += (double)anycl_profile_phase(profiles[i].profile, phase)->bytes;
        }
        char key[80];
        snprintf(key, sizeof key, "%s_ms", phase_name(profiles->profile, phase));
        cJSON_AddNumberToObject(object, key, elapsed_ms);
        snprintf(key, sizeof key, "%s_bytes", phase_name(profiles->profile, phase));
        if (phase == ANYCL_PHASE_UPLOAD || phase == ANYCL_PHASE_DOWNLOAD) cJSON_AddNumberToObject(object, key, bytes);
    }
}

static void add_facts(cJSON *object, const anycl_event *event) {
    cJSON_AddNumberToObject(object, "bytes", (double)event->bytes);
    cJSON_AddBoolToObject(object, "zero_copy", event->zero_copy);
    cJSON_AddBoolToObject(object, "bad_time", event->bad_time);
}

static void add_operations(cJSON *operations, const cli_device_profile *of) {
    const anycl_event *total = NULL;
    for (size_t i = 0; (total = anycl_profile_total(of->profile, i)); i++) {
        cJSON *operation = io_json_append(operations);
        cJSON_AddStringToObject(operation, "name", total->name);
        cJSON_AddStringToObject(operation, "phase", phase_name(of->profile, total->phase));
        cJSON_AddNumberToObject(operation, "device_index", (double)of->device->index);
        cJSON_AddNumberToObject(operation, "count", (double)total->count);
        cJSON_AddNumberToObject(operation, "ms", total->elapsed_ms);
        add_facts(operation, total);
    }
}

cJSON *cli_profiles_json(const cli_device_profile *profiles, const anycl_share *shares, size_t count, double wall_ms) {
    size_t busiest = 0;
    for (size_t i = 1; shares && i < count; i++)
        if (shares[i].items > shares[busiest].items) busiest = i;
    cJSON *summary = cJSON_CreateObject();
    cJSON_AddStringToObject(summary, "device", profiles[busiest].device->name);
    add_phases(summary, profiles, count);
    cJSON_AddNumberToObject(summary, "wall_ms", wall_ms);
    cJSON *devices = cJSON_AddArrayToObject(summary, "devices"),
          *operations = cJSON_AddArrayToObject(summary, "operations");
    for (const cli_device_profile *of = profiles; of < profiles + count; of++) {
        cJSON *device = io_json_append(devices);
        cJSON_AddNumberToObject(device, "index", (double)of->device->index);
        cJSON_AddStringToObject(device, "name", of->device->name);
        add_phases(device, of, 1);
        if (shares) {
            size_t position = (size_t)(of - profiles);
            cJSON_AddNumberToObject(device, "share", fraction_of(shares, count, position));
            cJSON_AddNumberToObject(device, "items", (double)shares[position].items);
            cJSON_AddNumberToObject(device, "chunks", (double)shares[position].chunks);
        }
        add_operations(operations, of);
    }
    return summary;
}

static cJSON *add_trace_event(cJSON *events, const char *kind, const char *name, size_t process, uint32_t thread) {
    cJSON *event = io_json_append(events);
    cJSON_AddStringToObject(event, "ph", kind);
    cJSON_AddStringToObject(event, "name", name);
    cJSON_AddNumberToObject(event, "pid", (double)process);
    cJSON_AddNumberToObject(event, "tid", thread);
    return event;
}

static void name_track(cJSON *events, const char *what, size_t process, uint32_t thread, const char *name) {
    cJSON_AddStringToObject(cJSON_AddObjectToObject(add_trace_event(events, "M", what, process, thread), "args"),
                            "name", name);
}

/* A device is a process. Each of its queues is a thread, and so is the host's work for that queue. */
static void add_trace(cJSON *events, const cli_device_profile *of, double origin_ms) {
    size_t process = of->device->index + 1;
    uint64_t named_threads = 0;
    name_track(events, "process_name", process, 0, of->device->name);
    const anycl_event *event = NULL;
    for (size_t i = 0; (event = anycl_profile_event(of->profile, i)); i++) {
        bool queued = event->phase >= ANYCL_PHASE_UPLOAD;
        uint32_t thread = 2 * event->lane + queued + 1;
        if (thread < 64 && !(named_threads >> thread & 1)) {
            char name[32];
            snprintf(name, sizeof name, "%s %u", queued ? "queue" : "host", event->lane);
            name_track(events, "thread_name", process, thread, name);
            named_threads |= UINT64_C(1) << thread;
        }
        cJSON *span = add_trace_event(events, "X", event->name, process, thread);
        cJSON_AddStringToObject(span, "cat", phase_name(of->profile, event->phase));
        cJSON_AddNumberToObject(span, "ts", (event->start_ms - origin_ms) * 1e3);
        cJSON_AddNumberToObject(span, "dur", event->elapsed_ms * 1e3);
        add_facts(cJSON_AddObjectToObject(span, "args"), event);
    }
}

void cli_write_trace(cli_call *call, const cli_device_profile *profiles, size_t count) {
    cJSON *trace = cJSON_CreateObject(), *events = cJSON_AddArrayToObject(trace, "traceEvents");
    for (size_t i = 0; i < count; i++) add_trace(events, &profiles[i], call->start_ms);
    io_json_write(trace, cli_value(call, "trace"), call->err);
}

void cli_print_profiles(const cli_device_profile *profiles, const anycl_share *shares, size_t count, double wall_ms) {
    fflush(stdout);
    for (size_t i = 0; i < count; i++)
        if (count == 1 || anycl_profile_total(profiles[i].profile, 0)) print_table(&profiles[i]);
    if (shares && count > 1) print_shares(profiles, shares, count);
    fprintf(stderr, "wall %.3f ms\n", wall_ms);
}

void cli_report(cli_call *call, const cli_device_profile *profiles, size_t count) {
    cli_report_shares(call, profiles, NULL, count);
}

void cli_report_shares(cli_call *call, const cli_device_profile *profiles, const anycl_share *shares, size_t count) {
    double wall_ms = anycl_now_ms() - call->start_ms;
    if (cli_flag(call, "profile")) cli_print_profiles(profiles, shares, count, wall_ms);
    if (cli_flag(call, "profile-json"))
        io_json_write(cli_profiles_json(profiles, shares, count, wall_ms), cli_value(call, "profile-json"), call->err);
    if (cli_flag(call, "trace")) cli_write_trace(call, profiles, count);
}
