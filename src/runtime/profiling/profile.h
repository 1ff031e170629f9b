/* Recording events into a profile. */
#ifndef ANYCL_RUNTIME_PROFILING_PROFILE_H
#define ANYCL_RUNTIME_PROFILING_PROFILE_H

#include <anycl/profile.h>

/* What a command or a step on the host does, as errors and profiles will name it. */
typedef struct anycl_operation {
    const char *name;
    anycl_phase phase;
    uint64_t bytes;
    bool zero_copy;
} anycl_operation;

anycl_profile *anycl_profile_new(anycl_error *err);
void anycl_profile_add(anycl_profile *profile, const anycl_event *event);

/* An event that starts at `start_ms` and has no duration yet. */
anycl_event anycl_event_of(const anycl_operation *operation, uint32_t queue_number, double start_ms);

/* Gives an event, whose `start_ms` is when it was queued, its place and length from the device's timestamps in
 * nanoseconds. If they cannot be true of something that had ended by `now_ms`, the event is flagged instead. */
void anycl_event_set_times(anycl_event *event, uint64_t queued, uint64_t start, uint64_t end, double now_ms);

#endif
