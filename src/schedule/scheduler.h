/* The inside of a scheduler. Each of its devices is a member with some lanes. A lane is a queue and a host thread,
 * which takes the next chunk, uploads it, computes and downloads; so overlap within a device and sharing among devices
 * are one mechanism. The calling thread serves the first lane of the job's leading member. */
#ifndef ANYCL_SCHEDULE_SCHEDULER_H
#define ANYCL_SCHEDULE_SCHEDULER_H

#include "runtime/contexts/open.h"
#include "runtime/memory/buffer.h"
#include "runtime/memory/pinned.h"
#include "runtime/programs/shared.h"
#include "schedule/job.h"
#include "schedule/model.h"
#include <stdatomic.h>

enum { ANYCL_MAX_LANES = 16, ANYCL_DIRECT_LANES = 4, ANYCL_LANE_PROGRAMS = 8 };

typedef struct anycl_member anycl_member;

struct anycl_lane {
    anycl_member *member;
    anycl_context *ctx; /* NULL until first used */
    anycl_pin slot;     /* a mailbox, then room to stage one chunk; no bytes until needed */
    uint64_t plain_mailbox[ANYCL_MAILBOX_BYTES / sizeof(uint64_t)];
    anycl_program *programs[ANYCL_LANE_PROGRAMS]; /* launch.c: users' programs, the most recent first */
    pthread_t thread;
    bool has_thread;

    /* Guarded by the scheduler's `lock`. */
    pthread_cond_t wake;
    bool invited;
    bool running;          /* at work on its chunk, and not waiting for a turn */
    uint64_t first, count; /* the chunk in hand, or reserved; a count of 0 for none */
    uint64_t last_count, chunks_done;
    double rate;      /* items a millisecond over the last chunk */
    double waited_ms; /* for turns, in the chunk in hand */
};

/* How one member works on the current job. */
typedef struct anycl_sizing {
    uint32_t lanes;
    uint64_t least, most;          /* items in a chunk */
    bool staged[ANYCL_MAX_ARRAYS]; /* goes through the lane's slot */
    size_t slot_bytes;
    uint64_t planned_most; /* 0 unless the device has run out of memory, and so lowered `most` */
    uint32_t calm_chunks;  /* since `most` last changed */
} anycl_sizing;

struct anycl_member {
    anycl_scheduler *scheduler;
    anycl_device *device; /* NULL for plain C */
    anycl_shared_programs *shared_programs;
    uint32_t max_lanes;
    anycl_lane lanes[ANYCL_MAX_LANES];
    anycl_sizing sizing;
    bool working;              /* on the current job */
    pthread_mutex_t computing; /* see anycl_lane_start_computing */

    anycl_share share;
    anycl_profile *profile; /* gathered from the lanes; guarded by the scheduler's `lock` */
    anycl_error fault;      /* why it could not be opened or calibrated */

    anycl_calibration calibration;
    anycl_prediction prediction;
    anycl_history history; /* of jobs that it did alone */
    double forgone_ms;     /* what it would have saved so far, had it been open */
};

typedef enum anycl_mode { ANYCL_MODE_ONE, ANYCL_MODE_ALL, ANYCL_MODE_AUTO } anycl_mode;

typedef enum anycl_sharing {
    ANYCL_SHARE_NEVER,
    ANYCL_SHARE_AT_ONCE,
    ANYCL_SHARE_IF_LONG /* once the first chunks show that the job would outlast another device's start */
} anycl_sharing;

/* The job in progress. Guarded by the scheduler's `lock`. */
typedef struct anycl_run {
    const anycl_job *job;
    anycl_member *lead;
    anycl_sharing sharing;
    atomic_bool shared;    /* other members have been invited */
    uint64_t next, end;    /* the items not yet handed out */
    uint64_t done;         /* items */
    _Atomic uint64_t turn; /* the first item of the chunk whose turn it is */
    size_t busy_lanes;
    anycl_error *failure;
    uint64_t failed_at; /* the first item of the chunk that failed; UINT64_MAX for none */
} anycl_run;

struct anycl_scheduler {
    anycl_scheduler_options options;
    anycl_options context_options;
    anycl_mode mode;
    bool may_run_plain;
    anycl_device_list *devices;
    anycl_member *members; /* best first, then one for plain C */
    size_t device_count;
    anycl_history shared_history;

    pthread_mutex_t job_lock; /* held for the length of each public call */
    pthread_mutex_t lock;
    pthread_cond_t chunk_ended;
    anycl_run run;
    bool closing;
};

/* ---- scheduler.c ---- */

/* As anycl_enter and anycl_leave. */
bool anycl_scheduler_enter(anycl_scheduler *scheduler, anycl_error *err);
anycl_code anycl_scheduler_leave(anycl_scheduler *scheduler, const anycl_error *err);

/* Opens the lane's context unless it is open. Lane 0 comes first. */
bool anycl_lane_ready(anycl_lane *lane, anycl_error *err);

/* Moves what the lane has recorded into its member's profile. */
void anycl_lane_gather_profile(anycl_lane *lane, anycl_error *err);

/* Puts the device's name in front of an error that is the device's. */
void anycl_member_blame(const anycl_member *member, anycl_error *err);

/* ---- sizing.c ---- */

/* The bytes of one item that go to the device (ANYCL_READ), that come back (ANYCL_WRITE), or that it holds (both). */
uint64_t anycl_job_item_bytes(const anycl_job *job, anycl_access access);

/* Whether every array is in memory that the member has pinned. */
bool anycl_job_is_pinned(const anycl_job *job, const anycl_member *member);

void anycl_size_job(anycl_member *member, const anycl_job *job);

/* The items of the lane's next chunk, or 0 if it should take no more. The scheduler's `lock` is held. */
uint64_t anycl_size_chunk(const anycl_lane *lane, const anycl_run *run);

/* Chunks halve when the device has no memory for one, and grow back slowly while it has. The `lock` is held. */
void anycl_sizing_shrink(anycl_sizing *sizing, uint64_t failed_count);
void anycl_sizing_recover(anycl_sizing *sizing);

/* Whether a device of another class could speed up a job that the member does at `rate` items a millisecond. It cannot
 * where transfers set that rate, since it would compete with them for the host's cores and memory. */
bool anycl_member_can_use_help(const anycl_member *member, const anycl_job *job, double rate);

/* Items a millisecond, by the last chunk of each lane that has done at least `chunks`. The `lock` is held. */
double anycl_member_rate(const anycl_member *member, uint64_t chunks);

/* ---- chunk.c ---- */

/* Gets the lane the pinned memory that the job needs, if it can be had. */
void anycl_lane_fit_slot(anycl_lane *lane, const anycl_job *job);
void anycl_lane_drop_slot(anycl_lane *lane);

/* Gives the lane's idle scratch memory back to the device. */
void anycl_lane_trim(anycl_lane *lane);

/* Lanes of a CPU compute one at a time: it gains nothing from more, and pocl 3.1 aborts if one kernel runs at two
 * global sizes at once. A lane stops while it waits for its turn. */
void anycl_lane_start_computing(anycl_lane *lane);
void anycl_lane_stop_computing(anycl_lane *lane);

/* One attempt at a chunk of which `lane`, `first` and `count` are set. */
void anycl_chunk_run(const anycl_job *job, anycl_chunk *chunk, anycl_error *err);

/* ---- dispatch.c ---- */

/* Runs the job on `lead`, which is open, and on the other members with no excuse as `sharing` says. Returns whether
 * they were invited. */
bool anycl_dispatch(const anycl_job *job, anycl_member *lead, anycl_sharing sharing, anycl_progress progress,
                    anycl_error *err);

void anycl_stop_threads(anycl_scheduler *scheduler);

#endif
