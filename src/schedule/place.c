/* Checking a job and choosing where it runs. The calibrated model decides at first; where it leaves a close call, both
 * choices are tried on later jobs of that kind and size, and their real times decide. */
#include "base/system.h"
#include "schedule/scheduler.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* How far out the model may be; and, in the long run, how many jobs lie between two trials of a close second. */
enum { MODEL_ERROR = 3, RETRY_PERIOD = 16 };
static const double close_second = 1.5;
/* Devices of another class compete with the lead's threads. They are tried on jobs that are long enough to wake them
 * for, once such jobs have taken as long as a build, and are kept only for a clear gain. */
enum { LEAST_SHARED_MS = 2, LEAST_SPENT_MS = 200 };
static const double clear_gain = 0.9;

size_t anycl_job_add(anycl_job *job, const char *role, anycl_type type, size_t element_size, uint64_t width,
                     const void *host, anycl_access access, anycl_error *err) {
    if (err->code) return 0;
    anycl_job_array added = {role, type, element_size, element_size * width, (char *)host, access};
    if (!added.item_bytes) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no element type or no size", role);
    if (job->count > SIZE_MAX / 2 / added.item_bytes)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "%s cannot be %" PRIu64 " items of %" PRIu64 " bytes: no memory is so large",
                   role, job->count, added.item_bytes);
    if (job->count && !host) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is NULL", role);
    if (type != ANYCL_RECORD && (uintptr_t)host % element_size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must be aligned to %zu bytes", role, element_size);
    for (anycl_job_array *other = job->arrays; other < job->arrays + job->array_count && !err->code; other++) {
        if (other->host == host && other->type == type && other->item_bytes == added.item_bytes) {
            other->access |= access;
            return (size_t)(other - job->arrays);
        }
        bool overlap = (uintptr_t)other->host < (uintptr_t)host + job->count * added.item_bytes &&
                       (uintptr_t)host < (uintptr_t)other->host + job->count * other->item_bytes;
        if (overlap && (other->access | access) & ANYCL_WRITE)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s and %s overlap: they must be the same array, or disjoint",
                       other->role, role);
    }
    if (job->array_count == ANYCL_MAX_ARRAYS)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "a job can have %d arrays, and %s is one more", ANYCL_MAX_ARRAYS, role);
    if (err->code) return 0;
    job->arrays[job->array_count] = added;
    return job->array_count++;
}

static void predict(anycl_member *member, const anycl_job *job) {
    const anycl_calibration *measured = &member->calibration;
    anycl_prediction *prediction = &member->prediction;
    *prediction = (anycl_prediction){.startup_ms = member->lanes->ctx ? 0 : measured->startup_ms,
                                     .latency_ms = measured->latency_ms[job->workload],
                                     .compute_ms = anycl_job_work(job) / measured->work_rate[job->workload]};
    double busy_ms = prediction->compute_ms;
    if (!member->device->traits.unified) {
        bool pinned = anycl_job_is_pinned(job, member);
        double count = (double)job->count;
        prediction->upload_ms = count * (double)anycl_job_item_bytes(job, ANYCL_READ) / measured->upload_rate[pinned];
        prediction->download_ms =
            count * (double)anycl_job_item_bytes(job, ANYCL_WRITE) / measured->download_rate[pinned];
        /* Both directions of the bus work at once, but one set of threads copies ordinary memory for both. */
        double moving_ms = prediction->upload_ms + prediction->download_ms, serial_ms = moving_ms + busy_ms;
        busy_ms = fmax(busy_ms, pinned ? fmax(prediction->upload_ms, prediction->download_ms) : moving_ms);
        anycl_size_job(member, job);
        busy_ms += (serial_ms - busy_ms) / ceil(count / (double)member->sizing.most);
    }
    prediction->total_ms = prediction->startup_ms + prediction->latency_ms + busy_ms;
    member->share.prediction = prediction;
}

/* Sets each device's excuse and, where wanted, its prediction. Returns the best-ranked device with no excuse. */
static anycl_member *review_members(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    bool chooses = scheduler->mode == ANYCL_MODE_AUTO;
    anycl_member *best = NULL;
    for (anycl_member *member = scheduler->members + scheduler->device_count; member-- > scheduler->members;) {
        member->share.prediction = NULL;
        member->share.excuse = job->needs_fp64 && !member->device->traits.fp64 ? "it lacks fp64" : NULL;
        if (member->share.excuse) continue;
        bool predicts = (chooses && scheduler->device_count > 1) || scheduler->options.predict;
        if (predicts && anycl_calibrate(member, job->workload, chooses ? &member->fault : err)) predict(member, job);
        if (member->fault.code)
            member->share.excuse = member->fault.message;
        else
            best = member;
    }
    return best;
}

typedef struct candidate {
    anycl_member *member;
    anycl_record *record;
    bool timed;
    double running_ms;
    double starting_ms; /* less what the device would have saved by now, so that many small gains open it too */
} candidate;

static candidate candidate_of(anycl_member *member, const anycl_job *job) {
    anycl_record *record = anycl_history_find(&member->history, job, anycl_job_is_pinned(job, member));
    double timed_ms = anycl_record_ms(record, job);
    const anycl_prediction *prediction = &member->prediction;
    return (candidate){member, record, timed_ms > 0,
                       timed_ms > 0 ? timed_ms : prediction->total_ms - prediction->startup_ms,
                       fmax(0, prediction->startup_ms - member->forgone_ms)};
}

/* A close second may have been unlucky, and most likely so while it has few times. So it gets two more jobs whenever
 * the best has doubled its number of them, and later once in each period. */
static bool is_due_again(const anycl_record *second, const anycl_record *best) {
    return second->runs / 2 < anycl_max((uint64_t)log2((double)best->runs + 1), best->runs / RETRY_PERIOD);
}

static anycl_member *fastest(anycl_member *first, const anycl_job *job) {
    const anycl_member *end = first->scheduler->members + first->scheduler->device_count;
    candidate best = candidate_of(first, job);
    for (anycl_member *member = first + 1; member < end; member++) {
        candidate other = candidate_of(member, job);
        if (!member->share.excuse && other.running_ms + other.starting_ms < best.running_ms + best.starting_ms)
            best = other;
    }
    anycl_member *chosen = best.member;
    for (anycl_member *member = first; member < end; member++) {
        if (member == best.member || member->share.excuse) continue;
        candidate other = candidate_of(member, job);
        double hoped_ms = other.timed ? other.running_ms / close_second : other.running_ms / MODEL_ERROR;
        bool due = !other.timed || is_due_again(other.record, best.record);
        if (best.timed && due && hoped_ms + other.starting_ms < best.running_ms) chosen = member;
        member->forgone_ms += fmax(0, best.running_ms - other.running_ms);
    }
    return chosen;
}

/* The device that leads the job, open; or else plain C, or NULL with an error. */
static anycl_member *choose_lead(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    bool chooses = scheduler->mode == ANYCL_MODE_AUTO;
    for (anycl_member *lead; (lead = review_members(scheduler, job, err)) && !err->code;) {
        if (chooses && lead->share.prediction) lead = fastest(lead, job);
        if (anycl_lane_ready(lead->lanes, chooses ? &lead->fault : err)) return lead;
    }
    if (err->code) return NULL;
    if (scheduler->may_run_plain && job->plain) return &scheduler->members[scheduler->device_count];
    anycl_member *best = scheduler->members;
    if (best->fault.code) return *err = best->fault, NULL;
    anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
               "work on f64 needs fp64, which %s lacks; use f32, or the device selector has=fp64",
               best->device->info.name);
    return NULL;
}

static anycl_sharing choose_sharing(const anycl_member *lead, const anycl_job *job, const anycl_record *alone,
                                    const anycl_record *shared) {
    const anycl_scheduler *scheduler = lead->scheduler;
    if (scheduler->mode != ANYCL_MODE_ALL) return ANYCL_SHARE_NEVER;
    bool helped = false, mixed = false;
    for (const anycl_member *member = lead + 1; member->device; member++) {
        helped |= !member->share.excuse;
        mixed |= !member->share.excuse && member->device->info.device_class != lead->device->info.device_class;
    }
    if (!helped) return ANYCL_SHARE_NEVER;
    if (scheduler->options.chunk_bytes) return ANYCL_SHARE_AT_ONCE;
    double alone_ms = anycl_record_ms(alone, job), shared_ms = anycl_record_ms(shared, job);
    if (!mixed) {
        /* Peers gain from sharing, except perhaps on a short job or on one whose chunks wait for each other. */
        bool in_doubt = shared_ms > 0 && (shared_ms < LEAST_SHARED_MS || job->serial);
        return in_doubt && alone_ms < shared_ms ? ANYCL_SHARE_NEVER : ANYCL_SHARE_AT_ONCE;
    }
    if (alone_ms == 0) return shared_ms == 0 ? ANYCL_SHARE_IF_LONG : ANYCL_SHARE_NEVER;
    bool worth_trying = alone_ms >= LEAST_SHARED_MS && alone_ms * (double)alone->runs >= LEAST_SPENT_MS &&
                        anycl_member_can_use_help(lead, job, (double)job->count / alone_ms);
    return (shared_ms == 0 ? worth_trying : shared_ms < clear_gain * alone_ms) ? ANYCL_SHARE_AT_ONCE
                                                                               : ANYCL_SHARE_NEVER;
}

anycl_code anycl_job_run(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    if (!anycl_scheduler_enter(scheduler, err)) return err->code;
    anycl_progress progress = scheduler->options.progress;
    anycl_member *lead = job->count ? choose_lead(scheduler, job, err) : NULL;
    if (lead) {
        bool pinned = anycl_job_is_pinned(job, lead);
        anycl_record *alone = anycl_history_find(&lead->history, job, pinned);
        anycl_record *shared = anycl_history_find(&scheduler->shared_history, job, pinned);
        double start_ms = anycl_now_ms();
        bool was_shared = anycl_dispatch(job, lead, choose_sharing(lead, job, alone, shared), progress, err);
        if (!err->code) anycl_record_add(was_shared ? shared : alone, job, anycl_now_ms() - start_ms);
    }
    if (!err->code && progress) progress(1, scheduler->options.progress_user);
    return anycl_scheduler_leave(scheduler, err);
}
