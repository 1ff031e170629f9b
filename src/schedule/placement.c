/* Checking a job and choosing the devices that run it. At first the calibrated cost model decides. If it finds two
 * devices close, later jobs of the same kind and size try both, and their measured times decide. */
#include "base/system.h"
#include "schedule/scheduler.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A prediction may be wrong by a factor of MODEL_ERROR. A device that is within `runner_up_ratio` of the best is
 * retried, in the long run about once in RETRY_PERIOD jobs. */
enum { MODEL_ERROR = 3, RETRY_PERIOD = 16 };
static const double runner_up_ratio = 1.5;
/* Secondaries of another device class compete with the primary's host threads. They are tried only on jobs that take
 * LEAST_SHARED_MS, once such jobs have taken LEAST_SPENT_MS in all, which is about the time of a build. They are kept
 * only if they cut the time to the fraction `clear_gain`. */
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
    *prediction = (anycl_prediction){.startup_ms = member->workers->ctx ? 0 : measured->startup_ms,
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

/* Records in each device's `excuse` why it cannot run the job, if so, and predicts its time where that is needed.
 * Returns the best-ranked device that can run it. */
static anycl_member *review_members(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    bool chooses = scheduler->mode == ANYCL_MODE_AUTO;
    anycl_member *best = NULL;
    for (anycl_member *member = scheduler->members + scheduler->device_count; member-- > scheduler->members;) {
        member->share.prediction = NULL;
        member->share.excuse = job->needs_fp64 && !member->device->traits.fp64 ? "it lacks fp64" : NULL;
        if (member->share.excuse) continue;
        bool predicts = (chooses && scheduler->device_count > 1) || scheduler->options.predict;
        if (predicts && anycl_calibrate(member, job->workload, chooses ? &member->open_error : err))
            predict(member, job);
        if (member->open_error.code)
            member->share.excuse = member->open_error.message;
        else
            best = member;
    }
    return best;
}

typedef struct candidate {
    anycl_member *member;
    anycl_timings *timings;
    bool timed;
    double running_ms;
    double starting_ms; /* reduced by missed savings, so that many small gains add up to opening the device */
} candidate;

static candidate candidate_of(anycl_member *member, const anycl_job *job) {
    anycl_timings *timings = anycl_history_find(&member->history, job, anycl_job_is_pinned(job, member));
    double timed_ms = anycl_timings_expected_ms(timings, job);
    const anycl_prediction *prediction = &member->prediction;
    return (candidate){member, timings, timed_ms > 0,
                       timed_ms > 0 ? timed_ms : prediction->total_ms - prediction->startup_ms,
                       fmax(0, prediction->startup_ms - member->missed_savings_ms)};
}

/* The runner-up may have been unlucky, especially while it has few samples. So it gets two more jobs each time the best
 * device doubles its number of runs, and later two in every RETRY_PERIOD. */
static bool is_due_for_retry(const anycl_timings *runner_up, const anycl_timings *best) {
    return runner_up->runs / 2 < anycl_max((uint64_t)log2((double)best->runs + 1), best->runs / RETRY_PERIOD);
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
        double best_case_ms = other.timed ? other.running_ms / runner_up_ratio : other.running_ms / MODEL_ERROR;
        bool due = !other.timed || is_due_for_retry(other.timings, best.timings);
        if (best.timed && due && best_case_ms + other.starting_ms < best.running_ms) chosen = member;
        member->missed_savings_ms += fmax(0, best.running_ms - other.running_ms);
    }
    return chosen;
}

/* Chooses the job's primary member and opens it. That is the plain C member if no device can run the job and the
 * selector allows it. Returns NULL after an error. */
static anycl_member *choose_lead(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    bool chooses = scheduler->mode == ANYCL_MODE_AUTO;
    for (anycl_member *primary; (primary = review_members(scheduler, job, err)) && !err->code;) {
        if (chooses && primary->share.prediction) primary = fastest(primary, job);
        if (anycl_worker_ready(primary->workers, chooses ? &primary->open_error : err)) return primary;
    }
    if (err->code) return NULL;
    if (scheduler->may_run_plain && job->plain) return &scheduler->members[scheduler->device_count];
    anycl_member *best = scheduler->members;
    if (best->open_error.code) return *err = best->open_error, NULL;
    anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
               "work on f64 needs fp64, which %s lacks; use f32, or the device selector has=fp64",
               best->device->info.name);
    return NULL;
}

static anycl_sharing choose_sharing(const anycl_member *primary, const anycl_job *job, const anycl_timings *alone,
                                    const anycl_timings *shared) {
    const anycl_scheduler *scheduler = primary->scheduler;
    if (scheduler->mode != ANYCL_MODE_ALL) return ANYCL_SHARE_NEVER;
    bool helped = false, mixed = false;
    for (const anycl_member *member = primary + 1; member->device; member++) {
        helped |= !member->share.excuse;
        mixed |= !member->share.excuse && member->device->info.device_class != primary->device->info.device_class;
    }
    if (!helped) return ANYCL_SHARE_NEVER;
    if (scheduler->options.chunk_bytes) return ANYCL_SHARE_AT_ONCE;
    double alone_ms = anycl_timings_expected_ms(alone, job), shared_ms = anycl_timings_expected_ms(shared, job);
    if (!mixed) {
        /* Devices of one class gain from sharing, except perhaps on a short job or on one whose chunks wait for each
         * other. */
        bool in_doubt = shared_ms > 0 && (shared_ms < LEAST_SHARED_MS || job->serial);
        return in_doubt && alone_ms < shared_ms ? ANYCL_SHARE_NEVER : ANYCL_SHARE_AT_ONCE;
    }
    if (alone_ms == 0) return shared_ms == 0 ? ANYCL_SHARE_IF_LONG : ANYCL_SHARE_NEVER;
    bool worth_trying = alone_ms >= LEAST_SHARED_MS && alone_ms * (double)alone->runs >= LEAST_SPENT_MS &&
                        anycl_member_can_use_help(primary, job, (double)job->count / alone_ms);
    return (shared_ms == 0 ? worth_trying : shared_ms < clear_gain * alone_ms) ? ANYCL_SHARE_AT_ONCE
                                                                               : ANYCL_SHARE_NEVER;
}

anycl_code anycl_job_run(anycl_scheduler *scheduler, const anycl_job *job, anycl_error *err) {
    if (!anycl_scheduler_enter(scheduler, err)) return err->code;
    anycl_progress progress = scheduler->options.progress;
    anycl_member *primary = job->count ? choose_lead(scheduler, job, err) : NULL;
    if (primary) {
        bool pinned = anycl_job_is_pinned(job, primary);
        anycl_timings *alone = anycl_history_find(&primary->history, job, pinned);
        anycl_timings *shared = anycl_history_find(&scheduler->shared_history, job, pinned);
        double start_ms = anycl_now_ms();
        bool was_shared = anycl_dispatch(job, primary, choose_sharing(primary, job, alone, shared), progress, err);
        if (!err->code) anycl_timings_add(was_shared ? shared : alone, job, anycl_now_ms() - start_ms);
    }
    if (!err->code && progress) progress(1, scheduler->options.progress_user);
    return anycl_scheduler_leave(scheduler, err);
}
