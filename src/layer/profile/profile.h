/* The feature behind --profile, --profile-json and --trace: what its files share. host.c wraps the calls that take
 * their time on the host, commands.c those that queue work, and record.c turns both into rows of the journal. */
#ifndef ANYCL_LAYER_PROFILE_PROFILE_H
#define ANYCL_LAYER_PROFILE_PROFILE_H

#include "layer/objects.h"
#include "runtime/profiling/profile.h"

extern cl_icd_dispatch profile_next;

/* What the profile keeps on each context and queue. A context's work is booked to its first device. */
typedef struct profile_place {
    char device[256]; /* its position in its platform, a space, and its name */
    bool unified;     /* it shares the host's memory, so mapping moves nothing */
    uint32_t lane;    /* a queue's number among those of all the program's processes */
    size_t property_bytes;
    cl_queue_properties properties[]; /* a queue's list, as the program gave it */
} profile_place;

/* It is never NULL: a context or a queue that has no record gives a place called "unknown device". */
const profile_place *profile_place_of(const void *handle, layer_kind kind);

/* Records work on the host that started at `start_ms` and ends now. */
void profile_record_host(const profile_place *place, const anycl_operation *operation, double start_ms);

/* Counts a command that was queued at `start_ms`, and takes over a reference to its event, to time it once it ends. */
void profile_record_command(const profile_place *place, const anycl_operation *operation, double start_ms,
                            cl_event event);

/* Times the commands that have ended. Call it whenever the program has waited for the device. It never waits. */
void profile_collect(void);

void profile_start_recording(void);
void profile_install_commands(cl_icd_dispatch *table);

#endif
