/* Handing chunks to lanes as each is ready. Chunks go out in order and each lane finishes the one it holds, so the
 * earliest unfinished chunk can always go on: no wait for a turn is endless. */
#include "base/system.h"
#include "schedule/scheduler.h"

/* A device that has not run a job before may have to build for it, which takes about this long. */
enum { LONG_JOB_MS = 1000 };

static void lock(anycl_scheduler *scheduler) { pthread_mutex_lock(&scheduler->lock); }
static void unlock(anycl_scheduler *scheduler) { pthread_mutex_unlock(&scheduler->lock); }

/* The functions from here to `work` need the lock to be held. */

/* Wakes the lanes that hold a chunk starting from `least` to `most`. */
static void wake_holders(anycl_scheduler *scheduler, uint64_t least, uint64_t most) {
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++)
        for (anycl_lane *lane = member->lanes; member->working && lane < member->lanes + member->sizing.lanes; lane++)
            if (lane->count && lane->first >= least && lane->first <= most) pthread_cond_signal(&lane->wake);
}

static void record_failure(anycl_scheduler *scheduler, uint64_t first, const anycl_error *failure) {
    anycl_run *run = &scheduler->run;
    if (first >= run->failed_at) return;
    run->failed_at = first;
    run->end = run->next;
    *run->failure = *failure;
    wake_holders(scheduler, first, UINT64_MAX);
}

/* False if the lane has nothing more to do. */
static bool take_chunk(anycl_lane *lane) {
    anycl_run *run = &lane->member->scheduler->run;
    if (!lane->count) {
        lane->first = run->next;
        lane->count = anycl_size_chunk(lane, run);
        run->next += lane->count;
    }
    if (lane->first >= run->failed_at) lane->count = 0;
    return lane->count > 0;
}

static void *serve(void *argument);

/* A lane that gets no thread is left out, and the others do its work. */
static bool invite(anycl_lane *lane) {
    if (!lane->has_thread) lane->has_thread = anycl_start_thread(&lane->thread, serve, lane);
    if (!lane->has_thread) return false;
    lane->invited = true;
    lane->member->scheduler->run.busy_lanes++;
    pthread_cond_signal(&lane->wake);
    return true;
}

static void enlist(anycl_member *member) {
    member->working = true;
    for (anycl_lane *lane = member->lanes; lane < member->lanes + member->sizing.lanes; lane++)
        lane->chunks_done = lane->count = 0;
}

/* A device of the lead's own class is worth waiting for, so it gets a chunk however late its thread wakes. */
static void invite_helpers(anycl_scheduler *scheduler) {
    anycl_run *run = &scheduler->run;
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++) {
        if (member == run->lead || member->share.excuse) continue;
        enlist(member);
        bool is_peer = member->device->info.device_class == run->lead->device->info.device_class;
        if (invite(member->lanes) && (is_peer || scheduler->options.chunk_bytes)) take_chunk(member->lanes);
    }
}

static void share_if_long(anycl_scheduler *scheduler) {
    anycl_run *run = &scheduler->run;
    if (run->shared || run->sharing != ANYCL_SHARE_IF_LONG) return;
    /* A lane's first chunk may have included a build. Until all have done a second, the rate is too low. */
    double rate = anycl_member_rate(run->lead, 2);
    if (rate == 0 || rate < anycl_member_rate(run->lead, 1) || (double)(run->end - run->next) < rate * LONG_JOB_MS)
        return;
    if (!anycl_member_can_use_help(run->lead, run->job, rate)) return;
    run->shared = true;
    invite_helpers(scheduler);
}

/* A device that has run out of memory goes on with its first lane alone. The chunks that its lanes hold by then run one
 * at a time and in order, so that each has all the memory that there is. */
static bool is_short_of_memory(const anycl_member *member) { return member->sizing.planned_most != 0; }

static bool must_give_way(const anycl_lane *lane) {
    const anycl_member *member = lane->member;
    for (size_t i = 0; is_short_of_memory(member) && i < member->sizing.lanes; i++)
        if (member->lanes[i].running || (member->lanes[i].count && member->lanes[i].first < lane->first)) return true;
    return false;
}

static void stop_running(anycl_lane *lane) {
    anycl_member *member = lane->member;
    lane->running = false;
    for (size_t i = 0; is_short_of_memory(member) && i < member->sizing.lanes; i++)
        pthread_cond_signal(&member->lanes[i].wake);
}

static void count_chunk(anycl_lane *lane, uint64_t count, double elapsed_ms) {
    anycl_member *member = lane->member;
    lane->first += count;
    lane->count -= count;
    lane->last_count = count;
    lane->chunks_done++;
    lane->rate = (double)count / (elapsed_ms > 1e-3 ? elapsed_ms : 1e-3);
    member->share.chunks++;
    member->share.items += count;
    member->scheduler->run.done += count;
    anycl_sizing_recover(&member->sizing);
}

/* Runs the front of the lane's chunk, as much as the device has memory for, and leaves the rest in the lane's hand. */
static void run_part(anycl_lane *lane) {
    anycl_member *member = lane->member;
    anycl_scheduler *scheduler = member->scheduler;
    while (must_give_way(lane)) pthread_cond_wait(&lane->wake, &scheduler->lock);
    anycl_chunk chunk = {.lane = lane, .first = lane->first, .count = anycl_min(lane->count, member->sizing.most)};
    bool had_all_memory = is_short_of_memory(member);
    anycl_error err;
    err.code = ANYCL_OK;
    lane->waited_ms = 0;
    lane->running = true;
    unlock(scheduler);
    double start_ms = anycl_now_ms();
    anycl_chunk_run(scheduler->run.job, &chunk, &err);
    double elapsed_ms = anycl_now_ms() - start_ms - lane->waited_ms;
    lock(scheduler);
    if (!err.code) {
        count_chunk(lane, chunk.count, elapsed_ms);
    } else if (err.code == ANYCL_ERROR_MEMORY && !chunk.committed && (chunk.count > 1 || !had_all_memory)) {
        anycl_sizing_shrink(&member->sizing, chunk.count);
    } else {
        anycl_member_blame(member, &err);
        record_failure(scheduler, chunk.first, &err);
    }
    if (is_short_of_memory(member) && (err.code || lane != member->lanes)) {
        unlock(scheduler);
        anycl_lane_trim(lane);
        lock(scheduler);
    }
    stop_running(lane);
}

/* Any lane but the first may fail for want of memory, and leave its work to the others. */
static bool prepare(anycl_lane *lane) {
    anycl_member *member = lane->member;
    anycl_scheduler *scheduler = member->scheduler;
    anycl_error err;
    err.code = ANYCL_OK;
    unlock(scheduler);
    const anycl_job *job = scheduler->run.job;
    if (anycl_lane_ready(lane, &err)) {
        anycl_lane_fit_slot(lane, job);
        if (job->prepare) job->prepare(job, lane, &err);
        anycl_member_blame(member, &err);
    }
    bool first = lane == member->lanes, ready = !err.code;
    lock(scheduler);
    if (!ready && (first || err.code != ANYCL_ERROR_MEMORY)) record_failure(scheduler, 0, &err);
    for (size_t i = 1; ready && first && i < member->sizing.lanes; i++) invite(&member->lanes[i]);
    return ready;
}

static void report_progress(anycl_scheduler *scheduler, anycl_progress progress) {
    anycl_run *run = &scheduler->run;
    if (!progress || run->failure->code || run->done == run->job->count) return;
    double fraction = (double)run->done / (double)run->job->count;
    unlock(scheduler);
    bool goes_on = progress(fraction, scheduler->options.progress_user);
    lock(scheduler);
    anycl_error cancelled = {.code = ANYCL_ERROR_CANCELLED, .message = "cancelled by the progress callback"};
    if (!goes_on) record_failure(scheduler, 0, &cancelled);
}

static void work(anycl_lane *lane, anycl_progress progress) {
    anycl_scheduler *scheduler = lane->member->scheduler;
    for (bool ready = prepare(lane); ready && take_chunk(lane);) {
        run_part(lane);
        share_if_long(scheduler);
        if (scheduler->options.progress) pthread_cond_signal(&scheduler->chunk_ended);
        report_progress(scheduler, progress);
    }
    lane->count = 0;
    stop_running(lane);
}

static void *serve(void *argument) {
    anycl_lane *lane = argument;
    anycl_scheduler *scheduler = lane->member->scheduler;
    lock(scheduler);
    while (!scheduler->closing) {
        if (!lane->invited) {
            pthread_cond_wait(&lane->wake, &scheduler->lock);
            continue;
        }
        lane->invited = false;
        work(lane, NULL);
        if (--scheduler->run.busy_lanes == 0) pthread_cond_signal(&scheduler->chunk_ended);
    }
    unlock(scheduler);
    return NULL;
}

/* There is no need to wait for a lane that has not woken and holds no chunk. */
static void withdraw_invitations(anycl_scheduler *scheduler) {
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++) {
        for (anycl_lane *lane = member->lanes; member->working && lane < member->lanes + member->sizing.lanes; lane++) {
            if (!lane->invited || lane->count) continue;
            lane->invited = false;
            scheduler->run.busy_lanes--;
        }
    }
}

bool anycl_dispatch(const anycl_job *job, anycl_member *lead, anycl_sharing sharing, anycl_progress progress,
                    anycl_error *err) {
    if (err->code) return false;
    anycl_scheduler *scheduler = lead->scheduler;
    anycl_run *run = &scheduler->run;
    for (anycl_member *member = scheduler->members; member <= scheduler->members + scheduler->device_count; member++) {
        member->working = false;
        if (member == lead || (sharing != ANYCL_SHARE_NEVER && member->device)) anycl_size_job(member, job);
    }
    lock(scheduler);
    *run = (anycl_run){.job = job,
                       .lead = lead,
                       .sharing = sharing,
                       .shared = sharing == ANYCL_SHARE_AT_ONCE && job->count > lead->sizing.least,
                       .end = job->count,
                       .failure = err,
                       .failed_at = UINT64_MAX};
    if (sharing == ANYCL_SHARE_AT_ONCE && scheduler->options.chunk_bytes) run->shared = job->count > lead->sizing.most;
    enlist(lead);
    take_chunk(lead->lanes);
    if (run->shared) invite_helpers(scheduler);
    work(lead->lanes, progress);
    for (withdraw_invitations(scheduler); run->busy_lanes; withdraw_invitations(scheduler)) {
        pthread_cond_wait(&scheduler->chunk_ended, &scheduler->lock);
        report_progress(scheduler, progress);
    }
    unlock(scheduler);
    return run->shared;
}

void anycl_stop_threads(anycl_scheduler *scheduler) {
    lock(scheduler);
    scheduler->closing = true;
    unlock(scheduler);
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++) {
        for (anycl_lane *lane = member->lanes; lane < member->lanes + member->max_lanes; lane++) {
            pthread_cond_signal(&lane->wake);
            if (lane->has_thread) pthread_join(lane->thread, NULL);
        }
    }
}

bool anycl_turn_wait(anycl_chunk *chunk, anycl_error *err) {
    /* Waking from sleep takes longer than a GPU holds the turn. A CPU needs the core more. */
    static const double spin_ms = 0.5;
    anycl_lane *lane = chunk->lane;
    anycl_scheduler *scheduler = lane->member->scheduler;
    anycl_run *run = &scheduler->run;
    if (err->code || run->turn == chunk->first) return !err->code;
    double start_ms = anycl_now_ms();
    if (chunk->ctx) anycl_queue_flush(chunk->ctx->queue, err);
    anycl_lane_stop_computing(lane);
    if (!run->shared && lane->member->device->info.device_class != ANYCL_CPU)
        while (run->turn != chunk->first && anycl_now_ms() < start_ms + spin_ms) continue;
    lock(scheduler);
    stop_running(lane);
    while (run->turn != chunk->first && chunk->first < run->failed_at) pthread_cond_wait(&lane->wake, &scheduler->lock);
    if (run->turn != chunk->first) anycl_fail(err, ANYCL_ERROR_CANCELLED, "an earlier chunk failed");
    lane->running = true;
    unlock(scheduler);
    anycl_lane_start_computing(lane);
    lane->waited_ms += anycl_now_ms() - start_ms;
    return !err->code;
}

void anycl_turn_pass(anycl_chunk *chunk) {
    anycl_scheduler *scheduler = chunk->lane->member->scheduler;
    uint64_t next = chunk->first + chunk->count;
    chunk->committed = true;
    lock(scheduler);
    scheduler->run.turn = next;
    wake_holders(scheduler, next, next);
    unlock(scheduler);
}

void anycl_job_cut_short(anycl_chunk *chunk) {
    anycl_scheduler *scheduler = chunk->lane->member->scheduler;
    lock(scheduler);
    scheduler->run.end = scheduler->run.next;
    unlock(scheduler);
}
