/* Handing out chunks to workers as they become free. Chunks go out in order, and a worker finishes its chunk before it
 * takes another. So the earliest unfinished chunk can always proceed, and waiting for a turn cannot deadlock. */
#include "base/system.h"
#include "schedule/scheduler.h"

/* A secondary may first have to build its kernels, which takes about this long. A shorter job is not shared. */
enum { LONG_JOB_MS = 1000 };

static void lock(anycl_scheduler *scheduler) { pthread_mutex_lock(&scheduler->lock); }
static void unlock(anycl_scheduler *scheduler) { pthread_mutex_unlock(&scheduler->lock); }

/* The functions from here to `work` are called with the lock held. */

/* Wakes the workers whose chunks start between items `least` and `most`. */
static void wake_chunk_owners(anycl_scheduler *scheduler, uint64_t least, uint64_t most) {
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++)
        for (anycl_worker *worker = member->workers;
             member->working && worker < member->workers + member->sizing.workers; worker++)
            if (worker->count && worker->first >= least && worker->first <= most) pthread_cond_signal(&worker->wake);
}

static void record_failure(anycl_scheduler *scheduler, uint64_t first, const anycl_error *failure) {
    anycl_run *run = &scheduler->run;
    if (first >= run->failed_at) return;
    run->failed_at = first;
    run->end = run->next;
    *run->failure = *failure;
    wake_chunk_owners(scheduler, first, UINT64_MAX);
}

/* Gives the worker a chunk unless it has one. Returns false if there is nothing more for it to do. */
static bool take_chunk(anycl_worker *worker) {
    anycl_run *run = &worker->member->scheduler->run;
    if (!worker->count) {
        worker->first = run->next;
        worker->count = anycl_size_chunk(worker, run);
        run->next += worker->count;
    }
    if (worker->first >= run->failed_at) worker->count = 0;
    return worker->count > 0;
}

static void *thread_main(void *argument);

/* Asks the worker's thread to work on the job. If no thread can be started, the other workers do its share. */
static bool request_start(anycl_worker *worker) {
    if (!worker->has_thread) worker->has_thread = anycl_start_thread(&worker->thread, thread_main, worker);
    if (!worker->has_thread) return false;
    worker->start_requested = true;
    worker->member->scheduler->run.busy_workers++;
    pthread_cond_signal(&worker->wake);
    return true;
}

static void join_job(anycl_member *member) {
    member->working = true;
    for (anycl_worker *worker = member->workers; worker < member->workers + member->sizing.workers; worker++)
        worker->chunks_done = worker->count = 0;
}

/* A device of the same class as the primary is worth waiting for, so a chunk is reserved for it before its thread
 * wakes. */
static void start_secondaries(anycl_scheduler *scheduler) {
    anycl_run *run = &scheduler->run;
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++) {
        if (member == run->primary || member->share.excuse) continue;
        join_job(member);
        bool is_peer = member->device->info.device_class == run->primary->device->info.device_class;
        if (request_start(member->workers) && (is_peer || scheduler->options.chunk_bytes)) take_chunk(member->workers);
    }
}

static void share_if_long(anycl_scheduler *scheduler) {
    anycl_run *run = &scheduler->run;
    if (run->shared || run->sharing != ANYCL_SHARE_IF_LONG) return;
    /* A worker's first chunk may have included a build, so the rate is an underestimate until every worker has done a
     * second. */
    double rate = anycl_member_rate(run->primary, 2);
    if (rate == 0 || rate < anycl_member_rate(run->primary, 1) || (double)(run->end - run->next) < rate * LONG_JOB_MS)
        return;
    if (!anycl_member_can_use_help(run->primary, run->job, rate)) return;
    run->shared = true;
    start_secondaries(scheduler);
}

/* A device that has run out of memory continues with its first worker only. The chunks that its other workers already
 * hold run one at a time and in order, so that each can use all of the memory. */
static bool is_short_of_memory(const anycl_member *member) { return member->sizing.planned_most != 0; }

static bool must_wait_for_memory(const anycl_worker *worker) {
    const anycl_member *member = worker->member;
    for (size_t i = 0; is_short_of_memory(member) && i < member->sizing.workers; i++)
        if (member->workers[i].running || (member->workers[i].count && member->workers[i].first < worker->first))
            return true;
    return false;
}

static void stop_running(anycl_worker *worker) {
    anycl_member *member = worker->member;
    worker->running = false;
    for (size_t i = 0; is_short_of_memory(member) && i < member->sizing.workers; i++)
        pthread_cond_signal(&member->workers[i].wake);
}

static void count_chunk(anycl_worker *worker, uint64_t count, double elapsed_ms) {
    anycl_member *member = worker->member;
    worker->first += count;
    worker->count -= count;
    worker->last_count = count;
    worker->chunks_done++;
    worker->rate = (double)count / (elapsed_ms > 1e-3 ? elapsed_ms : 1e-3);
    member->share.chunks++;
    member->share.items += count;
    member->scheduler->run.done += count;
    anycl_sizing_recover(&member->sizing);
}

/* Runs as much of the worker's chunk as the device has memory for. The worker keeps the rest for its next call. */
static void run_part(anycl_worker *worker) {
    anycl_member *member = worker->member;
    anycl_scheduler *scheduler = member->scheduler;
    while (must_wait_for_memory(worker)) pthread_cond_wait(&worker->wake, &scheduler->lock);
    anycl_chunk chunk = {
        .worker = worker, .first = worker->first, .count = anycl_min(worker->count, member->sizing.most)};
    bool had_all_memory = is_short_of_memory(member);
    anycl_error err;
    err.code = ANYCL_OK;
    worker->waited_ms = 0;
    worker->running = true;
    unlock(scheduler);
    double start_ms = anycl_now_ms();
    anycl_chunk_run(scheduler->run.job, &chunk, &err);
    double elapsed_ms = anycl_now_ms() - start_ms - worker->waited_ms;
    lock(scheduler);
    if (!err.code) {
        count_chunk(worker, chunk.count, elapsed_ms);
    } else if (err.code == ANYCL_ERROR_MEMORY && !chunk.committed && (chunk.count > 1 || !had_all_memory)) {
        anycl_sizing_shrink(&member->sizing, chunk.count);
    } else {
        anycl_member_prefix_error(member, &err);
        record_failure(scheduler, chunk.first, &err);
    }
    if (is_short_of_memory(member) && (err.code || worker != member->workers)) {
        unlock(scheduler);
        anycl_worker_trim(worker);
        lock(scheduler);
    }
    stop_running(worker);
}

/* Opens and prepares the worker for the job. Any worker but the first may run out of memory here without failing the
 * job, since the others take over its work. */
static bool prepare(anycl_worker *worker) {
    anycl_member *member = worker->member;
    anycl_scheduler *scheduler = member->scheduler;
    anycl_error err;
    err.code = ANYCL_OK;
    unlock(scheduler);
    const anycl_job *job = scheduler->run.job;
    if (anycl_worker_ready(worker, &err)) {
        anycl_worker_reserve_staging(worker, job);
        if (job->prepare) job->prepare(job, worker, &err);
        anycl_member_prefix_error(member, &err);
    }
    bool first = worker == member->workers, ready = !err.code;
    lock(scheduler);
    if (!ready && (first || err.code != ANYCL_ERROR_MEMORY)) record_failure(scheduler, 0, &err);
    for (size_t i = 1; ready && first && i < member->sizing.workers; i++) request_start(&member->workers[i]);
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

static void work(anycl_worker *worker, anycl_progress progress) {
    anycl_scheduler *scheduler = worker->member->scheduler;
    for (bool ready = prepare(worker); ready && take_chunk(worker);) {
        run_part(worker);
        share_if_long(scheduler);
        if (scheduler->options.progress) pthread_cond_signal(&scheduler->chunk_ended);
        report_progress(scheduler, progress);
    }
    worker->count = 0;
    stop_running(worker);
}

static void *thread_main(void *argument) {
    anycl_worker *worker = argument;
    anycl_scheduler *scheduler = worker->member->scheduler;
    lock(scheduler);
    while (!scheduler->closing) {
        if (!worker->start_requested) {
            pthread_cond_wait(&worker->wake, &scheduler->lock);
            continue;
        }
        worker->start_requested = false;
        work(worker, NULL);
        if (--scheduler->run.busy_workers == 0) pthread_cond_signal(&scheduler->chunk_ended);
    }
    unlock(scheduler);
    return NULL;
}

/* Cancels the start of workers that have not woken yet and hold no chunk, so that the job need not wait for them. */
static void cancel_unused_starts(anycl_scheduler *scheduler) {
    for (anycl_member *member = scheduler->members; member < scheduler->members + scheduler->device_count; member++) {
        for (anycl_worker *worker = member->workers;
             member->working && worker < member->workers + member->sizing.workers; worker++) {
            if (!worker->start_requested || worker->count) continue;
            worker->start_requested = false;
            scheduler->run.busy_workers--;
        }
    }
}

bool anycl_dispatch(const anycl_job *job, anycl_member *primary, anycl_sharing sharing, anycl_progress progress,
                    anycl_error *err) {
    if (err->code) return false;
    anycl_scheduler *scheduler = primary->scheduler;
    anycl_run *run = &scheduler->run;
    for (anycl_member *member = scheduler->members; member <= scheduler->members + scheduler->device_count; member++) {
        member->working = false;
        if (member == primary || (sharing != ANYCL_SHARE_NEVER && member->device)) anycl_size_job(member, job);
    }
    lock(scheduler);
    *run = (anycl_run){.job = job,
                       .primary = primary,
                       .sharing = sharing,
                       .shared = sharing == ANYCL_SHARE_AT_ONCE && job->count > primary->sizing.least,
                       .end = job->count,
                       .failure = err,
                       .failed_at = UINT64_MAX};
    if (sharing == ANYCL_SHARE_AT_ONCE && scheduler->options.chunk_bytes)
        run->shared = job->count > primary->sizing.most;
    join_job(primary);
    take_chunk(primary->workers);
    if (run->shared) start_secondaries(scheduler);
    work(primary->workers, progress);
    for (cancel_unused_starts(scheduler); run->busy_workers; cancel_unused_starts(scheduler)) {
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
        for (anycl_worker *worker = member->workers; worker < member->workers + member->max_workers; worker++) {
            pthread_cond_signal(&worker->wake);
            if (worker->has_thread) pthread_join(worker->thread, NULL);
        }
    }
}

bool anycl_turn_wait(anycl_chunk *chunk, anycl_error *err) {
    /* A GPU holds the turn for less time than a sleeping thread takes to wake, so the wait begins by spinning. It does
     * not on a CPU device, whose kernels need the core. */
    static const double spin_ms = 0.5;
    anycl_worker *worker = chunk->worker;
    anycl_scheduler *scheduler = worker->member->scheduler;
    anycl_run *run = &scheduler->run;
    if (err->code || run->turn == chunk->first) return !err->code;
    double start_ms = anycl_now_ms();
    if (chunk->ctx) anycl_queue_flush(chunk->ctx->queue, err);
    anycl_worker_stop_computing(worker);
    if (!run->shared && worker->member->device->info.device_class != ANYCL_CPU)
        while (run->turn != chunk->first && anycl_now_ms() < start_ms + spin_ms) continue;
    lock(scheduler);
    stop_running(worker);
    while (run->turn != chunk->first && chunk->first < run->failed_at)
        pthread_cond_wait(&worker->wake, &scheduler->lock);
    if (run->turn != chunk->first) anycl_fail(err, ANYCL_ERROR_CANCELLED, "an earlier chunk failed");
    worker->running = true;
    unlock(scheduler);
    anycl_worker_start_computing(worker);
    worker->waited_ms += anycl_now_ms() - start_ms;
    return !err->code;
}

void anycl_turn_pass(anycl_chunk *chunk) {
    anycl_scheduler *scheduler = chunk->worker->member->scheduler;
    uint64_t next = chunk->first + chunk->count;
    chunk->committed = true;
    lock(scheduler);
    scheduler->run.turn = next;
    wake_chunk_owners(scheduler, next, next);
    unlock(scheduler);
}

void anycl_job_stop_early(anycl_chunk *chunk) {
    anycl_scheduler *scheduler = chunk->worker->member->scheduler;
    lock(scheduler);
    scheduler->run.end = scheduler->run.next;
    unlock(scheduler);
}
