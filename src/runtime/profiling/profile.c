/* A profile: a bounded list of events, and totals that keep counting after it is full. */
#include "runtime/profiling/profile.h"
#include "base/array.h"
#include <stdlib.h>
#include <string.h>

enum {
    MAX_EVENTS = 65536,
    MAX_NAMES = 256,
    PHASE_COUNT = ANYCL_PHASE_DOWNLOAD + 1,
    MAX_TOTALS = MAX_NAMES + 4 * PHASE_COUNT
};

struct anycl_profile {
    ANYCL_ARRAY(anycl_event) events;
    anycl_event totals[MAX_TOTALS];
    size_t total_count;
    anycl_event phases[PHASE_COUNT];
};

static void set_name(anycl_event *event, const char *name) {
    size_t length = strnlen(name, sizeof event->name - 1);
    memcpy(event->name, name, length);
    event->name[length] = '\0';
}

anycl_profile *anycl_profile_new(anycl_error *err) {
    static const char *const names[PHASE_COUNT] = {"setup", "alloc", "build", "upload", "compute", "download"};
    anycl_profile *profile = anycl_allocate(1, sizeof *profile, err);
    for (size_t phase = 0; profile && phase < PHASE_COUNT; phase++) {
        profile->phases[phase].phase = (anycl_phase)phase;
        set_name(&profile->phases[phase], names[phase]);
    }
    return profile;
}

void anycl_profile_free(anycl_profile *profile) {
    if (profile) free(profile->events.items);
    free(profile);
}

anycl_event anycl_event_of(const anycl_operation *operation, uint32_t queue_number, double start_ms) {
    anycl_event event = {.phase = operation->phase,
                         .lane = queue_number,
                         .count = 1,
                         .bytes = operation->bytes,
                         .start_ms = start_ms,
                         .zero_copy = operation->zero_copy};
    set_name(&event, operation->name);
    return event;
}

void anycl_event_set_times(anycl_event *event, uint64_t queued, uint64_t start, uint64_t end, double now_ms) {
    /* The two clocks drift a little, and some drivers' are coarse. */
    double available_ms = (now_ms - event->start_ms) * 1.05 + 1;
    double elapsed_ms = (double)(end - start) / 1e6;
    event->bad_time = end < start || !end || elapsed_ms > available_ms;
    if (event->bad_time) return;
    double delay_ms = start > queued ? (double)(start - queued) / 1e6 : 0;
    event->elapsed_ms = elapsed_ms;
    if (delay_ms + elapsed_ms <= available_ms) event->start_ms += delay_ms;
}

static anycl_event *total_for(anycl_profile *profile, const anycl_event *event, const char *name, size_t limit) {
    for (anycl_event *total = profile->totals; total < profile->totals + profile->total_count; total++)
        if (total->phase == event->phase && total->zero_copy == event->zero_copy &&
            total->bad_time == event->bad_time && strcmp(total->name, name) == 0)
            return total;
    if (profile->total_count >= limit) return NULL;
    anycl_event *total = &profile->totals[profile->total_count++];
    *total = (anycl_event){.phase = event->phase, .zero_copy = event->zero_copy, .bad_time = event->bad_time};
    set_name(total, name);
    return total;
}

static void add_to(anycl_event *total, const anycl_event *event, uint64_t bytes) {
    if (!total->count) total->start_ms = event->start_ms;
    total->count += event->count;
    total->bytes += bytes;
    total->elapsed_ms += event->elapsed_ms;
}

void anycl_profile_add(anycl_profile *profile, const anycl_event *event) {
    anycl_event *total = total_for(profile, event, event->name, MAX_NAMES);
    add_to(total ? total : total_for(profile, event, "(other)", MAX_TOTALS), event, event->bytes);
    if (!event->bad_time) add_to(&profile->phases[event->phase], event, event->zero_copy ? 0 : event->bytes);
    /* An event for which there is no memory still counts in the totals. */
    if (profile->events.count < MAX_EVENTS) (void)ANYCL_APPEND(&profile->events, *event, &(anycl_error){0});
}

const anycl_event *anycl_profile_event(const anycl_profile *profile, size_t position) {
    return profile && position < profile->events.count ? &profile->events.items[position] : NULL;
}

const anycl_event *anycl_profile_total(const anycl_profile *profile, size_t position) {
    return profile && position < profile->total_count ? &profile->totals[position] : NULL;
}

const anycl_event *anycl_profile_phase(const anycl_profile *profile, anycl_phase phase) {
    return profile && (size_t)phase < PHASE_COUNT ? &profile->phases[phase] : NULL;
}
