/* Where the time went, on a context opened with the `profile` option. */
#ifndef ANYCL_PROFILE_H
#define ANYCL_PROFILE_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum anycl_phase {
    ANYCL_PHASE_SETUP, /* finding the device and opening it */
    ANYCL_PHASE_ALLOC, /* allocating and pinning */
    ANYCL_PHASE_BUILD, /* compiling, or loading from the cache */
    ANYCL_PHASE_UPLOAD,
    ANYCL_PHASE_COMPUTE, /* kernels, and copies within the device */
    ANYCL_PHASE_DOWNLOAD
} anycl_phase;

/* One operation, or the total of several. */
typedef struct anycl_event {
    char name[64];
    anycl_phase phase;
    uint32_t lane;     /* which of the device's queues ran it; 0 is the context's own */
    uint64_t count;    /* operations; 1 in a single event */
    uint64_t bytes;    /* moved or allocated; for a kernel, the size of the buffers that it was given */
    double start_ms;   /* on the host's monotonic clock; in a total, of the first operation */
    double elapsed_ms; /* by the device's clock where the device did the work */
    bool zero_copy;    /* memory changed hands without moving, so `bytes` gives no rate */
    bool bad_time;     /* the driver's timestamps were impossible: `elapsed_ms` is 0, and totals leave it out */
} anycl_event;

typedef struct anycl_profile anycl_profile;

/* Waits for queued work, hands over what was recorded since the last take, and starts afresh. The profile outlives
 * its context. */
ANYCL_API anycl_profile *anycl_profile_take(anycl_context *ctx, anycl_error *err);
ANYCL_API void anycl_profile_free(anycl_profile *profile);

/* The first 65,536 events, in the order they were recorded; NULL past the end. Later ones count in totals only. */
ANYCL_API const anycl_event *anycl_profile_event(const anycl_profile *profile, size_t position);

/* Totals by name and phase, in order of first use; NULL past the end. Zero-copy and badly timed events have totals of
 * their own. Names after the first 256 are added up as "(other)". */
ANYCL_API const anycl_event *anycl_profile_total(const anycl_profile *profile, size_t position);

/* The total of one phase, named "setup", "alloc", "build", "upload", "compute" or "download"; NULL for no such phase.
 * Its `bytes` leave out zero-copy events. */
ANYCL_API const anycl_event *anycl_profile_phase(const anycl_profile *profile, anycl_phase phase);

#ifdef __cplusplus
}
#endif
#endif
